"""Copies of the notes that an agent is pointed to, for a host whose file tools cannot be let into a store."""

import os

from acc_hooks import secrets
from acc_hooks.base import limits
from acc_hooks.hosts.events import Event
from acc_hooks.notes.indexes import index
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import files, list_files, paths


def _copy(store: Store, path: str, folder: str) -> None:
    copy = os.path.join(folder, store.name, path)
    if files.mtime(copy) <= files.mtime(store.file(path)) and store.text(path):
        files.write(copy, secrets.redacted(store.text(path)), 0o600, durable=False)


def drop_outdated(place: ProjectStores, folder: str) -> None:
    """Those of notes that are gone, or no longer apply here."""
    stores = {store.name: store for store in place.stores()}
    for copy in list_files.stamps(folder):
        name, _, path = copy.partition("/")
        if name not in stores or not os.path.isfile(stores[name].file(path)):
            files.remove(os.path.join(folder, copy))


def make(event: Event, place: ProjectStores, given: list[str]) -> None:
    """Copy the files that were `given`, and the notes that the indexes among them list."""
    folder = event.adapter.folder_for_copies(event.transcript)
    for file in given:
        store = place.holder_of(file)
        if store is None:
            continue
        path = paths.relative(file, store.root) or ""
        listed = index.linked_paths({path: store.text(path)}) if index.has_index_name(path) else set()
        notes = [
            each
            for each in sorted(listed)
            if not index.has_index_name(each) and not each.startswith(("..", "/"))
        ]
        for each in [path, *notes[: limits.INDEX_LINES]]:
            if each not in place.withheld_in(store):
                _copy(store, each, folder)


def pointing_at_them(event: Event, place: ProjectStores, wording: str) -> str:
    """Replace each store's path in our text with that of the copy."""
    folder = event.adapter.folder_for_copies(event.transcript)
    for store in filter(lambda store: store.is_synced, place.stores()):
        wording = wording.replace(f"{store.root}/", f"{folder}/{store.name}/")
    return wording
