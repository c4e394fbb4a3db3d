"""Find what has become of the notes that a context was given."""

import os
import time

from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.cache.schema import ARCHIVED, EXPIRED, NOTE, SUPERSEDED, TRIGGERED
from acc_hooks.recall.finding.offers import from_catalog, gist_of
from acc_hooks.stores.offers import CORRECTED, Offer
from acc_hooks.system import paths


def _retraction(catalog: Catalog, file: str, fate: str) -> Offer:
    why = f"it has {fate} since you were given it"
    offer = Offer(f"{catalog.store.name} note", file, why, CORRECTED, summary="No longer rely on this note")
    offer.dated = time.time()
    offer.needs_verifying = False
    offer.is_retraction = True
    return offer


def of_given(catalog: Catalog, given: dict[str, int]) -> list[Offer]:
    """Offer each corrected note anew, and take back those that no longer hold. `given` has each file's gist."""
    offers = []
    for file, gist in given.items():
        path = paths.relative(file, catalog.store.root)
        if not path:
            continue
        notes = catalog.notes("path = ?", path)
        if not os.path.lexists(file):
            namesakes = catalog.notes("instr('/' || path || '/', ?)", f"/{os.path.basename(path)}/")
            notes = [note for note in namesakes if gist_of(note) == gist]  # it has only moved
        if not notes and not os.path.lexists(file):
            offers.append(_retraction(catalog, file, "been forgotten or renamed"))
        elif notes and notes[0]["role"] in (EXPIRED, SUPERSEDED, ARCHIVED):
            fate = EXPIRED if notes[0]["role"] == EXPIRED else f"been {notes[0]['role']}"
            offers.append(_retraction(catalog, file, fate))
        elif notes and notes[0]["role"] in (NOTE, TRIGGERED) and gist_of(notes[0]) != gist:
            offers.append(
                from_catalog(catalog, notes[0]["id"], "it was corrected since you were given it", CORRECTED)
            )
    return offers
