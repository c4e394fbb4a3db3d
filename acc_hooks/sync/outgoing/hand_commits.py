"""Hold mass deletions that were committed by hand."""

from acc_hooks.notes.indexes import index
from acc_hooks.sync.outgoing import checks
from acc_hooks.sync.past.replay import new_commit, replay
from acc_hooks.sync.repo import Repo


def undo_mass_deletion(repo: Repo, base: str, head: str) -> bool:
    """Commit the return of the notes, where commits made by hand since `base` removed most of them.

    The files stay as they are, so the deletions show as uncommitted, and are withheld like any others.
    """
    old = repo.tree(base)
    new = repo.tree(head)
    root_index = repo.prefix + index.ROOT
    lost = checks.lost_between(repo, old, new)
    listed_before = index.targets(repo.read_text(root_index, old.get(root_index)))
    listed_now = index.targets(repo.read_text(root_index, new.get(root_index)))
    emptied = len(listed_before) > 1 and not listed_now
    if not emptied and not checks.is_most(repo, old, lost):
        return False
    back = {path: old[path] for path in lost}
    if emptied:
        back[root_index] = old[root_index]
    tip = replay(repo, [new_commit(repo, "hold deletions")], head, {**new, **back})
    repo.git.output("update-ref", "-m", "acc: hold deletions", "HEAD", tip, head)
    repo.set_index(dict(back))
    return True
