"""Find a note in any store by the name that a person would give, with its links and backlinks."""

from __future__ import annotations

import os
from dataclasses import dataclass

from acc_hooks.base import paths
from acc_hooks.base.errors import AccError
from acc_hooks.notes import index
from acc_hooks.notes.links import Names
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store

_MOST_LISTED_NOTES = 5


class LinkedNotes:
    """A store's notes, and the links between them."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.notes, self.skipped = store.read_all()
        names = [(path, note.name) for path, note in self.notes.items()]
        names += [(path, "") for path in self.skipped]
        self.names = Names(names)

    def links(self, note: Note) -> dict[str, str | None]:
        """The path that each link leads to; None for a note that is not written."""
        found = {name: self.names.linked(name, note.path) for name in note.links}
        if "](" not in note.body:
            return found
        for target in sorted(index.targets(note.body)):
            path = index.resolve(note.path, target)
            if path in self.notes:
                found[target] = path
        return found

    def backlinks(self, path: str) -> list[Note]:
        others = (note for note in self.notes.values() if note.path != path)
        return [note for note in others if path in self.links(note).values()]


@dataclass
class FoundNote:
    linked: LinkedNotes
    path: str

    @property
    def store(self) -> Store:
        return self.linked.store

    @property
    def file(self) -> str:
        return self.store.file(self.path)

    @property
    def note(self) -> Note:
        if self.path in self.linked.skipped:
            raise AccError(f"{paths.tilde(self.file)} is not read, because {self.linked.skipped[self.path]}.")
        return self.linked.notes[self.path]


def find(stores: list[Store], name: str) -> FoundNote:
    """`name` is a note's name, file name or path. The first store that has it wins."""
    holders = []
    file = ""
    if "\0" not in name:
        file = paths.absolute(name)
    if os.path.isfile(file):
        holders = [store for store in stores if store.holds_note(paths.relative(file, store.root) or "")]
    for store in holders or stores:
        linked = LinkedNotes(store)
        wanted = name
        if holders:
            wanted = paths.relative(file, store.root) or name
        candidates = linked.names.candidates(wanted)
        if len(candidates) > 1:
            listed = ", ".join(candidates[:_MOST_LISTED_NOTES])
            raise AccError(f"Several notes go by {name}: {listed}.", "Give its path.")
        if candidates:
            return FoundNote(linked, candidates[0])
    raise AccError(f"There is no note called {name}.", "`acc search` and `acc list` show what there is.")
