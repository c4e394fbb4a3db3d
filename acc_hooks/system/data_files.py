"""Read the word lists and tables that ship with the package. They are plain text, which loads faster than TOML."""

import os

from acc_hooks.system import paths


def _lines(name: str) -> list[str]:
    with open(os.path.join(paths.PACKAGE, name), encoding="utf-8") as file:
        return [line for line in file.read().split("\n") if line and not line.startswith("#")]


def table(name: str) -> list[list[str]]:
    """Read rows of cells that are separated by tabs."""
    return [line.split("\t") for line in _lines(name)]


def lists(name: str, separator: str = " ") -> dict[str, list[str]]:
    """Read the words under each `[heading]`."""
    found: dict[str, list[str]] = {}
    words: list[str] = []
    for line in _lines(name):
        if line.startswith("["):
            words = found.setdefault(line.strip("[]"), [])
        else:
            words += line.split(separator)
    return found
