"""A row of the catalog as an offer."""

import zlib

from acc_hooks.base import text
from acc_hooks.recall.cache.database import Catalog, NoteRow
from acc_hooks.recall.cache.schema import INDEX
from acc_hooks.stores.offers import Offer, cut_at_line


def gist_of(note: NoteRow) -> int:
    """Return a checksum of what a note says, which a new cue or date leaves as it is."""
    return zlib.crc32(f"{note['description']}\n{note['excerpt']}".encode("utf-8", "replace"))


def author_of(note: NoteRow) -> str:
    return note["authors"] or ("this user" if note["is_own"] else "an author not yet known")


def from_catalog(catalog: Catalog, note_id: int, why: str, rank: float, *, sure: bool = True) -> Offer:
    """One that is not `sure` is only a pointer."""
    note = catalog.note(note_id)
    store = catalog.store
    offer = Offer(f"{store.name} note", store.file(note["path"]), why, rank, summary=note["description"])
    offer.is_weak = not sure
    if sure:
        offer.body = note["excerpt"] or note["description"]
    offer.dated = note["dated"] or offer.dated
    offer.true_at = min(offer.true_at, offer.dated + note["date_slack"])
    offer.cites = note["cites"].split()
    offer.from_project = store.lives_in_project
    if store.may_be_shared:
        offer.is_by_others = not note["is_own"]
        offer.author = author_of(note)
    if note["role"] == INDEX:
        offer.kind = "domain index" if store.is_loaded_by_host else f"{store.name} domain index"
        offer.cut = cut_at_line
        offer.needs_verifying = False
        return offer
    offer.is_note = True
    offer.gist = gist_of(note)
    offer.learned_in = note["learned_in"]
    offer.terms = set(note["body"].split())
    offer.needs_verifying = offer.is_foreign or not note["is_instruction"]
    if not _opens_with(offer.body, offer.summary):
        offer.headline = offer.summary
    return offer


def _opens_with(body: str, summary: str) -> bool:
    return summary.removesuffix("…").casefold() in text.one_line(body[: 2 * len(summary)]).casefold()
