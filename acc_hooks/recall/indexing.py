"""The catalog's writing side: parse the files that changed, and work out what sets each note off."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from acc_hooks.base import files, limits, remotes, scan, text
from acc_hooks.base.checkout import git_root
from acc_hooks.base.isolation import Isolated
from acc_hooks.base.sqlite import sqlite3
from acc_hooks.notes import globs, host_cap, keywords, secrets
from acc_hooks.notes.links import Names
from acc_hooks.notes.note import Note, cited_files
from acc_hooks.notes.router import Domain
from acc_hooks.notes.terms import terms
from acc_hooks.notes.vocabulary import EVERYDAY
from acc_hooks.recall.database import Catalog, is_busy
from acc_hooks.recall.schema import CITATION, COMMAND, INDEX, LITERAL, NOTE, PATH, SUPERSEDED, WITHHELD, WORDS
from acc_hooks.stores.base import Skipped, Store
from acc_hooks.stores.indexes import StoreIndexes

# Kind, needle for the lookup, pattern, what to call it, and its rank among triggers of its kind.
_Trigger = tuple[str, str, str, str, float]
_EXCERPT_CHARS = 12_000
_BATCH_SECONDS = 0.1  # between batches, hooks can read and write
_GIT_SECONDS = 0.3
# CPU time for one file. A hook leaves a slower one to the background, which sets it aside at its own limit.
_FILE_SECONDS_IN_A_HOOK = 0.3


@dataclass
class _Parsed:
    """All that the catalog holds of one file. As it starts out, it stands for a file that is set aside."""

    name: str = ""
    role: str = WITHHELD
    problem: str = ""
    dated: float = 0
    repos: str = ""
    supersedes: str = ""
    description: str = ""
    excerpt: str = ""
    head_terms: str = ""
    hook_terms: str = ""
    body_terms: str = ""
    cites: list[str] = field(default_factory=list)
    triggers: set[_Trigger] = field(default_factory=set)


def _word_triggers(keyword: str) -> Iterator[_Trigger]:
    if keywords.is_literal(keyword):
        yield LITERAL, keyword.lower(), keyword.lower(), keyword, 0
    else:
        yield from (
            (WORDS, forms[0], " ".join(forms), keyword, len(forms)) for forms in keywords.spellings(keyword)
        )


def _scope_triggers(scope: str) -> Iterator[_Trigger]:
    if scope.startswith("ext:"):
        yield from _word_triggers(scope[4:])
    elif regex := globs.scope_regex(scope):
        yield (
            (PATH, "", regex, scope, 0)
            if scope == "."
            else (PATH, globs.needle(scope), regex, scope, globs.specificity(scope))
        )


def _note_triggers(store: Store, note: Note, cites: list[str]) -> Iterator[_Trigger]:
    for scope in store.scopes_of(note)[: limits.GLOBS_PER_FILE]:
        yield from _scope_triggers(scope)
    for keyword in store.keywords_of(note):
        yield from _word_triggers(keyword)
    for command in map(text.one_line, note.items("commands")):
        yield COMMAND, "", command, command, len(command)
    for path in cites:
        yield CITATION, path.rpartition("/")[2], path, path, path.count("/")


def _domain_triggers(domain: Domain) -> Iterator[_Trigger]:
    topics = [keyword for topic in domain.topics for keyword in keywords.from_topic(topic)]
    # The name is a topic too, unless it is a repo's, or an everyday word that has better ones beside it.
    says_something = any(map(keywords.is_distinctive, domain.name.lower().replace("-", " ").split()))
    if not domain.repos and (says_something or not (topics or domain.globs)):
        topics += [part.strip() for part in domain.name.replace(" and ", "&").replace("/", "&").split("&")]
    for keyword in filter(None, topics):
        yield from _word_triggers(keyword)
    for glob in domain.globs[: limits.GLOBS_PER_FILE]:
        yield from _scope_triggers(glob)


class _Update:
    def __init__(self, catalog: Catalog, paths: list[str]) -> None:
        self.db = catalog.db
        self.store = catalog.store
        self.layout = StoreIndexes(self.store, paths if self.store.has_indexes else [])

    def _add_triggers(self, owner: int, note_id: int, found: set[_Trigger]) -> None:
        self.db.executemany(
            "INSERT INTO triggers VALUES (?,?,?,?,?,?,?)", [(owner, note_id, *t) for t in found]
        )

    def drop(self, path: str) -> None:
        for (note_id,) in self.db.execute("SELECT id FROM notes WHERE path = ?", [path]).fetchall():
            self.db.execute("DELETE FROM notes WHERE id = ?", [note_id])
            self.db.execute("DELETE FROM texts WHERE rowid = ?", [note_id])
            self.db.execute("DELETE FROM triggers WHERE owner = ?", [note_id])

    def _hook(self, path: str) -> str:
        """What the indexes say about a note, which is often its best summary."""
        listings = self.layout.listed.get(path, [])
        return " ".join(f"{x.link.title} {x.entry.hook if len(x.entry.links) == 1 else ''}" for x in listings)

    def _parse(self, path: str) -> _Parsed:
        try:
            source = text.printable(self.store.source(path))
        except Skipped as reason:
            return _Parsed(problem=str(reason))
        note = Note(path, secrets.redacted(source))
        parsed = _Parsed(note.name, NOTE, dated=note.dated, description=note.description)
        parsed.repos = " ".join(
            remotes.identity(repo) for item in note.items("repos") for repo in item.split()
        )
        parsed.supersedes = text.from_lines(note.supersedes)
        if path in self.layout.indexes:
            parsed.role = INDEX
            parsed.excerpt = "\n".join(line for _, line in host_cap.loaded_lines(note.source))
            return parsed
        parsed.excerpt = note.body
        parsed.cites = cited_files(f"{note.description}\n{note.body}")
        parsed.head_terms = " ".join(
            terms(f"{note.name} {note.stem} {note.description} {note.text('keywords')}")
        )
        parsed.hook_terms = " ".join(terms(self._hook(path)))
        parsed.body_terms = " ".join(terms(note.body))
        if note.source != source:
            parsed.role = WITHHELD
            parsed.problem = "it holds a secret"
        elif note.is_superseded:
            parsed.role = SUPERSEDED
        else:
            parsed.triggers = set(_note_triggers(self.store, note, parsed.cites))
            if len(self.store.scopes_of(note)) > limits.GLOBS_PER_FILE:
                parsed.problem = f"only its first {limits.GLOBS_PER_FILE} globs are used"
        return parsed

    def put(self, path: str, stamp: int, *, in_a_hook: bool = False) -> bool:
        """Whatever goes wrong with the file costs only the file. False if it is left to the background."""
        with Isolated("catalog", _FILE_SECONDS_IN_A_HOOK if in_a_hook else limits.FILE_SECONDS) as attempt:
            parsed = self._parse(path)
        if attempt.overran and in_a_hook:
            return False
        if attempt.problem:
            parsed = _Parsed(problem=attempt.problem)
        self.drop(path)
        row = {
            **vars(parsed),
            "path": path,
            "stamp": stamp,
            "dated": parsed.dated or None,
            "all_repos": self._repos(path, parsed.repos),
            "hook": self._hook(path),
            "cites": " ".join(parsed.cites),
            "excerpt": parsed.excerpt[:_EXCERPT_CHARS],
        }
        note_id = self.db.execute(
            "INSERT INTO notes(path, stamp, name, dated, own_role, own_repos, supersedes, role, repos, hook, problem) "
            "VALUES (:path, :stamp, :name, :dated, :role, :repos, :supersedes, :role, :all_repos, :hook, :problem)",
            row,
        ).lastrowid
        assert note_id is not None
        self.db.execute(
            "INSERT INTO texts(rowid, head, hook, body, description, cites, excerpt) "
            "VALUES (:id, :head_terms, :hook_terms, :body_terms, :description, :cites, :excerpt)",
            {**row, "id": note_id},
        )
        self._add_triggers(note_id, note_id, parsed.triggers)
        return True

    def _repos(self, path: str, own: str) -> str:
        if own or path not in self.layout.indexes:
            return own or " ".join(self.layout.repos_of(path))
        rows = [domain for domain in self.layout.domains if domain.index == path]
        # A repo's index that also has topics may be asked for from anywhere.
        return "" if any(row.topics for row in rows) else " ".join(repo for row in rows for repo in row.repos)

    def waiting(self, stamps: dict[str, int]) -> list[str]:
        """The files to read again, the most urgent last. Those that are gone are dropped at once."""
        rows = {row["path"]: row for row in self.db.execute("SELECT path, stamp, hook, own_role FROM notes")}
        for path in rows.keys() - stamps.keys():
            self.drop(path)
        changed = {path for path in stamps if path not in rows or rows[path]["stamp"] != stamps[path]}
        listed_anew = [
            path
            for path in stamps.keys() - changed
            if (rows[path]["hook"], rows[path]["own_role"] == INDEX)
            != (self._hook(path), path in self.layout.indexes)
        ]
        return listed_anew + sorted(changed, key=lambda path: (path in self.layout.indexes, stamps[path]))

    def relate(self) -> None:
        """Redo what depends on other files: supersession, repos, and the indexes' own triggers."""
        rows = {row["path"]: row for row in self.db.execute("SELECT * FROM notes")}
        replaced = [(path, name) for path, row in rows.items() for name in text.to_lines(row["supersedes"])]
        names = Names((path, row["name"]) for path, row in rows.items() if replaced)
        superseded = {old for path, name in replaced if (old := names.linked(name, path)) != path}
        for path, row in rows.items():
            role = SUPERSEDED if path in superseded and row["own_role"] == NOTE else row["own_role"]
            if (now := (role, self._repos(path, row["own_repos"]))) != (row["role"], row["repos"]):
                self.db.execute("UPDATE notes SET role = ?, repos = ? WHERE id = ?", (*now, row["id"]))
        self.db.execute("DELETE FROM triggers WHERE owner = 0")
        for path, found in self._triggers_in_indexes():
            triggers: set[_Trigger] = set()
            with Isolated("catalog", limits.FILE_SECONDS):
                triggers.update(found)
            if path in rows:
                self._add_triggers(0, rows[path]["id"], triggers)
        self.set(count=sum(row["own_role"] != INDEX for row in rows.values()))

    def _triggers_in_indexes(self) -> Iterator[tuple[str | None, Iterator[_Trigger]]]:
        layout = self.layout
        yield from ((domain.index, _domain_triggers(domain)) for domain in layout.domains)
        for name, scopes in self.store.scopes_in_index(layout.indexes.get(layout.root, "")):
            for scope in scopes[: limits.GLOBS_PER_FILE]:
                yield layout.names.linked(name, ""), _scope_triggers(scope)

    def set(self, **values: Any) -> None:
        self.db.executemany("REPLACE INTO meta VALUES (?, ?)", values.items())

    def date(self, deadline: float | None) -> bool:
        """A note without a date of its own is as old as its last commit. A clone resets its mtime."""
        undated = self.db.execute(
            f"SELECT id, path FROM notes WHERE dated IS NULL AND role != '{INDEX}'"
        ).fetchall()
        times = {}
        if undated and self.store.is_committed and git_root(os.path.realpath(self.store.root)):
            if deadline and deadline - time.monotonic() < _GIT_SECONDS:
                return False
            times = _commit_times(self.store.root, deadline)
            if deadline and time.monotonic() > deadline:
                return False
        dates = [
            (times.get(path) or files.mtime(self.store.file(path)), note_id) for note_id, path in undated
        ]
        self.db.executemany("UPDATE notes SET dated = ? WHERE id = ?", dates)
        return True


