"""Arrivals that could not be written. Each waits by itself, while the branch moves on.

The file on disk is then behind the branch. That difference is no edit, so it is kept out of commits
until the arrival has been applied.
"""

import os
from typing import NamedTuple

from acc_hooks.base import english, text
from acc_hooks.base.errors import Problem
from acc_hooks.sync.repo import Blob, Repo
from acc_hooks.sync.state import problem
from acc_hooks.system import files, paths, records

_FILE = "blocked.json"
_SHOWN_NAME_CHARS = 80


class Blocked(NamedTuple):
    """An arrival that could not be written. `base` is the version that the file on disk comes from."""

    base: Blob | None
    reason: str
    hint: str


def load(repo: Repo) -> dict[str, Blocked]:
    found = {}
    record = records.load(repo.private_path(_FILE), paths={})
    for path, (saved_base, reason, hint) in record["paths"].items():
        base = None
        if saved_base:
            mode, blob_id = saved_base
            base = Blob(mode=mode, id=blob_id)
        found[path] = Blocked(base, reason, hint)
    return found


def save(repo: Repo, waiting: dict[str, Blocked]) -> None:
    if waiting:
        records.save(repo.private_path(_FILE), {"paths": waiting}, durable=True)
    else:
        files.remove(repo.private_path(_FILE))


def forget_bases(repo: Repo, changed: set[str] | None = None) -> None:
    """Drop the bases that a rewrite has taken out of the history. Without one, both texts are kept."""
    waiting = load(repo)
    for path in waiting:
        if changed is None or path in changed:
            waiting[path] = waiting[path]._replace(base=None)
    save(repo, waiting)


def hide_from_git(repo: Repo, head: str) -> None:
    """Hide waiting files from git, or `git commit -a` and older releases would take them for deletions."""
    tree = repo.tree(head)
    behind = []
    for path, waiting in load(repo).items():
        if path in tree and waiting.base != tree[path]:
            behind.append(path)
    if behind:
        listing = os.fsencode("\0".join(behind))
        repo.git.attempt("update-index", "-z", "--skip-worktree", "--stdin", stdin=listing)


def problems(repo: Repo) -> list[Problem]:
    by_cause: dict[tuple[str, str], list[str]] = {}
    for path, waiting in sorted(load(repo).items()):
        by_cause.setdefault((waiting.reason, waiting.hint), []).append(repo.in_store(path))
    found = []
    for (reason, hint), names in by_cause.items():
        shown = english.abbreviated_list(text.one_line(name, _SHOWN_NAME_CHARS) for name in names)
        message = f"In {paths.tilde(repo.root)}, another machine's change to {shown} waits, because {reason}."
        found.append(problem("blocked", message, hint, names[0]))
    return found
