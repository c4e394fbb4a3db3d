"""A store's indexes: which there are, the domains that they form, and what each line points at."""

import functools
import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from acc_hooks.base import limits
from acc_hooks.notes.indexes import index, router
from acc_hooks.notes.links import Names
from acc_hooks.stores.base import Store
from acc_hooks.system import paths
from acc_hooks.system.time_limit import Isolated

_MOST_STORES = 16
_HEADING_OF_INDEXES = r"(?i)##.*(indexes|indices|domains)"
_ARCHIVE_FOLDERS = ("archive", "archives", "archived")


class IndexLink(NamedTuple):
    """One link in an index. `path` is the file that it means, or None if there is none."""

    source: str
    entry: index.Entry
    link: index.Link
    path: str | None


class StoreIndexes:
    def __init__(
        self,
        store: Store,
        known: Iterable[str] | None = None,
        names: dict[str, str] | None = None,
        also: Iterable[str] = (),
    ) -> None:
        """Read a store's indexes. With the notes' `names` by path, `[[links]]` that use them are understood too.

        `also` are lists that only their text shows to be such, for a caller that has read every file.
        """
        self.store = store
        if known is None:
            known = store.note_paths()
        self.paths = set(known)
        self._names = names or {}
        self._by_lower_case = {path.lower(): path for path in self.paths}
        self.indexes: dict[str, str] = {}
        self.listings: list[IndexLink] = []
        self._around: dict[str, list[router.Domain]] = {}
        self._routed: set[str] = set()
        self._read_indexes(also)
        self.root = router.root_index(self.indexes)
        self.domains = router.domains(self.indexes, lambda path: self.indexes.get(path, ""))

    def _read_indexes(self, also: Iterable[str]) -> None:
        named = [path for path in self.paths if index.has_index_name(path) or index.may_list_old_lines(path)]
        waiting = [(path, False) for path in sorted({*named, *also})]
        for path, is_routed in waiting:
            listings: list[IndexLink] = []
            with Isolated("index", limits.FILE_SECONDS):
                listings = self._read_index(path, is_routed)
            self.listings += listings
            for listing in listings:
                # A table row may lead to an index of any name.
                is_route = listing.entry.is_row or re.match(_HEADING_OF_INDEXES, listing.entry.heading)
                if is_route and listing.path and listing.path not in self._routed:
                    self._routed.add(listing.path)
                    waiting.append((listing.path, True))

    def _read_index(self, path: str, is_routed: bool) -> list[IndexLink]:
        """A file that a router row calls an index is one, however much prose it has."""
        if path in self.indexes:
            return []
        source = self.store.text(path)
        is_called_one = is_routed and index.has_index_name(path) and not source.startswith("---")
        is_routed_list = is_routed and index.looks_like_one(path, source)
        if not (
            index.is_index(path, source) or is_routed_list or (is_called_one and index.entries_in(source))
        ):
            return []
        listings = []
        for entry in index.entries_in(source):
            for link in entry.links:
                listings.append(IndexLink(path, entry, link, self._find(path, link)))
        self.indexes[path] = source
        return listings

    def _find(self, source: str, link: index.Link) -> str | None:
        if link.wiki:
            return self.names.linked(link.target, source)
        target = link.target
        if target.startswith(("/", "~/")):
            source = ""
            target = paths.relative(os.path.expanduser(target), self.store.root) or target
        beside = source[: source.rfind("/") + 1] + target
        if beside in self.paths:  # the usual case, told quickly
            return beside
        spellings = router.spellings(source, target)
        for path in spellings:
            if path in self.paths:
                return path
        return self._by_lower_case.get(spellings[0].lower())

    def is_certain(self, path: str) -> bool:
        """Whether its owner has said that a file is an index: by its name, or by a router row. Else it is a guess."""
        if index.has_reserved_name(path) or path not in self.paths:
            return True
        has_such_a_name = index.has_index_name(path) or index.may_list_old_lines(path)
        is_routed = path in self._routed
        if has_such_a_name and is_routed:
            return path in self.indexes
        return (has_such_a_name or is_routed) and index.has_only_entries(self.indexes.get(path, "?"))

    def edit(self, path: str, change: Callable[[str], str]) -> bool:
        """Change an index, unless it is only taken for one. The caller holds `locks.writing`."""
        return self.is_certain(path) and self.store.edit(path, change)

    @cached_property
    def names(self) -> Names:
        return Names((path, self._names.get(path, "")) for path in sorted(self.paths))

    @cached_property
    def listed(self) -> dict[str, list[IndexLink]]:
        found: dict[str, list[IndexLink]] = {}
        for listing in self.listings:
            if listing.path:
                found.setdefault(listing.path, []).append(listing)
        return found

    @cached_property
    def _domain_folders(self) -> dict[str, list[router.Domain]]:
        found: dict[str, list[router.Domain]] = {}
        for domain in self.domains:
            found.setdefault(domain.folder, []).append(domain)
        return found

    def _domains_around(self, path: str) -> list[router.Domain]:
        """The domains whose folders hold `path`, innermost first."""
        own_folder = path[: path.rfind("/") + 1]
        if own_folder not in self._around:
            found: list[router.Domain] = []
            for folder in paths.parents(own_folder):
                found += self._domain_folders.get(f"{folder}/", [])
            self._around[own_folder] = found
        return self._around[own_folder]

    def repos_of(self, path: str) -> list[str]:
        """The repos to which a file is limited by the folder that it lives in."""
        limited = [domain for domain in self._domains_around(path) if domain.repos]
        repos: list[str] = []
        for domain in limited:
            if domain.folder == limited[0].folder:  # only the innermost folder counts
                repos += domain.repos
        return repos

    def repos_of_index(self, path: str) -> list[str]:
        """The repos to which an index is limited, by its router rows or by those of the index above it."""
        repos: list[str] = []
        for row in self.domains:
            if row.index != path:
                continue
            if row.repos and row.topics:
                return []  # it may be asked for from anywhere
            limit = row.repos or self._repos_of_rows(row.source)
            if not limit and row.topics:
                return []
            repos += limit
        return repos

    def _repos_of_rows(self, path: str) -> list[str]:
        repos: list[str] = []
        for row in self.domains:
            if row.index == path:
                repos += row.repos
        return repos or self.repos_of(path)

    def is_archived(self, path: str) -> bool:
        """Whether it lies in an archive folder. A project may have that name, though."""
        if "archive" not in path.lower():
            return False
        of_projects = {domain.folder for domain in self.domains if domain.repos}
        for folder in paths.parents(path):
            name = os.path.basename(folder).lower().strip("_")
            if name in _ARCHIVE_FOLDERS and f"{folder}/" not in of_projects:
                return True
        return False

    def home_of(self, path: str) -> str:
        """The index in which a note's line belongs."""
        for domain in self._domains_around(path):
            if domain.index != path and self.is_certain(domain.index):
                return domain.index
        return self.root

    def domain_of(self, path: str) -> str:
        """The name of the domain that lists or holds a note; "" for the root."""
        sources = [listing.source for listing in self.listed.get(path, [])] + [self.home_of(path)]
        for source in sources:
            for domain in self.domains:
                if domain.index == source:
                    return domain.name
        return ""


@functools.lru_cache(maxsize=_MOST_STORES)
def as_first_read(store: Store) -> StoreIndexes:
    """For a hook that asks several times and changes nothing. Each call of a hook has stores of its own."""
    return StoreIndexes(store)
