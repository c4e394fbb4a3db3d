"""Router rows: which domain index to load, and when."""

from __future__ import annotations

import posixpath
import re

from acc_hooks.base import remotes, text
from acc_hooks.notes import frontmatter, index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

_DEEPEST = 3
_FOLDER_INDEXES = ("MEMORY.md", "_index.md", "index.md")


class Domain:
    """`index` is a path in the store, and `source` the index whose line `line` points at it."""

    def __init__(self, index_path: str, source: str = "", entry: index.Entry | None = None) -> None:
        self.index = index_path
        self.source = source
        self.line = entry.start + 1 if entry else 0
        self.name = _name_of(index_path)
        self.topics: list[str] = []
        self.globs: list[str] = []
        self.repos: list[str] = []
        if entry:
            self._read(entry)

    def _read(self, entry: index.Entry) -> None:
        link = entry.links[0]
        words = [entry.hook]
        if entry.is_row:
            words = [cell for cell in index.cells(entry.line) if cell and link.source not in cell]
            if len(words) > 1:
                self.name, words = words[0].strip("*` "), words[1:]
        if (not entry.is_row or len(index.cells(entry.line)) < 3) and not link.title.lower().endswith(
            (".md", "/")
        ):
            self.name = link.title.strip("*` ")
        cell = ", ".join(words)
        for number, part in enumerate(cell.split("`")):
            for item in frontmatter.split_list(part.replace(";", ",").replace("；", ",")):
                self._add(item, quoted=number % 2 == 1)

    def _add(self, item: str, *, quoted: bool) -> None:
        self.repos += [remotes.identity(repo) for repo in re.findall(r"(?i)\brepo:\s*(\S+)", item)]
        item = re.sub(r"(?i)\brepo:\s*\S+", "", item).strip()
        if " " not in item and (
            "*" in item.strip("*") or item.endswith(("/*", "/**", "/")) or item[:2] == "*."
        ):
            self.globs.append(item)
        elif quoted and " " not in item and ("/" in item or "." in item):
            self.globs.append(item)
            self.topics += [] if "/" in item else [item]
        elif item.strip("*_ "):
            self.topics.append(item.strip("*_ "))

    @property
    def folder(self) -> str:
        """The folder that belongs to the domain, with its slash; "" for an index among other notes."""
        folder, name = posixpath.split(self.index)
        return (
            f"{folder}/"
            if folder and (name in _FOLDER_INDEXES or folder != posixpath.dirname(self.source))
            else ""
        )


def _name_of(path: str) -> str:
    folder, name = posixpath.split(path)
    return re.sub(r"(?i)^index[-_]|[-_]?index$|^memory$", "", name[:-3]) or posixpath.basename(folder)


def spellings(index_path: str, target: str) -> list[str]:
    """What a link in an index may mean: a file, a folder's index, or a path from the store's root."""
    path = index.resolve(index_path, target)
    return [path, *(f"{path}/{name}" for name in _FOLDER_INDEXES), posixpath.normpath(target)]


def _locate(index_path: str, target: str, known: Collection[str]) -> str | None:
    possible = spellings(index_path, target)
    exact = next((path for path in possible if path in known), None)
    return exact or next((name for name in known if name.lower() == possible[0].lower()), None)


def root_index(known: Collection[str]) -> str:
    return _locate("", index.ROOT, known) or index.ROOT


def domains(indexes: Collection[str], read: Callable[[str], str]) -> list[Domain]:
    """The domains that can be reached from the root index, and the folders with an index of their own."""
    root = root_index(indexes)
    found: list[Domain] = []
    level = [root]
    for _ in range(_DEEPEST):
        reached = [
            Domain(path, source, entry)
            for source in level
            for entry in index.entries(text.to_lines(read(source)))
            if (entry.is_row or index.has_index_name(entry.target) or not entry.target.endswith(".md"))
            and (path := _locate(source, entry.target, indexes))
            and path not in (root, source)
        ]
        level = sorted({domain.index for domain in reached} - {domain.index for domain in found})
        found += reached
    unlisted = set(indexes) - {root, *(domain.index for domain in found)}
    return found + [Domain(path) for path in sorted(unlisted) if posixpath.basename(path) in _FOLDER_INDEXES]
