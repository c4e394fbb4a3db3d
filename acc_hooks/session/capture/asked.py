"""The user asks for something to be remembered, and the turn may end without a note."""

from __future__ import annotations

from typing import TYPE_CHECKING

from acc_hooks.hosts.events import Event
from acc_hooks.recall.giving import ledger
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import list_files

if TYPE_CHECKING:
    from acc_hooks.stores.offers import Offer

_GUARD = " If it forbids a command or an edit, add `commands` or `paths`, and `guard: warn` (or `ask`, or `block`)."


def _state_of_stores(place: ProjectStores) -> str:
    listed = [store for store in place.stores() if store.is_routed or store.is_synced]
    return " ".join(list_files.fingerprint(store.all_stamps()) for store in listed)


def how_to_save(event: Event, place: ProjectStores) -> str:
    from acc_hooks.session.capture import guidance
    from acc_hooks.session.writes import inbox

    return guidance.how_to_save(place, inbox.offered_to(event, place))


def _expect(event: Event, state: str) -> None:
    """Record that a note is owed, with the stores' `state`. "" says that none is."""
    if ledger.read(event.session, event.agent)["owed"] != state:
        with ledger.opened(event.session, event.agent) as record:
            record["owed"] = state


def at_prompt(event: Event, place: ProjectStores, offers: list[Offer]) -> str:
    """Return a line that asks the agent for a note, if the prompt calls for one. `offers` match the prompt."""
    from acc_hooks.notes.words import requests

    kind = requests.kind_of(event.prompt) if place.settings["capture.nudge"] else ""
    how = how_to_save(event, place) if kind else ""
    is_owed = how and kind == requests.EXPRESS
    _expect(event, _state_of_stores(place) if is_owed else "")
    if not how:
        return ""
    line = f"acc-hooks: If this is meant to last beyond the session, {how}"
    if requests.may_forbid(event.prompt):
        line += _GUARD
    close = [offer.file for offer in offers if offer.is_note and not offer.from_project]
    if close:
        line += f" {close[0]} is close: if it is about the same thing, correct it and write no second note."
    return " ".join(line.splitlines())


def settle(event: Event) -> None:
    """The agent has saved something where a store's state does not show it."""
    if not event.agent:
        _expect(event, "")


def at_stop(event: Event, place: ProjectStores) -> str:
    """What gives the agent one more turn; "" for none."""
    state = ledger.read(event.session)["owed"]
    if not state or not event.ends_turn:
        return ""
    _expect(event, "")
    has_been_struck_off = not ledger.read(event.session)["owed"]  # or else every stop would ask again
    may_ask = has_been_struck_off and not event.is_extra_turn and not event.is_planning
    if not may_ask or not place.settings["capture.nudge"] or state != _state_of_stores(place):
        return ""
    if not event.adapter.is_attended():  # the extra turn's text would replace the answer
        return ""
    # The user sees this too. The prompt's reminder has said how to save.
    return "acc-hooks: The user asked for something to be remembered. Save a note, unless one says it."
