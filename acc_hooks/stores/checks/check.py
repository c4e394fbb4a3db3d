"""Check or repair a store of any kind."""

import dataclasses
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from acc_hooks import __version__, secrets
from acc_hooks.base import limits
from acc_hooks.git.checkout import Checkout
from acc_hooks.git.repo_folders import ancestors
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks import guard_rules, note_rules, text_rules
from acc_hooks.stores.checks.findings import ERROR, RULES, Finding
from acc_hooks.stores.checks.kinds import CHECKERS
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.local import check as local_check
from acc_hooks.stores.local.store import LocalStore
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import files, list_files, locks, paths, records
from acc_hooks.user import user_files


def _findings(store: Store, checkout: Checkout) -> Iterator[Finding]:
    if isinstance(store, LocalStore):  # its notes are free text
        yield from local_check.findings(store)
        return
    notes, skipped = store.read_all()
    yield from text_rules.of_files(notes, skipped)
    yield from text_rules.encodings(store, notes)
    if store.is_routed:
        yield from guard_rules.findings(store, notes)
    if store.kind in CHECKERS:
        yield from CHECKERS[store.kind].findings(store, notes, checkout)


def _all_that_counts(store: Store, checkout: Checkout) -> list[object]:
    """List what the findings of a store of memories depend on: its files, its ignore rules, and links out of it."""
    stamps = store.all_stamps()
    layout = StoreIndexes(store, store.note_paths(stamps))
    is_dead = [
        note_rules.is_dead(layout, listing, checkout.root) for listing in layout.listings if not listing.path
    ]
    git_dir = Checkout(os.path.realpath(store.root)).common_dir
    rules = [files.stamp(os.path.join(git_dir, name)) for name in ("info/exclude", "config")]
    rules += [
        files.stamp(os.path.join(folder, ".gitignore")) for folder in ancestors(os.path.realpath(store.root))
    ]
    return [__version__, files.stamp(__file__), list_files.fingerprint(stamps), is_dead, rules]


def check(place: ProjectStores, store: Store) -> list[Finding]:
    """Find what is wrong, and change nothing. A message may quote a note, but never a secret."""
    cache_file = paths.cache("findings", paths.store_key(store.root))
    basis = _all_that_counts(store, place.checkout) if store.holds_memories else []
    cached = records.load(cache_file, basis=[], findings=[])
    if basis and cached["basis"] == basis:
        with suppress(TypeError):  # in a damaged record
            return [Finding(*fields) for fields in cached["findings"]]
    found = _findings(store, place.checkout)
    redacted = sorted({dataclasses.replace(each, message=secrets.redacted(each.message)) for each in found})
    if basis:
        records.keep(cache_file, {"basis": basis, "findings": list(map(dataclasses.astuple, redacted))})
    return redacted


def _repair(store: Store, checkout: Checkout) -> None:
    if isinstance(store, LocalStore):
        return
    for note in filter(text_rules.is_sloppy, store.notes().values()):
        store.edit(note.path, text_rules.quoted)
    if store.kind in CHECKERS:
        CHECKERS[store.kind].repair(store, store.notes(), checkout)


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
        _repair(store, place.checkout)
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
