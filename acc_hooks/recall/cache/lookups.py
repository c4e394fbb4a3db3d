"""What a command would otherwise read every note for."""

import os
import time

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.notes.note import Note
from acc_hooks.notes.words.terms import terms
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.cache.schema import INDEX
from acc_hooks.recall.finding.offers import author_of
from acc_hooks.recall.finding.weighting import Weights
from acc_hooks.stores import lookup
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.lookup import Outline
from acc_hooks.system import files, paths

_CATCH_UP_SECONDS = 2  # a catalog that needs longer is slower than the files, and is left to the background
_MOST_ALIKE = 30


def _deadline() -> float:
    return time.monotonic() + _CATCH_UP_SECONDS


def alike(store: Store, note: Note) -> list[Note]:
    """Return a shortlist that includes any note which nearly repeats `note`."""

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


def holder_of(place: ProjectStores, name: str, also: str | None = None) -> lookup.Outlines:
    """Aim `place` at the store that has a note: one that applies here, the one called `also`, or any by its file."""
    file = paths.absolute(name) if "\0" not in name else ""
    by_file = [store for store in place.memories if os.path.isfile(file) and paths.relative(file, store.root)]
    stores = by_file or [store for store in place.memories if store.applies_here and store.name != also]
    candidates = [
        (store, lookup.Outlines(store, outlines(store))) for store in stores or [place.need_target()]
    ]
    holders = [(store, found) for store, found in candidates if found.has(name)]
    if not holders and also:
        store = place.memory_named(also)
        holders = [(store, lookup.Outlines(store, outlines(store)))]
    if len(holders) > 1:
        shown = ", ".join(paths.tilde(store.file(found.path_of(name))) for store, found in holders)
        raise AccError(f"Several notes go by {name}: {shown}.", "Give its path.")
    store, found = (holders or candidates)[0]
    place.aim_at(store)
    return found


def other_authors(store: Store, path: str, deadline: float | None = None) -> str:
    """Name who wrote a file of a shared store; "" if that was the user alone."""
    if not store.may_be_shared:
        return ""
    notes = catalog.consult(
        store, lambda found: found.notes("path = ? AND NOT coalesce(is_own, 0)", path), deadline
    )
    return "".join(map(author_of, notes))
