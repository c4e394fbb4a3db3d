"""Something that a trigger has found, ready to be delivered in however much room there is."""

from __future__ import annotations

from acc_hooks.base import files, text
from acc_hooks.notes import excerpt
from acc_hooks.recall.catalog import INDEX
from acc_hooks.stores.store import GRAPH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from acc_hooks.recall.catalog import Catalog

# Ranks. What a person tied to this work outranks what was guessed.
ASKED_FOR, TAGGED, QUOTED, CITED = 400.0, 300.0, 200.0, 100.0


def _opening(body: str, room: int) -> tuple[str, str]:
    kept = excerpt.opening(body, room)
    return kept, "the rest" if kept != body else ""


def _leading_lines(body: str, room: int) -> tuple[str, str]:
    kept = text.whole_lines(body, room)
    return kept, "the later lines" if kept != body else ""


class Offer:
    """With no `body`, it is delivered as a one-line pointer."""

    def __init__(
        self, kind: str, file: str, why: str, rank: float, body: str = "", summary: str = ""
    ) -> None:
        self.kind = kind
        self.file = file
        self.why = why
        self.rank = rank
        self.body = body
        self.summary = summary
        self.dated = files.mtime(file)
        self.cites: list[str] = []
        self.remark = ""
        self.from_project = False
        # What the ledger knows it by, and whether it is one of the three notes that a call may bring.
        self.key = file
        self.is_note = False
        # The body cut to a size, and words for what was left out.
        self.cut: Callable[[str, int], tuple[str, str]] = _opening


def from_catalog(catalog: Catalog, note_id: int, why: str, rank: float, *, sure: bool = True) -> Offer:
    note = catalog.note(note_id)
    is_index = note["role"] == INDEX
    body = (note["excerpt"] or note["description"]) if sure else ""
    kind = "domain index" if is_index else f"{catalog.store.kind} note"
    offer = Offer(kind, catalog.store.file(note["path"]), why, rank, body, note["description"])
    offer.dated = note["dated"] or offer.dated
    offer.cites = note["cites"].split()
    offer.is_note = not is_index
    offer.from_project = catalog.store.kind == GRAPH
    offer.cut = _leading_lines if is_index else _opening
    return offer
