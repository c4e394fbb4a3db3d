"""A start's text that the host cannot take at that moment. It waits for the next prompt or tool call."""

import copy
from collections.abc import Callable

from acc_hooks.base import text
from acc_hooks.hosts.base import Reply
from acc_hooks.hosts.events import Event
from acc_hooks.recall.giving import ledger
from acc_hooks.stores.locate import ProjectStores


def _notice_summary(event: Event, place: ProjectStores) -> None:
    """Start the session anew if a summary has replaced all that it was given."""
    summary = event.adapter.last_summary(event.transcript)
    if not summary or summary == ledger.read(event.session)["summary"]:
        return
    from acc_hooks.session.starting import start

    with ledger.opened(event.session) as record:
        record["summary"] = summary
    restart = copy.copy(event)
    restart.is_compaction = True
    start.replies(restart, place, 1)


def around(respond: Callable[[Event, ProjectStores], Reply], event: Event, place: ProjectStores) -> Reply:
    """The reply to a prompt or a tool call, after the text that has been waiting."""
    _notice_summary(event, place)
    reply = respond(event, place)
    if ledger.read(event.session, event.agent)["late_start"]:
        with ledger.opened(event.session, event.agent) as record:
            reply.context = text.paragraphs(record["late_start"], reply.context)
            record["late_start"] = ""
            record["has_late_start"] = True
    return reply
