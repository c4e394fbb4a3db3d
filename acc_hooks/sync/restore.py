"""Bring back a deleted note, an earlier version, or the deletions that a sync holds."""

from __future__ import annotations

import os

from acc_hooks.base import locks
from acc_hooks.base.errors import AccError
from acc_hooks.base.git import literal
from acc_hooks.sync import api as sync_api
from acc_hooks.sync import changes, guards, net_change, state
from acc_hooks.sync.commit import relink_live
from acc_hooks.sync.repo import Repo, short_id
from acc_hooks.sync.undoable import undoably
from acc_hooks.sync.worktree import LiveFolder


def _earlier_version(repo: Repo, path: str, current: bytes | None) -> str:
    """The newest commit in which the file differs from `current`, and so has the latest index line for it."""
    blob = repo.tree(repo.head()).get(path)
    if blob and repo.read(path, blob) != current:
        return repo.head()
    for commit in net_change.full_log(repo, "--", literal(path)):
        old, _ = commit.changes.get(path, (None, None))
        if old and repo.read(path, old) != current:
            return repo.git.commit_id(f"{commit.id}^")
    raise AccError(f"{repo.in_store(path)} has no earlier version.", "Nothing was changed.")


def _source_commit(repo: Repo, path: str, current: bytes | None, revision: str) -> str:
    if revision:
        return repo.git.commit_id(revision)
    return _earlier_version(repo, path, current)


def _put_back(repo: Repo, wanted: list[str], commit: str, *, keep_additions: bool) -> None:
    tree = repo.tree(commit)
    folder = LiveFolder(repo)
    repo.preload(tree[path] for path in wanted)
    with locks.writing(repo.root):
        for path in wanted:
            base: bytes | None = b""  # so that whatever the file holds is merged in as an addition
            if not keep_additions:
                base = repo.read_live(path)
            folder.put(path, base, repo.read(path, tree[path]) or b"", tree[path].mode)
        relink_live(repo, set(wanted), repo.indexes(tree))


def _put_back_undoably(repo: Repo, wanted: list[str], commit: str) -> None:
    def change() -> None:
        _put_back(repo, wanted, commit, keep_additions=False)

    undoably(repo.root, repo.settings, "restore", change)


def _refuse_if_not_committable(repo: Repo, path: str, current: bytes) -> None:
    objection = guards.objection(repo, path, current)
    if objection:
        raise AccError(f"{objection['message']} Restoring would overwrite it for good.", objection["hint"])
    is_ignored = not repo.git.attempt("check-ignore", "--quiet", "--", f"./{path}").status
    if is_ignored:
        raise AccError(
            f"git ignores {repo.in_store(path)}, so restoring would overwrite it for good.",
            "Move it away first.",
        )


def restore_note(repo: Repo, path: str, revision: str = "") -> str:
    """Bring back one note with its index line, and return the commit that it came from.

    What it replaces is committed first, so that this can be undone too.
    """
    current = repo.read_live(path)
    if current is not None:
        _refuse_if_not_committable(repo, path, current)
    commit = _source_commit(repo, path, current, revision)
    if path not in repo.tree(commit):
        raise AccError(f"{repo.in_store(path)} is not in {revision}.", "`acc log NOTE` lists its revisions.")
    if current is None:  # restored before the commit, so that the deletion is never recorded
        _put_back(repo, [path], commit, keep_additions=False)
    _put_back_undoably(repo, [path], commit)
    return short_id(commit)


def restore_missing(repo: Repo, revision: str) -> list[str]:
    commit = repo.git.commit_id(revision)
    missing = []
    for path in repo.tree(commit):
        if guards.is_note(repo, path) and not os.path.lexists(repo.worktree_path(path)):
            missing.append(path)
    _put_back_undoably(repo, missing, commit)
    return [repo.in_store(path) for path in missing]


def restore_held(repo: Repo) -> list[str]:
    """Undo the deletions that a sync holds, or would hold. Returns the files brought back."""
    known = state.load(repo.root)
    if any(found["code"] == "rewrite-held" for found in known["problems"]):
        options = sync_api.Options(terminal=repo.git.terminal, deletions="keep")
        outcome = sync_api.sync(repo.root, repo.settings, options)
        if outcome.failure:
            raise AccError(outcome.failure, "The notes are still here. Run `acc restore` again.")
        return [repo.in_store(path) for path in repo.tree(repo.head()) if guards.is_note(repo, path)]
    with sync_api.locked(repo):
        status = changes.dirty(repo, refresh=False)
        held = changes.Changes(repo, status, allow_deletes=False, held_before=known["held_deletions"])
        _put_back(repo, held.held_deletions, status.head, keep_additions=True)
    if held.held_deletions:
        undoably(repo.root, repo.settings, "restore", lambda: None)
    return [repo.in_store(path) for path in held.held_deletions]
