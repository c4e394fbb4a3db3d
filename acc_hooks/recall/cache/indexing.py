"""The catalog's writing side: parse the files that changed, and work out what sets each note off."""

import os
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from acc_hooks import secrets
from acc_hooks.base import clock, english, limits, text
from acc_hooks.git import remotes
from acc_hooks.git.repo_folders import git_root
from acc_hooks.notes import guard
from acc_hooks.notes.indexes import host_cap
from acc_hooks.notes.links import Names
from acc_hooks.notes.note import Note, cited_files, parse_time
from acc_hooks.notes.words.terms import EVERYDAY, terms
from acc_hooks.recall.cache import declared
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.cache.declared import Trigger
from acc_hooks.recall.cache.schema import ARCHIVED, EXPIRED, INDEX, NOTE, SUPERSEDED, TRIGGERED, WITHHELD
from acc_hooks.stores.folder import Skipped
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.system import files, list_files
from acc_hooks.system.time_limit import Isolated

_EXCERPT_CHARS = 12_000
_OWNED_BY_INDEXES = 0  # in place of a note's id, for a trigger that an index gives
_BATCH_SECONDS = 0.1  # between batches, hooks can read and write
_PAUSE_SECONDS = 0.01
# Even a late call works for this long, and reads this many of the newest files.
_LEAST_WORK_SECONDS = 0.05
_NEWEST_FILES = 4
_RECENT_SECONDS = 365 * clock.DAY
_GIT_SECONDS = 0.3
# CPU time for one file. A hook leaves a slower one to the background, which sets it aside at its own limit.
_FILE_SECONDS_IN_A_HOOK = 0.5


@dataclass
class _Parsed:
    """All that the catalog holds of one file. As it starts out, it stands for a file that is set aside."""

    name: str = ""
    role: str = WITHHELD
    problem: str = ""
    dated: float = 0
    date_slack: int = 0
    expires: float = 0
    is_verified: bool = False
    month: float = 0  # the start of the one that the note names, where its day is still to be found
    is_instruction: bool = False
    guard: str = ""
    links: str = ""
    learned_in: str = ""
    repos: str = ""
    supersedes: str = ""
    description: str = ""
    excerpt: str = ""
    head_terms: str = ""
    summary_terms: str = ""
    cue_terms: str = ""
    body_terms: str = ""
    cites: list[str] = field(default_factory=list)
    triggers: set[Trigger] = field(default_factory=set)


def _own_repos(note: Note) -> str:
    repos = " ".join(note.items("repos")).split()
    return " ".join(remotes.identity(repo) for repo in repos)


def _superseded(rows: dict[str, sqlite3.Row]) -> set[str | None]:
    """The paths of the notes that another note says it replaces."""
    claims = []
    for path, row in rows.items():
        for name in text.to_lines(row["supersedes"]):
            claims.append((path, name))
    if not claims:
        return set()
    names = Names((path, row["name"]) for path, row in rows.items())
    found = set()
    for path, name in claims:
        old = names.linked(name, path)
        if old != path:
            found.add(old)
    return found


