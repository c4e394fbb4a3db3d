"""Deliver offers to the context that an event came from."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from acc_hooks.base import text
from acc_hooks.git.repo_folders import git_root
from acc_hooks.hosts.base import Reply
from acc_hooks.hosts.events import Event
from acc_hooks.recall.giving import ledger
from acc_hooks.recall.giving.ledger import Ledger
from acc_hooks.stores import arrived
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import Offer
from acc_hooks.system import paths

if TYPE_CHECKING:
    from acc_hooks.recall.giving.delivery import Delivered

_AGENT_ID_CHARS = 7
_MOST_NAMES = 3
_NAME_CHARS = 48


def remember_views(event: Event, shown: list[str]) -> None:
    """Tell the sync which files this session now has in its context."""
    for file in shown:
        arrived.mark_seen(file, event.session)


def label(record: Ledger, event: Event, place: ProjectStores) -> None:
    """Note whose ledger it is, for `acc why`."""
    record["session"] = event.session
    if event.agent:
        record["agent"] = f"{event.agent_type or 'subagent'} {event.agent[:_AGENT_ID_CHARS]}"
    root = os.path.realpath(place.root)
    if root not in record["projects"]:
        record["projects"].append(root)


def note_projects(event: Event, place: ProjectStores, touched: list[str]) -> None:
    """Record the repos below this folder that files were touched in, so that later prompts bring their notes."""
    roots = {os.path.realpath(root) for root in map(git_root, touched) if root and root != place.root}
    below = [root for root in roots if paths.relative(root, place.root) and not place.syncs(root)]
    if below:
        with ledger.opened(event.session) as record:
            record["projects"] = list(dict.fromkeys(record["projects"] + below))


def announcement(event: Event, place: ProjectStores, delivered: list[Delivered]) -> str:
    """Return the line that tells the user what was recalled."""
    delivered = [item for item in delivered if not item.offer.is_retraction]
    if not delivered or not event.can_tell_user or not place.settings["recall.announce"]:
        return ""
    names = [text.one_line(text.printable(item.offer.name), _NAME_CHARS) for item in delivered]
    line = f"Recalled {', '.join(names[:_MOST_NAMES])}"
    if len(names) > _MOST_NAMES:
        line += f" and {len(names) - _MOST_NAMES} more"
    return f"acc-hooks: {line}"


def reply_with(event: Event, place: ProjectStores, offers: list[Offer], room: int) -> Reply:
    if not offers or not event.can_inject:
        return Reply()
    from acc_hooks.recall.giving import delivery, usage

    with ledger.opened(event.session, event.agent) as record:
        label(record, event, place)
        delivered = delivery.deliver(offers, place, record, room, event.adapter.size)
    usage.count([item.offer.file for item in delivered if item.offer.is_note])
    remember_views(event, [item.offer.file for item in delivered if item.in_full])
    wording = delivery.render(delivered)
    if delivered and event.adapter.folder_for_copies(event.transcript):
        from acc_hooks.session import host_copies

        host_copies.make(event, place, [item.offer.file for item in delivered])
        wording = host_copies.pointing_at_them(event, place, wording)
    return Reply(wording, announcement(event, place, delivered))


def give(event: Event, place: ProjectStores, offers: list[Offer], room: int) -> str:
    """Deliver offers to the agent, without a word to the user."""
    return reply_with(event, place, offers, room).context


def _holds(store: Store, file: str) -> bool:
    return store.holds_note(file.rpartition("/")[2]) and bool(paths.relative(file, store.root))


def mark_read(event: Event, place: ProjectStores, read: list[str]) -> None:
    """What the agent has read or written by itself need not be delivered."""
    notes = [file for file in read if any(_holds(store, file) for store in place.stores())]
    if notes:
        with ledger.opened(event.session, event.agent) as record:
            for file in notes:
                ledger.mark(record, file, file)
                if not os.path.lexists(file):
                    record["gists"].pop(file, None)
