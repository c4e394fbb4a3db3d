"""A start's text that the host cannot take at that moment. It waits for the next prompt or tool call."""

from __future__ import annotations

from acc_hooks.base import text
from acc_hooks.hosts.base import Reply
from acc_hooks.hosts.events import Event
from acc_hooks.recall import ledger


def put_off(event: Event, replies: list[Reply]) -> None:
    with ledger.opened(event.session, event.agent) as record:
        record["late_start"] = text.paragraphs(*(reply.context for reply in replies))
    for reply in replies:
        reply.context = ""


def is_in_conversation(event: Event) -> bool:
    """Whether the start's text went out with a prompt, and so is still there after a resume."""
    return ledger.read(event.session)["has_late_start"]


def add_to(reply: Reply, event: Event) -> Reply:
    if not event.adapter.compaction_event or not ledger.read(event.session, event.agent)["late_start"]:
        return reply
    with ledger.opened(event.session, event.agent) as record:
        reply.context = text.paragraphs(record["late_start"], reply.context)
        record["late_start"] = ""
        record["has_late_start"] = True
    return reply
