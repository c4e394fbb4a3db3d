"""What must not be committed: secrets, conflict markers, huge files and mass deletions."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

from acc_hooks import secrets
from acc_hooks.base import encoding, limits, text
from acc_hooks.base.errors import Problem
from acc_hooks.merge import conflicts
from acc_hooks.notes.frontmatter import Document
from acc_hooks.notes.indexes import index
from acc_hooks.sync.outgoing import refused, uncovered
from acc_hooks.sync.repo import Repo, Tree
from acc_hooks.sync.state import problem
from acc_hooks.system import paths

_GIT_CRYPT_KEY = b"\0GITCRYPTKEY"
_RESERVED_NAME = r"(?i)(^|/)(git~1|\.git)[. ]*(/|$)"  # each means `.git` on Windows
# A mass deletion takes more than a few notes, and more than a small share of them all.
_FEW_NOTES = 10
_SMALL_SHARE = 0.3
_MOST_NAMED_SINGLY = 3
LINK_HINT = "Move what it leads to into the store, and put the link at the other end."
DELETIONS_HINT = "Run `acc restore` to bring them back, or `acc-sync --allow-deletes` if you meant it."


class Objection(NamedTuple):
    """Why one version of a file may not leave the machine. `reason` is a clause that names the file."""

    code: str
    reason: str
    hint: str
    path: str
    to_waive: tuple[str, ...] = ()  # what `acc release` allows, where it can lift the objection
    follows_notes: bool = False  # an index of nothing but held notes, which needs no word of its own

    def as_problem(self) -> Problem:
        return problem(self.code, f"{self.reason}, so that file is withheld.", self.hint, self.path)


def about(repo: Repo, path: str, code: str, what: str, hint: str = "", line: int = 0) -> Objection:
    where = secrets.redacted(paths.tilde(repo.worktree_path(path)))
    if line:
        where += f":{line}"
    return Objection(code, f"{where} {what}", hint, secrets.redacted(repo.in_store(path)))


def notes_first(path: str) -> tuple[bool, int]:
    """A sort key by which each index comes after the files that it lists."""
    return index.has_index_name(path), -path.count("/")


def as_problems(objections: list[Objection]) -> list[Problem]:
    """Turn objections into problems. Files that wait for the same word from the user make one."""
    groups: dict[object, list[Objection]] = {}
    for each in objections:
        if each.follows_notes:
            continue
        groups.setdefault((each.code, each.to_waive) if each.to_waive else each, []).append(each)
    found = []
    for first, *others in groups.values():
        if len(others) < _MOST_NAMED_SINGLY:
            found += [each.as_problem() for each in (first, *others)]
            continue
        message = f"{first.reason}, so that file and {len(others)} like it are withheld."
        found.append(problem(first.code, message, f"{first.hint} `acc release` lists them.", first.path))
    return found


def _values(source: str, found: list[secrets.Secret]) -> dict[str, secrets.Secret]:
    """Each distinct secret by its text, with the first place where it stands."""
    values = {}
    for secret in reversed(found):
        start, end = secret.span
        values[source[start:end]] = secret
    return values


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
    """Return why a file may not leave, if it may not. `published` gives its text as it went out before."""
    said = refused.words_about(repo, path, data)
    if said:
        hint = f"Change or remove it, or run `acc-sync` to try again. {said}"
        return about(repo, path, refused.CODE, "was refused when it was pushed", hint)
    return _examine_file(repo, path, data) or _examine_text(repo, path, data, published)


def _examine_file(repo: Repo, path: str, data: bytes) -> Objection | None:
    """The checks of a file's name, size, kind and filter."""
    in_name = secrets.find(path)
    if in_name:
        return about(repo, path, "secret", f"has {in_name[0].kind} in its name", "Rename it.")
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
    return None


def _examine_text(repo: Repo, path: str, data: bytes, published: Callable[[], str]) -> Objection | None:
    source = encoding.to_text(data)
    new = _new_secret(source, published)
    if new:
        hint = f"Remove it from the file. {secrets.ALLOW_HINT}"
        return about(repo, path, "secret", f"holds {new.kind}", hint, new.line)
    if encoding.is_binary(data):
        return None
    line = conflicts.marker_line(source)
    if line:
        hint = "Settle them. After an hour, a sync keeps both sides."
        return about(repo, path, "markers", "has git conflict markers", hint, line)
    return None


def leads_outside(path: str, target: bytes) -> bool:
    """Whether a link would lead out of the repo on some machine. One with an absolute path would."""
    reached = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(target)))
    first_part, _, _ = reached.partition("/")
    return reached.startswith("/") or first_part.lower() in ("..", ".git")


def examine_link(repo: Repo, path: str, target: bytes) -> Objection | None:
    if leads_outside(path, target):
        return about(repo, path, "link", "is a link that leads outside the store", LINK_HINT)
    return examine(repo, path, target)


def is_note(repo: Repo, path: str) -> bool:
    return path.startswith(repo.prefix) and path.lower().endswith(".md") and not index.has_index_name(path)


def vanished(repo: Repo, old: Tree, deleted: Collection[str], written: dict[str, bytes]) -> list[str]:
    """The deleted notes that did not turn up among the `written` files, by their name or with their text."""
    notes = [path for path in deleted if is_note(repo, path)]
    if not notes or not written:
        return notes
    names = Counter(posixpath.basename(path) for path in written if path not in old)
    surviving: set[str] = set()
    for path, data in written.items():
        if is_note(repo, path):
            surviving.update(_said_in(encoding.to_text(data)))
    lost = []
    for path in notes:
        name = posixpath.basename(path)
        if names[name] > 0:
            names[name] -= 1
        elif not surviving.issuperset(_said_in(repo.read_text(path, old[path])) or [""]):
            lost.append(path)
    return lost


def _said_in(source: str) -> list[str]:
    """The lines of a note's body, whether they stand as prose, list items or headings."""
    lines = (line.lstrip("#>*- \t").strip() for line in text.to_lines(Document(source).body))
    return list(filter(None, lines))


def lost_between(repo: Repo, old: Tree, new: Tree) -> list[str]:
    deleted = old.keys() - new.keys()
    if not deleted:
        return []
    return vanished(repo, old, deleted, repo.contents(dict(new.items() - old.items())))


def is_large_share(repo: Repo, old: Tree, lost: Collection[str]) -> bool:
    return len(lost) > _SMALL_SHARE * sum(is_note(repo, path) for path in old)


def is_most(repo: Repo, old: Tree, lost: Collection[str]) -> bool:
    return len(lost) > _FEW_NOTES and is_large_share(repo, old, lost)
