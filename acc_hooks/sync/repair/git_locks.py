"""Wait for git's lock files, and remove one only when its owner is known to be gone."""

import glob
import os
import time

from acc_hooks.base import clock
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.repo import Repo
from acc_hooks.system import files, paths

_STALE_SECONDS = 300
_WAIT_SECONDS = 10
_POLL_SECONDS = 0.1
_PATTERNS = ("*.lock", "refs/**/*.lock", "reftable/*.lock", "logs/**/*.lock")


def _may_be_in_use(repo: Repo, lock: str) -> bool:
    """Whether a git of the lock's owner works in the repo. Where that cannot be told, one may."""
    import psutil

    try:
        owner = os.lstat(lock).st_uid
        processes = list(psutil.process_iter(["name", "cwd", "cmdline", "uids", "status"]))
    except (OSError, LookupError, psutil.Error):
        return True
    if os.getpid() not in [process.pid for process in processes]:
        return True  # a list that lacks even this process proves nothing
    for process in processes:
        about = process.info
        program, _, _ = (about["name"] or "").partition("-")  # git-receive-pack counts too
        # A container without an init keeps its zombies for good.
        has_ended = about["status"] == psutil.STATUS_ZOMBIE or about["cmdline"] == []
        if program != "git" or has_ended:
            continue
        is_another_users = about["uids"] and about["uids"].effective != owner
        if is_another_users:
            continue
        if not about["cwd"] or paths.relative(about["cwd"], repo.top) is not None:
            return True
        words = about["cmdline"] or []
        if any(repo.git_dir in word for word in words):
            return True
    return False


def _is_abandoned(repo: Repo, lock: str, crashed_at: float) -> bool:
    written = files.mtime(lock)
    is_from_our_crash = 0 < crashed_at <= written
    is_stale = not clock.is_recent(written, _STALE_SECONDS)
    return (is_from_our_crash or is_stale) and not _may_be_in_use(repo, lock)


def _locks(repo: Repo) -> list[str]:
    folder = glob.escape(repo.git_dir)
    found = []
    for pattern in _PATTERNS:
        found += glob.glob(f"{folder}/{pattern}", recursive=True)
    return found


def clear(repo: Repo, crashed_at: float) -> None:
    """Remove git's stale lock files, under the sync lock. `crashed_at` is when a run began that never ended, or 0."""
    files.remove(repo.private_path("index.lock"))
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        for lock in _locks(repo):
            if _is_abandoned(repo, lock, crashed_at):
                files.remove(lock)
        left = _locks(repo)
        if not left:
            return
        if time.monotonic() > deadline:
            hint = "A sync removes it once it is five minutes old, and no git is seen to be at work there."
            raise Stopped("git-busy", f"Another git process may hold {paths.tilde(left[0])}.", hint)
        time.sleep(_POLL_SECONDS)
