"""Change files in the live folder while agents write to them, losing none of their writes.

A file is replaced by swapping it with its successor. The displaced file is kept and read again, so a
write that reached it just before the swap, or later through an open descriptor, is merged back in.
"""

import itertools
import os
import time

from acc_hooks.base import clock, encoding
from acc_hooks.base.errors import AccError
from acc_hooks.merge import conflicts
from acc_hooks.merge.three_way import merge_file
from acc_hooks.sync.outgoing.changes import is_blank, settled_read
from acc_hooks.sync.repo import EXECUTABLE, FILE, SYMLINK, Repo
from acc_hooks.system import files, paths, records

_WATCH_SECONDS = 3600
_RECORD = ".json"
_LARGE_FILE_BYTES = 2**20
_NAME_BYTES = 8  # of randomness in a displaced file's name
_FILE_PERMISSIONS = 0o644
_EXECUTABLE_PERMISSIONS = 0o755
_OWNER_EXECUTES = 0o100
_ANYONE_EXECUTES = 0o111


class LiveFolder:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        same_disk = os.stat(repo.git_dir).st_dev == os.stat(repo.top).st_dev
        if same_disk:
            self.scratch = repo.private_path("displaced")
        else:  # a rename cannot cross disks
            self.scratch = repo.worktree_path(f"{files.TEMP_PREFIX}displaced")
        self.survivors: set[str] = set()

    def _checked(self, path: str) -> str:
        """The file's place, once it is sure that no symlink or `..` leads out of the repo."""
        folder, name = os.path.split(path)
        if name.lower() in ("..", ".git"):
            paths.inside(self.repo.top, path)
        else:
            paths.inside(self.repo.top, folder)  # the file itself may be a symlink
        return self.repo.worktree_path(path)

    def _watch(self, displaced: str, path: str, expected: bytes, successor: int = 0) -> None:
        record = {"path": path, "expected": expected.decode("latin-1"), "successor": successor}
        records.save(displaced + _RECORD, record)

    def _settled_content(self, path: str) -> bytes | None:
        live = self.repo.worktree_path(path)
        if os.path.islink(live):
            return self.repo.read_live(path)
        return settled_read(live)

    def put(self, path: str, old: bytes | None, new: bytes, mode: str = "", changed_at: float = 0) -> None:
        """Apply the change from `old` to `new`. A file that is new here gets the time `changed_at`."""
        live = self._checked(path)
        while True:
            current = self._settled_content(path)
            if current is None and not os.path.lexists(live):
                if not self._create(live, new, mode, changed_at):
                    continue
                if old is not None:
                    self.survivors.add(path)
                return
            merged = self._merged(path, old, current, new, mode)
            if current is None or merged is None:
                self._set_aside(path)
                continue
            if merged == current and not mode:
                return
            if mode == SYMLINK or os.path.islink(live):
                os.unlink(live)
                self._create(live, merged, mode, 0)
                return
            if self._swap(path, current, merged, mode):
                return

    def _merged(
        self, path: str, old: bytes | None, current: bytes | None, new: bytes, mode: str
    ) -> bytes | None:
        live = self.repo.worktree_path(path)
        if current is None or current in (old, new) or is_blank(current):
            return new
        if mode == SYMLINK or os.path.islink(live):
            return None
        was_read_in_part = os.path.getsize(live) > len(current)
        if was_read_in_part and len(current) > _LARGE_FILE_BYTES:
            return None
        return merge_file(path, old, new, current, ("another machine", self.repo.machine))

    def _create(self, live: str, data: bytes, mode: str, changed_at: float) -> bool:
        for folder in paths.parents(live):
            if os.path.isdir(folder):
                break
            if os.path.lexists(folder):
                self._set_aside(os.path.relpath(folder, self.repo.top))
        if mode == SYMLINK:
            os.makedirs(os.path.dirname(live), exist_ok=True)
            os.symlink(os.fsdecode(data), live)
            return True
        permissions = _EXECUTABLE_PERMISSIONS if mode == EXECUTABLE else None
        staged = files.stage(self.scratch, data, permissions, durable=False)
        if changed_at:
            os.utime(staged, (changed_at, min(changed_at, time.time())))
        try:
            return files.place(staged, live)
        finally:
            files.remove(staged)

    def _swap(self, path: str, current: bytes, merged: bytes, mode: str) -> bool:
        live = self.repo.worktree_path(path)
        permissions = files.mode_of(live) or _FILE_PERMISSIONS
        if mode == EXECUTABLE:
            permissions |= _OWNER_EXECUTES
        elif mode == FILE:
            permissions &= ~_ANYONE_EXECUTES
        staged = files.stage(self.scratch, merged, permissions)
        self._watch(staged, path, current, os.stat(staged).st_ino)
        try:
            files.exchange(staged, live)
        except FileNotFoundError:
            return False
        except OSError as error:
            error.filename = os.path.dirname(live)  # and not our temporary file
            raise
        self._absorb(staged)
        return True

    def _set_aside(self, path: str) -> None:
        """Keep what is in the way under another name."""
        for number in itertools.count(1):
            aside = self.repo.worktree_path(conflicts.copy_name(path, self.repo.machine, number))
            if not os.path.lexists(aside):
                break
        try:
            os.rename(self.repo.worktree_path(path), aside)
        except FileNotFoundError:
            pass

    def delete(self, path: str, old: bytes) -> None:
        """Delete a file, unless it was edited."""
        live = self._checked(path)
        current = self.repo.read_live(path)
        if current != old:
            if current is not None:
                self.survivors.add(path)
            return
        if os.path.islink(live):
            os.unlink(live)
        else:
            displaced = os.path.join(self.scratch, os.urandom(_NAME_BYTES).hex())
            self._watch(displaced, path, old)
            try:
                os.rename(live, displaced)
            except FileNotFoundError:
                return
            self._absorb(displaced)
        self._remove_empty_parents(live)

    def _remove_empty_parents(self, live: str) -> None:
        store = self.repo.worktree_path(self.repo.prefix)
        for folder in paths.parents(live):
            if len(folder) <= len(store):
                break
            try:
                os.rmdir(folder)
            except OSError:
                break

    def _absorb(self, displaced: str) -> None:
        record = records.load(displaced + _RECORD, path="", expected="", successor=0)
        path = record["path"]
        expected = record["expected"].encode("latin-1")
        written = files.read_bytes(displaced)
        if not path or not written or written == expected:
            return
        live = self._checked(path)
        exists = os.path.exists(live)
        inode = os.stat(displaced).st_ino
        live_inode = 0
        if exists:
            live_inode = os.stat(live).st_ino
        if inode in (record["successor"], live_inode):
            return  # a crash came before the swap
        if exists and written.startswith(expected) and not encoding.is_binary(written):
            # Appending, unlike another swap, cannot lose a race with a steady writer.
            files.append(live, written.removeprefix(expected))
        else:
            self.put(path, expected, written)
        self._watch(displaced, path, written)

    def absorb_late_writes(self) -> None:
        """Look at every displaced file once more, and let go of the old ones."""
        names = [os.path.join(self.scratch, name) for name in files.names_in(self.scratch)]
        watched = {name.removesuffix(_RECORD) for name in names if name.endswith(_RECORD)}
        unabsorbed = set()
        for displaced in watched:
            try:
                self._absorb(displaced)
            except (OSError, AccError):
                unabsorbed.add(displaced)  # kept until its file can be written again
        for name in names:
            owner = name.removesuffix(_RECORD)
            if owner in unabsorbed:
                continue
            if not clock.is_recent(files.mtime(owner + _RECORD), _WATCH_SECONDS):
                files.remove(name)
