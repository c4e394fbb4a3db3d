"""Each store's guards, copied from its catalog to a small file that is quick to consult.

The file is `KEY.on` for a store that has any, and `KEY.off` for one that has none. `hooks/no-guards.sh` goes by these
names, so that without a guard no Python starts before a tool runs.
"""

import os
from typing import TYPE_CHECKING, TypedDict

from acc_hooks.base import text
from acc_hooks.system import files, list_files, paths, records

if TYPE_CHECKING:
    from acc_hooks.recall.cache.database import Catalog

_ON = ".on"
_OFF = ".off"


class Guard(TypedDict):
    """One guard in the list. `commands` and `paths` have each entry's needle: text that any match has."""

    level: str
    repos: str
    commands: dict[str, str]
    paths: dict[str, str]


class GuardList(TypedDict):
    root: str
    fingerprint: str
    is_trusted: bool
    guards: dict[str, Guard]  # by the note's path


def _stem(root: str) -> str:
    return paths.state("guards", paths.store_key(root))


def _read(file: str) -> GuardList:
    found: GuardList = records.load(file, root="", fingerprint="", is_trusted=True, guards={})
    return found


def load(root: str) -> GuardList:
    """Read a store's list of guards. Its `fingerprint` is "" if there is none."""
    stem = _stem(root)
    found = _read(stem + _ON)
    if found["root"]:
        return found
    return _read(stem + _OFF)


def _in_catalog(catalog: "Catalog") -> dict[str, Guard]:
    found: dict[str, Guard] = {}
    for row in catalog.guarded():
        blank: Guard = {"level": row["guard"], "repos": row["repos"], "commands": {}, "paths": {}}
        guard = found.setdefault(row["path"], blank)
        triggers = guard["commands"] if row["is_command"] else guard["paths"]
        triggers[row["label"]] = row["needle"]
    return found


def update(catalog: "Catalog") -> None:
    """Rewrite the list from the catalog. An unfinished catalog only adds to it."""
    root = catalog.store.root
    fingerprint = catalog.meta("fingerprint")
    is_trusted = catalog.store.is_trusted
    old = load(root)
    if fingerprint and (old["fingerprint"], old["is_trusted"]) == (fingerprint, is_trusted):
        return
    if fingerprint and old["guards"] and fingerprint != list_files.fingerprint(catalog.store.all_stamps()):
        return  # a slow update must not take away a guard that was added since it began
    guards = _in_catalog(catalog)
    if not fingerprint:
        guards = old["guards"] | guards
    # Until every note has been read, any of them may have a guard.
    own, other = (_ON, _OFF) if guards or not fingerprint else (_OFF, _ON)
    try:
        records.save(
            _stem(root) + own,
            {"root": root, "fingerprint": fingerprint, "is_trusted": is_trusted, "guards": guards},
        )
        files.remove(_stem(root) + other)
    except OSError:
        pass  # without a list, every call asks the catalog


def forget_missing_stores() -> None:
    """Drop the lists of deleted stores, which would cost every call a start of Python."""
    folder = paths.state("guards")
    for name in files.names_in(folder):
        file = os.path.join(folder, name)
        if name.endswith((_ON, _OFF)) and not os.path.isdir(_read(file)["root"]):
            files.remove(file)


def add_words(words: list[str]) -> None:
    """Tell `hooks/no-guards.sh` of words that make a call need the hook, even where no store has a guard."""
    file = paths.state("guards", "words")
    new = sorted(set(words) - set(text.to_lines(files.read_text(file))))
    try:
        files.append(file, text.from_lines(new).encode())
    except OSError:
        pass  # without the file, every call gets the hook