def _commit_times(root: str, deadline: float | None) -> dict[str, int]:
    from acc_hooks.base.errors import AccError
    from acc_hooks.base.project_git import ProjectGit

    try:
        times = ProjectGit(root).last_changed(deadline=deadline)
        return {path: times[path] for path in times.keys() - set(ProjectGit(root).uncommitted())}
    except AccError:  # no git
        return {}


def update(catalog: Catalog, stamps: dict[str, int], deadline: float | None) -> bool:
    """The newest files go first, so that a note written a moment ago is found even when time runs out."""
    listed = catalog.store.note_paths(stamps)[: limits.NOTES_PER_STORE]
    named = {path: stamps[path] for path in listed if text.printable(path) == path}
    work, db = _Update(catalog, list(named)), catalog.db
    try:
        db.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if is_busy(error):
            return True  # whoever holds the lock is doing this work
        raise
    waiting, batch_began = work.waiting(named), time.monotonic()
    has_put_off = False
    # Even a late call reads a few files.
    while waiting and not (deadline and time.monotonic() > max(deadline, batch_began + 0.05)):
        path = waiting.pop()
        if not work.put(path, stamps[path], in_a_hook=bool(deadline)):
            has_put_off = True
        if not deadline and time.monotonic() - batch_began > _BATCH_SECONDS:
            db.execute("COMMIT")
            time.sleep(0.01)
            db.execute("BEGIN IMMEDIATE")
            batch_began = time.monotonic()
    work.relate()
    if not catalog.meta("everyday"):
        work.set(everyday=" ".join(set(terms(EVERYDAY))))
    finished = not waiting and not has_put_off and work.date(deadline)
    work.set(fingerprint=scan.fingerprint(stamps) if finished else "")
    db.execute("COMMIT")
    return finished
