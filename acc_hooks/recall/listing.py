"""Every note with its age, and the ones most in need of a look."""

import time
from dataclasses import dataclass

from acc_hooks import secrets
from acc_hooks.base import clock
from acc_hooks.notes.note import Note
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.cache.schema import NOTE, SUPERSEDED, TRIGGERED
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.system import files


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
    guard: str = ""  # as it acts
    expired: bool = False


def listed(store: Store, notes: dict[str, Note]) -> list[ListedNote]:
    """The notes that are not indexes."""
    rows = {row["path"]: row for row in catalog.consult(store, Catalog.everything)}
    indexed = list(notes) if store.is_routed else []
    indexes = StoreIndexes(store, indexed)
    found = []
    for path, note in notes.items():
        if path in indexes.indexes:
            continue
        row = rows.get(path)
        if row and row["dated"]:
            dated = row["dated"]
        else:
            dated = files.mtime(store.file(path))
        repos = row["repos"] if row else ""
        found.append(
            ListedNote(
                store=store.name,
                path=path,
                file=store.file(path),
                name=secrets.redacted(note.name),
                type=note.type,
                domain=indexes.domain_of(path),
                description=secrets.redacted(note.description),
                dated=dated,
                age_days=max(int((time.time() - dated) // clock.DAY), 0),
                superseded=row is not None and row["role"] == SUPERSEDED,
                repos=repos,
                expired=note.is_expired,
                guard=row["guard"] if row and row["role"] in (NOTE, TRIGGERED) else "",
            )
        )
    return found
