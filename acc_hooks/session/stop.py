"""A turn or a session has ended: hand the sync to a detached worker. A turn never waits for it."""

import time

from acc_hooks.hosts.base import Reply
from acc_hooks.hosts.events import Event
from acc_hooks.recall.finding import turn
from acc_hooks.session import background_sync, notices
from acc_hooks.session.capture import asked
from acc_hooks.session.writes import inbox
from acc_hooks.stores.locate import ProjectStores


def _end_session(event: Event, place: ProjectStores) -> None:
    from acc_hooks.session import exit_wait, picks

    picks.drop(event.session)
    began = time.time()
    awaited = exit_wait.awaited(event, place)
    background_sync.start_those_due(place, last_chance=True)
    exit_wait.wait(event, place, awaited, began)
    exit_wait.tell_of_unpushed(event, place)


def respond(event: Event, place: ProjectStores) -> Reply:
    turn.end(event.session)
    saved = inbox.move_in(event, place).saved
    reply = Reply()
    if event.can_tell_user:
        lines = [
            background_sync.news_for_user(background_sync.problems(place)),
            notices.of_waiting_notes(event, place),
        ]
        reply.message = notices.added_to(
            "\n".join(filter(None, lines)), event, place, notices.of_saved(place, saved)
        )
    if event.ends_session:
        _end_session(event, place)
    else:
        background_sync.start_those_due(place)
        reply.go_on = asked.at_stop(event, place)
    return reply
