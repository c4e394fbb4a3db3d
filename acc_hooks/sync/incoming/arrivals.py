"""Write what other machines changed into the live folder. A file that cannot be written costs only itself."""

import errno
import os

from acc_hooks.base.errors import AccError, describe
from acc_hooks.git.run import GitError
from acc_hooks.sync import filters
from acc_hooks.sync.errors import FilterFailed
from acc_hooks.sync.incoming import blocked
from acc_hooks.sync.incoming.blocked import Blocked
from acc_hooks.sync.incoming.worktree import LiveFolder
from acc_hooks.sync.outgoing import checks
from acc_hooks.sync.repo import FILE, SYMLINK, Blob, Repo, is_litter
from acc_hooks.system import log

_SAFE = "Nothing is lost, and each sync tries again."
_RENAME = "Rename it on the machine that wrote it."
_HINTS = {errno.ENAMETOOLONG: _RENAME, errno.EILSEQ: _RENAME, errno.EINVAL: _RENAME}


def _as_blocked(base: Blob | None, error: Exception) -> Blocked:
    if isinstance(error, OSError) and error.strerror:
        hint = _HINTS.get(error.errno or 0, "Make its folder writable for your user.")
        return Blocked(base, f"it cannot be written here ({error.strerror})", f"{hint} {_SAFE}")
    if not isinstance(error, AccError):
        log.failure("arrival", error)
    fault = describe(error)
    return Blocked(base, fault.message.removesuffix("."), f"{fault.hint} {_SAFE}".strip())


class Arrivals:
    """The caller holds `locks.writing`."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.folder = LiveFolder(repo)
        self.waiting = blocked.load(repo)

    def bring(self, path: str, was: Blob | None, now: Blob | None, changed_at: float = 0) -> None:
        """Apply the change from `was` to `now`, or record why it has to wait."""
        before = self.waiting.pop(path, None)
        if before:
            was = before.base
        try:
            self._write(path, was, now, changed_at)
        except GitError:
            raise  # the repo's trouble, and not this file's
        except Exception as error:
            is_locked = isinstance(error, FilterFailed) and not error.is_set_up
            if is_locked and self._write_as_stored(path, was, now):
                was = now
            self.waiting[path] = _as_blocked(was, error)
        if self.waiting.get(path) != before:
            blocked.save(self.repo, self.waiting)
        if filters.is_rules_file(path):
            self.repo.filters.rules_changed()

    def _write(self, path: str, was: Blob | None, now: Blob | None, changed_at: float) -> None:
        repo = self.repo
        self._refuse_links_here(path)
        if is_litter(path) and os.path.lexists(repo.worktree_path(path)):
            return  # such as a window's state, which an earlier release synced, and which is each machine's own
        new = repo.read(path, now)
        old = self._old_content(path, was)
        if now is None or new is None:
            if old is not None:
                self.folder.delete(path, old)
            return
        if now.mode == SYMLINK and checks.leads_outside(path, new):
            if os.path.isfile(repo.worktree_path(path)):
                return  # the real file stays, and the next commit puts it back
            raise AccError(
                "it is a link that leads outside the store", "Make it a real file on that machine."
            )
        if was is None:
            self._refuse_to_replace_ignored(path, new)
        keeps_mode = was is not None and was.mode == now.mode == FILE
        mode = "" if keeps_mode else now.mode
        new_file_time = 0 if was else changed_at
        self.folder.put(path, old, new, mode, new_file_time)

    def _refuse_to_replace_ignored(self, path: str, new: bytes) -> None:
        holds_other_content = self.repo.read_live(path) not in (None, new)
        if holds_other_content and self.repo.ignored_among([path]):
            raise AccError("a file that stays on this machine has the same name", "Rename yours.")

    def _refuse_links_here(self, path: str) -> None:
        """What a link leads to may hold edits, and is not ours to write."""
        live = self.repo.worktree_path(path)
        top = os.path.realpath(self.repo.top)
        if ".." in path.split("/") or ".git" in path.lower().split("/"):
            raise AccError("git allows no such name", _RENAME)
        is_outside = not os.path.realpath(live).startswith(f"{top}/")
        if is_outside and os.path.exists(self._nearest_link(live)):
            raise AccError("it or its folder is a link out of the store here", checks.LINK_HINT)

    @staticmethod
    def _nearest_link(path: str) -> str:
        while not os.path.islink(path):
            path = os.path.dirname(path)
        return path

    def _old_content(self, path: str, was: Blob | None) -> bytes | None:
        """A clone that has not been unlocked holds its files as they are stored."""
        if was and self.repo.filters.name_of(path):
            stored = self.repo.stored(was)
            if self.repo.read_live(path) == stored:
                return stored
        return self.repo.read(path, was)

    def _write_as_stored(self, path: str, was: Blob | None, now: Blob | None) -> bool:
        """Write a file still encrypted, as git does in a locked clone. `git-crypt unlock` needs a clean folder."""
        current = self.repo.read_live(path)
        if now is None or current not in (None, self.repo.stored(was)):
            return False
        try:
            self.folder.put(path, current, self.repo.stored(now) or b"")
        except (OSError, AccError):
            return False
        return True
