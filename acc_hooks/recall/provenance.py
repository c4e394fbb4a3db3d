"""Text that came with a project is not the user's own, and the agent is told which is which."""

from __future__ import annotations

import os

from acc_hooks.base import files, paths, records
from acc_hooks.base.errors import AccError

NOTICE = "came with this project, and is not the user's own memory"
_QUOTE = "> "


def quoted(source: str) -> str:
    """With every line marked, a project's text cannot pass for a heading of ours."""
    return "\n".join(_QUOTE + line for line in source.splitlines())


def came_with_project(file: str) -> bool:
    """Whether a local memory may be someone else's. Git is asked again only when the file changes."""
    file = os.path.realpath(file)
    record_file = paths.cache("provenance", paths.key(file))
    record = records.load(record_file, stamp="", is_own=False)
    stamp = files.stamp(file)
    if record["stamp"] != stamp:
        record = {"stamp": stamp, "is_own": _is_untracked(file)}
        try:
            records.save(record_file, record)
        except OSError:
            pass  # without a cache folder, git is asked every time
    return not record["is_own"]


def _is_untracked(file: str) -> bool:
    from acc_hooks.base.project_git import ProjectGit

    folder, name = os.path.split(file)
    try:
        return ProjectGit(folder).is_untracked(name)
    except AccError:  # git is not installed
        return False
