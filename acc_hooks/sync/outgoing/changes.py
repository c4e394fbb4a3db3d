"""Work out what the next commit holds, and what is held back."""

import os
import re
import stat
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from acc_hooks.base import clock, encoding, english, limits
from acc_hooks.base.errors import Problem, describe
from acc_hooks.git.run import GitError
from acc_hooks.merge.three_way import merge_text
from acc_hooks.notes.frontmatter import Document
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.stores.folder import is_note_path
from acc_hooks.sync.errors import FilterFailed
from acc_hooks.sync.incoming import blocked
from acc_hooks.sync.outgoing import checks
from acc_hooks.sync.repo import EXECUTABLE, FILE, SUBMODULE, SYMLINK, Blob, Repo, blob_or_none, is_litter
from acc_hooks.sync.sources import evidence
from acc_hooks.sync.sources.check import SourceCheck
from acc_hooks.sync.sources.evidence import Version
from acc_hooks.sync.state import problem
from acc_hooks.system import files, paths

_LARGE_ATTACHMENTS_BYTES = 256 * limits.KIB
# A file that is empty and this young is probably still being written.
_JUST_EMPTIED_SECONDS = 0.2
_READ_ATTEMPTS = 10
_READ_PAUSE_SECONDS = 0.02
# An index that is held stays held while it lacks this share of its entries, or more than a few.
_HELD_INDEX_SHARE = 0.5
_FEW_ENTRIES = 2
# A held file that has more than this share of a deleted note's lines is that note, renamed.
_RENAMED_LINES_SHARE = 0.5
_BLANK_BYTES = b"\0 \r\n"
# How many spaces stand before the path in a row of `git status --porcelain=v2`.
_CHANGED_ROW_SPACES = 8
_UNMERGED_ROW_SPACES = 10


@dataclass
class Dirty:
    """What `git status` reports: each path with its committed blob."""

    head: str = ""
    in_store: dict[str, Blob | None] = field(default_factory=dict)
    staged: dict[str, Blob | None] = field(default_factory=dict)
    conflicted: dict[str, Blob | None] = field(default_factory=dict)  # with the common ancestor's blob
    unreadable: list[str] = field(default_factory=list)  # folders
    submodules: list[str] = field(default_factory=list)  # those with changes
    kept_home: list[str] = field(default_factory=list)  # files that the store's own rules ignore
    ignored_edits: list[str] = field(default_factory=list)  # likewise, but their committed versions stay


def dirty(repo: Repo, *, refresh: bool = True) -> Dirty:
    options = (
        "--porcelain=v2",
        "-z",
        "--branch",
        "--no-ahead-behind",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules=none",
    )
    optional_locks = "1" if refresh else "0"
    env = {"GIT_OPTIONAL_LOCKS": optional_locks}
    done = repo.git.attempt("status", *options, env=env)
    if done.status and "filter" in done.err:
        repo.filters.bypass()
        done = repo.git.attempt("status", *options, env=env)
    if done.status:
        raise GitError("status", repo.top, done.err)
    found = Dirty(unreadable=re.findall(r"could not open directory '(.+)'", done.err))
    for row in os.fsdecode(done.out).split("\0"):
        _add_status_row(repo, found, row)
    _add_ignored_notes(repo, found)
    for path in blocked.load(repo):
        found.in_store.pop(path, None)
    repo.filters.expect(found.in_store)
    return found


def _add_status_row(repo: Repo, found: Dirty, row: str) -> None:
    if row.startswith("# branch.oid "):
        if "(" not in row:  # it says "(initial)" before the first commit
            found.head = row.removeprefix("# branch.oid ")
    elif row.startswith("? "):  # untracked
        path = row.removeprefix("? ")
        if path.startswith(repo.prefix):
            found.in_store.setdefault(path, None)
    elif row.startswith("1 "):  # changed
        _, letters, _, mode, _, mode_on_disk, blob_id, _, path = row.split(" ", _CHANGED_ROW_SPACES)
        is_staged = not letters.startswith(".")
        if is_staged:
            found.staged[path] = blob_or_none(mode, blob_id)
        if path.startswith(repo.prefix) and SUBMODULE in (mode, mode_on_disk):
            found.submodules.append(path)
        elif path.startswith(repo.prefix):
            found.in_store[path] = blob_or_none(mode, blob_id)
    elif row.startswith("u "):  # unmerged
        _, _, _, ancestor_mode, _, _, _, ancestor_id, _, _, path = row.split(" ", _UNMERGED_ROW_SPACES)
        found.conflicted[path] = blob_or_none(ancestor_mode, ancestor_id)


