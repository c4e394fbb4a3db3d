"""One store's catalog, opened: the questions that can be asked of it."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from typing import Any, TypedDict

from acc_hooks.recall.cache import schema
from acc_hooks.recall.cache.schema import INDEX, NOTE, TRIGGERED
from acc_hooks.stores.base import Store
from acc_hooks.system import list_files

_PRIMARY_CODE_MASK = 0xFF  # the higher bits of an error code only refine it
_BM25_COLUMN_WEIGHTS = "3, 3, 3, 1"  # head, summary, cues, body


class FileRow(TypedDict):
    """A file in the catalog. `own_role` and `own_repos` are what it says itself, apart from other files."""

    id: int
    path: str
    stamp: int
    name: str
    dated: float | None
    own_role: str
    own_repos: str
    supersedes: str
    role: str
    repos: str
    summary: str
    problem: str
    date_slack: int
    is_instruction: int
    guard: str
    authors: str | None  # None until git has been asked
    is_own: int
    links: str  # the names and paths that it links to, one a line


class NoteRow(TypedDict):
    """A note as recall reads it. `head`, `cues` and `body` are search terms, joined by spaces."""

    id: int
    path: str
    name: str
    dated: float | None
    date_slack: int
    is_instruction: int
    authors: str | None
    is_own: int
    role: str
    repos: str
    learned_in: str
    head: str
    cues: str
    body: str
    description: str
    cites: str
    excerpt: str
    summary: str  # what the indexes say of it
    is_verified: int  # since its last change


class TriggerRow(TypedDict):
    """A trigger, with the role and repos of its note."""

    note: int
    kind: str
    needle: str
    pattern: str
    label: str
    rank: float
    role: str
    repos: str


def is_busy(error: Exception) -> bool:
    """Tell whether the database is sound, and only cannot be written now."""
    code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
    return code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_READONLY)


class Catalog:
    def __init__(self, store: Store, file: str, patience: float) -> None:
        self.store = store
        self.db = sqlite3.connect(file, timeout=patience, isolation_level=None)
        self.db.row_factory = sqlite3.Row
        self.db.execute("PRAGMA synchronous = OFF")
        (has_tables,) = self.db.execute("PRAGMA user_version").fetchone()
        if not has_tables:
            self.db.executescript(f"BEGIN IMMEDIATE; {schema.TABLES} PRAGMA user_version = 1; COMMIT")

    @property
    def _guard(self) -> str:
        """Return SQL for a note's guard as it acts. Someone else's can only warn, unless the user trusts the store."""
        if self.store.is_trusted:
            return "guard"
        return "CASE WHEN guard = '' OR is_own THEN guard ELSE 'warn' END"

    def meta(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
        return row["value"] if row else ""

    def is_current(self, stamps: dict[str, int]) -> bool:
        return bool(self.meta("fingerprint") == list_files.fingerprint(stamps))

    @property
    def is_whole(self) -> bool:
        """Whether its last update got through every file."""
        return bool(self.meta("fingerprint"))

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """Count the notes that have each term. One that is in none is left out."""
        query = "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary ON term = value"
        return dict(self.db.execute(query, [json.dumps(list(terms))]).fetchall())

    def best(self, terms: Iterable[str], most: int, applies: Callable[[str], bool] | None) -> list[NoteRow]:
        """The notes with any of the terms, best first by BM25. With `applies`, only those that may be delivered."""
        self.db.create_function("applies", 1, applies or bool)
        if applies:
            allowed = f"role = '{NOTE}' AND (repos = '' OR applies(repos))"
        else:
            allowed = f"role != '{INDEX}'"
        query = (
            f"SELECT id FROM texts CROSS JOIN notes ON id = texts.rowid WHERE texts MATCH ? AND {allowed} "
            f"ORDER BY bm25(texts, {_BM25_COLUMN_WEIGHTS}), path LIMIT ?"
        )
        match = " OR ".join(f'"{term}"' for term in terms)
        if not match:
            return []
        rows = self.db.execute(query, [match, most]).fetchall()
        return [self.note(note_id) for (note_id,) in rows]

    def notes(self, condition: str, *values: object) -> list[NoteRow]:
        query = (
            "SELECT id, path, name, dated, date_slack, is_instruction, authors, is_own, role, repos, learned_in, "
            "head || ' ' || texts.summary AS head, cues, body, description, cites, excerpt, notes.summary, is_verified "
            f"FROM notes CROSS JOIN texts ON texts.rowid = id WHERE {condition} ORDER BY path"
        )
        return self.db.execute(query, values).fetchall()

    def note(self, note_id: int) -> NoteRow:
        return self.notes("id = ?", note_id)[0]

    def everything(self) -> list[FileRow]:
        return self.db.execute(f"SELECT {self._guard} AS guard, * FROM notes").fetchall()

    def deliverable(self) -> list[sqlite3.Row]:
        """List the notes that can come by their text: the user's rules first, and then the newest."""
        query = (
            "SELECT id, path, repos, description FROM notes CROSS JOIN texts ON texts.rowid = id "
            f"WHERE role = '{NOTE}' ORDER BY is_instruction DESC, dated DESC, path"
        )
        return self.db.execute(query).fetchall()

    def set_aside(self) -> list[tuple[str, str]]:
        """The files that are left out, wholly or in part, each with the reason."""
        rows = self.db.execute("SELECT path, problem FROM notes WHERE problem != '' ORDER BY path")
        return [(row["path"], row["problem"]) for row in rows]

    def triggers(self, kind: str, condition: str, value: str) -> list[TriggerRow]:
        """The triggers of one kind that meet a condition with one parameter."""
        query = (
            f"SELECT note, kind, needle, pattern, label, rank, role, repos "
            "FROM triggers CROSS JOIN notes ON id = note "
            f"WHERE kind = ? AND {condition} AND role IN ('{NOTE}', '{TRIGGERED}', '{INDEX}') "
            "ORDER BY rank DESC, path"
        )
        return self.db.execute(query, [kind, value]).fetchall()
