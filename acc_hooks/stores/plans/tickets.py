"""Read a ticket: its fields, sections and acceptance criteria."""

from __future__ import annotations

import re

from acc_hooks.base import budget, text
from acc_hooks.base.budget import Measure, utf16_length
from acc_hooks.base.errors import AccError
from acc_hooks.notes import excerpt, markdown
from acc_hooks.notes.note import Note
from acc_hooks.stores.plans import keys

_DONE = r"done|closed|resolved|completed?|finished|shipped|released|cancell?ed|rejected|duplicate|won'?t[ -]?(do|fix)"
_CRITERIA = r"(?i)accept|criteri|definition of done|done when|^ac\b|^dod\b"


class Ticket:
    SHOWN = ("summary", "type", "status", "priority", "epic", "blocked_by")

    def __init__(self, note: Note) -> None:
        self.note = note
        self.key = note.stem.upper()
        self.board = keys.board_of(self.key)
        self.status = note.text("status")
        self.epic = note.text("epic").strip("[]").upper()
        self.blocked_by = [
            key.strip("[]").upper() for item in note.items("blocked_by") for key in item.split()
        ]
        self.sections = markdown.sections(text.to_lines(note.body))

    @property
    def is_done(self) -> bool:
        return bool(re.fullmatch(_DONE, self.status.lower())) or self.note.text("status_category") == "done"

    def sections_starting(self, prefixes: tuple[str, ...]) -> str:
        wanted = tuple(prefix.casefold().strip("# ") for prefix in prefixes)
        if found := [
            part.text for part in self.sections if part.title and part.title.casefold().startswith(wanted)
        ]:
            return "\n\n".join(found)
        titles = ", ".join(part.title for part in self.sections if part.title) or "none"
        raise AccError(f"No section of {self.key} starts with {prefixes[0]}.", f"Its sections are: {titles}.")

    def criteria(self) -> list[tuple[bool, str]]:
        """The checkboxes under an acceptance heading or, where there are none, all of them."""

        def boxes(parts: list[markdown.Section]) -> list[tuple[bool, str]]:
            return [
                box
                for part in parts
                for line in markdown.visible(part.lines)
                if (box := markdown.checkbox(line))
            ]

        subsections = (inner for part in self.sections for inner in markdown.sections(part.lines, (3,)))
        return boxes([p for p in self.sections if re.search(_CRITERIA, p.title)]) or (
            boxes([p for p in subsections if re.search(_CRITERIA, p.title)]) or boxes(self.sections)
        )

    def fitted(self, body: str, room: int, size: Measure = utf16_length) -> tuple[str, str]:
        """The body within `room`, and what was left out. The open criteria are the last thing to go."""
        if size(body) <= room:
            return body, ""
        still_open = [f"- [ ] {label}" for ticked, label in self.criteria() if not ticked]
        tail = (
            budget.whole_lines("\n".join(["## Open criteria", *still_open]), room, size) if still_open else ""
        )
        moved = {line[6:] for line in still_open}
        lines = [x for x in text.to_lines(body) if not (box := markdown.checkbox(x)) or box[1] not in moved]
        head = excerpt.opening("\n".join(lines), room - size(tail) - 2, size)
        return f"{head}\n\n{tail}".strip(), "the rest"


def tickets_in(notes: dict[str, Note]) -> dict[str, Ticket]:
    """By key, in order. Where two files claim a key, the one in its right place wins."""
    found = [
        Ticket(note) for note in notes.values() if keys.is_key(note.stem) and "/assets/" not in note.path
    ]
    found.sort(key=lambda t: (t.board, int(t.key.rpartition("-")[2]), t.note.path == keys.path_of(t.key)))
    return {ticket.key: ticket for ticket in found}


def is_ready(ticket: Ticket, tickets: dict[str, Ticket]) -> bool:
    """A blocker that has no ticket still blocks."""
    blocked = any(key not in tickets or not tickets[key].is_done for key in ticket.blocked_by)
    return not (ticket.is_done or blocked or ticket.status.lower() == "blocked")
