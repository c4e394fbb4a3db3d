"""Changes that remove or move notes. Each gets a commit of its own, so that it can be undone."""

from __future__ import annotations

from dataclasses import dataclass, field

from acc_hooks.base.errors import AccError
from acc_hooks.notes import secrets
from acc_hooks.stores import lookup
from acc_hooks.stores.personal import tidy, write
from acc_hooks.stores.place import Place
from acc_hooks.sync.history import undoably


@dataclass
class Forgotten:
    path: str
    linked_from: list[str]
    indexes: list[str] = field(default_factory=list)
    restorable: bool = False


def forget(place: Place, name: str) -> Forgotten:
    store = place.need_personal()
    found = lookup.find([store], name)
    note = found.linked.notes.get(found.path)
    if note and note.is_index:
        raise AccError(f"{found.path} is an index, not a note.", "Nothing was changed.")
    result = Forgotten(
        found.path, [other.path for other in found.linked.backlinks(found.path) if not other.is_index]
    )

    def remove() -> None:
        result.indexes += write.forget(store, found.path)

    try:
        undoably(store.root, place.settings, "forget", remove)
        result.restorable = not (note and secrets.find(note.source))
    except AccError:  # where nothing can be committed, the user still means it
        remove()
    return result


def apply_tidy(place: Place, plan: tidy.Plan) -> str:
    """Returns the commit."""
    store = place.need_personal()
    return undoably(store.root, place.settings, "tidy", lambda: tidy.apply(store, plan))
