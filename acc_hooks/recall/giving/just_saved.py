"""The notes that commands have just saved. The next hook in that project tells the user of them."""

import os
import time

from acc_hooks.base import clock
from acc_hooks.system import paths, records

_RECENT_SECONDS = 120


def _file(project_root: str) -> str:
    return paths.state("saved", paths.store_key(project_root))


def _recent(times: dict[str, float]) -> dict[str, float]:
    return {file: at for file, at in times.items() if clock.is_recent(at, _RECENT_SECONDS)}


def record(project_root: str, file: str) -> None:
    with records.Shared(_file(project_root), files={}) as saved:
        saved["files"] = {**_recent(saved["files"]), file: time.time()}


def take(project_root: str) -> list[str]:
    if not os.path.exists(_file(project_root)):
        return []
    with records.Shared(_file(project_root), files={}) as saved:
        found = list(_recent(saved["files"]))
        saved["files"] = {}
    return found
