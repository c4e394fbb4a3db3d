"""A store's notes in a disposable SQLite FTS5 cache. This is the reading side, which every hook call uses."""

from __future__ import annotations

import json
import os
import time

from acc_hooks.base import files, log, paths, processes, scan
from acc_hooks.base.errors import AccError
from acc_hooks.base.sqlite import sqlite3

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from acc_hooks.stores.store import Store

    _Answer = TypeVar("_Answer")

# Part of the file's name. Raise it when the schema, the terms, the word lists or the triggers change.
_VERSION = 3
_SCHEMA = """
CREATE TABLE IF NOT EXISTS meta(key PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS notes(
    id INTEGER PRIMARY KEY, path UNIQUE, stamp, name, dated, own_role, own_repos, supersedes, role, repos, hook,
    problem);
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(
    head, hook, body, description UNINDEXED, cites UNINDEXED, excerpt UNINDEXED, tokenize = ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(texts, row);
CREATE TABLE IF NOT EXISTS triggers(owner, note, kind, needle, pattern, label, rank);
CREATE INDEX IF NOT EXISTS triggers_by_needle ON triggers(kind, needle);
CREATE INDEX IF NOT EXISTS triggers_by_owner ON triggers(owner);
"""
# A file's role. Only notes are ranked, an index comes only by its router row, and the rest never come.
NOTE, INDEX, SUPERSEDED, WITHHELD = "note", "index", "superseded", "withheld"
HOOK_SECONDS = 0.45
_BUSY_SECONDS = 0.15


def file_of(store: Store) -> str:
    return paths.cache("catalogs", f"{store.kind}-{paths.store_key(store.root)}.{_VERSION}.db")


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


class Catalog:
    def __init__(self, store: Store, file: str, patience: float) -> None:
        self.store = store
        self.db = sqlite3.connect(file, timeout=patience, isolation_level=None)
        self.db.row_factory = sqlite3.Row
        self.db.execute("PRAGMA synchronous = OFF")
        if not self.db.execute("PRAGMA user_version").fetchone()[0]:
            self.db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = 1; COMMIT")

    def meta(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
        return row[0] if row else ""

    def refresh(self, deadline: float | None) -> bool:
        """Catch up with the files. False if the time ran out first."""
        stamps = self.store.all_stamps()
        if self.meta("fingerprint") == scan.fingerprint(stamps):
            return True
        from acc_hooks.recall import indexing

        return indexing.update(self, stamps, deadline)

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """In how many notes each term is. One that is in none is left out."""
        query = "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary ON term = value"
        return dict(self.db.execute(query, [json.dumps(list(terms))]).fetchall())

    def best(
        self, terms: Iterable[str], most: int, applies: Callable[[str], bool] | None
    ) -> list[sqlite3.Row]:
        """The notes with any of the terms, best first by BM25. With `applies`, only those that may be delivered."""
        self.db.create_function("applies", 1, applies or bool)
        allowed = f"role = '{NOTE}' AND (repos = '' OR applies(repos))" if applies else f"role != '{INDEX}'"
        query = (
            f"SELECT id FROM texts CROSS JOIN notes ON id = texts.rowid WHERE texts MATCH ? AND {allowed} "
            "ORDER BY bm25(texts, 3, 3, 1), path LIMIT ?"
        )
        match = " OR ".join(f'"{term}"' for term in terms)
        return (
            [self.note(row[0]) for row in self.db.execute(query, [match, most]).fetchall()] if match else []
        )

    def note(self, note_id: int) -> sqlite3.Row:
        query = (
            "SELECT id, path, name, dated, role, repos, head || ' ' || texts.hook AS head, body, description, cites, "
            "excerpt FROM notes CROSS JOIN texts ON texts.rowid = id WHERE id = ?"
        )
        row: sqlite3.Row = self.db.execute(query, [note_id]).fetchone()
        return row

    def everything(self) -> list[sqlite3.Row]:
        return self.db.execute("SELECT path, dated, role, repos FROM notes").fetchall()

    def set_aside(self) -> list[tuple[str, str]]:
        """The files that are left out, wholly or in part, each with the reason."""
        rows = self.db.execute("SELECT path, problem FROM notes WHERE problem != '' ORDER BY path")
        return [(row["path"], row["problem"]) for row in rows]

    def triggers(self, kind: str, condition: str, value: str) -> list[sqlite3.Row]:
        """The triggers of one kind whose `needle` meets a condition with one parameter."""
        query = (
            "SELECT note, pattern, label, rank, role, repos FROM triggers CROSS JOIN notes ON id = note "
            f"WHERE kind = ? AND {condition} AND role IN ('{NOTE}', '{INDEX}') ORDER BY rank DESC, path"
        )
        return self.db.execute(query, [kind, value]).fetchall()


def _opened(store: Store, deadline: float | None) -> Catalog:
    patience = _BUSY_SECONDS if deadline else 30
    try:
        os.makedirs(os.path.dirname(file := file_of(store)), 0o700, exist_ok=True)
        return Catalog(store, file, patience)
    except (OSError, sqlite3.OperationalError) as error:
        if is_busy(error):
            raise
        log.write("catalog", f"{file_of(store)} cannot be written, so every call is slow.")
        return Catalog(store, ":memory:", patience)  # without a cache folder, every call builds afresh


def build_in_background(store: Store) -> None:
    processes.detach(processes.WORKER, "catalog", store.kind, store.root)


def _ask(store: Store, question: Callable[[Catalog], _Answer], deadline: float | None) -> _Answer:
    catalog = _opened(store, deadline)
    try:
        if not catalog.refresh(deadline):
            build_in_background(store)
        catalog.db.execute("BEGIN")  # one state of the catalog for the whole question
        return question(catalog)
    finally:
        catalog.db.close()


def consult(
    store: Store, question: Callable[[Catalog], list[_Answer]], deadline: float | None = None
) -> list[_Answer]:
    """Ask an up-to-date catalog. At the `deadline` it answers from what it has, and goes on in the background."""
    try:
        return _ask(store, question, deadline)
    except Exception as error:  # a damaged database can fail in any way
        if is_busy(error):
            return []
        damaged = AccError("The cache was damaged, and is rebuilt.")
        log.failure("catalog", damaged if isinstance(error, sqlite3.Error) else error)
    for ending in ("", "-journal"):
        files.remove(file_of(store) + ending)
    return _ask(store, question, deadline)


def hook_deadline() -> float:
    return time.monotonic() + HOOK_SECONDS
