"""Work out what the next commit holds, and what is held back."""

from __future__ import annotations

import os
import re
import stat
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from acc_hooks.base import encoding, english, files, limits, paths
from acc_hooks.base.errors import describe
from acc_hooks.base.git import GitError
from acc_hooks.base.hints import Problem
from acc_hooks.notes import index
from acc_hooks.notes.frontmatter import Document
from acc_hooks.notes.merge import merge_text
from acc_hooks.stores.base import is_note_path
from acc_hooks.sync import blocked, guards, ignored
from acc_hooks.sync.errors import FilterFailed
from acc_hooks.sync.repo import EXECUTABLE, FILE, SUBMODULE, SYMLINK, Blob, Repo, blob_or_none, is_litter
from acc_hooks.sync.state import problem

_LARGE_ATTACHMENTS_BYTES = 256 * limits.KIB


@dataclass
class Dirty:
    """What `git status` reports: each path with its committed blob."""

    head: str = ""
    in_store: dict[str, Blob | None] = field(default_factory=dict)
    staged: dict[str, Blob | None] = field(default_factory=dict)
    conflicted: dict[str, Blob | None] = field(default_factory=dict)  # with the common ancestor's blob
    unreadable: list[str] = field(default_factory=list)  # folders
    kept_home: list[str] = field(default_factory=list)  # files that the store's own rules ignore


def dirty(repo: Repo, *, refresh: bool = True) -> Dirty:
    options = (
        "--porcelain=v2",
        "-z",
        "--branch",
        "--no-ahead-behind",
        "--untracked-files=all",
        "--no-renames",
    )
    env = {"GIT_OPTIONAL_LOCKS": str(int(refresh))}
    done = repo.git.attempt("status", *options, env=env)
    if done.status and "filter" in done.err:
        repo.filters.bypass()
        done = repo.git.attempt("status", *options, env=env)
    if done.status:
        raise GitError("status", repo.top, done.err)
    found = Dirty(unreadable=re.findall(r"could not open directory '(.+)'", done.err))
    for row in os.fsdecode(done.out).split("\0"):
        if row.startswith("# branch.oid ") and "(" not in row:
            found.head = row.split()[2]
        elif row.startswith("? ") and row[2:].startswith(repo.prefix):
            found.in_store.setdefault(row[2:], None)
        elif row.startswith("1 "):
            _, letters, _, mode, _, _, blob_id, _, path = row.split(" ", 8)
            if letters[0] != ".":
                found.staged[path] = blob_or_none(mode, blob_id)
            if path.startswith(repo.prefix) and mode != SUBMODULE:
                found.in_store[path] = blob_or_none(mode, blob_id)
        elif row.startswith("u "):
            parts = row.split(" ", 10)
            found.conflicted[parts[10]] = blob_or_none(parts[3], parts[7])
    _add_ignored_notes(repo, found)
    for path in blocked.load(repo):
        found.in_store.pop(path, None)
    repo.filters.expect(found.in_store)
    return found


def _add_ignored_notes(repo: Repo, found: Dirty) -> None:
    """Only the store's own rules may keep a note out, and git's status has gone by the global ones too."""
    untracked = repo.git.query_z("ls-files", "-z", "--others", "--", repo.pathspec)
    hidden = [path for path in untracked if path not in found.in_store and path.lower().endswith(".md")]
    taken_out = [path for path in untracked if found.staged.get(path)]  # by `git rm --cached`
    kept_home = ignored.among(repo, hidden + taken_out)
    found.kept_home += kept_home.intersection(taken_out)
    for path in hidden:
        if path not in kept_home and is_note_path(path):
            found.in_store[path] = None
        else:
            found.kept_home.append(path)


def settled_read(path: str) -> bytes | None:
    """Read a file, waiting briefly if a writer seems to have emptied it and not yet filled it."""
    for _ in range(10):
        data = files.read_bytes(path, limits.COMMITTED_FILE_BYTES)
        if data != b"" or time.time() - files.mtime(path) > 0.2:
            break
        time.sleep(0.02)
    return data


