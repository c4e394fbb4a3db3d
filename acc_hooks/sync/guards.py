"""What must not be committed: secrets, conflict markers, huge files and mass deletions."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

from acc_hooks.base import encoding, limits, paths
from acc_hooks.base.hints import Problem
from acc_hooks.notes import conflicts, index, secrets
from acc_hooks.notes.frontmatter import Document
from acc_hooks.sync import uncovered
from acc_hooks.sync.repo import Repo, Tree
from acc_hooks.sync.state import problem

_GIT_CRYPT_KEY = b"\0GITCRYPTKEY"
_RESERVED_NAME = r"(?i)(^|/)(git~1|\.git)[. ]*(/|$)"  # each means `.git` on Windows
_FEW_NOTES = 10
_SMALL_SHARE = 0.3
LINK_HINT = "Move what it leads to into the store, and put the link at the other end."
DELETIONS_HINT = "Run `acc restore` to bring them back, or `acc-sync --allow-deletes` if you meant it."


class Objection(NamedTuple):
    """Why one version of a file may not leave the machine. `reason` is a clause that names the file."""

    code: str
    reason: str
    hint: str
    path: str

    def as_problem(self) -> Problem:
        return problem(self.code, f"{self.reason}, so that file is not synced.", self.hint, self.path)


def about(repo: Repo, path: str, code: str, what: str, hint: str = "", line: int = 0) -> Objection:
    where = secrets.redacted(paths.tilde(repo.worktree_path(path)))
    if line:
        where += f":{line}"
    return Objection(code, f"{where} {what}", hint, secrets.redacted(repo.in_store(path)))


def _values(source: str, found: list[secrets.Secret]) -> dict[str, secrets.Secret]:
    return {source[secret.span[0] : secret.span[1]]: secret for secret in reversed(found)}


def _new_secret(source: str, published: Callable[[], str]) -> secrets.Secret | None:
    """Holding a file back cannot help with a secret that it has carried out already."""
    found = secrets.find(source)
    if not found:
        return None
    earlier = published()
    known = _values(earlier, secrets.find(earlier))
    if len(found) >= secrets.MOST_FOUND and source != earlier:
        return found[0]  # there may be more than were looked at
    new = [secret for value, secret in _values(source, found).items() if value not in known]
    return min(new, key=lambda secret: secret.line, default=None)


def examine(repo: Repo, path: str, data: bytes, published: Callable[[], str] = str) -> Objection | None:
    """`published` gives the file's text as it went out before."""
    for secret in secrets.find(path):
        return about(repo, path, "secret", f"has {secret.kind} in its name", "Rename it.")
    if len(data) > limits.COMMITTED_FILE_BYTES:
        what = f"is over the limit of {limits.COMMITTED_FILE_BYTES // limits.MIB} MiB"
        return about(repo, path, "too-large", what, "Shrink it, or move it out of the store.")
    if data.startswith(_GIT_CRYPT_KEY):
        return about(repo, path, "secret", "is a git-crypt key", "Move it out of the store.")
    if re.search(_RESERVED_NAME, path):
        return about(repo, path, "unreadable", "has a name that git does not allow", "Rename it.")
    if path in uncovered.load(repo) and not repo.filters.name_of(path):
        hint = "Move it to where a rule covers it. To sync it unfiltered, rename it."
        return about(repo, path, "filter", "was written under a filter whose rule is gone", hint)
    original = conflicts.original_of(path)
    if original != path and repo.filters.name_of(original) != repo.filters.name_of(path):
        hint = f"Copy what you need from it into {repo.in_store(original)}, and delete it."
        return about(repo, path, "filter", "is a second version of a file that has a filter", hint)
    source = encoding.readable(data)
    if new := _new_secret(source, published):
        hint = f"Remove it from the file. {secrets.ALLOW_HINT}"
        return about(repo, path, "secret", f"holds {new.kind}", hint, new.line)
    if not encoding.is_binary(data) and (line := conflicts.marker_line(source)):
        hint = "Settle them. After an hour, a sync keeps both sides."
        return about(repo, path, "markers", "has git conflict markers", hint, line)
    return None


def leads_outside(path: str, target: bytes) -> bool:
    """Whether a link would lead out of the repo on some machine. One with an absolute path would."""
    reached = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(target)))
    return reached.startswith("/") or reached.split("/")[0].lower() in ("..", ".git")


def examine_link(repo: Repo, path: str, target: bytes) -> Objection | None:
    if leads_outside(path, target):
        return about(repo, path, "link", "is a link that leads outside the store", LINK_HINT)
    return examine(repo, path, target)


def objection(repo: Repo, path: str, data: bytes) -> Problem | None:
    """Why this content may not leave the machine."""
    found = examine(repo, path, data)
    return found.as_problem() if found else None


def is_note(repo: Repo, path: str) -> bool:
    return path.startswith(repo.prefix) and path.lower().endswith(".md") and not index.has_index_name(path)


def vanished(repo: Repo, old: Tree, deleted: Collection[str], added: dict[str, bytes]) -> list[str]:
    """The deleted notes that did not turn up elsewhere, under the same name or with the same body."""
    notes = [path for path in deleted if is_note(repo, path)]
    if not notes or not added:
        return notes
    repo.preload(old[path] for path in notes)
    names = Counter(posixpath.basename(path) for path in added)
    bodies = Counter(Document(encoding.editable(data)).body for data in added.values())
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
    return vanished(repo, old, old.keys() - new.keys(), repo.contents({path: new[path] for path in arrived}))


def is_most(repo: Repo, old: Tree, lost: Collection[str]) -> bool:
    return len(lost) > _FEW_NOTES and len(lost) > _SMALL_SHARE * sum(is_note(repo, path) for path in old)