class _Update:
    def __init__(self, catalog: Catalog, known: list[str]) -> None:
        self.catalog = catalog
        self.db = catalog.db
        self.store = catalog.store
        self.layout = StoreIndexes(self.store, known if self.store.is_routed else [])

    def _add_triggers(self, owner: int, note_id: int, found: set[Trigger]) -> None:
        self.db.executemany(
            "INSERT INTO triggers(owner, note, kind, needle, pattern, label, rank) VALUES (?,?,?,?,?,?,?)",
            [(owner, note_id, *trigger) for trigger in found],
        )

    def drop(self, path: str) -> None:
        for (note_id,) in self.db.execute("SELECT id FROM notes WHERE path = ?", [path]).fetchall():
            self.db.execute("DELETE FROM notes WHERE id = ?", [note_id])
            self.db.execute("DELETE FROM texts WHERE rowid = ?", [note_id])
            self.db.execute("DELETE FROM triggers WHERE owner = ?", [note_id])

    def _summary(self, path: str) -> str:
        """What the indexes say about a note, which is often its best summary."""
        said = []
        for listing in self.layout.listed.get(path, []):
            is_only_link = len(listing.entry.links) == 1
            summary = listing.entry.summary if is_only_link else ""
            said.append(f"{listing.link.title} {summary}")
        return " ".join(said)

    def _parse(self, path: str) -> _Parsed:
        try:
            source = text.printable(self.store.source(path))
        except Skipped as reason:
            return _Parsed(problem=str(reason))
        note = Note(path, secrets.redacted(source))
        parsed = _Parsed(name=note.name, role=NOTE, dated=note.dated, description=note.description)
        parsed.repos = _own_repos(note)
        parsed.supersedes = text.from_lines(note.supersedes)
        parsed.date_slack = note.date_slack
        if note.date_slack > clock.DAY and time.time() - note.dated < _RECENT_SECONDS:
            parsed.month = note.dated  # git or the file's time can tell the day
            parsed.dated = 0
        parsed.expires = note.expires_at
        parsed.is_verified = parse_time(note.text("verified")) + clock.DAY > max(
            parse_time(note.text("modified")), clock.DAY
        )
        parsed.is_instruction = note.is_instruction
        parsed.links = text.from_lines(note.all_links)
        if path in self.layout.indexes:
            parsed.role = INDEX
            # An index is kept whole, since its newest lines are at its end.
            parsed.excerpt = "\n".join(line for _, line in host_cap.loaded_lines(note.source))
            return parsed
        parsed.excerpt = note.body[:_EXCERPT_CHARS]
        parsed.cites = cited_files(f"{note.description}\n{note.body}")
        head = f"{note.name} {note.stem} {note.description} {note.text('keywords')}"
        parsed.head_terms = " ".join(terms(head))
        parsed.summary_terms = " ".join(terms(self._summary(path)))
        parsed.cue_terms = " ".join(
            terms(" ".join(word for word in note.text("cues").split() if "*" not in word))
        )
        parsed.body_terms = " ".join(terms(note.body))
        parsed.learned_in = next(iter(note.learned_in), "")
        if note.is_superseded:
            parsed.role = SUPERSEDED
        elif note.text("status").lower() == ARCHIVED:
            parsed.role = ARCHIVED
        else:
            parsed.guard = guard.level_of(note, came_with_project=self.store.lives_in_project)
            cites = parsed.cites
            describes_the_store = note.stem.lower() == "readme" or note.stem in ("LICENSE", "LICENCE")
            if note.comes_only_by_triggers or describes_the_store:
                parsed.role = TRIGGERED
                cites = []  # a citation is part of the text
            parsed.triggers = set(declared.of_note(self.store, note, cites))
            if len(self.store.scopes_of(note)) > limits.GLOBS_PER_FILE:
                parsed.problem = f"only its first {limits.GLOBS_PER_FILE} globs are used"
        return parsed

    def put(self, path: str, stamp: int, *, in_a_hook: bool = False) -> bool:
        """Whatever goes wrong with the file costs only the file. False if it is left to the background."""
        seconds = _FILE_SECONDS_IN_A_HOOK if in_a_hook else limits.FILE_SECONDS
        with Isolated("catalog", seconds) as attempt:
            parsed = self._parse(path)
        if attempt.overran and in_a_hook:
            return False
        if attempt.problem:
            parsed = _Parsed(problem=attempt.problem)
        (old_id,) = self.db.execute("SELECT max(id) FROM notes WHERE path = ?", [path]).fetchone()
        self.drop(path)
        row = {
            "old_id": old_id,  # it stays, because the indexes' triggers name it
            **vars(parsed),
            "path": path,
            "stamp": stamp,
            "dated": parsed.dated or None,
            "all_repos": self._repos(path, parsed.repos),
            "summary": self._summary(path),
            "cites": " ".join(parsed.cites),
        }
        note_id = self.db.execute(
            "INSERT INTO notes(id, path, stamp, name, dated, own_role, own_repos, supersedes, role, repos, summary, "
            "problem, date_slack, month, is_instruction, guard, links, learned_in, expires, is_verified) "
            "VALUES (:old_id, :path, :stamp, :name, :dated, :role, :repos, :supersedes, :role, :all_repos, :summary, "
            ":problem, :date_slack, :month, :is_instruction, :guard, :links, :learned_in, :expires, :is_verified)",
            row,
        ).lastrowid
        assert note_id is not None
        self.db.execute(
            "INSERT INTO texts(rowid, head, summary, cues, body, description, cites, excerpt) "
            "VALUES (:id, :head_terms, :summary_terms, :cue_terms, :body_terms, :description, :cites, :excerpt)",
            {**row, "id": note_id},
        )
        self._add_triggers(note_id, note_id, parsed.triggers)
        return True

    def _repos(self, path: str, own: str) -> str:
        if own:
            return own
        if path not in self.layout.indexes:
            return " ".join(self.layout.repos_of(path))
        return " ".join(self.layout.repos_of_index(path))

    def _is_listed_anew(self, row: sqlite3.Row) -> bool:
        """Whether the indexes now say something else about a file that has not changed itself."""
        was_index: bool = row["own_role"] == INDEX
        is_index = row["path"] in self.layout.indexes
        old_summary: str = row["summary"]
        return old_summary != self._summary(row["path"]) or was_index != is_index

    def waiting(self, stamps: dict[str, int]) -> list[str]:
        """The files to read again, the most urgent last. Those that are gone are dropped at once."""
        rows = {
            row["path"]: row for row in self.db.execute("SELECT path, stamp, summary, own_role FROM notes")
        }
        for path in rows.keys() - stamps.keys():
            self.drop(path)
        changed = {path for path in stamps if path not in rows or rows[path]["stamp"] != stamps[path]}
        listed_anew = [path for path in stamps.keys() - changed if self._is_listed_anew(rows[path])]
        by_age = sorted(changed, key=stamps.__getitem__)
        newest = by_age[-_NEWEST_FILES:]
        older = sorted(by_age[:-_NEWEST_FILES], key=lambda path: path in self.layout.indexes)
        return listed_anew + older + newest

    def relate(self) -> None:
        """Redo what depends on other files: supersession, repos, and the indexes' own triggers."""
        rows = {row["path"]: row for row in self.db.execute("SELECT * FROM notes")}
        superseded = _superseded(rows)
        now = time.time()
        self.set(
            next_expiry=min((row["expires"] for row in rows.values() if row["expires"] > now), default="")
        )
        for path, row in rows.items():
            role = row["own_role"]
            if role in (NOTE, TRIGGERED) and path in superseded:
                role = SUPERSEDED
            elif role in (NOTE, TRIGGERED) and self.layout.is_archived(path):
                role = ARCHIVED
            elif role in (NOTE, TRIGGERED) and 0 < row["expires"] <= now:
                role = EXPIRED
            repos = self._repos(path, row["own_repos"])
            if role != row["role"] or repos != row["repos"]:
                self.db.execute("UPDATE notes SET role = ?, repos = ? WHERE id = ?", (role, repos, row["id"]))
        self._route({path: row["id"] for path, row in rows.items()})
        self.set(count=sum(row["own_role"] != INDEX for row in rows.values()))

    def _route(self, ids: dict[str, int]) -> None:
        """Redo the triggers that the indexes give, if these have changed. Globs are slow to compile."""
        layout = self.layout
        routes: list[tuple[int, Iterator[Trigger]]] = []
        sources: list[object] = []
        for domain in layout.domains:
            is_routed_by_owner = bool(domain.globs or set(domain.topics) - {domain.name})
            if domain.index in ids and (is_routed_by_owner or not self.layout.is_archived(domain.index)):
                routes.append((ids[domain.index], declared.of_domain(domain)))
                sources.append((ids[domain.index], domain.name, domain.topics, domain.globs, domain.repos))
        for name, scopes in self.store.scopes_in_index(layout.indexes.get(layout.root, "")):
            note_id = ids.get(layout.names.linked(name, "") or "")
            if note_id is not None:
                routes += [(note_id, declared.of_scope(scope)) for scope in scopes[: limits.GLOBS_PER_FILE]]
                sources.append((note_id, scopes))
        if self.catalog.meta("routes") == ascii(sources):
            return
        self.db.execute("DELETE FROM triggers WHERE owner = ?", [_OWNED_BY_INDEXES])
        for note_id, found in routes:
            triggers: set[Trigger] = set()
            with Isolated("catalog", limits.FILE_SECONDS):
                triggers.update(found)
            self._add_triggers(_OWNED_BY_INDEXES, note_id, triggers)
        self.set(routes=ascii(sources))

    def set(self, **values: Any) -> None:
        self.db.executemany("REPLACE INTO meta VALUES (?, ?)", values.items())

    def date(self, deadline: float | None) -> bool:
        """A note without a date of its own is as old as its last commit. A clone resets its mtime."""
        undated = self.db.execute(
            f"SELECT path, month, date_slack FROM notes WHERE dated IS NULL AND role != '{INDEX}'"
        ).fetchall()
        times = {}
        if undated and git_root(os.path.realpath(self.store.root)):
            if deadline and deadline - time.monotonic() < _GIT_SECONDS:
                return False
            if not deadline:
                self.db.execute("COMMIT")  # git may take seconds, in which hooks should not be locked out
            times = _commit_times(self.store.root, deadline)
            if not deadline:
                self.db.execute("BEGIN IMMEDIATE")
            if deadline and time.monotonic() > deadline:
                return False
        dates = []
        for path, month, slack in undated:
            dated = times.get(path) or files.mtime(self.store.file(path))
            if month and not month <= dated <= month + slack:
                dates.append((month, slack, path))
            else:
                dates.append((dated, 0, path))
        self.db.executemany(
            "UPDATE notes SET dated = ?, date_slack = ? WHERE path = ? AND dated IS NULL", dates
        )
        return True

    def credit(self, deadline: float | None) -> bool:
        """Say who wrote each note. One that is in no commit is the user's own."""
        unknown = [path for (path,) in self.db.execute("SELECT path FROM notes WHERE authors IS NULL")]
        if not self.store.may_be_shared or not unknown:
            return True
        if deadline and deadline - time.monotonic() < _GIT_SECONDS:
            return False
        from acc_hooks.recall.cache import authors

        found = authors.of_notes(self.store.root, deadline)
        if found is None:
            return not deadline  # they stay unknown, and so count as someone else's
        rows = []
        for path in unknown:
            known = found.get(path, authors.Authorship([], has_others=False))
            rows.append(
                (english.abbreviated_list(known.names) if known.names else "", not known.has_others, path)
            )
        self.db.executemany("UPDATE notes SET authors = ?, is_own = ? WHERE path = ?", rows)
        return True


