"""The id and scope of a new node."""

import os
import re
from collections.abc import Collection

from acc_hooks.notes import markdown
from acc_hooks.stores import project_layout
from acc_hooks.stores.graph import rules

_VAGUE = (
    *project_layout.CONTAINERS,
    "test",
    "tests",
    "__tests__",
    "utils",
    "util",
    "helpers",
    "dist",
    "memory",
)


def _endings(names: list[str]) -> list[str]:
    """List a path's ever longer endings: `["shop", "api"]` gives `api`, then `shop-api`."""
    return ["-".join(names[start:]) for start in reversed(range(len(names)))]


def for_folder(folder: str, taken: Collection[str]) -> tuple[str, str]:
    """The folder's name, with its parents' only on a collision."""
    slugs = [markdown.slug(part) for part in folder.split("/")]
    names = [slug for slug in slugs if slug]
    if not names:
        return rules.WORKSPACE, "."
    *parents, own = names
    telling = [name for name in parents if name not in ("src", "lib")]
    full_id = "-".join(names)
    scope = f"{folder}/**"
    for node_id in [*_endings([*telling, own]), *_endings(names), f"{full_id}-code"]:
        if node_id not in taken and node_id != "memory":  # `memory.md` would pass for the index
            return node_id, scope
    return f"{full_id}-{len(taken)}", scope


def _is_telling(folder: str) -> bool:
    _, _, name = folder.rpartition("/")
    is_version = re.fullmatch(r"v?\d+", name)
    return not is_version and name not in _VAGUE


def for_path(root: str, path: str, taken: Collection[str]) -> tuple[str, str]:
    """Named after the package that holds `path`, or else the deepest folder whose name says something."""
    names = path.split("/")
    if not os.path.isdir(os.path.join(root, path)):
        names.pop()
    deepest_first = ["/".join(names[:depth]) for depth in range(len(names), 0, -1)]
    for folder in deepest_first:
        if project_layout.is_package(root, folder):
            return for_folder(folder, taken)
    for folder in deepest_first:
        if _is_telling(folder):
            return for_folder(folder, taken)
    outermost = names[0] if names else ""
    return for_folder(outermost, taken)


def for_scope(scope: str, taken: Collection[str]) -> str:
    if scope.startswith("ext:"):
        return markdown.slug(scope.removeprefix("ext:"))
    before_wildcard, *_ = re.split(r"[*?{\[]", scope)
    node_id, _scope = for_folder(before_wildcard.rstrip("/"), taken)
    return node_id
