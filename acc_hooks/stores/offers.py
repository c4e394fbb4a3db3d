"""Something that a trigger has found, ready to be delivered in however much room there is."""

import os
from collections.abc import Callable

from acc_hooks.base import budget, text
from acc_hooks.base.budget import Measure
from acc_hooks.notes import excerpt
from acc_hooks.system import files

MOST_NOTES = 3  # in one call
# Ranks. What a person tied to this work outranks what was guessed.
CORRECTED = 500.0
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
    """Cut an index down to `room`, keeping its newest lines."""
    from acc_hooks.notes.indexes import index_cut

    lines = text.to_lines(body)
    rows = [position for position, line in enumerate(lines) if _may_be_router_row(line)]
    kept = index_cut.within_room(lines, rows, room, size)
    if len(kept) == len(lines):
        return body, ""
    return "\n".join(lines[position] for position in kept), "the older lines"


def _may_be_router_row(line: str) -> bool:
    return line.startswith("|") and ("index" in line.lower() or "MEMORY.md" in line)


class Offer:
    """Something that could be delivered. With no `body`, it is a one-line pointer."""

    def __init__(
        self, kind: str, file: str, why: str, rank: float, body: str = "", summary: str = ""
    ) -> None:
        self.kind = kind
        self.file = file
        self.why = why
        self.trigger = why  # what is kept of `why`, which may go on to quote the prompt
        self.rank = rank
        self.body = body
        self.summary = summary
        self.dated = files.mtime(file)
        self.true_at = self.dated  # the latest moment at which it may have been written or verified
        self.cites: list[str] = []
        self.terms: set[str] = set()  # of its body, to tell a near-duplicate
        self.headline = ""  # goes above the body
        self.needs_verifying = True
        self.is_about_command = False  # whether a command or its error brought it
        self.is_weak = False  # whether the match is what makes it a pointer
        self.gist = 0  # of a note, to tell later whether it was corrected
        self.is_retraction = False  # of a note that the context was given
        self.remark = ""
        self.author = ""
        self.learned_in = ""  # a project's label
        self.guard = ""  # its level, where that is why it is offered
        self.from_project = False
        self.is_by_others = False  # such as a teammate, or a tracker
        self.key = file  # what the ledger knows it by
        self.is_note = False  # whether it counts towards MOST_NOTES
        self.cut: Cut = cut_at_paragraph

    @property
    def is_foreign(self) -> bool:
        return self.from_project or self.is_by_others

    @property
    def name(self) -> str:
        """Short, for a person. A file that every folder may have goes by its folder too."""
        folder, file_name = os.path.split(self.file)
        if file_name.lower() in ("memory.md", "index.md", "_index.md") or file_name.startswith("."):
            return f"{os.path.basename(folder)}/{file_name}"
        stem, _ = os.path.splitext(file_name)
        return stem