def _commit_times(root: str, deadline: float | None) -> dict[str, int]:
    from acc_hooks.base.errors import AccError
    from acc_hooks.git.project import ProjectGit

    try:
        times = ProjectGit(root).last_changed(deadline=deadline)
        return {path: times[path] for path in times.keys() - set(ProjectGit(root).uncommitted())}
    except AccError:  # no git
        return {}


def update(catalog: Catalog, stamps: dict[str, int], deadline: float | None) -> bool:
    """The newest files go first, so that a note written a moment ago is found even when time runs out."""
    listed = catalog.store.note_paths(stamps)[: limits.NOTES_PER_STORE]
    named = {path: stamps[path] for path in listed if text.printable(path) == path}
    work = _Update(catalog, list(named))
    db = catalog.db
    db.execute("BEGIN IMMEDIATE")
    waiting = work.waiting(named)
    can_wait = len(waiting) - _NEWEST_FILES
    batch_began = time.monotonic()
    has_put_off = False
    while waiting:
        is_late = deadline and time.monotonic() > max(deadline, batch_began + _LEAST_WORK_SECONDS)
        if is_late and len(waiting) <= can_wait:
            break
        path = waiting.pop()
        if not work.put(path, stamps[path], in_a_hook=bool(deadline)):
            has_put_off = True
        if not deadline and time.monotonic() - batch_began > _BATCH_SECONDS:
            db.execute("COMMIT")
            time.sleep(_PAUSE_SECONDS)
            db.execute("BEGIN IMMEDIATE")
            batch_began = time.monotonic()
    work.relate()
    if not catalog.meta("everyday"):
        work.set(everyday=" ".join(set(terms(EVERYDAY))))
    finished = not waiting and not has_put_off and work.date(deadline) and work.credit(deadline)
    fingerprint = list_files.fingerprint(stamps) if finished else ""
    work.set(fingerprint=fingerprint)
    db.execute("COMMIT")
    return finished
