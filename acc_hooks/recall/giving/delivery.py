"""Turn offers into the text that the agent gets: once each, and within the budget."""

import time
from typing import NamedTuple

from acc_hooks.base import english, text
from acc_hooks.base.budget import Measure, utf16_length
from acc_hooks.claims.project import is_one_project, of_label
from acc_hooks.notes import excerpt
from acc_hooks.recall.finding import changed_files, citations
from acc_hooks.recall.giving import ledger
from acc_hooks.recall.giving.ledger import Ledger
from acc_hooks.stores import provenance
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import CORRECTED, MOST_NOTES, Offer

_INTRODUCTION = "From memory (acc-hooks):"
_PROJECT_INTRODUCTION = f"From the project's files (acc-hooks). What follows {provenance.NOTICE}:"
_SHORTEST_BODY_UNITS = 160
_CUT_NOTICE_UNITS = 100
_GAP_UNITS = len("\n\n")  # between two blocks
_BODY_SLACK_UNITS = 2
_BLOCK_OVERHEAD_UNITS = _GAP_UNITS + _BODY_SLACK_UNITS + 1
_REASON_CHARS = 200
_SUMMARY_CHARS = 160
_HEADLINE_CHARS = 300
_MOST_FLAGGED_FILES = 4


class Delivered(NamedTuple):
    offer: Offer
    wording: str
    in_full: bool


def _about(offer: Offer, place: ProjectStores) -> str:
    """The file, and how far to trust it."""
    age = english.ago(time.time() - offer.dated)
    by = f" by {offer.author}" if offer.author else ""
    remarks = [f"{offer.kind}{by}, dated {age}", text.one_line(offer.why, _REASON_CHARS)]
    source = of_label(offer.learned_in)
    if offer.learned_in and not (place.project and is_one_project(source, place.project)):
        remarks.insert(1, f"learned in {text.one_line(source.name, _REASON_CHARS)}, not here")
    if offer.needs_verifying:
        remarks.append("verify it against the code")
    about = f"{offer.file} ({'; '.join(remarks)})"
    gone = citations.gone(place.checkout, offer.cites)
    if gone:
        about += f" Cites files that are gone from this checkout: {', '.join(gone[:_MOST_FLAGGED_FILES])}."
    changed = changed_files.since(place.checkout, offer.cites, offer.true_at)
    if changed:
        about += f" Cites files that have changed since: {', '.join(changed[:_MOST_FLAGGED_FILES])}."
    return " ".join(provenance.without_host_tags(about).splitlines())  # a file's name may hold anything


def _pointer(offer: Offer, about: str) -> str:
    summary = text.one_line(offer.summary, _SUMMARY_CHARS)
    if not summary:
        return f"- {about}"
    return f"- {provenance.in_quotes(summary) if offer.is_foreign else summary} — {about}"


def _shown(offer: Offer, body: str) -> str:
    if offer.headline:
        body = f"## {text.one_line(offer.headline, _HEADLINE_CHARS)}\n{body}"
    if offer.is_foreign:
        return provenance.quoted(body)
    return body


def _cut(offer: Offer, room: int, size: Measure) -> tuple[str, str]:
    """The body as it is shown within `room`, and words for what was left out."""
    allowed = room
    while allowed > 0:
        body, left_out = offer.cut(offer.body, allowed, size)
        shown = _shown(offer, body)
        if not body:
            break
        if size(shown) <= room:
            return shown, left_out
        allowed = allowed * room // size(shown)
    return "", ""


def _in_full(offer: Offer, footer: str, room: int, size: Measure) -> str | None:
    room -= size(footer) + len("\n")
    fits_whole = size(_shown(offer, offer.body)) + _BODY_SLACK_UNITS <= room
    if not fits_whole:
        room -= _CUT_NOTICE_UNITS
        if room < _SHORTEST_BODY_UNITS:
            return None
    body, left_out = _cut(offer, room, size)
    if not body:
        return None
    if left_out:
        return f"{body}\n[Cut to fit. The file has {left_out}.]\n{footer}"
    return f"{body}\n{footer}"


