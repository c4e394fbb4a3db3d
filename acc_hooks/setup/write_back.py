"""Give Claude Code its per-project memory folders back, with what the stores hold now. The stores stay."""

from __future__ import annotations

import os
from functools import partial

from acc_hooks.base import english, files, paths, text
from acc_hooks.hosts.registry import DEFAULT_HOST
from acc_hooks.hosts.settings_file import SettingsFile
from acc_hooks.notes import index
from acc_hooks.setup import old_memories, wiring
from acc_hooks.setup.console import Console
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.personal import domains

_GENERAL = "## General"


def _put(file: str, data: bytes) -> None:
    """A file that says something else is the original of an import. It is kept beside the new one."""
    old = files.read_bytes(file)
    if old not in (None, data):
        next(name for name in text.numbered(f"{file}.old") if files.create(name, old or b""))
    if old != data:
        files.write(file, data)


def _line(layout: StoreIndexes, path: str, target: str) -> str:
    listings = layout.listed.get(path)
    if not listings:
        return index.line_for(os.path.basename(path), target, "")
    return index.line_for(listings[0].link.title, target, listings[0].entry.hook)


def _own_notes(layout: StoreIndexes, place: ProjectStores) -> dict[str, str]:
    """The notes of the project's domains, each with its path in the per-project folder."""
    found: dict[str, str] = {}
    for domain in domains.of_project(layout, place.checkout.identities(), place.checkout.name):
        for path in sorted(layout.paths - layout.indexes.keys()):
            is_inside = domain.folder and path.startswith(domain.folder)
            is_listed = any(each.source == domain.index for each in layout.listed.get(path, []))
            if is_inside or is_listed:
                found.setdefault(path, path.removeprefix(domain.folder))
    return found


def _write(place: ProjectStores, folder: str) -> None:
    """The project's own notes are copied. Those that apply everywhere are listed by their place in the store."""
    lines: dict[str, str] = {}  # by target
    general: dict[str, str] = {}
    for store in place.memories:
        if not store.applies_here:
            continue
        layout = StoreIndexes(store)
        own = _own_notes(layout, place)
        for path, name in own.items():
            target = f"{store.name}/{name}" if name in lines else name
            _put(os.path.join(folder, target), files.read_bytes(store.file(path)) or b"")
            if path in layout.listed:
                lines[target] = _line(layout, path, target)
        for path in layout.listed:
            is_in_root = any(each.source == layout.root for each in layout.listed[path])
            if is_in_root and path not in own and not layout.repos_of_index(path):
                general[store.file(path)] = _line(layout, path, store.file(path))
    if lines or general:
        Store(folder).edit(index.ROOT, partial(_listing, lines, general))


def _listing(own: dict[str, str], general: dict[str, str], source: str) -> str:
    source = index.without(source, own.keys() | general.keys()) or index.EMPTY
    if own:
        source = index.with_lines(source, list(own.values()))
    if general:
        source = index.with_lines(source, list(general.values()), _GENERAL)
    return source


def run(place: ProjectStores, console: Console) -> None:
    projects = old_memories.known_projects(DEFAULT_HOST.folder)
    written = 0
    for folder, project in projects.items():
        write = partial(_write, place.at(project), folder)
        written += console.tried(write, f"write notes back to {paths.tilde(folder)}")
    console.did(
        "Wrote", "write", f"the notes of {english.plural(written, 'project')} back to their own folders."
    )
    settings = SettingsFile(DEFAULT_HOST)
    key = DEFAULT_HOST.store_setting
    if written == len(projects) and key in settings.values:
        del settings.values[key]
        wiring.save(settings, [("Removed", "remove", f"{key}, so {DEFAULT_HOST.title} uses those.")], console)
