"""Tell which of the files that a note cites are gone from a checkout."""

import os

from acc_hooks.git.checkout import Checkout
from acc_hooks.recall.finding.project_files import ProjectFiles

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


def _can_be_judged(path: str) -> bool:
    """A bare file name could be anywhere, and `example.com/a.json` is no file of ours. `.github/a.yml` is."""
    first_folder, slash, _ = path.partition("/")
    return bool(slash) and "." not in first_folder.removeprefix(".")


def _judged(cited: list[str]) -> list[str]:
    return [path for path in cited[:MOST_PATHS] if _can_be_judged(path)]


def _is_nowhere(checkout: Checkout, listing: ProjectFiles, path: str) -> bool:
    if os.path.lexists(os.path.join(checkout.root, path)):
        return False
    return not any(map(os.path.lexists, listing.ending_in(path)))


def gone(checkout: Checkout, cited: list[str], listing: ProjectFiles | None = None) -> list[str]:
    """List the cited files that the project once had, or whose folder it has. `sys/types.h` is neither."""
    paths = _judged(cited)
    if not paths:
        return []
    from acc_hooks.recall.finding.project_files import ProjectFiles

    listing = listing or ProjectFiles(checkout)
    found = []
    for path in paths:
        if not _is_nowhere(checkout, listing, path):
            continue
        first_folder = os.path.join(checkout.root, path.partition("/")[0])
        if listing.ending_in(path) or os.path.isdir(first_folder):
            found.append(path)
    return found
