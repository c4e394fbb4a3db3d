"""Deliver offers to the context that an event came from."""

from __future__ import annotations

from acc_hooks.base import paths
from acc_hooks.recall import delivery, ledger, usage
from acc_hooks.stores.local.finding import MEMORY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.hosts.events import Event
    from acc_hooks.recall.offers import Offer
    from acc_hooks.stores.place import Place


def remember_views(event: Event, place: Place, shown: list[str]) -> None:
    """Tell the sync which of the personal store's indexes this session now has in its context."""
    inner = [path for file in shown if place.personal and (path := paths.relative(file, place.personal_root))]
    if inner:
        from acc_hooks.sync import views

        views.record(place.personal_root, event.session, inner)


def give(event: Event, place: Place, offers: list[Offer], room: int) -> str:
    if not offers or not event.can_inject:
        return ""
    with ledger.opened(event.session, event.agent) as record:
        delivered = delivery.deliver(offers, place, record, room)
    usage.count([item.offer.file for item in delivered if item.offer.is_note])
    remember_views(
        event, place, [item.offer.file for item in delivered if item.in_full and not item.offer.is_note]
    )
    return delivery.wording(delivered)


def mark_read(event: Event, place: Place, read: list[str]) -> None:
    """What the agent has read or written by itself need not be delivered."""
    roots = [*place.synced_roots, *(store.root for store in place.routed)]
    notes = [f for f in read if f.endswith(MEMORY) or any(paths.relative(f, root) for root in roots)]
    if notes:
        with ledger.opened(event.session, event.agent) as record:
            for file in notes:
                ledger.mark(record, file, file)
