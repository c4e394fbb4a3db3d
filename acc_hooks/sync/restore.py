"""Bring back a deleted note, an earlier version, or the deletions that a sync holds."""

from __future__ import annotations

import os

from acc_hooks.base import locks
from acc_hooks.base.errors import AccError
from acc_hooks.base.git import literal
from acc_hooks.sync import api as sync_api
from acc_hooks.sync import changes, guards, replay, state
from acc_hooks.sync.commit import relink_live
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.undoable import undoably
from acc_hooks.sync.worktree import LiveFolder


def _earlier_version(repo: Repo, path: str, current: bytes | None) -> str:
    """The newest commit in which the file differs from `current`, and so has the latest index line for it."""
    if (blob := repo.tree(repo.head()).get(path)) and repo.read(path, blob) != current:
        return repo.head()
    for commit in replay.read_log(repo, "HEAD", "--", literal(path)):
        old, _ = commit.changes.get(path, (None, None))
        if old and repo.read(path, old) != current:
            return repo.git.commit_id(f"{commit.id}^")
    raise AccError(f"{repo.in_store(path)} has no earlier version.", "Nothing was changed.")


def _put_back(repo: Repo, wanted: list[str], commit: str, *, keep_additions: bool) -> None:
    tree, folder = repo.tree(commit), LiveFolder(repo)
    repo.preload(tree[path] for path in wanted)
    with locks.writing(repo.root):
        for path in wanted:
            base = b"" if keep_additions else repo.read_live(path)
            folder.put(path, base, repo.read(path, tree[path]) or b"", tree[path].mode)
        relink_live(repo, set(wanted), repo.indexes(tree))


def restore_note(repo: Repo, path: str, revision: str = "") -> str:
    """Bring back one note with its index line, and return the commit that it came from.

    What it replaces is committed first, so that this can be undone too.
    """
    current = repo.read_live(path)
    if current is not None and (objection := guards.objection(repo, path, current)):
        raise AccError(f"{objection['message']} Restoring would overwrite it for good.", objection["hint"])
    if current is not None and not repo.git.attempt("check-ignore", "--quiet", "--", f"./{path}").status:
        raise AccError(
            f"git ignores {repo.in_store(path)}, so restoring would overwrite it for good.",
            "Move it away first.",
        )
    commit = repo.git.commit_id(revision) if revision else _earlier_version(repo, path, current)
    if path not in repo.tree(commit):
        raise AccError(f"{repo.in_store(path)} is not in {revision}.", "`acc log NOTE` lists its revisions.")
    if current is None:  # restored before the commit, so that the deletion is never recorded
        _put_back(repo, [path], commit, keep_additions=False)
    undoably(
        repo.root, repo.settings, "restore", lambda: _put_back(repo, [path], commit, keep_additions=False)
    )
    return commit[:8]


def restore_missing(repo: Repo, revision: str) -> list[str]:
    commit = repo.git.commit_id(revision)
    missing = [
        p for p in repo.tree(commit) if guards.is_note(repo, p) and not os.path.lexists(repo.worktree_path(p))
    ]
    undoably(
        repo.root, repo.settings, "restore", lambda: _put_back(repo, missing, commit, keep_additions=False)
    )
    return [repo.in_store(path) for path in missing]


def restore_held(repo: Repo) -> list[str]:
    """Undo the deletions that a sync holds, or would hold. Returns the files brought back."""
    known = state.load(repo.root)
    if any(found["code"] == "rewrite-held" for found in known["problems"]):
        outcome = sync_api.sync(repo.root, repo.settings, sync_api.Options(repo.git.terminal, "keep"))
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
