"""Check or repair a store of any kind."""

from __future__ import annotations

import dataclasses
from collections import Counter

from acc_hooks.base import files, limits, locks, user_files
from acc_hooks.notes import secrets
from acc_hooks.stores.base import Store
from acc_hooks.stores.findings import ERROR, RULES, Finding
from acc_hooks.stores.locate import ProjectStores


def check(place: ProjectStores, store: Store) -> list[Finding]:
    """Changes nothing. A message may quote a note, but never a secret."""
    found = set()
    for finding in store.findings(place.checkout):
        found.add(dataclasses.replace(finding, message=secrets.redacted(finding.message)))
    return sorted(found)


class Harmful(Exception):
    """Repairs were taken back. The text says why."""


def _errors(place: ProjectStores, store: Store) -> Counter[str]:
    return Counter(finding.code for finding in check(place, store) if finding.rule.severity == ERROR)


def _contents(store: Store) -> dict[str, bytes | None]:
    return {path: files.read_bytes(store.file(path), limits.NOTE_BYTES) for path in store.note_paths()}


def _take_back(store: Store, before: dict[str, bytes | None], after: dict[str, bytes | None]) -> None:
    for path in before.keys() | after.keys():
        old = before.get(path)
        is_as_repaired = files.read_bytes(store.file(path), limits.NOTE_BYTES) == after.get(path)
        if old == after.get(path) or not is_as_repaired:
            continue
        if old is None:
            user_files.remove(store.file(path))
        else:
            user_files.replace(store.file(path), old)


def fix(place: ProjectStores, store: Store) -> list[str]:
    """Make the safe mechanical repairs, and return the paths that changed. No repair may bring a new error."""
    errors = _errors(place, store)
    with locks.writing(store.root):
        stamps = store.all_stamps()
        before = _contents(store)
        store.fix(place.checkout)
        after = _contents(store)
        changed = sorted(path for path, stamp in store.all_stamps().items() if stamps.get(path) != stamp)
    new = _errors(place, store) - errors if changed else Counter()
    if new:
        with locks.writing(store.root):
            _take_back(store, before, after)
        code = min(new)
        raise Harmful(
            f"The {store.name} store is left as it was, since its repairs would cause {code}. {RULES[code].meaning}."
        )
    return changed
