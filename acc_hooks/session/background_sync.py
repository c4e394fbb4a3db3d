"""Start syncs in the background, and report on the last ones. Each repo has a worker of its own."""

from __future__ import annotations

import os

from acc_hooks.base import processes, program_name
from acc_hooks.sync import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.hints import Problem
    from acc_hooks.stores.locate import ProjectStores


def start(place: ProjectStores, root: str) -> None:
    processes.detach(processes.WORKER, "sync", root, place.kind_of(root))


def start_those_due(place: ProjectStores, *, last_chance: bool = False) -> None:
    for root in filter(os.path.isdir, place.synced_roots):
        if state.is_due(root, place.settings["sync.fetch_minutes"], last_chance=last_chance):
            start(place, root)


def problems(place: ProjectStores) -> dict[str, list[Problem]]:
    return {root: state.problems(root, state.load(root)) for root in place.synced_roots}


def news_for_user(found: dict[str, list[Problem]]) -> str:
    """Each problem is told once."""
    new = []
    for root, problems in found.items():
        new += state.untold(root, problems)
    return program_name.with_program_name("\n".join(f"acc-hooks: {line}" for line in state.as_lines(new)))
