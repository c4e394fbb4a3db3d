"""What is found by its address and needs no catalog: local notes by folder, and plans by key."""

from __future__ import annotations

import os

from acc_hooks.base import paths, text
from acc_hooks.recall import provenance
from acc_hooks.recall.offers import ASKED_FOR, TAGGED, Offer
from acc_hooks.recall.triggers import MOST_NOTES
from acc_hooks.stores.local import finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.stores.place import Place
    from acc_hooks.stores.store import Store


def _local_offer(root: str, path: str, folder: str) -> Offer | None:
    from acc_hooks.notes import secrets
    from acc_hooks.stores.local import entries

    file = paths.contained(root, folder + finding.MEMORY)
    if not file or os.path.islink(file) or not (source := entries.readable(file)).strip():
        return None
    why = f"{path} is under {folder or 'the project root'}"
    offer, boundary = (
        Offer("local notes", file, why, TAGGED + len(folder) / 1000),
        finding.boundary(root, path),
    )
    offer.from_project = provenance.came_with_project(file)
    if len(folder) < len(boundary):
        # Its own key, so that the notes still come in full when a file at their level is touched.
        offer.key, offer.summary = f"above {file}", "notes on an enclosing folder"
        return offer
    offer.body, offer.cut = secrets.redacted(source), entries.fitted
    for contract in finding.contracts(root, path)[:1]:
        offer.remark = f"The contract for this folder is {os.path.join(root, contract)}."
    return offer


def local_notes(root: str, path: str) -> list[Offer]:
    """The notes at the file's boundary, and pointers to those further up."""
    present = (
        f for f in finding.folders_above(root, path) if os.path.isfile(os.path.join(root, f, finding.MEMORY))
    )
    return [offer for folder in present if (offer := _local_offer(root, path, folder))]


def _plan_offer(store: Store, path: str, what: str) -> Offer | None:
    from acc_hooks.notes import secrets
    from acc_hooks.notes.note import Note
    from acc_hooks.stores.plans.tickets import Ticket

    if not (source := store.text(path)) or secrets.find(source):
        return None
    ticket = Ticket(note := Note(path, source))
    offer = Offer("plan", store.file(path), f"{what} names {ticket.key}", ASKED_FOR, note.body or "(empty)")
    offer.summary, offer.cut, offer.is_note = note.description, ticket.fitted, True
    offer.remark = text.one_line(
        "; ".join(f"{key}: {note.text(key)}" for key in ticket.SHOWN if note.text(key)), 400
    )
    return offer


def plans(place: Place, source: str, what: str) -> list[Offer]:
    """The plans whose keys are in `source`, which `what` names."""
    if not place.plans or "-" not in source:
        return []
    from acc_hooks.stores.plans import keys

    found = keys.mentioned(place.plans.root, source)[:MOST_NOTES]
    return [offer for path in found if (offer := _plan_offer(place.plans, path, what))]
