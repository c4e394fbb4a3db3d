"""Who runs a command, and where. That decides which stores it sees, and whose word its writes count as."""

from __future__ import annotations

import os
from typing import Any

import click

from acc_hooks.base import claims
from acc_hooks.cli.output import has_terminal
from acc_hooks.hosts import locate_store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.registry import KINDS


def here() -> ProjectStores:
    place = locate_store.place_at(os.getcwd())
    if not claims.exist(place.settings):
        return place
    from acc_hooks.sync.origin import presence

    if locate_store.is_run_by_agent():
        place.write_as(presence.origin_of(locate_store.agents_session(), place.claimant))
    elif has_terminal():
        _take_as_users(place)
    return place


def _take_as_users(place: ProjectStores) -> None:
    """The user has chosen where it goes, so nothing is held for the project that they happen to be in."""
    for store in place.synced:
        store.writer = store.for_user().writer


store_option = click.option(
    "--store",
    "name_of_store",
    metavar="NAME",
    help="By default, the one that claims this project, or the personal one.",
)


def aimed_at(name: str | None) -> ProjectStores:
    """For a command's `--store` option."""
    place = here()
    if name:
        place.aim_at(place.memory_named(name))
        if not locate_store.is_run_by_agent():
            _take_as_users(place)
    return place


class StoreName(click.Choice[str]):
    """A kind of store, or the name of one store that applies here."""

    def __init__(self) -> None:
        super().__init__(list(KINDS))

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"[{'|'.join(KINDS)}|NAME]"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value not in KINDS and here().named([value]):
            return str(value)
        if value not in KINDS:
            names = dict.fromkeys([*KINDS, *(store.name for store in here().known)])
            self.fail(f"{value!r} is not one of {', '.join(map(repr, names))}.", param, ctx)
        return super().convert(value, param, ctx)


def note_saved(place: ProjectStores, file: str) -> None:
    """Have the hooks tell the user of a note that an agent has saved. At a terminal, they saved it themselves."""
    from acc_hooks.recall import saved

    if not has_terminal():
        saved.record(place.root, file)
