"""Take notes out of a remote's whole history, and follow such a purge on the other machines.

The purged history ends in a commit with a digest of each purged path. So a machine that still has such a file,
however far behind it is, knows not to push it again.
"""

import hashlib
import os
import posixpath
import re
import shlex
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from acc_hooks.base import encoding, english
from acc_hooks.base.errors import Problem
from acc_hooks.merge import conflicts, renames
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.sync.outgoing.commit import message_for, with_files_listed
from acc_hooks.sync.past import replay
from acc_hooks.sync.past.replay import Commit
from acc_hooks.sync.repo import SYMLINK, Blob, Repo
from acc_hooks.sync.state import problem
from acc_hooks.system import locks
from acc_hooks.user import user_files

_MARK = "Purged-path: "
_DIGEST_CHARS = 16


def _digest(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:_DIGEST_CHARS]


def with_other_names(repo: Repo, wanted: set[str], commits: list[Commit]) -> set[str]:
    """Add the names that these files had before or after a move, and their copies from conflicts."""
    moves = []
    for commit in commits:
        gone = {path: old for path, (old, new) in commit.changes.items() if old and not new}
        came = {path: new for path, (old, new) in commit.changes.items() if new and not old}
        moves += [{path, conflicts.original_of(path)} for path in came if conflicts.is_copy(path)]
        if not gone or not came:
            continue
        by_name = {posixpath.basename(path): path for path in came}
        moves += [{path, by_name.get(posixpath.basename(path), path)} for path in gone]
        moves += map(set, renames.find(repo.contents(gone), repo.contents(came), list).items())
    found = set(wanted)
    while further := {path for names in moves if names & found for path in names} - found:
        found |= further
    return found


def _version_digests(commits: list[Commit]) -> dict[str, str]:
    """The path of each version in these commits, by a digest of the path and the content."""
    return {
        _digest(f"{path} {new.id}"): path
        for commit in commits
        for path, (_, new) in commit.changes.items()
        if new
    }


class _Cleaner:
    """Gives each version of a file as it is without the purged ones."""

    def __init__(self, repo: Repo, purged: set[str]) -> None:
        self.repo = repo
        self.purged = purged
        self._cleaned: dict[tuple[str, Blob], Blob] = {}

    def blob(self, path: str, blob: Blob | None) -> Blob | None:
        if path in self.purged:
            return None
        if blob is None or blob.mode == SYMLINK or not index.has_index_name(path):
            return blob
        if (path, blob) not in self._cleaned:
            source = encoding.to_text(self.repo.read(path, blob) or b"")
            tree = {path: blob}
            self.repo.set_texts(tree, {path: index_lines.without_notes(source, path, self.purged)})
            self._cleaned[path, blob] = tree[path]
        return self._cleaned[path, blob]

    def commit(self, commit: Commit) -> Commit:
        cleaned = {
            path: (self.blob(path, old), self.blob(path, new)) for path, (old, new) in commit.changes.items()
        }
        changes = {path: (old, new) for path, (old, new) in cleaned.items() if old != new}
        if changes == commit.changes:
            return commit
        return replace(commit, changes=changes, message=with_files_listed(self.repo, commit.message, changes))


def without(repo: Repo, purged: set[str], base: str, commits: list[Commit]) -> str:
    """The tip of `commits`, which follow `base`, once the purged files and their index lines are in none."""
    cleaner = _Cleaner(repo, purged)
    cleaned = [cleaner.commit(commit) for commit in commits]
    final = {path: cleaner.blob(path, blob) for path, blob in repo.tree(commits[-1].id).items()}
    while cleaned and cleaned[0] is commits[-len(cleaned)] and not cleaned[0].is_merge:
        base = cleaned.pop(0).id  # what came before the first trace keeps its ids
    return replay.replay(repo, cleaned, base, {path: blob for path, blob in final.items() if blob})


def _marks(repo: Repo, commit: str) -> set[str]:
    """Each is a digest and the time of its purge, so that a second purge of one path is noticed too."""
    messages = repo.git.query("log", "--format=%b", "-F", f"--grep={_MARK}", commit, "--") if commit else ""
    return set(re.findall(rf"(?m)^{_MARK}(.+)$", messages))


def has_new_marks(repo: Repo, tip: str) -> bool:
    return bool(_marks(repo, tip) - _marks(repo, repo.head()))


def among(repo: Repo, tip: str, wanted: Iterable[str]) -> set[str]:
    """Return those of the paths that have ever been purged from the history at `tip`."""
    digests = {mark.split()[0] for mark in _marks(repo, tip)}
    return {path for path in wanted if _digest(path) in digests}


def undone_by(repo: Repo, url: str, tip: str) -> Problem | None:
    """Tell the user if the remote's history has a file again that this machine knows to be purged."""
    digests = {mark.split()[0] for mark in _marks(repo, repo.head()) - _marks(repo, tip)}
    versions = _version_digests(replay.between(repo, "", tip)) if digests else {}
    back = sorted({repo.in_store(path) for digest, path in versions.items() if digest in digests})
    if not back:
        return None
    message = f"The history of {url} has {english.abbreviated_list(back)} again, from before the purge."
    return problem(
        "rewritten", message, f"`acc forget --purge {shlex.join(back)}` takes that out once more.", back[0]
    )


def marked(repo: Repo, tip: str, old_tip: str, purged: set[str]) -> str:
    """A commit on top of `tip` that tells other machines of this purge, and of the earlier ones."""
    versions = _version_digests(replay.between(repo, "", old_tip))
    digests = [*map(_digest, purged), *(digest for digest, path in versions.items() if path in purged)]
    marks = _marks(repo, old_tip) | {f"{digest} {time.time():.0f}" for digest in digests}
    message = "\n".join([message_for(repo, {}, "purge"), *(_MARK + mark for mark in sorted(marks))])
    tree = f"{tip}^{{tree}}" if tip else repo.git.output("mktree", stdin=b"")
    parent = ["-p", tip] if tip else []
    signing = ["-S"] if repo.settings["sync.sign"] else []
    return repo.git.output("commit-tree", *signing, *parent, tree, stdin=message.encode())


def arrived(repo: Repo, base: str, commits: list[Commit], tip: str) -> set[str]:
    """The paths here that the remote has been purged of since this machine last synced."""
    marks = _marks(repo, tip)
    if not marks:
        return set()
    digests = {mark.split()[0] for mark in marks - _marks(repo, repo.head())}
    found = {path for path in repo.tree(base) if _digest(path) in digests}
    # A file that never came from the remote may only have the same name, so its content has to match too.
    found.update(path for digest, path in _version_digests(commits).items() if digest in digests)
    return with_other_names(repo, found, commits)


def set_aside(repo: Repo, purged: set[str]) -> None:
    """Take purged notes and their lines out of the folder, where edits that are in no commit have kept them."""
    with locks.writing(repo.root):
        for file in filter(os.path.isfile, map(repo.worktree_path, purged)):
            user_files.remove(file)
        for path, source in repo.live_indexes().items():
            if index_lines.without_notes(source, path, purged) != source:
                user_files.edit(
                    repo.worktree_path(path),
                    partial(index_lines.without_notes, index_path=path, notes=purged),
                )
