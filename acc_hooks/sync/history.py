"""What was learned, changed and forgotten, and bringing any of it back."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass

from acc_hooks.base import encoding, paths
from acc_hooks.base.errors import AccError
from acc_hooks.base.git import literal
from acc_hooks.notes import links, secrets
from acc_hooks.notes.frontmatter import Document, as_text
from acc_hooks.sync import guards, replay
from acc_hooks.sync.repo import Blob, Repo, machine_in


@dataclass
class NoteEvent:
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
    ever = repo.git.query_z(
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
    values = Document(encoding.readable(repo.contents({path: blob}).get(path, b""))).values() if blob else {}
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


def events(repo: Repo, only: str, most: int) -> list[NoteEvent]:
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
        NoteEvent(
            commit.time,
            machine_in(commit.message.partition("\n")[0]) or commit.author.partition(" <")[0],
            action,
            repo.in_store(path),
            _field(repo, path, blob, "description", "summary"),
            commit.id[:8],
        )
        for commit, path, action, blob in found
    ]
