"""The id and scope of a new node."""

from __future__ import annotations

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


def for_folder(folder: str, taken: Collection[str]) -> tuple[str, str]:
    """The folder's name, with its parents' only on a collision."""
    names = [name for part in folder.split("/") if (name := markdown.slug(part))]
    if not names:
        return rules.WORKSPACE, "."
    telling = [name for name in names[:-1] if name not in ("src", "lib")] + names[-1:]
    ids = ["-".join(chain[n:]) for chain in (telling, names) for n in reversed(range(len(chain)))]
    free = (node_id for node_id in [*ids, f"{ids[-1]}-code"] if node_id not in (*taken, "memory"))
    return next(free, f"{ids[-1]}-{len(taken)}"), f"{folder}/**"


def for_path(root: str, path: str, taken: Collection[str]) -> tuple[str, str]:
    """Named after the package that holds `path`, or else the deepest folder whose name says something."""
    names = path.split("/") if os.path.isdir(os.path.join(root, path)) else path.split("/")[:-1]
    folders = ["/".join(names[:n]) for n in range(len(names), 0, -1)]
    packages = (folder for folder in folders if project_layout.is_package(root, folder))
    telling = (
        f for f in folders if not re.fullmatch(r"v?\d+", name := f.rpartition("/")[2]) and name not in _VAGUE
    )
    return for_folder(next(packages, next(telling, folders[-1] if folders else "")), taken)


def for_scope(scope: str, taken: Collection[str]) -> str:
    if scope.startswith("ext:"):
        return markdown.slug(scope[4:])
    return for_folder(re.split(r"[*?{\[]", scope)[0].rstrip("/"), taken)[0]
