"""Background work, in a detached process: `sync ROOT KIND`, or `catalog KIND ROOT`."""

from __future__ import annotations

import sys

from acc_hooks.base import claims, config, locks, log, posix, processes
from acc_hooks.recall import catalog
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.registry import KINDS
from acc_hooks.sync import api as sync_api
from acc_hooks.sync.origin import filing


def _build_catalog(store: Store) -> None:
    named = claims.store_at(config.load(), store.root)
    store.is_trusted = named[1]["trusted"] if named else True
    try:
        with locks.held(f"{catalog.file_of(store)}.lock", 0, "building the catalog"):
            catalog.catch_up(store)
    except locks.Busy:
        pass  # another worker is at it


def _catalog(kind: str, root: str) -> None:
    posix.lower_priority()
    _build_catalog(KINDS[kind](root))


def _sync_one(store: Store) -> None:
    outcome = sync_api.sync(store.root, config.load(), sync_api.Options(coalesce=True, background=True))
    if outcome.status != "coalesced" and store.is_routed and store.exists:
        _build_catalog(store)  # so that the next prompt finds it warm


def _sync(root: str, kind: str = "") -> None:
    store = KINDS.get(kind, Store)(root)
    if store.is_loaded_by_host:
        for other in filing.before_sync(ProjectStores("/", root, config.load())):
            if other.root != root:
                processes.detach(processes.WORKER, "sync", other.root, other.kind)
    _sync_one(store)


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
