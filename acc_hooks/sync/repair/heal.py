"""Clear up after crashes and older scripts, keeping every edit."""

import glob
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from acc_hooks.base import clock, encoding
from acc_hooks.merge import conflicts
from acc_hooks.merge.three_way import merge_text
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.incoming import advance
from acc_hooks.sync.outgoing.changes import Dirty, dirty
from acc_hooks.sync.past import replay
from acc_hooks.sync.repair import git_locks
from acc_hooks.sync.repo import Repo
from acc_hooks.system import files, locks, paths
from acc_hooks.user import user_files

_ABANDONED_SECONDS = 3600
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@contextmanager
def running(repo: Repo) -> Iterator[None]:
    """Marks a run, so that the next can tell that it was killed."""
    marker = repo.private_path("running")
    git_locks.clear(repo, files.mtime(marker))
    for leftover in glob.glob(glob.escape(repo.private_path(files.TEMP_PREFIX)) + "*"):
        shutil.rmtree(leftover, ignore_errors=True)
    files.write(marker, "", durable=False)
    try:
        yield
    finally:
        files.remove(marker)


def _keep_both_sides(repo: Repo, path: str, base: str | None, *, in_fences: bool) -> None:
    def settle(source: str) -> str:
        first, second = conflicts.sides(source, in_fences=in_fences)
        return merge_text(path, base, first, second, ("one side", "the other side"))

    if os.path.islink(repo.worktree_path(path)) or encoding.is_binary(repo.read_live(path) or b""):
        return
    with locks.writing(repo.root):
        user_files.edit(repo.worktree_path(path), settle)


def _idle_seconds(repo: Repo, marker: str, status: Dirty) -> float:
    if marker:
        inner = [files.mtime(os.path.join(marker, name)) for name in files.names_in(marker)]
        return time.time() - min(files.mtime(marker), max(inner, default=time.time()))
    witnesses = [os.path.join(repo.git_dir, "index"), *map(repo.worktree_path, status.conflicted)]
    return time.time() - min(files.mtime(path) for path in witnesses if os.path.lexists(path))


def _end_operation(repo: Repo, status: Dirty, name: str) -> None:
    """Give up a rebase, merge or stash where it stands, with both sides of each conflict kept.

    `name` is a key of `_OPERATIONS`, or "" for a stash, which leaves no marker.
    """
    marker = ""
    if name:
        marker = os.path.join(repo.git_dir, name)
    operation = _OPERATIONS.get(name, "stash")
    if abs(_idle_seconds(repo, marker, status)) < _ABANDONED_SECONDS:
        message = f"A git {operation} is unfinished in {paths.tilde(repo.top)}, so nothing is synced."
        hint = "Finish or abort it. After an hour, a sync settles it and keeps both sides."
        raise Stopped("unfinished", message, hint)
    for path, ancestor in status.conflicted.items():
        base = None
        if ancestor:
            base = repo.read_text(path, ancestor)
        _keep_both_sides(repo, path, base, in_fences=True)
        _keep_other_binary(repo, path)
    if name:
        _apply_autostash(repo, marker)
        if os.path.exists(os.path.join(marker, "applying")):  # `git am` uses the same marker as a rebase
            repo.git.output("am", "--quit")
        else:
            repo.git.output(operation, "--quit")
    repo.git.output("reset", "--quiet")


def _apply_autostash(repo: Repo, marker: str) -> None:
    """Bring back the edits that git put aside when the operation began."""
    for stash_file in (os.path.join(marker, "autostash"), os.path.join(repo.git_dir, "MERGE_AUTOSTASH")):
        stash = files.read_text(stash_file).strip()
        if stash:
            advance.apply(repo, repo.git.commit_id(f"{stash}^"), stash)
            replay.keep(repo, stash, "autostash")
            files.remove(stash_file)


def _keep_other_binary(repo: Repo, path: str) -> None:
    if encoding.is_binary(repo.read_live(path) or b""):
        other = repo.git.attempt("cat-file", "blob", f":3:{path}").out
        if other and other != repo.read_live(path):
            files.create(repo.worktree_path(conflicts.copy_name(path, repo.machine)), other)


def _branch_to_join(repo: Repo, preferred: str) -> str:
    newest_first = repo.git.output(
        "for-each-ref", "--sort=-committerdate", "--format=%(refname:strip=2)", "refs/heads"
    ).split()
    if preferred in newest_first:
        return preferred
    for name in newest_first:
        if f"branch.{name}.remote" in repo.config:
            return name
    if newest_first:
        return newest_first[0]
    return "main"


def refuse_other_branch(repo: Repo, own: str) -> None:
    """Stop unless the store's own branch is checked out. One that was renamed is still that branch."""
    current = repo.branch()
    if own and current not in ("", own) and repo.git.commit_id(f"refs/heads/{own}"):
        in_store = f"git -C {paths.for_shell(repo.top)}"
        raise Stopped(
            "other-branch",
            f"{paths.tilde(repo.top)} is on the branch {current}, and only {own} is synced.",
            f"Run `{in_store} switch {own}`. To sync this one instead, merge {own} into it and delete {own}.",
        )


def _reattach(repo: Repo, preferred: str) -> None:
    """Join a detached HEAD and its branch."""
    if os.path.exists(os.path.join(repo.git_dir, "BISECT_LOG")):
        raise Stopped(
            "unfinished", f"A git bisect is running in {paths.tilde(repo.top)}.", "Run `git bisect reset`."
        )
    branch = _branch_to_join(repo, preferred)
    head = repo.head()
    tip = repo.git.commit_id(f"refs/heads/{branch}")
    base = repo.merge_base(head, tip)
    if base == head:
        joined = tip
    else:
        # What is detached may hold the remote's commits, so the branch's own go on top of it.
        own_commits = replay.between(repo, base, tip)
        joined = replay.rebase(repo, repo.tree(base), own_commits, tip, head)
    if tip and base not in (head, tip):
        replay.keep(repo, tip, "detached")
    advance.advance(repo, head, joined, branch)


def _unfinished_operation(repo: Repo) -> str:
    """The name of its marker in `.git`, or ""."""
    for name in _OPERATIONS:
        if os.path.exists(os.path.join(repo.git_dir, name)):
            return name
    return ""


def heal(repo: Repo, last_branch: str) -> Dirty:
    """Make the repo fit to commit in, and return its status."""
    advance.resume(repo)
    index_file = os.path.join(repo.git_dir, "index")
    index_time = files.mtime(index_file)
    status = dirty(repo)
    if status.conflicted:
        # The index's age tells how old the conflict is, and `git status` has just refreshed it.
        os.utime(index_file, (index_time, index_time))
    name = _unfinished_operation(repo)
    if name or status.conflicted:
        rebased = files.read_text(os.path.join(repo.git_dir, name, "head-name")).strip()
        last_branch = rebased.removeprefix("refs/heads/") or last_branch
        _end_operation(repo, status, name)
        status = dirty(repo)
    if not repo.branch():
        _reattach(repo, last_branch)
        status = dirty(repo)
    for path in status.in_store:
        abandoned = not clock.is_recent(files.mtime(repo.worktree_path(path)), _ABANDONED_SECONDS)
        if abandoned and conflicts.marker_line(files.read_text(repo.worktree_path(path))):
            with suppress(OSError):  # the file then stays held
                _keep_both_sides(repo, path, None, in_fences=False)
    return status