class _Slot:
    """An offer that has room for its pointer, and may get more for its body."""

    def __init__(self, offer: Offer, about: str, reserved: int) -> None:
        self.offer = offer
        self.about = about
        self.reserved = reserved
        self.footer = f"Source: {about}"
        remark = text.one_line(offer.remark)
        if remark:
            self.footer += f"\n{remark}"

    def extra_wanted(self, size: Measure) -> int:
        if not self.offer.body:
            return 0
        whole = f"{_shown(self.offer, self.offer.body)}\n{self.footer}"
        return max(size(whole) + _BLOCK_OVERHEAD_UNITS - self.reserved, 0)

    def filled(self, extra: int, size: Measure) -> Delivered:
        if self.offer.body:
            wording = _in_full(self.offer, self.footer, self.reserved + extra - _GAP_UNITS, size)
            if wording:
                return Delivered(self.offer, wording, in_full=True)
        return Delivered(self.offer, _pointer(self.offer, self.about), in_full=False)


def _fitted(offers: list[Offer], place: ProjectStores, room: int, size: Measure) -> list[Delivered]:
    """Each offer that fits gets its pointer's room. The bodies share what is left."""
    room -= len(_INTRODUCTION)
    if any(offer.from_project for offer in offers):
        room -= len(_PROJECT_INTRODUCTION) + _GAP_UNITS
    slots = []
    for offer in offers:
        about = _about(offer, place)
        needed = size(_pointer(offer, about)) + _GAP_UNITS
        if needed <= room:
            slots.append(_Slot(offer, about, needed))
            room -= needed
    shares = excerpt.shares([slot.extra_wanted(size) for slot in slots], room)
    delivered = [slot.filled(share, size) for slot, share in zip(slots, shares, strict=True)]
    return sorted(delivered, key=lambda item: not item.in_full)


def deliver(
    offers: list[Offer], place: ProjectStores, record: Ledger, cap: int, size: Measure = utf16_length
) -> list[Delivered]:
    """What is new to this context and fits. It is entered in the ledger's `record`."""
    for offer in offers:
        if offer.is_weak:
            offer.key = ledger.WEAK + offer.file
    first: dict[str, Offer] = {}
    for offer in offers:
        first.setdefault(offer.key.removeprefix(ledger.WEAK), offer)
    new = [
        offer
        for offer in first.values()
        if offer.is_retraction or not ledger.has_seen(record, offer.key, offer.file)
    ]
    surplus = [offer for offer in new if offer.is_note][MOST_NOTES:]
    left_in_session = place.settings["recall.session_chars"] - record["used"]
    if left_in_session < cap and any(offer.rank >= CORRECTED for offer in new):
        new = [offer for offer in new if offer.rank >= CORRECTED]  # which must get through, whatever is spent
        left_in_session = cap
    room = min(cap, place.settings["recall.call_chars"], left_in_session)
    delivered = deliver_regardless(
        [offer for offer in new if offer not in surplus], place, record, room, size
    )
    record["used"] += size(render(delivered))
    return delivered


def deliver_regardless(
    offers: list[Offer], place: ProjectStores, record: Ledger, room: int, size: Measure
) -> list[Delivered]:
    """What fits, even if it has come before or the context's budget is spent."""
    delivered = _fitted(offers, place, room, size)
    for item in delivered:
        ledger.mark(record, item.offer.key, item.offer.file)
        if item.offer.is_retraction:
            record["gists"].pop(item.offer.file, None)
        elif item.offer.gist:
            record["gists"][item.offer.file] = item.offer.gist
        kind = item.offer.kind
        if not item.in_full:
            kind += ledger.POINTER
        ledger.note_given(record, item.offer.file, kind, size(item.wording), item.offer.trigger)
    return delivered


def render(delivered: list[Delivered]) -> str:
    own = [item.wording for item in delivered if not item.offer.from_project]
    projects = [item.wording for item in delivered if item.offer.from_project]
    blocks = []
    if own:
        blocks += [_INTRODUCTION, *own]
    if projects:
        blocks += [_PROJECT_INTRODUCTION, *projects]
    return text.printable("\n\n".join(blocks))
