"""Background work, in a detached process: `sync ROOT`, or `catalog KIND ROOT`."""

from __future__ import annotations

import os
import sys

from acc_hooks.base import config, locks, log
from acc_hooks.recall import catalog
from acc_hooks.stores.store import PERSONAL, Store
from acc_hooks.sync import engine


def _build_catalog(store: Store) -> None:
    try:
        with locks.held(f"{catalog.file_of(store)}.lock", 0, "building the catalog"):
            catalog.consult(store, lambda _: [])
    except locks.Busy:
        pass


def main(job: str, *arguments: str) -> None:
    if job == "catalog":
        os.nice(5)
        _build_catalog(Store(*arguments))
        return
    settings, root = config.load(), arguments[0]
    outcome = engine.sync(root, settings, engine.Options(coalesce=True, background=True))
    if outcome.status != "coalesced" and arguments[1:] == (PERSONAL,) and os.path.isdir(root):
        _build_catalog(Store(PERSONAL, root))  # so that the next prompt finds it warm


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        log.failure("worker", error)
