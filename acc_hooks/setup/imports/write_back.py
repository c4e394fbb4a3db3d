"""Give Claude Code its per-project memory folders back, with what the stores hold now. The stores stay."""

import os
from collections.abc import Collection
from functools import partial
from itertools import chain

from acc_hooks.base import english, text
from acc_hooks.hosts.registry import DEFAULT_HOST
from acc_hooks.hosts.settings_file import SettingsFile
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.setup import wiring
from acc_hooks.setup.console import Console
from acc_hooks.setup.imports import importing, old_memories
from acc_hooks.stores.base import Store
from acc_hooks.stores.folder import is_note_path
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import domains
from acc_hooks.system import files, paths
from acc_hooks.user import user_files


def _keep_as_old(file: str, data: bytes) -> str:
    return next(name for name in text.numbered(f"{file}.old") if files.create(name, data))


def _put(file: str, data: bytes) -> None:
    """A file that says something else is the original of an import. It is kept beside the new one."""
    old = files.read_bytes(file)
    if old is not None and old != data:
        _keep_as_old(file, old)
    if old != data:
        user_files.replace(file, data)


def _lines(layout: StoreIndexes, path: str, target: str) -> list[str]:
    """The note's entry word for word, if it has one to itself."""
    source, entry, link, _ = layout.listed[path][0]
    if link.wiki or not index.is_only_about(entry, link):
        return [index.line_for(link.title, target, index_lines.summary_of(entry))]
    return index_lines.carried(layout.indexes[source], entry, source, source, target)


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


def _retire(place: ProjectStores, folder: str, current: Collection[str]) -> list[str]:
    """Set aside the originals of the notes that were forgotten or moved since their import."""
    imported = filter(is_note_path, importing.imported_from(place.memories, folder))
    retired = [path for path in imported if path not in current and not index.has_index_name(path)]
    for path in retired:
        file = os.path.join(folder, path)
        user_files.remove(file, moved_to=_keep_as_old(file, files.read_bytes(file) or b""))
    return retired


def _write(place: ProjectStores, folder: str) -> None:
    """Copy the project's own notes to its memory folder, and list those that apply everywhere by their paths."""
    copies: dict[str, bytes] = {}  # these three are by target
    own_lines: dict[str, list[str]] = {}
    general_lines: dict[str, list[str]] = {}
    for store in place.memories:
        if not store.applies_here:
            continue
        layout = StoreIndexes(store)
        own = _own_notes(layout, place)
        for path, name in own.items():
            target = f"{store.name}/{name}" if name in copies else name
            copies[target] = files.read_bytes(store.file(path)) or b""
            if path in layout.listed:
                own_lines[target] = _lines(layout, path, target)
        for path in layout.listed:
            is_in_root = any(each.source == layout.root for each in layout.listed[path])
            if is_in_root and path not in own and not layout.repos_of_index(path):
                general_lines[store.file(path)] = _lines(layout, path, store.file(path))
    for target, data in copies.items():
        _put(os.path.join(folder, target), data)
    # With no copies, the project may just not have been recognised, and its originals are all that it has.
    retired = _retire(place, folder, copies) if copies else []
    # Otherwise a team's note could come back as a personal one.
    importing.count_as_imported(place.memories, folder, copies)
    if own_lines or general_lines:
        Store(folder).edit(index.ROOT, partial(_listing, own_lines, general_lines, retired))


def _listing(
    own: dict[str, list[str]], general: dict[str, list[str]], retired: list[str], source: str
) -> str:
    replaced = [*own, *general, *retired]
    for target in replaced:
        source = index_lines.without_entry(source, target)
    source = index.without(source, replaced) or index.EMPTY
    if own:
        source = index.with_lines(source, list(chain.from_iterable(own.values())))
    if general:
        source = index.with_lines(
            source, list(chain.from_iterable(general.values())), importing.GENERAL_HEADING
        )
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
