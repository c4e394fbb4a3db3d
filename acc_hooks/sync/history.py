"""What was learned, changed and forgotten, and bringing any of it back."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from acc_hooks.base import locks, paths, text
from acc_hooks.base.errors import AccError
from acc_hooks.base.git import literal
from acc_hooks.notes import links, secrets
from acc_hooks.notes.frontmatter import Document, as_text
from acc_hooks.sync import changes, engine, guards, replay, state
from acc_hooks.sync.commit import relink_live
from acc_hooks.sync.live import LiveFolder
from acc_hooks.sync.repo import Blob, Repo, machine_in


@dataclass
class Event:
    time: int
    machine: str
    action: str  # learned, changed, moved or forgotten
    path: str
    description: str
    revision: str


def find(repo: Repo, name: str, revision: str = "HEAD") -> str | None:
    """The path of the note that ever went by this name."""
    if not repo.git.commit_id(revision):
        return None
    inner = (
        paths.relative(paths.absolute(name), repo.root) if os.path.isabs(os.path.expanduser(name)) else None
    )
    ever = repo.git.names(
        "log", "-z", "--format=", "--name-only", "--no-renames", revision, "--", repo.pathspec
    )
    names = links.Names((repo.in_store(path), "") for path in dict.fromkeys(ever))
    if not (found := names.candidates(inner or name)):
        tree = {path: blob for path, blob in repo.tree(revision).items() if guards.is_note(repo, path)}
        repo.preload(tree.values())
        titled = ((repo.in_store(p), _field(repo, p, blob, "name")) for p, blob in tree.items())
        found = links.Names(titled).candidates(name)
    if len(found) > 1:
        raise AccError(f"Several notes go by {name}: {', '.join(found[:5])}.", "Give its path in the store.")
    return repo.prefix + found[0] if found else None


def _field(repo: Repo, path: str, blob: Blob | None, *keys: str) -> str:
    values = Document(text.readable(repo.contents({path: blob}).get(path, b""))).values() if blob else {}
    return secrets.redacted(next((as_text(values[key]) for key in keys if values.get(key)), ""))


def _actions(repo: Repo, commit: replay.Commit, only: str) -> Iterator[tuple[str, str, Blob | None]]:
    gone = {old for old, new in commit.changes.values() if not new}
    came = {new for old, new in commit.changes.values() if not old}
    for path, (old, new) in commit.changes.items():
        if (path == only if only else guards.is_note(repo, path)) and (new or old not in came):
            action = (
                "changed" if old and new else "forgotten" if old else "moved" if new in gone else "learned"
            )
            yield path, action, new or old


def events(repo: Repo, only: str, most: int) -> list[Event]:
    """Newest first. Index lines follow their notes, so they are left out unless asked for by path."""
    if not repo.head():
        return []
    found = [
        (commit, *change)
        for commit in replay.read_log(
            repo, f"--max-count={most * 5}", "HEAD", "--", literal(only or repo.prefix)
        )
        for change in _actions(repo, commit, only)
    ][:most]
    repo.preload(blob for *_, blob in found)
    return [
        Event(
            commit.time,
            machine_in(commit.message.partition("\n")[0]) or commit.author.partition(" <")[0],
            action,
            repo.in_store(path),
            _field(repo, path, blob, "description", "summary"),
            commit.id[:8],
        )
        for commit, path, action, blob in found
    ]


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


def undoably(root: str, settings: dict[str, Any], subject: str, change: Callable[[], None]) -> str:
    """Commit what is pending, make the change, and commit that by itself. Returns the last commit."""
    outcome = engine.sync(root, settings, engine.Options(network=False, subject=subject), change)
    if outcome.failure:
        raise AccError(outcome.failure, outcome.problems[0]["hint"] if outcome.problems else "")
    return Repo(root, settings).head()[:8]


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
    missing = [p for p in repo.tree(commit) if guards.is_note(repo, p) and not os.path.lexists(repo.live(p))]
    undoably(
        repo.root, repo.settings, "restore", lambda: _put_back(repo, missing, commit, keep_additions=False)
    )
    return [repo.in_store(path) for path in missing]


def restore_held(repo: Repo) -> list[str]:
    """Undo the deletions that a sync holds, or would hold. Returns the files brought back."""
    known = state.load(repo.root)
    if any(found["code"] == "rewrite-held" for found in known["problems"]):
        outcome = engine.sync(repo.root, repo.settings, engine.Options(repo.git.terminal, "keep"))
        if outcome.failure:
            raise AccError(outcome.failure, "The notes are still here. Run `acc restore` again.")
        return [repo.in_store(path) for path in repo.tree(repo.head()) if guards.is_note(repo, path)]
    with engine.locked(repo):
        status = changes.dirty(repo, refresh=False)
        held = changes.Changes(repo, status, allow_deletes=False, held_before=known["held_deletions"])
        _put_back(repo, held.held_deletions, status.head, keep_additions=True)
    if held.held_deletions:
        undoably(repo.root, repo.settings, "restore", lambda: None)
    return [repo.in_store(path) for path in held.held_deletions]
