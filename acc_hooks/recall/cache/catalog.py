"""A store's notes in a disposable SQLite FTS5 cache. This opens it, and keeps it up to date."""

import math
import os
import sqlite3
import time
from collections.abc import Callable
from typing import TypeVar

from acc_hooks.base.errors import AccError
from acc_hooks.recall.cache import schema
from acc_hooks.recall.cache.database import Catalog, is_busy
from acc_hooks.stores.base import Store
from acc_hooks.system import files, list_files, log, paths, processes

_Answer = TypeVar("_Answer")


HOOK_SECONDS = 0.45
_BUSY_SECONDS = 0.15
_BUSY_SECONDS_WITHOUT_DEADLINE = 30
_PRIVATE_FOLDER_MODE = 0o700


def file_of(store: Store) -> str:
    return paths.cache("catalogs", f"{store.kind}-{paths.store_key(store.root)}.{schema.VERSION}.db")


def _opened(store: Store, deadline: float | None) -> Catalog:
    patience = _BUSY_SECONDS if deadline else _BUSY_SECONDS_WITHOUT_DEADLINE
    try:
        file = file_of(store)
        os.makedirs(os.path.dirname(file), _PRIVATE_FOLDER_MODE, exist_ok=True)
        return Catalog(store, file, patience)
    except (OSError, sqlite3.OperationalError) as error:
        if is_busy(error):
            raise
        log.write("catalog", f"{file_of(store)} cannot be written, so every call is slow.")
        return Catalog(store, ":memory:", patience)  # without a cache folder, every call builds afresh


def refresh(catalog: Catalog, deadline: float | None, *, is_hasty: bool = False) -> bool:
    """Catch up with the files. False if the time ran out first."""
    has_expiry_due = (catalog.meta("next_expiry") or math.inf) <= time.time()
    if (
        is_hasty
        and not has_expiry_due
        and list_files.seems_unchanged(catalog.store.root, catalog.meta("fingerprint"))
    ):
        return True
    stamps = catalog.store.all_stamps()
    if catalog.is_current(stamps) and not has_expiry_due:
        return True
    from acc_hooks.recall.cache import indexing

    return indexing.update(catalog, stamps, deadline)


def build_in_background(store: Store) -> None:
    processes.detach(processes.WORKER, "catalog", store.kind, store.root)


def _answer(
    catalog: Catalog, question: Callable[[Catalog], _Answer], deadline: float | None, is_hasty: bool
) -> _Answer:
    try:
        if not refresh(catalog, deadline, is_hasty=is_hasty):
            build_in_background(catalog.store)
        catalog.db.execute("BEGIN")  # one state of the catalog for the whole question
        return question(catalog)
    finally:
        catalog.db.close()


def _private_copy(store: Store) -> Catalog:
    """Copy the catalog into memory. The copy is empty if the file cannot be read."""
    copy = Catalog(store, ":memory:", 0)
    shared = sqlite3.connect(file_of(store), timeout=_BUSY_SECONDS)
    try:
        shared.execute("BEGIN")
        # This takes the read lock, for which `backup` would wait for ever.
        shared.execute("SELECT count(*) FROM meta")
        shared.backup(copy.db)
    except sqlite3.OperationalError:
        pass
    finally:
        shared.close()
    return copy


def _ask(
    store: Store, question: Callable[[Catalog], _Answer], deadline: float | None, is_hasty: bool
) -> _Answer:
    try:
        return _answer(_opened(store, deadline), question, deadline, is_hasty)
    except sqlite3.OperationalError as error:
        if not is_busy(error):
            raise
    # The process that is writing may have listed the files before the newest note was saved.
    return _answer(_private_copy(store), question, deadline, is_hasty)


def consult(
    store: Store,
    question: Callable[[Catalog], list[_Answer]],
    deadline: float | None = None,
    *,
    is_hasty: bool = False,
) -> list[_Answer]:
    """Ask an up-to-date catalog. At the `deadline` it answers from what it has, and goes on in the background.

    A hasty call may miss an edit that a person has just made in a large store.
    """
    try:
        return _ask(store, question, deadline, is_hasty)
    except Exception as error:  # a damaged database can fail in any way
        if isinstance(error, sqlite3.Error):
            log.failure("catalog", AccError("The cache was damaged, and is rebuilt."))
        else:
            log.failure("catalog", error)
    for ending in ("", "-journal"):
        files.remove(file_of(store) + ending)
    return _ask(store, question, deadline, is_hasty)


def catch_up(store: Store, deadline: float | None = None) -> None:
    consult(store, lambda _: [], deadline)


def hook_deadline() -> float:
    return time.monotonic() + HOOK_SECONDS
