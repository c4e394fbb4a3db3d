"""Something that a trigger has found, ready to be delivered in however much room there is."""

from __future__ import annotations

from collections.abc import Callable

from acc_hooks.base import budget, files
from acc_hooks.base.budget import Measure
from acc_hooks.notes import excerpt

MOST_NOTES = 3  # in one call
# Ranks. What a person tied to this work outranks what was guessed.
ASKED_FOR = 400.0
TAGGED = 300.0
QUOTED = 200.0
CITED = 100.0

# Cuts a body to a size, and gives words for what was left out.
Cut = Callable[[str, int, Measure], tuple[str, str]]


def cut_at_paragraph(body: str, room: int, size: Measure = budget.utf16_length) -> tuple[str, str]:
    kept = excerpt.opening(body, room, size)
    if kept == body:
        return kept, ""
    return kept, "the rest"


def cut_at_line(body: str, room: int, size: Measure = budget.utf16_length) -> tuple[str, str]:
    kept = budget.whole_lines(body, room, size)
    if kept == body:
        return kept, ""
    return kept, "the later lines"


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
        self.key = file  # what the ledger knows it by
        self.is_note = False  # whether it counts towards MOST_NOTES
        self.cut: Cut = cut_at_paragraph
