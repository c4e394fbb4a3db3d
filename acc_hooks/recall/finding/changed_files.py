"""Tell which of the files that a note cites have changed since it was written.

A file that is older than the note has not. A newer one may only have been cloned or pulled since, so git is asked
when it was last committed. That answer is kept until the file changes, and a warm hook runs no git.
"""

import os
import time

from acc_hooks.git.checkout import Checkout
from acc_hooks.recall.finding import citations
from acc_hooks.system import files, paths, records

_GIT_SECONDS = 0.4
_UNKNOWN = 0.0  # as a time, it flags nothing
_MOST_REMEMBERED = 500


def _ask_git(checkout: Checkout, wanted: list[str]) -> dict[str, float]:
    """When each file last changed. One that git ignores, or is too slow for, is left out."""
    from acc_hooks.base.errors import AccError
    from acc_hooks.git.project import ProjectGit

    git = ProjectGit(checkout.root)
    deadline = time.monotonic() + _GIT_SECONDS
    try:
        times = git.last_changed_among(wanted, deadline)
    except AccError:  # git is not installed
        return {}
    return {path: min(when, files.mtime(os.path.join(checkout.root, path))) for path, when in times.items()}


def _change_times(checkout: Checkout, wanted: list[str]) -> dict[str, float]:
    record_file = paths.cache("cited", paths.key(checkout.root))
    known: dict[str, float] = records.load(record_file, times={})["times"]
    keys = {path: f"{files.stamp(os.path.join(checkout.root, path))} {path}" for path in wanted}
    new = [path for path in wanted if not isinstance(known.get(keys[path]), int | float)]
    if new:
        times = _ask_git(checkout, new)
        for path in new:
            known[keys[path]] = times.get(path, _UNKNOWN)
        records.keep(record_file, {"times": dict(list(known.items())[-_MOST_REMEMBERED:])})
    return {path: known[keys[path]] for path in wanted}


def since(
    checkout: Checkout, cited: list[str], moment: float, known: dict[str, float] | None = None
) -> list[str]:
    """List the cited files that changed after a moment. A caller with many notes gives git's times as `known`."""
    newer = []
    for path in cited[: citations.MOST_PATHS]:
        file = os.path.join(checkout.root, path)
        is_specific = "/" in path or not citations.has_common_name(path)
        if is_specific and files.mtime(file) > moment and os.path.isfile(file):
            newer.append(path)
    if not newer or not checkout.git_dir:
        return newer
    times = _change_times(checkout, newer) if known is None else known
    return [path for path in newer if times.get(path, _UNKNOWN) > moment]
