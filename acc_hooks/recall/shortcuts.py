"""What a command would otherwise read every note for."""

from __future__ import annotations

import time

from acc_hooks.base import files, text
from acc_hooks.notes.note import Note
from acc_hooks.notes.terms import terms
from acc_hooks.recall import catalog
from acc_hooks.recall.database import Catalog
from acc_hooks.recall.ranking import Weights
from acc_hooks.recall.schema import INDEX
from acc_hooks.stores import lookup
from acc_hooks.stores.base import Store
from acc_hooks.stores.lookup import Outline

_CATCH_UP_SECONDS = 2  # a catalog that needs longer is slower than the files, and is left to the background
_MOST_ALIKE = 30


def _deadline() -> float:
    return time.monotonic() + _CATCH_UP_SECONDS


def alike(store: Store, note: Note) -> list[Note]:
    """Some notes, among which is any that nearly repeats `note`."""

    def ask(found: Catalog) -> list[str]:
        if not found.is_whole:
            return store.note_paths()
        wanted = terms(note.body or note.description)
        if not wanted:
            return store.note_paths()
        return [row["path"] for row in found.best(Weights(found, wanted).searched(), _MOST_ALIKE, None)]

    return [Note(path, store.text(path)) for path in catalog.consult(store, ask, _deadline())]


def outlines(store: Store) -> list[Outline]:
    def ask(found: Catalog) -> list[Outline]:
        if not found.is_whole:
            return lookup.outlines(store)
        return [
            Outline(row["path"], row["name"], text.to_lines(row["links"]), is_index=row["own_role"] == INDEX)
            for row in found.everything()
        ]

    return catalog.consult(store, ask, _deadline())


def dates(store: Store) -> dict[str, float]:
    """The moment from which each note's age is counted."""
    rows = catalog.consult(store, Catalog.everything)
    return {row["path"]: row["dated"] or files.mtime(store.file(row["path"])) for row in rows}