def _add_ignored_notes(repo: Repo, found: Dirty) -> None:
    """Add the notes that only a global ignore rule hides. Just the store's own rules may keep one out."""
    untracked = set(repo.git.query_z("ls-files", "-z", "--others", "--", repo.pathspec))
    hidden = [
        path for path in sorted(untracked) if path not in found.in_store and path.lower().endswith(".md")
    ]
    taken_out = [path for path in untracked if found.staged.get(path)]  # by `git rm --cached`
    edited = [
        path for path in found.in_store if path not in untracked and os.path.lexists(repo.worktree_path(path))
    ]
    kept_home = repo.ignored_among(hidden + taken_out + edited)
    found.kept_home += kept_home.intersection(taken_out)
    for path in kept_home.intersection(edited):  # git goes on tracking a file that a later rule ignores
        del found.in_store[path]
        found.ignored_edits.append(path)
    for path in hidden:
        if path not in kept_home and is_note_path(path):
            found.in_store[path] = None
        else:
            found.kept_home.append(path)


def is_blank(data: bytes) -> bool:
    return not data.strip(_BLANK_BYTES)


def settled_read(path: str) -> bytes | None:
    """Read a file, waiting briefly if a writer seems to have emptied it and not yet filled it."""
    for _ in range(_READ_ATTEMPTS):
        data = files.read_bytes(path, limits.COMMITTED_FILE_BYTES)
        if data != b"" or not clock.is_recent(files.mtime(path), _JUST_EMPTIED_SECONDS):
            break
        time.sleep(_READ_PAUSE_SECONDS)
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
        self.left_out = status.kept_home + status.ignored_edits  # on purpose
        self.withheld: dict[str, checks.Objection] = {}
        self.edited_for_commit: set[str] = set()  # indexes that are committed otherwise than they are on disk
        for path in status.in_store:
            self._read(path)
        for folder in status.unreadable:
            message = f"{paths.tilde(repo.worktree_path(folder))} cannot be read, and is not synced."
            self.problems.append(problem("unreadable", message, "Make it readable for your user.", folder))
        for folder in status.submodules:
            message = (
                f"{paths.tilde(repo.worktree_path(folder))} is a submodule, so its changes are not synced."
            )
            hint = "Commit and push it yourself, or make it a store of its own with `acc store add`."
            self.problems.append(problem("nested-repo", message, hint, repo.in_store(folder)))
        self._hold_linked_folders()
        self._drop_unchanged()
        self._hold_deletions_that_a_filter_made()
        if not allow_deletes:
            self._hold_deletions(held_before)
        self._hold_objectionable(self._from_elsewhere())
        self._drop_unchanged()

    def _drop_unchanged(self) -> None:
        differing = {}
        for path, (mode, data) in self.written.items():
            if self._differs(path, mode, data):
                differing[path] = (mode, data)
        self.written = differing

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
            return is_unfiltered and self.repo.filters.store(path, data, write=False) != old.id
        except FilterFailed:
            return False

    def _hold_deletions_that_a_filter_made(self) -> None:
        """Withhold the deletion of files that git could not decrypt, and so left out of the checkout."""
        for path in filter(self.repo.filters.name_of, sorted(self.deleted)):
            try:
                self.repo.read(path, self.status.in_store[path])
            except FilterFailed as failed:
                what = f"is missing, and its deletion waits because {failed.message}"
                self.problems.append(checks.about(self.repo, path, "filter", what, failed.hint).as_problem())
                self._undelete({path})

    def leave_out_large_attachments(self) -> bool:
        """Leave out large attachments, so that the notes go first on a slow link. True if there were any."""

        def is_attachment(path: str) -> bool:
            return not path.lower().endswith(".md") and not os.path.basename(path).startswith(".")

        attachments = set(filter(is_attachment, self.written))
        if sum(len(self._data(path)) for path in attachments) < _LARGE_ATTACHMENTS_BYTES:
            return False
        self.written = {path: content for path, content in self.written.items() if path not in attachments}
        self.deleted = {path for path in self.deleted if not is_attachment(path)}  # they may only have moved
        return True

    def _read(self, path: str) -> None:
        live = self.repo.worktree_path(path)
        old = self.status.in_store[path]
        name = self.repo.in_store(path)
        if path.endswith("/") and not is_litter(name):
            message = f"{paths.tilde(live)} is a git repo of its own, and is not synced."
            self.problems.append(problem("nested-repo", message, "Delete its `.git`, or move it out.", name))
        try:
            data = self._content_to_commit(path, live)
            if data is None:
                if old:
                    self.deleted.add(path)
            elif not old and is_blank(data) and name.lower().endswith(".md"):
                return  # it says nothing yet, or a power cut has emptied it, and another machine may have its text
            elif not is_litter(name):
                self.written[path] = (self._mode(live, old), data)
            elif name.lower().endswith(".md"):
                self.left_out.append(path)
        except OSError as error:
            fault = describe(error)
            message = f"{fault.message}. It is withheld."
            self.problems.append(problem("unreadable", message, fault.hint, name))

    def _content_to_commit(self, path: str, live: str) -> bytes | None:
        """Return the bytes to commit, or None if the commit should not have the file."""
        if path in self.status.kept_home:
            return None
        folder = os.path.dirname(live)
        if os.path.realpath(folder) != folder:
            return None  # a symlink has taken the place of its folder
        if os.path.islink(live):
            return self.repo.read_live(path)
        return settled_read(live)

    def _hold_linked_folders(self) -> None:
        """A folder that was moved away and linked back still has its notes here. Elsewhere they would be gone."""
        for link, (mode, target) in self.written.items():
            if mode == SYMLINK and checks.leads_outside(link, target):
                self.deleted -= {path for path in self.deleted if path.startswith(f"{link}/")}

    def _mode(self, live: str, old: Blob | None) -> str:
        mode = os.lstat(live).st_mode
        if stat.S_ISLNK(mode):
            return SYMLINK
        if self.repo.config.get("core.filemode") == "false":
            return old.mode if old else FILE
        if mode & stat.S_IXUSR:
            return EXECUTABLE
        return FILE

    def _data(self, path: str) -> bytes:
        _, data = self.written[path]
        return data

    def _is_link(self, path: str) -> bool:
        mode, _ = self.written[path]
        return mode == SYMLINK

    def _committed_text(self, path: str) -> str:
        return self.repo.read_text(path, self.status.in_store[path])

    def _text(self, path: str) -> str:
        if path not in self.written:
            return ""
        return encoding.to_text(self._data(path))

    def _set_text(self, path: str, source: str) -> None:
        mode, data = self.written[path]
        if source != encoding.to_text(data):
            self.written[path] = (mode, encoding.encode_like(data, source))
            self.edited_for_commit.add(path)

    def _written_indexes(self) -> dict[str, str]:
        return {path: self._text(path) for path in self.written if index.has_index_name(path)}

    def _objection(self, path: str) -> checks.Objection | None:
        repo = self.repo
        mode, data = self.written[path]
        if mode == SYMLINK:
            return checks.examine_link(repo, path, data)
        if repo.filters.may_fail(path):
            try:
                repo.filters.store(path, data, write=False)
            except FilterFailed as failed:
                what = f"cannot be stored, because {failed.message}"
                return checks.about(repo, path, "filter", what, failed.hint)
        return checks.examine(repo, path, data, lambda: self._committed_text(path))

    def _from_elsewhere(self) -> dict[str, checks.Objection]:
        """The objections to files with text that was learned where this store does not belong."""
        repo = self.repo
        check = SourceCheck(repo)
        if not check.is_needed:
            return {}
        moved_from = {os.path.basename(path): path for path in self.deleted}
        versions = {}
        for path in self.written:
            old_path = path if self.status.in_store[path] else moved_from.get(os.path.basename(path))
            earlier = self._committed_text(old_path) if old_path else None
            versions[repo.in_store(path)] = Version(encoding.to_text(self._data(path)), earlier)
        record = evidence.gather(repo, check.destinations, versions)
        found = check.objections(
            versions, record, lambda name: os.path.lexists(os.path.join(repo.root, name))
        )
        return {repo.prefix + name: objection for name, objection in found.items()}

    def _hold_objectionable(self, foreign: dict[str, checks.Objection]) -> None:
        """Notes go first. What an index says of a note that stays here stays too, so an index is judged without it."""
        new = set(self.left_out).difference(self.status.ignored_edits)
        edited = set(self.status.ignored_edits)
        for path in sorted(self.written, key=checks.notes_first):
            # Ask before any line is taken out, so that the line number is that of the file on disk.
            objection = self._objection(path) or foreign.get(path)
            if (new or edited) and index.has_index_name(path) and not self._is_link(path):
                source = index_lines.without_notes(self._text(path), path, new)
                targets = {index.relative(path, note) for note in edited if not index.has_index_name(note)}
                self._set_text(path, index_lines.as_before(source, self._committed_text(path), targets))
                if not self._objection(path) and path not in foreign:
                    continue
            if not objection:
                continue
            self.withheld[path] = objection
            _, data = self.written.pop(path)
            if self.status.in_store[path]:
                edited.add(path)
            else:
                new.add(path)
                self._keep_former_names(encoding.to_text(data))
        self.problems += checks.as_problems(list(self.withheld.values()))

    def _keep_former_names(self, held: str) -> None:
        """Withhold the deletion of a renamed note, while its new file is withheld."""
        former = set()
        for path in self.deleted:
            body = Document(self._committed_text(path)).body
            lines = set(body.split("\n")) - {""}
            shared = sum(line in held for line in lines)
            if shared > _RENAMED_LINES_SHARE * len(lines):
                former.add(path)
        self._undelete(former)

    def _undelete(self, held: set[str]) -> None:
        """Leave these files in the commit as they were, with their index lines."""
        current = self._written_indexes()
        earlier = {path: self._committed_text(path) for path in current}
        for path, source in index.relinked(held, earlier, current).items():
            self._set_text(path, source)
        self.deleted -= held

    def _index_was_emptied(self, held_before: Collection[str], lost: list[str]) -> bool:
        """Whether the root index has lost its entries in what looks like an accident."""
        path = self.repo.prefix + index.ROOT
        has_changed = path in self.written or path in self.deleted
        if not self.status.in_store.get(path) or not has_changed:
            return False
        if os.path.islink(self.repo.worktree_path(path)):
            return False
        source = self._text(path)
        now = index.targets(source)
        if now and path not in held_before:
            return False
        old_source = self._committed_text(path)
        before = index.targets(old_source)
        if path in held_before:  # lines added since must not release the hold
            missing = len(before - now)
            lacks_large_share = bool(before) and missing >= _HELD_INDEX_SHARE * len(before)
            return lacks_large_share or missing > _FEW_ENTRIES
        orphans = self._orphans({index.resolve(path, target) for target in before})
        if source.strip():  # such as a heading with no entry left under it
            return len(orphans) > 1
        if orphans or len(lost) > 1:
            return True
        # Forgetting the last note may leave the index blank, but not deleted, and only if it had an entry.
        is_unexplained = not before or path in self.deleted
        return is_unexplained and bool(old_source.strip())

    def _orphans(self, notes: set[str]) -> list[str]:
        """Those of the notes that are still on disk, and in none of the changed indexes."""
        unlisted = notes - index.linked_paths(self._written_indexes())
        return [note for note in unlisted if os.path.exists(self.repo.worktree_path(note))]

    def _blanked(self) -> list[str]:
        """The committed files that now have nothing in them."""
        blanked = []
        for path, (_, data) in self.written.items():
            if is_blank(data) and self.status.in_store[path]:
                blanked.append(path)
        return blanked

    def _hold_deletions(self, held_before: Collection[str]) -> None:
        repo = self.repo
        root_index = repo.prefix + index.ROOT
        blanked = self._blanked()
        old = {}
        if self.deleted or blanked:
            old = repo.tree(self.status.head)
        written = {path: self._data(path) for path in self.written}
        vanished = checks.vanished(repo, old, self.deleted, written)
        blanked_notes = [path for path in blanked if checks.is_note(repo, path)]
        lost = vanished + blanked_notes
        emptied = self._index_was_emptied(held_before, lost)
        if not emptied and not checks.is_most(repo, old, lost):
            lost = [path for path in lost if path in held_before or path in blanked_notes]
            if not lost:
                return
        other_deletions = []
        if emptied or not set(lost).issubset(blanked_notes):
            other_deletions = [path for path in self.deleted if not checks.is_note(repo, path)]
        held = {*lost, *other_deletions}
        if emptied:
            held.add(root_index)
        if emptied and root_index in self.written:
            earlier = self._committed_text(root_index)
            machines = (repo.machine, repo.machine)
            self._set_text(root_index, merge_text(root_index, "", earlier, self._text(root_index), machines))
        for path in lost:
            self.written.pop(path, None)
        self._undelete(held)
        self.held_deletions = sorted(held)
        self._report_held_deletions(lost, emptied=emptied)

    def _report_held_deletions(self, lost: list[str], *, emptied: bool) -> None:
        causes = []
        blanked = [path for path in lost if os.path.lexists(self.repo.worktree_path(path))]
        if len(lost) > len(blanked):
            causes.append(f"{english.plural(len(lost) - len(blanked), 'note')} vanished")
        if blanked:
            causes.append(f"{english.abbreviated_list(map(self.repo.in_store, blanked))} lost all text")
        if emptied:
            causes.append("the index was emptied")
        what = " and ".join(causes)
        message = f"In {paths.tilde(self.repo.root)}, {what}. These deletions are withheld."
        self.problems.append(problem("deletions", message, checks.DELETIONS_HINT))

    def summary(self) -> dict[str, str]:
        """Map each path in the store to `added`, `changed` or `deleted`."""
        actions = {}
        for path in self.written:
            if self.status.in_store[path]:
                actions[path] = "changed"
            else:
                actions[path] = "added"
        actions.update(dict.fromkeys(self.deleted, "deleted"))
        return {self.repo.in_store(path): action for path, action in sorted(actions.items())}
