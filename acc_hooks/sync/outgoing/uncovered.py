"""Files that were written under a filter whose rule another machine has since removed or moved.

Nobody chose to publish their text, so they stay here until a rule covers them again or they are renamed.
"""

import os
from collections.abc import Iterable

from acc_hooks.sync.repo import Repo
from acc_hooks.system import records

_FILE = "uncovered.json"


def load(repo: Repo) -> list[str]:
    """The recorded paths. The caller must leave out those that a rule covers by now."""
    found: list[str] = records.load(repo.private_path(_FILE), paths=[])["paths"]
    return found


def add(repo: Repo, paths: Iterable[str]) -> None:
    still_here = [path for path in {*load(repo), *paths} if os.path.lexists(repo.worktree_path(path))]
    records.save(repo.private_path(_FILE), {"paths": sorted(still_here)}, durable=True)
