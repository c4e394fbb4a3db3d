"""Read a ticket: its fields, sections and acceptance criteria."""

import re

from acc_hooks.base import budget, text
from acc_hooks.base.budget import Measure, utf16_length
from acc_hooks.base.errors import AccError
from acc_hooks.notes import excerpt, markdown
from acc_hooks.notes.note import Note
from acc_hooks.stores.plans import keys

_DONE = r"done|closed|resolved|completed?|finished|shipped|released|cancell?ed|rejected|duplicate|won'?t[ -]?(do|fix)"
_CRITERIA = r"(?i)accept|criteri|definition of done|done when|^ac\b|^dod\b"
_SUBSECTION_LEVELS = (3,)
_GAP_CHARS = 2  # the blank line between two blocks


def _checkboxes(parts: list[markdown.Section]) -> list[tuple[bool, str]]:
    boxes = []
    for part in parts:
        for line in markdown.visible(part.lines):
            box = markdown.checkbox(line)
            if box:
                boxes.append(box)
    return boxes


def _about_criteria(parts: list[markdown.Section]) -> list[markdown.Section]:
    return [part for part in parts if re.search(_CRITERIA, part.title)]


def _is_checkbox_among(line: str, labels: set[str]) -> bool:
    box = markdown.checkbox(line)
    if not box:
        return False
    _ticked, label = box
    return label in labels


class Ticket:
    SHOWN = ("summary", "type", "status", "priority", "epic", "blocked_by")

    def __init__(self, note: Note) -> None:
        self.note = note
        if note.text("title") and not note.text("summary"):
            note.values["summary"] = note.text("title")
        self.key = note.stem.upper()
        self.board = keys.board_of(self.key)
        self.status = note.text("status")
        self.epic = note.text("epic").strip("[]").upper()
        self.blocked_by: list[str] = []
        for item in note.items("blocked_by"):
            self.blocked_by += [key.strip("[]").upper() for key in item.split()]
        self.sections = markdown.sections(text.to_lines(note.body))

    @property
    def is_done(self) -> bool:
        return bool(re.fullmatch(_DONE, self.status.lower())) or self.note.text("status_category") == "done"

    def sections_starting(self, prefixes: tuple[str, ...]) -> str:
        wanted = tuple(prefix.casefold().strip("# ") for prefix in prefixes)
        titled = [part for part in self.sections if part.title]
        found = [part.text for part in titled if part.title.casefold().startswith(wanted)]
        if found:
            return "\n\n".join(found)
        titles = ", ".join(part.title for part in titled) or "none"
        raise AccError(f"No section of {self.key} starts with {prefixes[0]}.", f"Its sections are: {titles}.")

    def criteria(self) -> list[tuple[bool, str]]:
        """The checkboxes under an acceptance heading or, where there are none, all of them."""
        boxes = _checkboxes(_about_criteria(self.sections))
        if boxes:
            return boxes
        subsections = []
        for part in self.sections:
            subsections += markdown.sections(part.lines, _SUBSECTION_LEVELS)
        return _checkboxes(_about_criteria(subsections)) or _checkboxes(self.sections)

    def fitted(self, body: str, room: int, size: Measure = utf16_length) -> tuple[str, str]:
        """The body within `room`, and what was left out. The open criteria are the last thing to go."""
        if size(body) <= room:
            return body, ""
        still_open = [label for ticked, label in self.criteria() if not ticked]
        tail = ""
        if still_open:
            boxes = [f"- [ ] {label}" for label in still_open]
            tail = budget.whole_lines("\n".join(["## Open criteria", *boxes]), room, size)
        moved = set(still_open)
        lines = [line for line in text.to_lines(body) if not _is_checkbox_among(line, moved)]
        head = excerpt.opening("\n".join(lines), room - size(tail) - _GAP_CHARS, size)
        return f"{head}\n\n{tail}".strip(), "the rest"


def _order(ticket: Ticket) -> tuple[str, int, bool]:
    _board, _, number = ticket.key.rpartition("-")
    is_in_place = ticket.note.path == keys.path_of(ticket.key)
    return ticket.board, int(number), is_in_place


def tickets_in(notes: dict[str, Note]) -> dict[str, Ticket]:
    """Return the tickets by key, in order. Where two files claim a key, the one in its right place wins."""
    found = []
    for note in notes.values():
        if keys.is_key(note.stem) and "/assets/" not in note.path:
            found.append(Ticket(note))
    found.sort(key=_order)
    return {ticket.key: ticket for ticket in found}


def is_ready(ticket: Ticket, tickets: dict[str, Ticket]) -> bool:
    """A blocker that has no ticket still blocks."""
    blocked = any(key not in tickets or not tickets[key].is_done for key in ticket.blocked_by)
    return not (ticket.is_done or blocked or ticket.status.lower() == "blocked")
