"""Every note with its age, and the ones most in need of a look."""

from __future__ import annotations

import time
from dataclasses import dataclass

from acc_hooks.base import files
from acc_hooks.notes import secrets
from acc_hooks.notes.note import Note
from acc_hooks.recall import catalog
from acc_hooks.recall.database import Catalog
from acc_hooks.recall.schema import SUPERSEDED
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes

_DAY = 86400


@dataclass
class ListedNote:
    store: str
    path: str
    file: str
    name: str
    type: str
    domain: str
    description: str
    dated: float
    age_days: int
    superseded: bool
    repos: str  # those that it is limited to


def listed(store: Store, notes: dict[str, Note]) -> list[ListedNote]:
    """The notes that are no indexes."""
    rows = {row["path"]: row for row in catalog.consult(store, Catalog.everything)}
    indexes = StoreIndexes(store, notes if store.has_indexes else [])
    found = []
    for path, note in notes.items():
        if path in indexes.indexes:
            continue
        row = rows.get(path)
        dated = row["dated"] if row and row["dated"] else files.mtime(store.file(path))
        found.append(
            ListedNote(
                store.kind,
                path,
                store.file(path),
                name=secrets.redacted(note.name),
                type=note.type,
                domain=indexes.domain_of(path),
                description=secrets.redacted(note.description),
                dated=dated,
                age_days=max(int((time.time() - dated) // _DAY), 0),
                superseded=row is not None and row["role"] == SUPERSEDED,
                repos=row["repos"] if row else "",
            )
        )
    return found
