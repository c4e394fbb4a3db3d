"""Tickets, ready to be delivered."""

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.notes.note import Note
from acc_hooks.stores import provenance
from acc_hooks.stores.base import Store
from acc_hooks.stores.offers import ASKED_FOR, MOST_NOTES, Offer
from acc_hooks.stores.plans.tickets import Ticket

_REMARK_CHARS = 400


def _offer(store: Store, note: Note, what: str) -> Offer:
    ticket = Ticket(note)
    why = f"{what} names {ticket.key}"
    offer = Offer("plan", store.file(note.path), why, ASKED_FOR, note.body or "(empty)", note.description)
    offer.cut = ticket.fitted
    offer.is_note = True
    offer.is_by_others = True
    offer.author = "this user or their tracker"
    fields = [f"{key}: {note.text(key)}" for key in ticket.SHOWN if note.text(key)]
    offer.remark = provenance.quoted(text.one_line("; ".join(fields), _REMARK_CHARS))
    return offer


def for_tickets(store: Store, mentioned: list[str], what: str) -> list[Offer]:
    """Offer the plans of the mentioned tickets. `what` names the text that mentions them."""
    notes = [Note(path, store.text(path)) for path in mentioned[:MOST_NOTES]]
    return [_offer(store, note, what) for note in notes if note.source and not secrets.find(note.source)]
