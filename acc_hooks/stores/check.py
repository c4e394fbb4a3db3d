"""Check or repair a store of any kind."""

from __future__ import annotations

import dataclasses

from acc_hooks.base import locks
from acc_hooks.notes import secrets
from acc_hooks.stores.base import Store
from acc_hooks.stores.findings import Finding
from acc_hooks.stores.locate import ProjectStores


def check(place: ProjectStores, store: Store) -> list[Finding]:
    """Changes nothing. A message may quote a note, but never a secret."""
    found = set()
    for finding in store.findings(place.checkout):
        found.add(dataclasses.replace(finding, message=secrets.redacted(finding.message)))
    return sorted(found)


def fix(place: ProjectStores, store: Store) -> list[str]:
    """Make the safe mechanical repairs, and return the paths that changed."""
    with locks.writing(store.root):
        before = store.all_stamps()
        store.fix(place.checkout)
        return sorted(path for path, stamp in store.all_stamps().items() if before.get(path) != stamp)
