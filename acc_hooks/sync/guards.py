"""What must not be committed: secrets, conflict markers, huge files and mass deletions."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Collection

from acc_hooks.base import limits, paths, text
from acc_hooks.notes import conflicts, index, secrets
from acc_hooks.notes.frontmatter import Document
from acc_hooks.sync.repo import Repo, Tree
from acc_hooks.sync.state import Problem, problem

_FEW_NOTES = 10
_SMALL_SHARE = 0.3
DELETIONS_HINT = "Run `acc restore` to bring them back, or `acc-sync --allow-deletes` if you meant it."


def objection(repo: Repo, path: str, data: bytes) -> Problem | None:
    """Why this content may not leave the machine."""
    shown, name = paths.tilde(repo.live(path)), repo.in_store(path)
    if found := secrets.find(path):
        message = f"The name of {secrets.redacted(shown)} holds {found[0].kind}, so that file is not synced."
        return problem("secret", message, "Rename it.", secrets.redacted(name))
    if len(data) > limits.COMMITTED_FILE_BYTES:
        message = f"{shown} is over the limit of {limits.COMMITTED_FILE_BYTES // limits.MIB} MiB, and is not synced."
        return problem("too-large", message, "Shrink it, or move it out of the store.", name)
    source = text.readable(data)
    if found := secrets.find(source):
        message = f"{shown}:{found[0].line} holds {found[0].kind}, so that file is not synced."
        return problem("secret", message, f"Remove it from the file. {secrets.ALLOW_HINT}", name)
    if not text.is_binary(data) and (line := conflicts.marker_line(source)):
        message = f"{shown}:{line} has git conflict markers, so that file is not synced."
        return problem("markers", message, "Settle them. After an hour, a sync keeps both sides.", name)
    return None


def is_note(repo: Repo, path: str) -> bool:
    return path.startswith(repo.prefix) and path.lower().endswith(".md") and not index.has_index_name(path)


def vanished(repo: Repo, old: Tree, deleted: Collection[str], added: dict[str, bytes]) -> list[str]:
    """The deleted notes that did not turn up elsewhere, under the same name or with the same body."""
    notes = [path for path in deleted if is_note(repo, path)]
    if not notes or not added:
        return notes
    repo.preload(old[path] for path in notes)
    names = Counter(posixpath.basename(path) for path in added)
    bodies = Counter(Document(text.editable(data)).body for data in added.values())
    lost = []
    for path in notes:
        name, body = posixpath.basename(path), Document(repo.read_text(path, old[path])).body
        if names[name] > 0:
            names[name] -= 1
        elif bodies[body] > 0:
            bodies[body] -= 1
        else:
            lost.append(path)
    return lost


def lost_between(repo: Repo, old: Tree, new: Tree) -> list[str]:
    arrived = new.keys() - old.keys() if old.keys() - new.keys() else set()
    repo.preload(new[path] for path in arrived)
    return vanished(
        repo, old, old.keys() - new.keys(), {path: repo.read(path, new[path]) or b"" for path in arrived}
    )


def is_most(repo: Repo, old: Tree, lost: Collection[str]) -> bool:
    return len(lost) > _FEW_NOTES and len(lost) > _SMALL_SHARE * sum(is_note(repo, path) for path in old)
