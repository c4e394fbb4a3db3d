"""Tell which of the files that a note cites are gone from a checkout."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.checkout import Checkout

_MOST_PATHS = 30


def _tracked_further_down(checkout: Checkout, paths: list[str]) -> set[str]:
    """Notes often cite a path from some package's folder. Git's index lists every path, and needs no git."""
    import mmap

    try:
        with (
            open(os.path.join(checkout.git_dir, "index"), "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as listing,
        ):
            return {path for path in paths if listing.find(os.fsencode(f"/{path}\0")) >= 0}
    except (OSError, ValueError):
        return set()


def _can_be_judged(path: str) -> bool:
    """A bare file name could be anywhere, and `example.com/a.json` is no file of ours. `.github/a.yml` is."""
    first_folder, slash, _ = path.partition("/")
    return bool(slash) and "." not in first_folder.removeprefix(".")


def gone(checkout: Checkout, cited: list[str]) -> list[str]:
    paths = [path for path in cited[:_MOST_PATHS] if _can_be_judged(path)]
    missing = [path for path in paths if not os.path.lexists(os.path.join(checkout.root, path))]
    if not missing or not checkout.git_dir:
        return missing
    elsewhere = _tracked_further_down(checkout, missing)
    return [path for path in missing if path not in elsewhere]
