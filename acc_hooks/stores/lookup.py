"""Find a note in any store by the name that a person would give, with its links and backlinks."""

import os
from dataclasses import dataclass
from typing import NamedTuple

from acc_hooks.base import encoding
from acc_hooks.base.errors import AccError
from acc_hooks.notes.indexes import index
from acc_hooks.notes.links import Names
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.folder import Skipped
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.system import files, paths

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
        return found | {
            index.relative(note.path, path): path for path in note.all_links if path in self.notes
        }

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


def _path_in(store: Store, name: str) -> str:
    """The path in a store of a note that is given as a file; "" if `name` is none of its files."""
    if "\0" in name or not os.path.isfile(paths.absolute(name)):
        return ""
    path = paths.relative(paths.absolute(name), store.root) or ""
    return path if store.holds_note(path) else ""


def _only(names: Names, name: str) -> str | None:
    candidates = names.candidates(name)
    if len(candidates) > 1:
        listed = ", ".join(candidates[:_MOST_LISTED_NOTES])
        raise AccError(f"Several notes go by {name}: {listed}.", "Give its path.")
    return next(iter(candidates), None)


def _unknown(name: str) -> AccError:
    return AccError(f"There is no note called {name}.", "`acc search` and `acc list` show what there is.")


def find(stores: list[Store], name: str) -> FoundNote:
    """Find a note by its name, file name or path. The first store that has it wins."""
    holders = [store for store in stores if _path_in(store, name)]
    for store in holders or stores:
        linked = LinkedNotes(store)
        path = _only(linked.names, _path_in(store, name) or name)
        if path:
            return FoundNote(linked, path)
    raise _unknown(name)


class Outline(NamedTuple):
    """What it takes to find a note, and those that link to it."""

    path: str
    name: str
    links: list[str]  # as `Note.all_links`
    is_index: bool


def outlines(store: Store) -> list[Outline]:
    notes, skipped = store.read_all()
    found = [Outline(path, note.name, note.all_links, note.is_index) for path, note in notes.items()]
    return found + [Outline(path, "", [], is_index=False) for path in skipped]


class Outlines:
    """A store's notes without their text."""

    def __init__(self, store: Store, found: list[Outline]) -> None:
        self._store = store
        self._outlines = {outline.path: outline for outline in sorted(found)}
        self.by_path = {path: outline.name for path, outline in self._outlines.items()}
        self._names = Names(self.by_path.items())

    def has(self, name: str) -> bool:
        return bool(self._names.candidates(_path_in(self._store, name) or name))

    def path_of(self, name: str) -> str:
        """Return a note's path, given its name, file name or path. An index is refused."""
        path = _only(self._names, _path_in(self._store, name) or name)
        if path is None:
            raise _unknown(name)
        if self._outlines[path].is_index and StoreIndexes(self._store).is_certain(path):
            raise AccError(f"{path} is an index, not a note.", "Nothing was changed.")
        return path

    def note(self, name: str) -> Note:
        path = self.path_of(name)
        try:
            self._store.source(path)
            if os.path.islink(self._store.file(path)):
                path = self.path_of(os.path.realpath(self._store.file(path)))
        except Skipped as reason:
            raise AccError(f"{paths.tilde(self._store.file(path))} is not read, because {reason}.") from None
        return Note(path, encoding.to_text(files.read_bytes(self._store.file(path)) or b""))

    def linking_to(self, path: str) -> list[str]:
        """The notes, and not the indexes."""
        spellings = set()
        for outline in self._outlines.values():
            spellings.update(outline.links)
        possible = self._names.that_may_mean(path, spellings)
        found = []
        for outline in self._outlines.values():
            is_named_an_index = index.has_index_name(outline.path) or index.may_list_old_lines(outline.path)
            if (outline.is_index and is_named_an_index) or outline.path == path:
                continue
            links = possible.intersection(outline.links)
            if path in links or any(self._names.linked(link, outline.path) == path for link in links):
                found.append(outline.path)
        return found
