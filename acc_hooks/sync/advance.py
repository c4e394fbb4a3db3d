"""Move the live folder from one commit to another, file by file, so that a crash can be resumed."""

from __future__ import annotations

import os

from acc_hooks.base import files, locks, records
from acc_hooks.notes import index
from acc_hooks.sync.commit import relink_live
from acc_hooks.sync.live import LiveFolder
from acc_hooks.sync.repo import Repo, differing
from acc_hooks.sync.tree_merge import folded


def apply(repo: Repo, old: str, new: str, journal: str = "") -> list[str]:
    """Carry the differences between two commits into the files, around any uncommitted edits."""
    before, after = repo.tree(old), repo.tree(new)
    changed = differing(before, after)
    done = os.fsdecode(files.read_bytes(journal) or b"").split("\0") if journal else []
    repo.preload(tree.get(path) for path in changed for tree in (before, after))
    arrivals = {folded(path) for path in changed if path not in before}
    times = repo.git.last_changed(f"{old}..{new}" if old else new) if arrivals else {}

    def turn(path: str) -> int:
        """No index points at a note that is not there yet, or not there any more."""
        if path in after:
            return 2 if index.has_index_name(path) else 1
        name = folded(path)
        in_the_way = any(a == name or a.startswith(f"{name}/") or name.startswith(f"{a}/") for a in arrivals)
        return 0 if in_the_way else 3

    folder = LiveFolder(repo)
    with locks.writing(repo.root):
        for path in sorted(set(changed) - set(done), key=turn):
            was, now = before.get(path), after.get(path)
            old_data, new_data = repo.read(path, was), repo.read(path, now)
            if now and new_data is not None:
                mode = "" if was and was.mode == now.mode == "100644" else now.mode
                folder.put(path, old_data, new_data, mode, 0 if was else times.get(path, 0))
            elif old_data is not None:
                folder.delete(path, old_data)
            if journal:
                files.append(journal, os.fsencode(f"{path}\0"))
        folder.absorb_late_writes()
        if folder.survivors:
            relink_live(repo, folder.survivors, {**repo.indexes(after), **repo.indexes(before)})
    return changed


def advance(repo: Repo, old: str, new: str, branch: str) -> list[str]:
    """Leave `branch` checked out at `new`. Returns the paths that changed."""
    files.remove(repo.own("advance.done"))
    records.save(repo.own("advance.json"), {"old": old, "new": new, "branch": branch})
    return _finish(repo, old, new, branch)


def _finish(repo: Repo, old: str, new: str, branch: str) -> list[str]:
    changed = apply(repo, old, new, repo.own("advance.done"))
    repo.set_index({path: repo.tree(new).get(path) for path in changed})
    # Naming the old tip makes this fail if someone committed meanwhile.
    repo.git.run("update-ref", "-m", "acc: sync", "HEAD", new, old)
    attach(repo, branch)
    files.remove(repo.own("advance.json"))
    return changed


def attach(repo: Repo, branch: str) -> None:
    if not repo.branch():
        repo.git.run("update-ref", "-m", "acc: reattach", f"refs/heads/{branch}", "HEAD")
        repo.git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")


def resume(repo: Repo) -> None:
    """Finish what a killed run began. Otherwise its half-moved files would be committed as edits."""
    if os.path.isdir(LiveFolder(repo).scratch):
        with locks.writing(repo.root):
            LiveFolder(repo).absorb_late_writes()
    journal = records.load(repo.own("advance.json"), old="", new="", branch="")
    if journal["new"] and repo.head() == journal["old"] and repo.git.commit_id(journal["new"]):
        _finish(repo, journal["old"], journal["new"], journal["branch"])
    files.remove(repo.own("advance.json"))
