"""Turn offers into the text that the agent gets: once each, and within the budget."""

from __future__ import annotations

import time

from acc_hooks.base import text
from acc_hooks.notes import excerpt
from acc_hooks.recall import citations, ledger
from acc_hooks.recall.triggers import MOST_NOTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.recall.offers import Offer
    from acc_hooks.stores.place import Place

_INTRODUCTION = "From memory (acc-hooks):"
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
    return about + (f" Cites files that are gone from this checkout: {', '.join(gone[:4])}." if gone else "")


def _pointer(offer: Offer, about: str) -> str:
    return f"- {about} {text.one_line(offer.summary, 160)}".rstrip()


def _in_full(offer: Offer, heading: str, room: int) -> str | None:
    room -= text.cost(heading) + 1
    whole = text.cost(offer.body) + 2 <= room
    if not whole and room < _SHORTEST_BODY + _CUT_NOTICE_UNITS:
        return None
    body, left_out = offer.cut(offer.body, room if whole else room - _CUT_NOTICE_UNITS)
    return (
        f"{heading}\n{body}" + (f"\n[Cut to fit. The file has {left_out}.]" if left_out else "")
        if body
        else None
    )


def _fitted(offers: list[Offer], place: Place, room: int) -> list[Delivered]:
    """Each offer that fits gets its pointer's room. The bodies share what is left."""
    room -= len(_INTRODUCTION)
    kept: list[tuple[Offer, str, int]] = []
    for offer in offers:
        about = _about(offer, place)
        if (least := text.cost(_pointer(offer, about)) + 2) <= room:
            kept.append((offer, about, least))
            room -= least
    headings = ["\n".join(filter(None, [f"## {about}", offer.remark])) for offer, about, _ in kept]
    wanted = [
        max(text.cost(f"{heading}\n{offer.body}") + 5 - least, 0) if offer.body else 0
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
    return (
        text.printable("\n\n".join([_INTRODUCTION, *(item.wording for item in delivered)]))
        if delivered
        else ""
    )
