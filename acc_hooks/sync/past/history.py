"""What was learned, changed and forgotten, and bringing any of it back."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from acc_hooks import secrets
from acc_hooks.base import encoding
from acc_hooks.base.errors import AccError
from acc_hooks.git.run import literal
from acc_hooks.notes import links
from acc_hooks.notes.frontmatter import Document, as_text
from acc_hooks.sync.outgoing import checks
from acc_hooks.sync.past import net_change, replay
from acc_hooks.sync.repo import Blob, Repo, machine_in, short_id
from acc_hooks.system import paths
from acc_hooks.user import identity

_MOST_NAMED_CANDIDATES = 5
_RESTORING = "chore(memory): restore "
_COMMITS_READ_PER_EVENT = 5  # some commits touch no note


@dataclass
class NoteEvent:
    time: int
    machine: str
    action: str  # learned, changed, moved, forgotten or restored
    path: str
    description: str
    revision: str
    author: str = ""


class _Change(NamedTuple):
    commit: replay.Commit
    path: str
    action: str
    blob: Blob | None


def every_path(repo: Repo, revision: str = "HEAD") -> list[str]:
    """Those that the store has had up to a revision."""
    if not repo.git.commit_id(revision):
        return []
    also = [net_change.KEPT_REFS] if revision == "HEAD" else []
    options = ("-z", "--format=", "--name-only", "--no-renames")
    return list(dict.fromkeys(repo.git.query_z("log", *options, revision, *also, "--", repo.pathspec)))


def find(repo: Repo, name: str, revision: str = "HEAD") -> str | None:
    """The path of the note that ever went by this name."""
    if not repo.git.commit_id(revision):
        return None
    inner = None
    if os.path.isabs(os.path.expanduser(name)):
        inner = paths.relative(paths.absolute(name), repo.root)
    names = links.Names((repo.in_store(path), "") for path in every_path(repo, revision))
    found = names.candidates(inner or name)
    if not found:
        tree = {path: blob for path, blob in repo.tree(revision).items() if checks.is_note(repo, path)}
        titled = ((repo.in_store(path), _field(repo, path, blob, "name")) for path, blob in tree.items())
        found = links.Names(titled).candidates(name)
    if len(found) > 1:
        shown = ", ".join(found[:_MOST_NAMED_CANDIDATES])
        raise AccError(f"Several notes go by {name}: {shown}.", "Give its path in the store.")
    if not found:
        return None
    return repo.prefix + found[0]


def _field(repo: Repo, path: str, blob: Blob | None, *keys: str) -> str:
    """The value of the first of these frontmatter keys that has one."""
    if not blob:
        return ""
    data = repo.contents({path: blob}).get(path, b"")
    values = Document(encoding.to_text(data)).values()
    for key in keys:
        if values.get(key):
            return secrets.redacted(as_text(values[key]))
    return ""


def _is_wanted(repo: Repo, path: str, only: str) -> bool:
    if only:
        return path == only
    return checks.is_note(repo, path)


def _changes(repo: Repo, commit: replay.Commit, only: str) -> Iterator[_Change]:
    gone = {old for old, new in commit.changes.values() if not new}
    came = {new for old, new in commit.changes.values() if not old}
    for path, (old, new) in commit.changes.items():
        moved_away = not new and old in came  # told once, under its new name
        if moved_away or not _is_wanted(repo, path, only):
            continue
        if old and new:
            action = "changed"
        elif old:
            action = "forgotten"
        elif new in gone:
            action = "moved"
        elif commit.message.startswith(_RESTORING):
            action = "restored"
        else:
            action = "learned"
        yield _Change(commit=commit, path=path, action=action, blob=new or old)


def _with_restorations(newest_first: list[_Change]) -> list[_Change]:
    """A note that comes back as it was forgotten is restored, whichever commit carries it."""
    forgotten = set()
    found = []
    for change in reversed(newest_first):
        version = (change.path, change.blob)
        is_back = change.action == "learned" and version in forgotten
        found.append(change._replace(action="restored") if is_back else change)
        if change.action == "forgotten":
            forgotten.add(version)
    return found[::-1]


def _machine_of(commit: replay.Commit) -> str:
    subject, _, _ = commit.message.partition("\n")
    author_name, _, _ = commit.author.partition(" <")
    return machine_in(subject) or author_name


def counts_by_machine(repo: Repo) -> Counter[str]:
    """Count the events of the whole history, by machine."""
    counts: Counter[str] = Counter()
    for commit in net_change.full_log(repo, "--", literal(repo.prefix)) if repo.head() else []:
        counts.update(_machine_of(commit) for _ in _changes(repo, commit, ""))
    return counts


def _as_event(repo: Repo, change: _Change) -> NoteEvent:
    commit = change.commit
    author_name, _, rest = commit.author.partition(" <")
    email, _, _ = rest.partition(">")
    return NoteEvent(
        time=commit.time,
        machine=_machine_of(commit),
        action=change.action,
        path=repo.in_store(change.path),
        description=_field(repo, change.path, change.blob, "description", "summary"),
        revision=short_id(commit.id),
        author=identity.shown(author_name, email),
    )


def events(repo: Repo, only: str, most: int) -> list[NoteEvent]:
    """List events, newest first. Index lines follow their notes, and are left out unless asked for by path."""
    if not repo.head():
        return []
    limit = f"--max-count={most * _COMMITS_READ_PER_EVENT}"
    found: list[_Change] = []
    for commit in net_change.full_log(repo, limit, "--", literal(only or repo.prefix)):
        found.extend(_changes(repo, commit, only))
    newest = _with_restorations(found)[:most]
    return [_as_event(repo, change) for change in newest]
