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


class LinkedNotes:
    """A store's notes, and the links between them."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.notes, self.skipped = store.read_all()
        self.names = Names(
            [*((path, n.name) for path, n in self.notes.items()), *((p, "") for p in self.skipped)]
        )

    def links(self, note: Note) -> dict[str, str | None]:
        """The path that each link leads to; None for a note that is not written."""
        found = {name: self.names.linked(name, note.path) for name in note.links}
        for target in sorted(index.targets(note.body)) if "](" in note.body else ():
            if (path := index.resolve(note.path, target)) in self.notes:
                found[target] = path
        return found

    def backlinks(self, path: str) -> list[Note]:
        return [
            note for note in self.notes.values() if note.path != path and path in self.links(note).values()
        ]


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
    file = paths.absolute(name) if "\0" not in name else ""
    holders = [s for s in stores if os.path.isfile(file) and s.holds_note(paths.relative(file, s.root) or "")]
    for store in holders or stores:
        linked = LinkedNotes(store)
        candidates = linked.names.candidates(paths.relative(file, store.root) or name if holders else name)
        if len(candidates) > 1:
            raise AccError(f"Several notes go by {name}: {', '.join(candidates[:5])}.", "Give its path.")
        if candidates:
            return FoundNote(linked, candidates[0])
    raise AccError(f"There is no note called {name}.", "`acc search` and `acc list` show what there is.")
