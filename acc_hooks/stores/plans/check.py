"""The rules for the plans repo."""

import os
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.findings import Finding
from acc_hooks.stores.plans import keys
from acc_hooks.stores.plans.tickets import Ticket, tickets_in
from acc_hooks.system import files, paths

_ABOUT_THE_REPO = ("readme", "agents", "claude", "license", "contributing")
_MOST_KEYS_SHOWN = 12


def _misplaced(notes: dict[str, Note]) -> Iterator[tuple[Note, str | None]]:
    """Each with the path where it belongs, if its name is a key."""
    for path, note in notes.items():
        if "/assets/" in path or note.stem.lower() in _ABOUT_THE_REPO:
            continue
        right = None
        if keys.is_key(note.stem):
            right = keys.path_of(note.stem)
        if path != right:
            yield note, right


def _line(ticket: Ticket, key: str) -> int:
    field = ticket.note.document.field(key)
    if not field:
        return 1
    return field.start + 1


def _cycles(edges: dict[str, list[str]]) -> Iterator[list[str]]:
    """Find one cycle at a time, each from its lowest key. A ticket is reported in one of them at most."""
    while True:
        try:
            TopologicalSorter(edges).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][:0:-1]  # it comes backwards, with its first key repeated
        lowest = cycle.index(min(cycle))
        yield cycle[lowest:] + cycle[:lowest]
        edges = {key: following for key, following in edges.items() if key not in cycle}


def _shown_cycle(cycle: list[str]) -> str:
    steps = cycle[:_MOST_KEYS_SHOWN]
    if len(cycle) > _MOST_KEYS_SHOWN:
        steps.append("…")
    steps.append(cycle[0])
    return " → ".join(steps)


def _cycle_findings(tickets: dict[str, Ticket]) -> Iterator[Finding]:
    blockers = {key: ticket.blocked_by for key, ticket in tickets.items()}
    epics = {key: [ticket.epic] for key, ticket in tickets.items()}
    for field, edges in (("blocked_by", blockers), ("epic", epics)):
        for cycle in _cycles(edges):
            first = tickets[cycle[0]]
            message = f"`{field}` forms a cycle: {_shown_cycle(cycle)}."
            yield Finding(first.note.path, _line(first, field), "ACC204", message)


def findings(notes: dict[str, Note]) -> Iterator[Finding]:
    for note, right in _misplaced(notes):
        if right:
            yield Finding(note.path, 1, "ACC201", f"It belongs at {right}.")
        else:
            yield Finding(note.path, 1, "ACC201", "Its name is not a ticket key.")
    tickets = tickets_in(notes)
    for ticket in tickets.values():
        path = ticket.note.path
        if ticket.epic and ticket.epic not in tickets:
            yield Finding(path, _line(ticket, "epic"), "ACC202", f"The epic {ticket.epic} has no ticket.")
        for key in ticket.blocked_by:
            if key not in tickets:
                yield Finding(
                    path, _line(ticket, "blocked_by"), "ACC203", f"The blocker {key} has no ticket."
                )
        missing = [key for key in ("summary", "type") if not ticket.note.text(key)]
        if missing:
            yield Finding(path, 1, "ACC205", f"It has no {' or '.join(missing)}.")
    yield from _cycle_findings(tickets)


def move_misplaced(store: Store, notes: dict[str, Note]) -> None:
    """Move tickets to their right paths, unless the name is taken or the move would break a relative link."""
    for note, right in _misplaced(notes):
        if right and "assets/" not in note.body and not os.path.islink(store.file(note.path)):
            files.place(store.file(note.path), paths.inside(store.root, right))
