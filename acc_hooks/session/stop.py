"""A turn or a session has ended: hand the sync to a detached worker. A turn never waits for it."""

from __future__ import annotations

import time

from acc_hooks.hosts.events import Event, Reply
from acc_hooks.session import inbox, syncing
from acc_hooks.sync import views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.stores.place import Place


def _end_session(event: Event, place: Place) -> None:
    from acc_hooks.session import exit_wait

    began = time.time()
    awaited = exit_wait.awaited(event, place)
    syncing.start_those_due(place, last_chance=True)
    exit_wait.wait(event, place, awaited, began)


def respond(event: Event, place: Place) -> Reply:
    inbox.collect(event, place)
    if place.personal:
        views.touch(place.personal.root, event.session, ended=event.ends_session)
    news = syncing.news_for_user(syncing.problems(place)) if event.can_tell_user else ""
    if event.ends_session:
        _end_session(event, place)
    else:
        syncing.start_those_due(place)
    return Reply(message=news)