class Changes:
    """The store's uncommitted changes, with the guards applied. Nothing on disk is touched."""

    def __init__(
        self, repo: Repo, status: Dirty, *, allow_deletes: bool, held_before: Collection[str]
    ) -> None:
        self.repo = repo
        self.status = status
        self.written: dict[str, tuple[str, bytes]] = {}
        self.deleted: set[str] = set()
        self.held_deletions: list[str] = []
        self.problems: list[Problem] = []
        self.left_out = list(status.kept_home)  # Markdown files, on purpose
        self.edited_for_commit: set[str] = set()  # indexes that are committed otherwise than they are on disk
        for path in status.in_store:
            self._read(path)
        for folder in status.unreadable:
            message = f"{paths.tilde(repo.worktree_path(folder))} cannot be read, and is not synced."
            self.problems.append(problem("unreadable", message, "Make it readable for your user.", folder))
        self._hold_linked_folders()
        repo.preload(status.in_store[path] for path in self.written)
        self._drop_unchanged()
        self._hold_deletions_that_a_filter_made()
        if not allow_deletes:
            self._hold_deletions(held_before)
        self._hold_objectionable()
        self._drop_unchanged()

    def _drop_unchanged(self) -> None:
        self.written = {
            path: content for path, content in self.written.items() if self._differs(path, *content)
        }

    def _differs(self, path: str, mode: str, data: bytes) -> bool:
        old = self.status.in_store.get(path)
        if old is None or old.mode != mode:
            return True
        loaded = self.repo.contents({path: old}).get(path)
        if data != self.repo.stored(old):
            return data != loaded
        # Either this clone was never unlocked, or the file was committed before its filter's rule.
        is_unfiltered = data == loaded and bool(self.repo.filters.name_of(path))
        try:
            return is_unfiltered and self.repo.blob_id(path, data) != old.id
        except FilterFailed:
            return False

    def _hold_deletions_that_a_filter_made(self) -> None:
        """When git cannot decrypt a file at checkout, it leaves none."""
        for path in filter(self.repo.filters.name_of, sorted(self.deleted)):
            try:
                self.repo.read(path, self.status.in_store[path])
            except FilterFailed as failed:
                what = f"is missing, and its deletion waits because {failed.message}"
                self.problems.append(guards.about(self.repo, path, "filter", what, failed.hint).as_problem())
                self._undelete({path})

    def leave_out_large_attachments(self) -> bool:
        """So that the notes can go first on a slow link. True if any were left out."""

        def is_attachment(path: str) -> bool:
            return not path.lower().endswith(".md") and not os.path.basename(path).startswith(".")

        attachments = set(filter(is_attachment, self.written))
        if sum(len(self.written[path][1]) for path in attachments) < _LARGE_ATTACHMENTS_BYTES:
            return False
        self.written = {path: content for path, content in self.written.items() if path not in attachments}
        self.deleted = {path for path in self.deleted if not is_attachment(path)}  # they may only have moved
        return True

    def _read(self, path: str) -> None:
        live, old = self.repo.worktree_path(path), self.status.in_store[path]
        name = self.repo.in_store(path)
        if path.endswith("/") and not is_litter(name):
            message = f"{paths.tilde(live)} is a git repo of its own, and is not synced."
            self.problems.append(problem("nested-repo", message, "Delete its `.git`, or move it out.", name))
        try:
            if path in self.status.kept_home:
                data = None
            elif os.path.realpath(os.path.dirname(live)) != os.path.dirname(live):
                data = None  # a symlink has taken the place of its folder
            else:
                data = self.repo.read_live(path) if os.path.islink(live) else settled_read(live)
            if data is None:
                self.deleted.update([path] if old else [])
            elif not is_litter(name):
                self.written[path] = (self._mode(live, old), data)
            elif name.lower().endswith(".md"):
                self.left_out.append(path)
        except OSError as error:
            fault = describe(error)
            self.problems.append(
                problem("unreadable", f"{fault.message}. It is not synced.", fault.hint, name)
            )

    def _hold_linked_folders(self) -> None:
        """A folder that was moved away and linked back still has its notes here. Elsewhere they would be gone."""
        for link, (mode, target) in self.written.items():
            if mode == SYMLINK and guards.leads_outside(link, target):
                self.deleted -= {path for path in self.deleted if path.startswith(f"{link}/")}

    def _mode(self, live: str, old: Blob | None) -> str:
        mode = os.lstat(live).st_mode
        if stat.S_ISLNK(mode):
            return SYMLINK
        if self.repo.config.get("core.filemode") == "false":
            return old.mode if old else FILE
        return EXECUTABLE if mode & stat.S_IXUSR else FILE

    def _text(self, path: str) -> str:
        return encoding.editable(self.written[path][1]) if path in self.written else ""

    def _set_text(self, path: str, source: str) -> None:
        mode, data = self.written[path]
        if source != encoding.editable(data):
            self.written[path] = (mode, encoding.encode_like(data, source))
            self.edited_for_commit.add(path)

    def _written_indexes(self) -> dict[str, str]:
        return {path: self._text(path) for path in self.written if index.has_index_name(path)}

    def _objection(self, path: str) -> guards.Objection | None:
        repo = self.repo
        mode, data = self.written[path]
        if mode == SYMLINK:
            return guards.examine_link(repo, path, data)
        if repo.filters.may_fail(path):
            try:
                repo.filters.store(path, data, write=False)
            except FilterFailed as failed:
                return guards.about(
                    repo, path, "filter", f"cannot be stored, because {failed.message}", failed.hint
                )
        return guards.examine(repo, path, data, lambda: repo.read_text(path, self.status.in_store[path]))

    def _hold_objectionable(self) -> None:
        """Notes go first: an index is judged without the lines that wait with a new note that stays here."""
        staying = set(self.left_out)
        for path in sorted(self.written, key=index.has_index_name):
            objection = self._objection(
                path
            )  # of the file as it is on disk, so that its line number is right
            if staying and index.has_index_name(path) and self.written[path][0] != SYMLINK:
                self._set_text(
                    path, index.without(self._text(path), {index.relative(path, p) for p in staying})
                )
                if not self._objection(path):
                    continue
            if objection:
                self.problems.append(objection.as_problem())
                _, data = self.written.pop(path)
                if not self.status.in_store[path]:
                    staying.add(path)
                    self._keep_former_names(encoding.editable(data))

    def _keep_former_names(self, held: str) -> None:
        """A held file may be a renamed note, whose deletion has to wait with it."""
        former = set()
        for path in self.deleted:
            lines = set(Document(self.repo.read_text(path, self.status.in_store[path])).body.split("\n")) - {
                ""
            }
            former.update([path] if sum(line in held for line in lines) * 2 > len(lines) else [])
        self._undelete(former)

    def _undelete(self, held: set[str]) -> None:
        """Leave these files in the commit as they were, with their index lines."""
        current = self._written_indexes()
        earlier = {path: self.repo.read_text(path, self.status.in_store[path]) for path in current}
        for path, source in index.relinked(held, earlier, current).items():
            self._set_text(path, source)
        self.deleted -= held

    def _index_was_emptied(self, held_before: Collection[str], lost: list[str]) -> bool:
        path = self.repo.prefix + index.ROOT
        if not self.status.in_store.get(path) or (path not in self.written and path not in self.deleted):
            return False
        if os.path.islink(self.repo.worktree_path(path)):
            return False
        source = self._text(path)
        now = index.targets(source)
        if now and path not in held_before:
            return False
        old_source = self.repo.read_text(path, self.status.in_store[path])
        before = index.targets(old_source)
        if path in held_before:  # lines added since must not release the hold
            return len(before - now) * 2 >= len(before) > 0 or len(before - now) > 2
        dropped = {index.resolve(path, target) for target in before} - index.linked_paths(
            self._written_indexes()
        )
        orphans = [note for note in dropped if os.path.exists(self.repo.worktree_path(note))]
        if source.strip():
            return len(orphans) > 1
        return bool(orphans or len(lost) > 1 or ((not before or path in self.deleted) and old_source.strip()))

    def _hold_deletions(self, held_before: Collection[str]) -> None:
        repo, root_index = self.repo, self.repo.prefix + index.ROOT
        blanked = [
            p
            for p, (_, data) in self.written.items()
            if not data.strip(b"\0 \r\n") and self.status.in_store[p]
        ]
        old = repo.tree(self.status.head) if self.deleted or blanked else {}
        added = {path: data for path, (_, data) in self.written.items() if not self.status.in_store[path]}
        lost = guards.vanished(repo, old, self.deleted, added) + [
            p for p in blanked if guards.is_note(repo, p)
        ]
        emptied = self._index_was_emptied(held_before, lost)
        if not emptied and not guards.is_most(repo, old, lost):
            lost = [path for path in lost if path in held_before]
            if not lost:
                return
        held = {*lost, *(path for path in self.deleted if not guards.is_note(repo, path))}
        if emptied:
            held.add(root_index)
        if emptied and root_index in self.written:
            earlier = repo.read_text(root_index, self.status.in_store[root_index])
            self._set_text(
                root_index, merge_text(root_index, "", earlier, self._text(root_index), (repo.machine,) * 2)
            )
        for path in lost:
            self.written.pop(path, None)
        self._undelete(held)
        self.held_deletions = sorted(held)
        what = ([f"{english.plural(len(lost), 'note')} vanished"] if lost else []) + (
            ["the index was emptied"] if emptied else []
        )
        message = (
            f"In {paths.tilde(repo.root)}, {' and '.join(what)}. These deletions are held, and not synced."
        )
        self.problems.append(problem("deletions", message, guards.DELETIONS_HINT))

    def summary(self) -> dict[str, str]:
        """`added`, `changed` or `deleted`, by path in the store."""
        actions = {path: "changed" if self.status.in_store[path] else "added" for path in self.written}
        actions.update(dict.fromkeys(self.deleted, "deleted"))
        return {self.repo.in_store(path): action for path, action in sorted(actions.items())}
