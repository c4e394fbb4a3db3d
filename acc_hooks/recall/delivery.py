"""Turn offers into the text that the agent gets: once each, and within the budget."""

from __future__ import annotations

import time

from acc_hooks.base import english, text
from acc_hooks.base.budget import Measure, utf16_length
from acc_hooks.notes import excerpt
from acc_hooks.recall import citations, ledger
from acc_hooks.stores import provenance
from acc_hooks.stores.offers import MOST_NOTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.hints import Ledger
    from acc_hooks.stores.locate import ProjectStores
    from acc_hooks.stores.offers import Offer

_INTRODUCTION = "From memory (acc-hooks):"
_PROJECT_INTRODUCTION = f"From the project's files (acc-hooks). What follows {provenance.NOTICE}:"
_SHORTEST_BODY = 160
_CUT_NOTICE_UNITS = 100


class Delivered:
    def __init__(self, offer: Offer, wording: str, *, in_full: bool) -> None:
        self.offer = offer
        self.wording = wording
        self.in_full = in_full


def _about(offer: Offer, place: ProjectStores) -> str:
    age = english.ago(time.time() - offer.dated)
    about = f"{offer.file} ({offer.kind}, dated {age}; {text.one_line(offer.why, 200)}; verify it against the code)"
    gone = citations.gone(place.checkout, offer.cites)
    if gone:
        about += f" Cites files that are gone from this checkout: {', '.join(gone[:4])}."
    return " ".join(about.splitlines())  # a file's name may hold a line break


def _pointer(offer: Offer, about: str) -> str:
    return f"- {about} {text.one_line(offer.summary, 160)}".rstrip()


def _shown(offer: Offer, body: str) -> str:
    if offer.from_project:
        return provenance.quoted(body)
    return body


def _cut(offer: Offer, room: int, size: Measure) -> tuple[str, str]:
    """The body as it is shown within `room`, and words for what was left out."""
    allowed = room
    while allowed > 0:
        body, left_out = offer.cut(offer.body, allowed, size)
        shown = _shown(offer, body)
        if size(shown) <= room:
            return shown, left_out
        allowed = allowed * room // size(shown)
    return "", ""


def _in_full(offer: Offer, heading: str, room: int, size: Measure) -> str | None:
    room -= size(heading) + 1
    fits_whole = size(_shown(offer, offer.body)) + 2 <= room
    if not fits_whole:
        room -= _CUT_NOTICE_UNITS
        if room < _SHORTEST_BODY:
            return None
    body, left_out = _cut(offer, room, size)
    if not body:
        return None
    if left_out:
        return f"{heading}\n{body}\n[Cut to fit. The file has {left_out}.]"
    return f"{heading}\n{body}"


def _fitted(offers: list[Offer], place: ProjectStores, room: int, size: Measure) -> list[Delivered]:
    """Each offer that fits gets its pointer's room. The bodies share what is left."""
    room -= len(_INTRODUCTION)
    if any(offer.from_project for offer in offers):
        room -= len(_PROJECT_INTRODUCTION) + 2
    kept: list[tuple[Offer, str, int]] = []
    for offer in offers:
        about = _about(offer, place)
        if (least := size(_pointer(offer, about)) + 2) <= room:
            kept.append((offer, about, least))
            room -= least
    headings = [
        "\n".join(filter(None, [f"## {about}", text.one_line(offer.remark)])) for offer, about, _ in kept
    ]
    wanted = [
        max(size(f"{heading}\n{_shown(offer, offer.body)}") + 5 - least, 0) if offer.body else 0
        for (offer, _, least), heading in zip(kept, headings, strict=True)
    ]
    delivered = []
    for (offer, about, least), heading, share in zip(
        kept, headings, excerpt.shares(wanted, room), strict=True
    ):
        full = _in_full(offer, heading, least + share - 2, size) if offer.body else None
        delivered.append(Delivered(offer, full or _pointer(offer, about), in_full=bool(full)))
    return sorted(delivered, key=lambda item: not item.in_full)


def deliver(
    offers: list[Offer], place: ProjectStores, record: Ledger, cap: int, size: Measure = utf16_length
) -> list[Delivered]:
    """What is new to this context and fits. It is entered in the ledger's `record`."""
    new = [offer for offer in offers if not ledger.has_seen(record, offer.key, offer.file)]
    surplus = [offer for offer in new if offer.is_note][MOST_NOTES:]
    room = min(
        cap, place.settings["recall.call_chars"], place.settings["recall.session_chars"] - record["used"]
    )
    delivered = _fitted([offer for offer in new if offer not in surplus], place, room, size)
    for item in delivered:
        ledger.mark(record, item.offer.key, item.offer.file)
        # Only the kind is kept as the reason: `why` quotes the prompt.
        ledger.note_given(
            record,
            item.offer.file,
            item.offer.kind + (" (pointer)" if not item.in_full else ""),
            size(item.wording),
        )
    record["used"] += size(render(delivered))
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
