"""The user has sent a prompt."""

from __future__ import annotations

from acc_hooks.hosts.base import CAP, Reply
from acc_hooks.hosts.events import Event
from acc_hooks.recall import catalog, routing
from acc_hooks.session import deliver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.stores.locate import ProjectStores


def respond(event: Event, place: ProjectStores) -> Reply:
    if not event.prompt:
        return Reply()
    offers = routing.route(place, routing.Work(event.prompt), catalog.hook_deadline())
    attached = [file for file in routing.mentioned_files(place, event.prompt) if file.endswith(".md")]
    deliver.mark_read(event, place, attached)
    return deliver.reply_with(event, place, offers, CAP)
