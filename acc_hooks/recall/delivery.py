"""Turn offers into the text that the agent gets: once each, and within the budget."""

from __future__ import annotations

import time

from acc_hooks.base import text
from acc_hooks.notes import excerpt
from acc_hooks.recall import citations, ledger, provenance
from acc_hooks.recall.triggers import MOST_NOTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.recall.offers import Offer
    from acc_hooks.stores.place import Place

_INTRODUCTION = "From memory (acc-hooks):"
_PROJECT_INTRODUCTION = f"From the project's files (acc-hooks). What follows {provenance.NOTICE}:"
_SHORTEST_BODY = 160
_CUT_NOTICE_UNITS = 100


class Delivered:
    def __init__(self, offer: Offer, wording: str, *, in_full: bool) -> None:
        self.offer = offer
        self.wording = wording
        self.in_full = in_full


def _about(offer: Offer, place: Place) -> str:
    age = text.ago(time.time() - offer.dated)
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


def _cut(offer: Offer, room: int) -> tuple[str, str]:
    """The body as it is shown within `room`, and words for what was left out."""
    allowed = room
    while allowed > 0:
        body, left_out = offer.cut(offer.body, allowed)
        shown = _shown(offer, body)
        if text.cost(shown) <= room:
            return shown, left_out
        allowed = allowed * room // text.cost(shown)
    return "", ""


def _in_full(offer: Offer, heading: str, room: int) -> str | None:
    room -= text.cost(heading) + 1
    fits_whole = text.cost(_shown(offer, offer.body)) + 2 <= room
    if not fits_whole:
        room -= _CUT_NOTICE_UNITS
        if room < _SHORTEST_BODY:
            return None
    body, left_out = _cut(offer, room)
    if not body:
        return None
    if left_out:
        return f"{heading}\n{body}\n[Cut to fit. The file has {left_out}.]"
    return f"{heading}\n{body}"


def _fitted(offers: list[Offer], place: Place, room: int) -> list[Delivered]:
    """Each offer that fits gets its pointer's room. The bodies share what is left."""
    room -= len(_INTRODUCTION)
    if any(offer.from_project for offer in offers):
        room -= len(_PROJECT_INTRODUCTION) + 2
    kept: list[tuple[Offer, str, int]] = []
    for offer in offers:
        about = _about(offer, place)
        if (least := text.cost(_pointer(offer, about)) + 2) <= room:
            kept.append((offer, about, least))
            room -= least
    headings = [
        "\n".join(filter(None, [f"## {about}", text.one_line(offer.remark)])) for offer, about, _ in kept
    ]
    wanted = [
        max(text.cost(f"{heading}\n{_shown(offer, offer.body)}") + 5 - least, 0) if offer.body else 0
        for (offer, _, least), heading in zip(kept, headings, strict=True)
    ]
    delivered = []
    for (offer, about, least), heading, share in zip(
        kept, headings, excerpt.shares(wanted, room), strict=True
    ):
        full = _in_full(offer, heading, least + share - 2) if offer.body else None
        delivered.append(Delivered(offer, full or _pointer(offer, about), in_full=bool(full)))
    return sorted(delivered, key=lambda item: not item.in_full)


def deliver(offers: list[Offer], place: Place, record: ledger.Record, cap: int) -> list[Delivered]:
    """What is new to this context and fits. It is entered in the ledger's `record`."""
    new = [offer for offer in offers if not ledger.has_seen(record, offer.key, offer.file)]
    surplus = [offer for offer in new if offer.is_note][MOST_NOTES:]
    room = min(
        cap, place.settings["recall.call_chars"], place.settings["recall.session_chars"] - record["used"]
    )
    delivered = _fitted([offer for offer in new if offer not in surplus], place, room)
    for item in delivered:
        ledger.mark(record, item.offer.key, item.offer.file)
        # Only the kind is kept as the reason: `why` quotes the prompt.
        ledger.note_given(
            record,
            item.offer.file,
            item.offer.kind + (" (pointer)" if not item.in_full else ""),
            text.cost(item.wording),
        )
    record["used"] += text.cost(wording(delivered))
    return delivered


def wording(delivered: list[Delivered]) -> str:
    own = [item.wording for item in delivered if not item.offer.from_project]
    projects = [item.wording for item in delivered if item.offer.from_project]
    blocks = []
    if own:
        blocks += [_INTRODUCTION, *own]
    if projects:
        blocks += [_PROJECT_INTRODUCTION, *projects]
    return text.printable("\n\n".join(blocks))
