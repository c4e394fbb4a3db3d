"""Decide which store each project's old memory is imported into."""

from collections.abc import Sequence
from functools import partial

from acc_hooks.claims.project import Project
from acc_hooks.setup.console import Console
from acc_hooks.setup.imports import importing, old_files
from acc_hooks.setup.imports.importing import Batch
from acc_hooks.setup.imports.old_memories import OldMemory
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.system import paths

_LEAVE_OUT = "skip"


def _asked(place: ProjectStores, batch: Batch, suggested: Store, console: Console) -> Store | None:
    assert console.choose
    stores = {
        store.name: store
        for store in place.memories
        if not store.is_read_only and not store.is_for_one_project
    }
    stores[suggested.name] = suggested
    question = f"Which store gets {importing.described(batch)}?"
    return stores.get(console.choose(question, [*stores, _LEAVE_OUT], suggested.name))


def _record(place: ProjectStores, store: Store, memory: OldMemory, written: list[str]) -> None:
    """Record where imported notes came from, or that the user chose another store for them."""
    project = memory.source(place.destinations)
    place.learn_in([project.label] if project else [])
    place.has_users_word = not place.accepts(store, place.learned_in)
    place.record_writes(store, written)


def _own_store(place: ProjectStores, project: Project | None, default: Store, *, is_chosen: bool) -> Store:
    if project is None or (is_chosen and not place.destinations.claimants(project)):
        return default
    store = place.store_for(project)
    return default if store.root == default.root else store


def import_all(
    place: ProjectStores,
    default: Store,
    memories: list[OldMemory],
    exclude: Sequence[str],
    console: Console,
    *,
    is_chosen: bool = False,
    unasked: bool = False,
) -> list[tuple[Store, list[Batch]]]:
    """Import each old memory into its project's store.

    `default` gets the personal projects, or if it `is_chosen` by name, all that no store claims. An `unasked` import,
    as part of an install, leaves out what the user has left out before.
    """
    place = place.at(place.folder)  # its lessons change with each project
    memories = [memory for memory in memories if not place.syncs(memory.folder)]
    excluded = importing.named(memories, exclude)
    by_root: dict[str, tuple[Store, list[OldMemory]]] = {}
    for memory in importing.wanted(memories, excluded, unasked=unasked):
        if not old_files.AsRead(memory.folder).note_paths():
            console.warn(f"{paths.tilde(memory.folder)} has no `.md` file, so nothing in it is imported.")
            continue
        project = memory.source(place.destinations)
        suggested = _own_store(place, project, default, is_chosen=is_chosen)
        waiting = [WaitingStore.of(project)] if project else []
        batch = importing.news([*place.memories, *waiting], suggested, memory)
        if batch is None:
            continue
        asks = console.choose and not console.dry_run and not unasked
        store = _asked(place, batch, suggested, console) if asks else suggested
        if store is None:
            excluded.append(memory)
            continue
        if project and (not store.may_be_shared or place.accepts(store, [project.label])):
            memory.labels = [project.label]
        if not console.dry_run:
            place.opened(store, project)
        by_root.setdefault(store.root, (store, []))[1].append(memory)
    if not console.dry_run:
        importing.decline(excluded)
    return [
        (store, importing.run(store, own, console, partial(_record, place, store)))
        for store, own in by_root.values()
    ]
