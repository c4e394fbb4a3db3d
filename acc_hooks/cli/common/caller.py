"""Who runs a command, and where. That decides which stores it sees, and whose word its writes count as."""

import os
from typing import Any

import click

from acc_hooks.base.errors import AccError
from acc_hooks.claims import sessions
from acc_hooks.cli.common.output import has_terminal
from acc_hooks.hosts import locate_store
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.registry import KINDS


def _is_approved() -> bool:
    """Whether the host has just asked the user about this command, on our hook's behalf."""
    context = click.get_current_context(silent=True)
    while context and context.parent and context.parent.parent:
        context = context.parent  # `store add` goes by `store`
    asked = sessions.read(locate_store.agents_session())["commands"]
    return context is not None and context.command.name in asked


def need_users_word() -> None:
    """Refuse an agent's decision, unless the user approved it at the host's permission prompt."""
    if locate_store.is_run_by_agent() and not _is_approved():
        raise AccError("That is for the user to decide.", "Ask them to run this in a terminal of their own.")


def here(*, by_agent: bool = False) -> ProjectStores:
    place = locate_store.place_at(os.getcwd())
    if by_agent or locate_store.is_run_by_agent():
        worked_in = sessions.read(locate_store.agents_session())["projects"]
        place.learn_in(list(dict.fromkeys(worked_in + place.learned_in)))
        place.is_for_agent = True
        place.has_users_word = _is_approved()
    elif place.claimants:
        place.has_users_word = has_terminal()
    else:  # a person who types a command has chosen
        place.has_users_word = True
        if place.personal:
            place.aim_at(place.personal)
    return place


def note_opened(place: ProjectStores, stores: list[Store]) -> None:
    """An agent that names another project's store has seen that work."""
    session = locate_store.agents_session()
    claims = [place.destinations.taken_by(store.root) for store in stores if not store.applies_here]
    labels = [
        place.destinations.label_for_store(name) for name in claims if name in place.destinations.claims
    ]
    if session and labels:
        sessions.with_projects(session, labels)


store_option = click.option(
    "--store",
    "name_of_store",
    metavar="NAME",
    help="By default, the one that claims this project, or the personal one.",
)


def aimed_at(name: str | None) -> ProjectStores:
    """Return the stores as a command's `--store` option selects them."""
    place = here()
    if name:
        place.aim_at(place.memory_named(name))
        if not locate_store.is_run_by_agent():
            place.has_users_word = True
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
    from acc_hooks.recall.giving import just_saved

    if not has_terminal():
        just_saved.record(place.root, file)
