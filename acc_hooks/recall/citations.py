"""Tell which of the files that a note cites are gone from a checkout."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.checkout import Checkout

MOST_PATHS = 30
_COMMON_NAMES = {
    "index", "main", "mod", "lib", "app", "init", "__init__", "utils", "util", "types", "config",
    "settings", "readme", "package", "package-lock", "cargo", "pyproject", "setup", "tsconfig", "makefile",
    "justfile", "dockerfile", "agents", "claude", "memory", "skill", "changelog", "test", "tests",
    "conftest", "models", "views", "urls", "routes", "server", "client", "constants", "helpers", "page",
    "layout", "route", "build", "pom", "go", "requirements", "docker-compose", "compose", "schema", "api",
    "cli", "common", "base", "",
}  # fmt: skip


def has_common_name(path: str) -> bool:
    """Whether most projects have a file of that name."""
    _, _, name = path.rpartition("/")
    stem, _, _ = name.lower().partition(".")
    return stem in _COMMON_NAMES


def in_git_index(checkout: Checkout, sought: list[bytes]) -> set[bytes]:
    """Those of `sought` that git's index holds. It lists every path and object id, and reading it needs no git."""
    import mmap

    try:
        with (
            open(os.path.join(checkout.git_dir, "index"), "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as listing,
        ):
            return {needle for needle in sought if listing.find(needle) >= 0}
    except (OSError, ValueError):
        return set()


def _tracked_further_down(checkout: Checkout, paths: list[str]) -> set[str]:
    """Notes often cite a path from some package's folder."""
    endings = {os.fsencode(f"/{path}\0"): path for path in paths}
    return {endings[ending] for ending in in_git_index(checkout, list(endings))}


def _can_be_judged(path: str) -> bool:
    """A bare file name could be anywhere, and `example.com/a.json` is no file of ours. `.github/a.yml` is."""
    first_folder, slash, _ = path.partition("/")
    return bool(slash) and "." not in first_folder.removeprefix(".")


def gone(checkout: Checkout, cited: list[str]) -> list[str]:
    paths = [path for path in cited[:MOST_PATHS] if _can_be_judged(path)]
    missing = [path for path in paths if not os.path.lexists(os.path.join(checkout.root, path))]
    if not missing or not checkout.git_dir:
        return missing
    elsewhere = _tracked_further_down(checkout, missing)
    return [path for path in missing if path not in elsewhere]
