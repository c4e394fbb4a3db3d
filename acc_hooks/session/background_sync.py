"""Start syncs in the background, and report on the last ones. Each repo has a worker of its own."""

import os
from functools import partial

from acc_hooks.base.errors import Problem
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync import state
from acc_hooks.system import list_files, posix, processes, program_name


def start(place: ProjectStores, root: str) -> None:
    processes.detach(processes.WORKER, "sync", root, place.kind_of(root))


def _start_if_due(place: ProjectStores, root: str, *, last_chance: bool) -> None:
    if state.is_due(root, place.settings["sync.fetch_minutes"], last_chance=last_chance):
        start(place, root)


def start_those_due(place: ProjectStores, *, last_chance: bool = False) -> None:
    """Start a sync of each store that needs one. A large store's files are listed after the hook has returned."""
    for root in filter(os.path.isdir, place.synced_roots):
        look = partial(_start_if_due, place, root, last_chance=last_chance)
        if list_files.is_large(root) and not last_chance:
            posix.run_orphaned(look)
        else:
            look()


def problems(place: ProjectStores) -> dict[str, list[Problem]]:
    return {root: state.problems(root, state.load(root)) for root in place.synced_roots}


def news_for_user(found: dict[str, list[Problem]]) -> str:
    """Return the sync problems that the user has not been told of yet."""
    new = []
    for root, problems in found.items():
        new += state.untold(root, problems)
    return program_name.with_program_name("\n".join(f"acc-hooks: {line}" for line in state.as_lines(new)))
