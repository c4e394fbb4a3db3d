"""One note in full, with its age, links and backlinks."""

from dataclasses import asdict
from typing import Any

from acc_hooks import secrets
from acc_hooks.recall import listing
from acc_hooks.recall.cache import lookups
from acc_hooks.stores import lookup
from acc_hooks.stores.base import Store


def show(stores: list[Store], name: str) -> dict[str, Any]:
    """A link's value is None where that note is not written. Agents call this too, so secrets are redacted."""
    found = lookup.find(stores, name)
    note = found.note
    about: dict[str, Any] = {
        "store": found.store.name,
        "path": note.path,
        "file": found.file,
        "age_days": None,
    }
    for item in listing.listed(found.store, found.linked.notes):
        if item.path == note.path:
            about = asdict(item)
            break
    return {
        **about,
        "came_with_project": found.store.lives_in_project,
        "authors": lookups.other_authors(found.store, note.path),
        "contents": secrets.redacted(note.source),
        "links": found.linked.links(note),
        "backlinks": [other.path for other in found.linked.backlinks(note.path)],
    }
