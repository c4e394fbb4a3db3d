"""Move the live folder from one commit to another, file by file, so that a crash can be resumed."""

import contextlib
import os
from enum import IntEnum

from acc_hooks.notes.indexes import index
from acc_hooks.sync import filters
from acc_hooks.sync.errors import FilterFailed
from acc_hooks.sync.incoming import blocked
from acc_hooks.sync.incoming.arrivals import Arrivals
from acc_hooks.sync.incoming.tree_merge import folded
from acc_hooks.sync.incoming.worktree import LiveFolder
from acc_hooks.sync.outgoing import older_copies, uncovered
from acc_hooks.sync.outgoing.commit import relink_live
from acc_hooks.sync.repo import Repo, Tree, differing
from acc_hooks.system import files, list_files, locks, records


class _Turn(IntEnum):
    """In this order, no index points at a note that is not there yet, or not there any more."""

    FILTER_RULES = 0
    DELETIONS_IN_THE_WAY = 1
    NOTES = 2
    DOMAIN_INDEXES = 3
    ROOT_INDEX = 4
    DELETIONS = 5


def _is_in_the_way(path: str, new_names: set[str]) -> bool:
    """Whether a new file needs this name: `Ops.md` is in the way of `ops.md`, and `ops` of `ops/dns.md`."""
    name = folded(path)
    if name in new_names:
        return True
    return any(new.startswith(f"{name}/") or name.startswith(f"{new}/") for new in new_names)


def _turn(repo: Repo, path: str, after: Tree, new_names: set[str]) -> _Turn:
    if filters.is_rules_file(path):
        return _Turn.FILTER_RULES
    if path not in after:
        if _is_in_the_way(path, new_names):
            return _Turn.DELETIONS_IN_THE_WAY
        return _Turn.DELETIONS
    if repo.in_store(path) == index.ROOT:
        return _Turn.ROOT_INDEX
    if index.has_index_name(path):
        return _Turn.DOMAIN_INDEXES
    return _Turn.NOTES


def _already_done(journal: str) -> set[str]:
    if not journal:
        return set()
    listing = files.read_bytes(journal) or b""
    return set(os.fsdecode(listing).split("\0"))


def apply(repo: Repo, old: str, new: str, journal: str = "") -> list[str]:
    """Carry the differences between two commits into the files, around any uncommitted edits."""
    before = repo.tree(old)
    after = repo.tree(new)
    changed = differing(before, after)
    done = _already_done(journal)
    new_names = {folded(path) for path in changed if path not in before}
    times = {}
    if new_names:
        revisions = f"{old}..{new}" if old else new
        times = repo.git.last_changed(revisions)
    with locks.writing(repo.root):
        arrivals = Arrivals(repo)
        remaining = set(changed) - done
        for path in sorted(remaining, key=lambda path: (_turn(repo, path, after, new_names), path)):
            arrivals.bring(path, before.get(path), after.get(path), times.get(path, 0))
            if journal:
                files.append(journal, os.fsencode(f"{path}\0"))
        arrivals.folder.absorb_late_writes()
        # An edit outlives a deletion, with its line.
        for tree in (after, before) if arrivals.folder.survivors else ():
            relink_live(repo, arrivals.folder.survivors, repo.indexes(tree))
        older_copies.record(repo, before, after, changed)
    return changed


def adopt_filter_rules(repo: Repo, base: str, local: str, remote: str) -> None:
    """Bring the remote's `.gitattributes` ahead of all else, since its files can only be read by them."""
    if base == remote or not remote:
        return
    old = repo.tree(base)
    ours = repo.tree(local)
    theirs = repo.tree(remote)
    rules = [path for path in differing(old, theirs) if filters.is_rules_file(path)]
    if not rules:
        return
    # Read these now, while the rules that they were stored under still apply. `repo` caches the result.
    for path in {*differing(old, ours), *differing(ours, theirs)}:
        with contextlib.suppress(FilterFailed):
            repo.read(path, old.get(path))
            repo.read(path, ours.get(path))
    only_here = {repo.prefix + path for path in list_files.stamps(repo.root)} - theirs.keys()
    repo.filters.expect(only_here)
    uncovered.add(repo, filter(repo.filters.name_of, only_here))  # in case the new rules leave them out
    with locks.writing(repo.root):
        arrivals = Arrivals(repo)
        for path in rules:
            arrivals.bring(path, old.get(path), theirs.get(path))
    # Git goes by its index for a rules file that is not on disk.
    repo.set_index({path: None for path in rules if not os.path.lexists(repo.worktree_path(path))})
    repo.filters.rules_changed()


def advance(repo: Repo, old: str, new: str, branch: str) -> list[str]:
    """Leave `branch` checked out at `new`. Returns the paths that changed."""
    files.remove(repo.private_path("advance.done"))
    records.save(repo.private_path("advance.json"), {"old": old, "new": new, "branch": branch})
    return _finish(repo, old, new, branch)


def _finish(repo: Repo, old: str, new: str, branch: str) -> list[str]:
    changed = apply(repo, old, new, repo.private_path("advance.done"))
    repo.set_index({path: repo.tree(new).get(path) for path in changed})
    blocked.hide_from_git(repo, new)
    # Naming the old tip makes this fail if someone committed meanwhile.
    repo.git.output("update-ref", "-m", "acc: sync", "HEAD", new, old)
    attach(repo, branch)
    files.remove(repo.private_path("advance.json"))
    return changed


def attach(repo: Repo, branch: str) -> None:
    if not repo.branch():
        repo.git.output("update-ref", "-m", "acc: reattach", f"refs/heads/{branch}", "HEAD")
        repo.git.output("symbolic-ref", "HEAD", f"refs/heads/{branch}")


def resume(repo: Repo) -> None:
    """Finish what a killed run began. Otherwise its half-moved files would be committed as edits."""
    if os.path.isdir(LiveFolder(repo).scratch):
        with locks.writing(repo.root):
            LiveFolder(repo).absorb_late_writes()
    journal = records.load(repo.private_path("advance.json"), old="", new="", branch="")
    if journal["new"] and repo.head() == journal["old"] and repo.git.commit_id(journal["new"]):
        _finish(repo, journal["old"], journal["new"], journal["branch"])
    files.remove(repo.private_path("advance.json"))
    _retry_blocked(repo)


def _retry_blocked(repo: Repo) -> None:
    waiting = blocked.load(repo)
    if not waiting:
        return
    head = repo.head()
    tree = repo.tree(head)
    with locks.writing(repo.root):
        arrivals = Arrivals(repo)
        for path in sorted(waiting, key=lambda path: _turn(repo, path, tree, set())):
            arrivals.bring(path, None, tree.get(path))
    repo.set_index({path: tree.get(path) for path in waiting})
    blocked.hide_from_git(repo, head)
