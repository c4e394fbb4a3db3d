"""What is still open in a repo: unpushed commits and unsettled conflicts."""

import os

from acc_hooks.base.errors import Problem
from acc_hooks.merge import conflicts
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.state import problem
from acc_hooks.system import files, paths


def unpushed(repo: Repo, remote: Remote) -> list[int]:
    """When each commit that the remote lacks was written."""
    if not remote.url or not repo.head():
        return []
    excluded = []
    for ref in (remote.tracking_ref, remote.synced_ref):
        tip = repo.git.commit_id(ref)
        if tip:
            excluded.append(f"^{tip}")
    if f"^{repo.head()}" in excluded:
        return []
    times = repo.git.output("log", "--format=%at", "HEAD", *excluded, "--")
    return [int(when) for when in times.split()]


def unsettled(repo: Repo) -> list[Problem]:
    """The kept-both conflicts in the store, whichever machine met them."""
    marked = repo.git.query_z("grep", "-z", "-l", "-F", "-e", conflicts.MARK, "--", repo.pathspec)
    copies = sorted(filter(conflicts.is_copy, repo.tree(repo.head())))
    found = []
    for path in dict.fromkeys(marked + copies):
        shown = paths.tilde(repo.worktree_path(path))
        line = conflicts.unsettled_line(files.read_text(paths.contained(repo.top, path)))
        if line:
            message = (
                f"{shown}:{line} has a conflict: two machines wrote different things, and both were kept."
            )
            hint = (
                "Keep what is right and delete the labels. `acc edit NOTE` mends a note and its index line."
            )
            found.append(problem("conflict", message, hint, repo.in_store(path)))
        elif conflicts.is_copy(path) and os.path.lexists(repo.worktree_path(path)):
            message = f"{shown} is the second of two conflicting files that could not be merged."
            hint = "Keep what is right, and rename or delete it."
            found.append(problem("conflict", message, hint, repo.in_store(path)))
    return found
