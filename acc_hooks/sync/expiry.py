"""Every record expires. Each sync ends here, and a session starts one at least once a day."""

import glob
import os
import shutil
import time
from contextlib import suppress

from acc_hooks.base import clock
from acc_hooks.claims import sessions
from acc_hooks.git import cache
from acc_hooks.stores import arrived
from acc_hooks.sync.repair import recovery
from acc_hooks.sync.repo import Repo
from acc_hooks.system import files, paths
from acc_hooks.user import copies

_YEAR_DAYS = 366
_REFS = "refs/acc"


def _days_by_pattern() -> dict[str, float]:
    """How long each kind of record outlives its last use."""
    data = glob.escape(paths.data())
    state = glob.escape(paths.state())
    return {
        f"{glob.escape(copies.folder())}/*/{copies.PREFIX}*": copies.KEPT_DAYS,
        f"{glob.escape(copies.folder())}/*": copies.KEPT_DAYS,
        f"{glob.escape(arrived.folder())}/*": arrived.KEPT_DAYS,
        f"{glob.escape(paths.cache())}/*/*": 90,
        f"{glob.escape(paths.cache())}/view.html": 14,
        f"{data}/sessions/*": sessions.KEPT_DAYS,
        f"{data}/origins/*/*": _YEAR_DAYS,
        f"{data}/sources/*": _YEAR_DAYS,
        f"{state}/starts/*": 1,
        f"{state}/turns/*": 1 / 24,  # of a client that was killed
        f"{state}/picks/*": 1 / 24,
        f"{state}/saved/*": 1,
        f"{state}/sessions/*": sessions.LEDGER_DAYS,
        f"{state}/drafts/*": copies.KEPT_DAYS,
        f"{state}/backups/*": _YEAR_DAYS,
        f"{state}/upkeep/*": _YEAR_DAYS,
        f"{state}/model-calls/*": _YEAR_DAYS,
        f"{state}/cues/*": _YEAR_DAYS,
        f"{state}/guards-told/*": _YEAR_DAYS,
        f"{state}/sync/*/views": 0,  # nothing reads them
        f"{state}/sync/*": _YEAR_DAYS,
    }


def _last_used(path: str) -> float:
    """A time in the future tells nothing, so the count starts now."""
    if os.path.isdir(path) and not os.path.islink(path):
        return max(
            (_last_used(os.path.join(path, name)) for name in files.names_in(path)), default=files.mtime(path)
        )
    if clock.is_future(files.mtime(path)):
        os.utime(path, follow_symlinks=False)
    return files.mtime(path)


def _expire(pattern: str, days: float) -> None:
    for path in glob.glob(pattern, include_hidden=True):
        with suppress(OSError):
            if clock.is_recent(_last_used(path), days * clock.DAY):
                continue
            if os.path.isdir(path):
                shutil.rmtree(path)
            else:
                files.remove(path)


def of_machine() -> None:
    for pattern, days in _days_by_pattern().items():
        _expire(pattern, days)
    cache.forget_missing_checkouts(_YEAR_DAYS)


def of_repo(repo: Repo) -> None:
    """What was set aside: the insides of a damaged repo, and the tips that the branch was moved away from."""
    for name in (f"{recovery.SET_ASIDE}/*", "before-conversion"):
        _expire(f"{glob.escape(repo.private_path())}/{name}", copies.KEPT_DAYS)
    stamp = repo.private_path("refs-expired")
    if clock.is_recent(files.mtime(stamp), clock.DAY):
        return
    oldest = time.strftime("%Y%m%d", time.localtime(time.time() - copies.KEPT_DAYS * clock.DAY))
    dated = repo.git.output(
        "for-each-ref", "--format=%(refname)", f"{_REFS}/*/{'[0-9]' * len(oldest)}-*"
    ).split()
    old = [ref for ref in dated if os.path.basename(ref) < oldest]
    if old:
        repo.git.output("update-ref", "--stdin", stdin="".join(f"delete {ref}\n" for ref in old).encode())
    files.write(stamp, "", durable=False)
