"""The user has sent a prompt."""

from __future__ import annotations

from acc_hooks.hosts.events import Event, Reply
from acc_hooks.hosts.known import CAP
from acc_hooks.recall import catalog, routing
from acc_hooks.session import giving

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.stores.place import Place


def respond(event: Event, place: Place) -> Reply:
    if not event.prompt:
        return Reply()
    offers = routing.route(place, routing.Work(event.prompt), catalog.hook_deadline())
    attached = [file for file in routing.mentioned_files(place, event.prompt) if file.endswith(".md")]
    giving.mark_read(event, place, attached)
    return Reply(giving.give(event, place, offers, CAP))
