"""The store's own rules for what stays on this machine: its `.gitignore` files and `.git/info/exclude`."""

from __future__ import annotations

import os
from collections.abc import Collection

from acc_hooks.base.git import settings_as_variables
from acc_hooks.sync.repo import Repo

_NONE_IGNORED_STATUS = 1  # of `git check-ignore`; a higher one means that it gave up


def among(repo: Repo, paths: Collection[str]) -> set[str]:
    """The paths that the store ignores. A global rule such as `build/` is meant for code, and does not count."""
    if not paths:
        return set()
    own_file = ""
    if "core.excludesfile" in repo.config:
        own_file = repo.git.query("config", "--local", "--path", "core.excludesFile")
    env = settings_as_variables({"core.excludesFile": own_file or os.devnull})
    listing = os.fsencode("".join(f"./{path}\0" for path in paths))
    done = repo.git.attempt("check-ignore", "-z", "--no-index", "--stdin", stdin=listing, env=env)
    met_a_linked_folder = done.status > _NONE_IGNORED_STATUS
    if met_a_linked_folder and len(paths) > 1:
        return {path for path in paths if among(repo, [path])}
    return {name.removeprefix("./") for name in os.fsdecode(done.out).split("\0") if name}
