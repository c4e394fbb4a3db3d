"""What arrived is not undone by an older copy, as when an editor or an agent saves what it read earlier.

A write that has nothing of an arrival, and changes something else, comes from an older copy: both are kept.
A write that does nothing but take the arrival out is meant, and stands.
"""

import os
from typing import NamedTuple

from acc_hooks.base import encoding, text
from acc_hooks.base.errors import AccError, Problem
from acc_hooks.merge import renames
from acc_hooks.merge.three_way import merge_text
from acc_hooks.merge.verifier import words
from acc_hooks.notes.frontmatter import Document
from acc_hooks.notes.indexes import index
from acc_hooks.stores import arrived
from acc_hooks.sync.outgoing.changes import Dirty
from acc_hooks.sync.repo import FILE, Blob, Repo, Tree
from acc_hooks.sync.state import OLDER_COPY, problem
from acc_hooks.system import files, paths
from acc_hooks.user import user_files


class _Arrival(NamedTuple):
    """A change that came from another machine.

    `added` and `removed` are those of its lines that no commit has changed since.
    """

    before: str
    after: str
    added: set[str]
    removed: set[str]


def record(repo: Repo, before: Tree, after: Tree, changed: list[str]) -> None:
    gone = {path: before[path] for path in changed if path not in after}
    came = {path: after[path] for path in changed if path not in before}
    moves = renames.find(repo.contents(gone), repo.contents(came), list) if gone and came else {}
    for path in before.keys() & changed:
        new = after[path].id if path in after else ""
        arrived.add(repo.worktree_path(path), before[path].id, new, moves.get(path, ""))


def _lines(source: str) -> set[str]:
    """Return a file's lines, without the time of the last change, which every writer renews."""
    stripped = {line.strip() for line in text.to_lines(source)}
    return {line for line in stripped if line and not line.startswith("modified:")}


def _arrivals(repo: Repo, path: str, committed: set[str]) -> list[_Arrival]:
    found: list[_Arrival] = []
    for change in arrived.recent(repo.worktree_path(path)):
        if not change["after"]:
            found = []  # the file was deleted, and has been made anew
            continue
        try:
            before = repo.read_text(path, Blob(FILE, change["before"]))
            after = repo.read_text(path, Blob(FILE, change["after"]))
        except AccError:
            continue  # the repo has been made anew since
        added = (_lines(after) - _lines(before)) & committed
        removed = (_lines(before) - _lines(after)) - committed
        found.append(_Arrival(before, after, added, removed))
    return found


def _is_written_afresh(source: str, earlier: str) -> bool:
    old_words = words(Document(earlier).body)
    return len(old_words & words(source)) < len(old_words) / 2


def _is_undone(arrival: _Arrival, path: str, source: str) -> bool:
    lines = _lines(source)
    if lines & arrival.added:
        return False
    if _is_written_afresh(source, arrival.before) and not index.has_index_name(path):
        return False
    if index.has_index_name(path):  # where a line that is reworded is still there
        new_notes = index.targets(arrival.after) - index.targets(arrival.before)
        if new_notes & index.targets(source):
            return False
    # With neither the old wording nor the new, the writer has reworded that passage too.
    return bool(lines & arrival.removed) or len(arrival.added) > len(arrival.removed)


def _with_true_listings(repo: Repo, path: str, saved: str, merged: str) -> str:
    """Correct a merged index: no line comes back for a note that is gone or moved, and none goes that one needs."""
    others = {other: source for other, source in repo.live_indexes().items() if other != path}
    elsewhere = index.linked_paths(others)

    def needs_line(target: str) -> bool:
        note = index.resolve(path, target)
        return os.path.exists(repo.worktree_path(note)) and note not in elsewhere

    returned = index.targets(merged) - index.targets(saved)
    dropped = index.targets(saved) - index.targets(merged)
    merged = index.without(merged, {target for target in returned if not needs_line(target)})
    return index.reinstated(merged, saved, set(filter(needs_line, dropped)))


def _mend(repo: Repo, path: str, blob: Blob) -> Problem | None:
    file = repo.worktree_path(path)
    saved = encoding.to_text(files.read_bytes(file) or b"")
    committed = _lines(repo.read_text(path, blob))
    undone = [arrival for arrival in _arrivals(repo, path, committed) if _is_undone(arrival, path, saved)]
    if not undone:
        return None
    without_them = set(committed)
    for arrival in reversed(undone):
        without_them = (without_them - arrival.added) | arrival.removed
    shown = paths.tilde(file)
    if _lines(saved) == without_them:
        if (
            index.has_index_name(path)
            and _with_true_listings(repo, path, saved, repo.read_text(path, blob)) == saved
        ):
            return None  # the lines went with their notes
        hint = f"If an editor saved an older copy, run `acc restore {paths.for_shell(file)}`."
        return problem(
            OLDER_COPY, f"Another machine's change to {shown} was taken out here.", hint, repo.in_store(path)
        )

    def with_them(source: str) -> str:
        merged = source
        for arrival in undone:
            merged = merge_text(
                path, arrival.before, arrival.after, merged, ("another machine", repo.machine)
            )
        if index.has_index_name(path):
            merged = _with_true_listings(repo, path, source, merged)
        return source if _lines(merged) == _lines(source) else merged

    if not user_files.edit(file, with_them) or index.has_index_name(path):
        return None
    message = f"{shown} was saved without another machine's change, so it now has both."
    hint = "If an editor has it open, reload it. To drop that change, remove it once more."
    return problem(OLDER_COPY, message, hint, repo.in_store(path))


def _mend_revived(repo: Repo, path: str) -> Problem | None:
    """Deal with a file that is back under the name from which another machine has deleted or moved it."""
    file = repo.worktree_path(path)
    last = next(reversed(arrived.recent(file)), None)
    if last is None or last["after"] or not repo.git.find(last["before"]):
        return None
    old = repo.read_text(path, Blob(FILE, last["before"]))
    saved = files.read_text(file)
    if _is_written_afresh(saved, old):
        return None
    new_file = repo.worktree_path(last["moved_to"])
    if not os.path.isfile(new_file):
        message = f"{paths.tilde(file)} was forgotten on another machine, and has been saved here again."
        return problem(
            OLDER_COPY, message, "If an editor saved an older copy, `acc forget` it.", repo.in_store(path)
        )
    user_files.edit(
        new_file, lambda moved: merge_text(path, old, moved, saved, ("another machine", repo.machine))
    )
    user_files.remove(file, moved_to=new_file)
    message = (
        f"{paths.tilde(file)} was moved elsewhere, so what was saved there is now in {paths.tilde(new_file)}."
    )
    return problem(OLDER_COPY, message, "If an editor has it open, close it.", repo.in_store(path))


def mend_all(repo: Repo, status: Dirty) -> list[Problem]:
    """Merge back what older copies have undone, and return what to tell the user. The caller holds the lock."""
    notices = []
    for path, blob in status.in_store.items():
        file = repo.worktree_path(path)
        if not arrived.has_any(file) or os.path.islink(file):
            continue
        is_text = path.lower().endswith((".md", ".txt")) and files.read_text(file).strip()
        if is_text and not arrived.is_informed(file):
            notices.append(_mend(repo, path, blob) if blob else _mend_revived(repo, path))
            arrived.mark_informed(file)
    return list(filter(None, notices))
