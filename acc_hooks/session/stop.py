"""A turn or a session has ended: hand the sync to a detached worker, and return at once."""

from __future__ import annotations

from acc_hooks.hosts.events import Event, Reply
from acc_hooks.session import inbox, syncing
from acc_hooks.sync import views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.stores.place import Place


def respond(event: Event, place: Place) -> Reply:
    inbox.collect(event, place)
    if place.personal:
        views.touch(place.personal.root, event.session, ended=event.ends_session)
    news = syncing.news_for_user(syncing.problems(place)) if event.can_tell_user else ""
    syncing.start_those_due(place, last_chance=event.ends_session)
    return Reply(message=news)
