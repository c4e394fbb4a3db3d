"""Decide which store each project's old memory is imported into."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from acc_hooks.base import claims, english, paths
from acc_hooks.base.checkout import Checkout
from acc_hooks.setup import importing
from acc_hooks.setup.console import Console
from acc_hooks.setup.importing import Batch
from acc_hooks.setup.old_memories import OldMemory
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores

_LEAVE_OUT = "skip"


def _by_claim(place: ProjectStores, memory: OldMemory, default: Store) -> Store | None:
    """None where that is in doubt: a project that is gone, or unknown, may have been a claimed one."""
    if not claims.exist(place.settings) or not memory.name:
        return default
    name = claims.claimant(place.settings, Checkout(memory.project)) if memory.project else ""
    if name:
        return place.memory_named(name)
    return default if memory.project and Checkout(memory.project).is_present else None


def _asked(place: ProjectStores, batch: Batch, suggested: Store | None, console: Console) -> Store | None:
    assert console.choose
    names = [store.name for store in place.memories if not store.is_read_only or store is suggested]
    question = f"Which store gets {importing.described(batch)}?"
    answer = console.choose(question, [*names, _LEAVE_OUT], suggested.name if suggested else _LEAVE_OUT)
    return None if answer == _LEAVE_OUT else place.memory_named(answer)


def import_all(
    place: ProjectStores,
    memories: list[OldMemory],
    exclude: Sequence[str],
    console: Console,
    *,
    chosen: str | None = None,
    unasked: bool = False,
) -> list[tuple[Store, list[Batch]]]:
    """`chosen` is the store for the projects that none claims. `unasked` is as for `importing.run`."""
    default = place.memory_named(chosen) if chosen else place.need_personal()
    memories = [memory for memory in memories if not place.syncs(memory.folder)]
    excluded = importing.named(memories, exclude)
    by_store: dict[str, list[OldMemory]] = {}
    asks = console.choose and not console.dry_run
    for memory in importing.wanted(memories, excluded, unasked=unasked):
        store = _by_claim(place, memory, default) or (default if chosen else None)
        batch = importing.news(place.memories, store or default, memory)
        if batch is None:
            continue
        if asks:
            store = _asked(place, batch, store, console)
        elif store is None:
            console.warn(
                f"{english.plural(batch.notes, 'note')} in {paths.tilde(memory.folder)} stay out, since their project "
                "is not found and may be a claimed one. `acc import --store NAME` takes them in."
            )
            continue
        if store is None:
            excluded.append(memory)
        else:
            by_store.setdefault(store.name, []).append(memory)
    if not console.dry_run:
        importing.decline(excluded)
    answered = replace(console, ask=None)
    imported = []
    for name, own in by_store.items():
        store = place.memory_named(name).for_user()
        imported.append((store, importing.run(store, own, (), answered)))
    return imported
