"""Unpushed commits leave as their net change, so what was taken back is never pushed. It stays restorable here."""

from collections import Counter
from dataclasses import replace

from acc_hooks.sync.outgoing.commit import with_files_listed
from acc_hooks.sync.past import replay
from acc_hooks.sync.past.replay import Commit
from acc_hooks.sync.remote import last_pushed
from acc_hooks.sync.repo import Repo

_KEPT = "unpushed"
KEPT_REFS = f"--glob=refs/acc/{_KEPT}"  # for `git log`


def _has_replaced_version(commits: list[Commit]) -> bool:
    touches = Counter(path for commit in commits for path in commit.changes)
    return any(count > 1 for count in touches.values())


def reduce(repo: Repo, commits: list[Commit]) -> bool:
    """Leave each file only in the last of our commits that changed it, from which its age is counted.

    Returns whether the branch has moved. The files are the same afterwards.
    """
    if not _has_replaced_version(commits):
        return False
    local = commits[-1].id
    base = last_pushed(repo)  # what an earlier remote has had is shared with other machines, and stays
    commits = replay.between(repo, base, local)
    if not _has_replaced_version(commits):
        return False
    start = repo.tree(base)
    final = repo.tree(local)
    last_touch = {path: commit.id for commit in commits for path in commit.changes}
    reduced = []
    for commit in commits:
        own = [path for path in commit.changes if last_touch[path] == commit.id]
        changes = {
            path: (start.get(path), final.get(path)) for path in own if start.get(path) != final.get(path)
        }
        if changes != commit.changes:
            reduced.append(
                replace(commit, changes=changes, message=with_files_listed(repo, commit.message, changes))
            )
        else:
            reduced.append(commit)
    replay.keep(repo, local, _KEPT)
    replay.move_branch(repo, local, replay.replay(repo, reduced, base, final), "net change")
    return True


def full_log(repo: Repo, *selection: str) -> list[Commit]:
    """The history as it happened here, newest first: each reduced commit gives way to its original."""
    commits = replay.read_log(repo, "--author-date-order", "HEAD", KEPT_REFS, *selection)
    kept = set(repo.git.output("rev-list", KEPT_REFS, "^HEAD", "--").split())
    unmatched: dict[str, list[Commit]] = {}
    for commit in commits:
        if commit.id in kept:
            unmatched.setdefault(commit.author, []).append(commit)
    reduced = set()
    for commit in reversed(commits):
        originals = unmatched.get(commit.author, []) if commit.id not in kept else []
        original = next((each for each in originals if _is_reduction(commit, each)), None)
        if original:
            originals.remove(original)
            reduced.add(commit.id)
    return [commit for commit in commits if commit.id not in reduced]


def _is_reduction(commit: Commit, original: Commit) -> bool:
    """Both have the same author and time. A rebase may have merged other text into an index meanwhile."""
    if not commit.changes.keys() <= original.changes.keys():
        return False
    return any(new == original.changes[path][1] for path, (_, new) in commit.changes.items())
