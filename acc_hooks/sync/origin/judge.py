"""Decide, line by line, whether new text may go into a store's history. The commit and the gate both ask."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from acc_hooks.base import claims, config, text
from acc_hooks.base.hints import Moved, Origins, StoreEntry
from acc_hooks.notes import index
from acc_hooks.notes.note import Note
from acc_hooks.stores import origins
from acc_hooks.stores.origins import FREE, IN_DOUBT, RELEASED, UNCLAIMED
from acc_hooks.sync import guards
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.guards import Objection
from acc_hooks.sync.origin import presence
from acc_hooks.sync.repo import Repo

HELD, ABOUT_THE_USER = origins.PROBLEM_CODES
_OUR_SUBJECT = (
    r"chore\(memory\): (auto-update|tidy|forget|edit|enrich|move|restore|check --fix) [\d :-]+ \[[^\]]*\]"
)
_OUR_BODY_LINE = r"|and \d+ more"


def current_stores(repo: Repo) -> dict[str, StoreEntry]:
    """A claim may have been added while this sync waited for its lock. One that cannot be read cannot be honoured."""
    problem = config.problem_with_stores()
    if problem:
        hint = "Nothing is committed or pushed until that is corrected, since it says what may go where."
        raise Stopped("config", problem, hint)
    return repo.settings["stores"] | config.load()["stores"]


def has_our_message(message: str, changed: list[str]) -> bool:
    """Whether a commit's message says no more than its changes do."""
    subject, *body = text.to_lines(message) or [""]
    unexplained = [line for line in body if line.partition(" ")[2] not in changed]
    return bool(re.fullmatch(_OUR_SUBJECT, subject)) and all(
        re.fullmatch(_OUR_BODY_LINE, line) for line in unexplained
    )


class Judge:
    """Make one after reading the text to be judged, so that it knows of each session that could have written it."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._named = claims.store_at(repo.settings, repo.root)
        self._record: Origins | None = None
        self.is_needed = bool(repo.settings["stores"]) or origins.has_claimed_text(repo.root)
        self.doubt_since = presence.doubt_since(repo.root) if self.is_needed else None

    @contextmanager
    def in_one_go(self) -> Iterator[Origins]:
        """The record of origins. Around many files, it spares reading and writing that for each."""
        if self._record is not None:
            yield self._record
            return
        with origins.opened(self.repo.root) as record:
            self._record = record
            try:
                yield record
            finally:
                self._record = None

    def _accepts(self, origin: str) -> bool:
        return origin in FREE or origin == claims.accepted_by(self.repo.settings, self.repo.root)

    def _presumed(self, note: Note, changed_at: float, *, is_new: bool) -> str:
        """The origin of lines that nobody has accounted for."""
        session = note.text("originsessionid")
        stores = presence.session_record(session)["stores"] if session and is_new else []
        if len(stores) == 1:
            return stores[0]
        if stores or (self.doubt_since is not None and changed_at >= self.doubt_since):
            return IN_DOUBT
        return UNCLAIMED

    def foreign_lines(self, path: str, new: str, earlier: list[str], changed_at: float) -> dict[str, str]:
        """The added lines that may not go in, each with its origin. `earlier` is empty for a new file.

        The verdict is recorded, so that it outlasts the session that gave rise to it.
        """
        if not self.is_needed:
            return {}
        name = self.repo.in_store(path)
        lines = origins.added_lines(new, *earlier)
        if not lines and not earlier and not index.has_index_name(name):
            lines = [name]  # its name is all that it says
        if not lines:
            return {}
        presumed = self._presumed(Note(name, new), changed_at, is_new=not earlier)
        with self.in_one_go() as record:
            unknown = [line for line in lines if origins.origin_of(record, name, line) is None]
            if presumed != UNCLAIMED:
                origins.set_origin(record, name, unknown, presumed, is_presumed=True)
            elif self.repo.settings["stores"]:
                origins.set_origin(record, name, unknown, UNCLAIMED)
            found = {line: origins.origin_of(record, name, line) or UNCLAIMED for line in lines}
            of_file = record["files"].get(name, UNCLAIMED)
            moved = record["moved"]
        for line, origin in found.items():
            if origin == UNCLAIMED and not self._accepts(of_file):
                found[line] = IN_DOUBT  # it may be a claimed line, reworded
            elif origin == UNCLAIMED and self._lists_any(name, line, moved):
                found[line] = IN_DOUBT
        return {line: origin for line, origin in found.items() if not self._accepts(origin)}

    def _lists_any(self, name: str, line: str, moved: dict[str, Moved]) -> bool:
        """Whether it is the index line of a note that has gone to another store."""
        if not moved or not index.has_index_name(name):
            return False
        for link in index.links_in(line):
            path = index.resolve(name, link.target)
            is_gone = path in moved and not os.path.lexists(os.path.join(self.repo.root, path))
            if is_gone and moved[path]["root"] != self.repo.root:
                return True
        return False

    def objection(self, path: str, foreign: dict[str, str]) -> Objection:
        name = self.repo.in_store(path)
        stores = sorted(set(foreign.values()) - {IN_DOUBT})
        what = "has text that may come from a claimed project"
        if stores:
            what = f"has text from a project that the store {stores[0]} claims"
        stores = stores or [name for name, entry in self.repo.settings["stores"].items() if entry["repos"]]
        hint = f"`acc release {shlex.quote(name)}` lets it sync here."
        if stores:
            hint += f" With `--store {stores[0]}`, that text moves there."
        return guards.about(self.repo, path, HELD, what, hint)

    @cached_property
    def is_shared(self) -> bool:
        """Whether others may read it. A store without claims is taken for a team's."""
        if self._named is None:
            return False
        _, entry = self._named
        authors = set(self.repo.git.query("log", "--all", "--format=%ae").lower().split())
        return not entry["repos"] or bool(authors - {self.repo.git.env["GIT_AUTHOR_EMAIL"].lower()})

    def about_the_user(self, path: str, new: str, published: str) -> Objection | None:
        """A note on who the user is reaches other people only on the user's word."""
        name = self.repo.in_store(path)
        if (
            self._named is None
            or Note(name, new).stated_type != "user"
            or not guards.is_note(self.repo, path)
        ):
            return None
        was_shared = published and Note(name, published).stated_type == "user"
        record = self._record or origins.load(self.repo.root)
        is_released = any(
            origins.origin_of(record, name, line) == RELEASED for line in origins.own_lines(new)
        )
        if was_shared or is_released or not self.is_shared:
            return None
        hint = f"`acc release {shlex.quote(name)}` shares it. With `--store personal`, it moves to your own store."
        return guards.about(self.repo, path, ABOUT_THE_USER, "is about you, and others read this store", hint)
