"""Router rows: which domain index to load, and when."""

import posixpath
import re
from collections.abc import Callable, Collection

from acc_hooks.git import remotes
from acc_hooks.notes import frontmatter
from acc_hooks.notes.indexes import index

_MOST_ROUTER_LEVELS = 3
_FULL_ROW_CELLS = 3  # domain, index, load when
_FOLDER_INDEXES = ("MEMORY.md", "_index.md", "index.md")


class Domain:
    """One row of a router. `index` is a path in the store, and `source` the index whose line `line` points at it."""

    def __init__(self, index_path: str, source: str = "", entry: index.Entry | None = None) -> None:
        self.index = index_path
        self.source = source
        self.line = 0
        self.name = _name_of(index_path)
        self.topics: list[str] = []
        self.globs: list[str] = []
        self.repos: list[str] = []
        if entry:
            self.line = entry.start + 1
            self._read(entry)

    def _read(self, entry: index.Entry) -> None:
        link = entry.links[0]
        words = [entry.summary]
        is_full_row = False
        if entry.is_row:
            cells = index.cells(entry.line)
            is_full_row = len(cells) >= _FULL_ROW_CELLS
            words = [cell for cell in cells if cell and link.source not in cell]
            if len(words) > 1:
                self.name = words.pop(0).strip("*` ")
        title_is_path = link.title.lower().endswith((".md", "/"))
        if not is_full_row and not title_is_path:
            self.name = link.title.strip("*` ")
        cell = ", ".join(words)
        for number, part in enumerate(cell.split("`")):
            for item in frontmatter.split_list(part.replace(";", ",").replace("；", ",")):
                self._add(item, quoted=number % 2 == 1)

    def _add(self, item: str, *, quoted: bool) -> None:
        self.repos += [remotes.identity(repo) for repo in re.findall(r"(?i)\brepo:\s*(\S+)", item)]
        item = re.sub(r"(?i)\brepo:\s*\S+", "", item).strip()
        is_one_word = " " not in item
        # Stars at both ends are emphasis, as in `**billing**`.
        has_wildcard = "*" in item.strip("*") or item.endswith(("/*", "/**", "/")) or item.startswith("*.")
        is_quoted_path = quoted and ("/" in item or "." in item)
        if is_one_word and has_wildcard:
            self.globs.append(item)
        elif is_one_word and is_quoted_path:
            self.globs.append(item)
            if "/" not in item:
                self.topics.append(item)  # `next.js` may be a file or a topic
        elif item.strip("*_ "):
            self.topics.append(item.strip("*_ "))

    @property
    def folder(self) -> str:
        """The folder that belongs to the domain, with its slash; "" for an index among other notes."""
        folder, name = posixpath.split(self.index)
        has_own_folder = name in _FOLDER_INDEXES or folder != posixpath.dirname(self.source)
        if folder and has_own_folder:
            return f"{folder}/"
        return ""


def _name_of(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = name[: -len(".md")]  # in any case
    return re.sub(r"(?i)^index[-_]|[-_]?index$|^memory$", "", stem) or posixpath.basename(folder)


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


def _domains_listed_in(source: str, content: str, indexes: Collection[str], root: str) -> list[Domain]:
    found = []
    for entry in index.entries_in(content):
        may_be_domain = entry.is_row or index.has_index_name(entry.target) or not entry.target.endswith(".md")
        if not may_be_domain:
            continue
        path = _locate(source, entry.target, indexes)
        if path and path not in (root, source):
            found.append(Domain(path, source, entry))
    return found


def domains(indexes: Collection[str], read: Callable[[str], str]) -> list[Domain]:
    """The domains that can be reached from the root index, and the folders with an index of their own."""
    root = root_index(indexes)
    found: list[Domain] = []
    level = [root]
    for _ in range(_MOST_ROUTER_LEVELS):
        reached = []
        for source in level:
            reached += _domains_listed_in(source, read(source), indexes, root)
        level = sorted({domain.index for domain in reached} - {domain.index for domain in found})
        found += reached
    unlisted = set(indexes) - {root, *(domain.index for domain in found)}
    return found + [Domain(path) for path in sorted(unlisted) if posixpath.basename(path) in _FOLDER_INDEXES]
