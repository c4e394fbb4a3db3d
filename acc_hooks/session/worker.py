"""Background work, in a detached process: `sync ROOT KIND`, or `catalog KIND ROOT`."""

import sys

from acc_hooks.claims import setup_file
from acc_hooks.guards import guard_list
from acc_hooks.hosts import locate_store
from acc_hooks.recall.cache import catalog
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.registry import KINDS
from acc_hooks.sync import api as sync_api
from acc_hooks.sync.sources import settling
from acc_hooks.system import locks, log, posix, processes
from acc_hooks.upkeep import reminder


def _build_catalog(store: Store) -> None:
    guard_list.current(store)
    try:
        with locks.locked(f"{catalog.file_of(store)}.lock", 0, "building the catalog"):
            catalog.catch_up(store)
    except locks.Busy:
        pass  # another worker is at it


def _catalog(kind: str, root: str) -> None:
    posix.lower_priority()
    _build_catalog(KINDS[kind](root))


def _keep_up(root: str) -> bool:
    """Have each other store synced that gets notes by it. Returns whether the personal one at `root` has got any."""
    changed = settling.run(ProjectStores("/", root, locate_store.settings()))
    for store in changed:
        if store.root != root:
            processes.detach(processes.WORKER, "sync", store.root, store.kind)
    return any(store.root == root for store in changed)


def _sync(root: str, kind: str) -> None:
    store = KINDS[kind](root)
    options = sync_api.Options(coalesce=True, background=True)
    if store.is_loaded_by_host:
        _keep_up(root)
    outcome = sync_api.sync(root, locate_store.settings(), options)
    if setup_file.NAME in outcome.pulled and _keep_up(root):
        outcome = sync_api.sync(root, locate_store.settings(), options)
    if outcome.status != "coalesced" and store.is_routed and store.exists:
        _build_catalog(store)  # so that the next prompt finds it warm
        reminder.count(ProjectStores("/", "", locate_store.settings()), store)


def main(job: str, *arguments: str) -> None:
    if job == "catalog":
        _catalog(*arguments)
    else:
        _sync(*arguments)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        log.failure("worker", error)
