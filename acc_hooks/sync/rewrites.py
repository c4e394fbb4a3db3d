"""A remote that has lost commits: rewritten to purge something, or made anew and filled by another machine."""

from __future__ import annotations

from acc_hooks.base import english, paths
from acc_hooks.base.hints import Problem
from acc_hooks.sync import guards, replay
from acc_hooks.sync.commit import message_for
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.state import problem

_REFILL = "refill an emptied remote"


def mark_refill(repo: Repo) -> None:
    """This machine may be behind. Without the mark, the others would take what it lacks for a purge."""
    head = repo.head()
    message = message_for(repo, {}, _REFILL).encode()
    marked = repo.git.output("commit-tree", "-p", head, f"{head}^{{tree}}", stdin=message)
    repo.git.output("update-ref", "-m", "acc: refill", "HEAD", marked, head)


def _refill_marks(repo: Repo, commit: str) -> set[str]:
    return set(repo.git.query_z("log", "-z", "--format=%s", "-F", f"--grep={_REFILL}", commit))


def was_refilled(repo: Repo, base: str, tip: str) -> bool:
    ours = _refill_marks(repo, base)
    theirs = _refill_marks(repo, tip)
    return bool(theirs - ours)


def follow(
    repo: Repo, url: str, base: str, local: str, tip: str, purged: set[str], *, allow_deletes: bool
) -> Problem:
    """Keep the old tip, and say what following the remote drops. Raises if that is most of the notes."""
    old = repo.tree(base)
    lost = [path for path in guards.lost_between(repo, old, repo.tree(tip)) if path not in purged]
    ref = replay.keep(repo, local, "rewritten")
    is_all = len(lost) > 1 and len(lost) == sum(guards.is_note(repo, path) for path in old)
    if (is_all or guards.is_most(repo, old, lost)) and not allow_deletes:
        message = f"{url} was rewritten, and following it would delete {english.plural(len(lost), 'note')}."
        raise Stopped(
            "rewrite-held",
            f"{message} These deletions are held, and nothing is pushed.",
            guards.DELETIONS_HINT,
        )
    edited = [path for path in lost if repo.tree(local).get(path) not in (None, old[path])]
    message = f"The history of {url} was rewritten, and {paths.tilde(repo.root)} now follows it."
    dropped = [path for path in lost if path not in edited]
    dropped += sorted(path for path in purged if path in repo.tree(local).keys() - repo.tree(tip).keys())
    if dropped:
        message += f" Dropped: {english.abbreviated_list(dropped)}."
    if edited:
        message += f" Edited here, so kept and pushed again: {english.abbreviated_list(edited)}."
    return problem(
        "rewritten",
        message,
        f"`acc restore [NOTE] --from {ref}` brings back what it dropped or changed.",
        ref,
    )
