"""Deliver offers to the context that an event came from."""

from __future__ import annotations

from acc_hooks.base import paths
from acc_hooks.hosts.events import Event
from acc_hooks.recall import delivery, ledger, usage
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import Offer


def remember_views(event: Event, place: ProjectStores, shown: list[str]) -> None:
    """Tell the sync which indexes this session now has in its context."""
    for store in place.synced:
        inner = [paths.relative(file, store.root) for file in shown]
        if store.has_indexes and any(inner):
            from acc_hooks.sync import seen_index_lines

            seen_index_lines.record(store.root, event.session, [path for path in inner if path])


def give(event: Event, place: ProjectStores, offers: list[Offer], room: int) -> str:
    if not offers or not event.can_inject:
        return ""
    with ledger.opened(event.session, event.agent) as record:
        delivered = delivery.deliver(offers, place, record, room, event.adapter.size)
    usage.count([item.offer.file for item in delivered if item.offer.is_note])
    indexes = [item.offer.file for item in delivered if item.in_full and not item.offer.is_note]
    remember_views(event, place, indexes)
    return delivery.render(delivered)


def _holds(store: Store, file: str) -> bool:
    return store.holds_note(file.rpartition("/")[2]) and bool(paths.relative(file, store.root))


def mark_read(event: Event, place: ProjectStores, read: list[str]) -> None:
    """What the agent has read or written by itself need not be delivered."""
    notes = [file for file in read if any(_holds(store, file) for store in place.stores())]
    if notes:
        with ledger.opened(event.session, event.agent) as record:
            for file in notes:
                ledger.mark(record, file, file)
