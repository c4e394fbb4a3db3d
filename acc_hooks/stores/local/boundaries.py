"""Find local memories. For one path this only climbs its folders, so hooks can use it in any project."""

import os

from acc_hooks.base.errors import AccError
from acc_hooks.system import paths

MEMORY = ".acc-memory.md"
_CONTRACTS = ("AGENTS.md", "agents.md", "Agents.md", "AGENTS.MD")


def contract_in(folder: str) -> str | None:
    for name in _CONTRACTS:
        if os.path.isfile(os.path.join(folder, name)):
            return name
    return None


def folders_above(root: str, path: str) -> list[str]:
    """List the folders from that of `path` up to the root, as prefixes: "src/auth/", "src/", ""."""
    start = path
    if path and os.path.isdir(os.path.join(root, path)):
        start += "/"
    folders = [f"{folder}/" for folder in paths.parents(start)]
    return [*folders, ""]


def contracts(root: str, path: str) -> list[str]:
    """The `AGENTS.md` files that govern `path`, nearest first."""
    found = []
    for folder in folders_above(root, path):
        name = contract_in(os.path.join(root, folder))
        if name:
            found.append(folder + name)
    return found


def boundary(root: str, path: str) -> str:
    """The prefix of the nearest folder with an `AGENTS.md`, or of the root."""
    for folder in folders_above(root, path):
        if contract_in(os.path.join(root, folder)):
            return folder
    return ""


def in_project(root: str, given: str, *, must_exist: bool = True) -> str:
    """A path that the user typed, as seen from the project's root."""
    # No path holds a NUL, and `realpath` would raise on one.
    file = "/" if "\0" in given else paths.absolute(given)
    inner = paths.relative(os.path.realpath(file), os.path.realpath(root))
    if inner is None or ".git" in inner.split("/"):
        raise AccError(f"{given} is outside the project {paths.tilde(root)}.", "Nothing was changed.")
    if must_exist and not os.path.exists(file):
        raise AccError(
            f"{given} does not exist.", "Give a file or folder of the project. Nothing was changed."
        )
    return inner


def memory_file(root: str, path: str) -> str:
    """A cloned project could link its memory to any file, so links are refused."""
    file = paths.inside(root, path)
    if os.path.islink(file):
        raise AccError(f"{path} is a symbolic link, and is not used.", "Replace it with a plain file.")
    return file
