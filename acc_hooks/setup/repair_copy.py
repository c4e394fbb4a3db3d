"""A copy of our source, from which `install.sh` can repair an install whose Python has gone."""

import filecmp
import os
import shutil

from acc_hooks.system import files, paths

_BUNDLED = ("hooks", "skills", "install.sh", "scripts/find-python", "pyproject.toml", "README.md")
_NOT_SOURCE = ("__pycache__", "bundled")


def _files_at(path: str, name: str) -> dict[str, str]:
    if not os.path.isdir(path):
        return {name: path}
    found: dict[str, str] = {}
    for inner in files.names_in(path):
        if inner not in _NOT_SOURCE:
            found |= _files_at(os.path.join(path, inner), f"{name}/{inner}")
    return found


def _sources() -> dict[str, str]:
    """Each file of the running install, by its path in the copy."""
    found = _files_at(paths.PACKAGE, "acc_hooks")
    for name in _BUNDLED:
        found |= _files_at(paths.bundled(name), name)
    return found


def is_current() -> bool:
    for name, source in _sources().items():
        copy = paths.spare(name)
        if not os.path.isfile(copy) or not filecmp.cmp(source, copy):
            return False
    return True


def remove() -> None:
    if os.path.isdir(paths.spare()):
        shutil.rmtree(paths.spare())


def renew() -> None:
    staged = f"{paths.spare()}.new"
    shutil.rmtree(staged, ignore_errors=True)
    for name, source in _sources().items():
        copy = os.path.join(staged, name)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        shutil.copyfile(source, copy)
    remove()
    os.rename(staged, paths.spare())
