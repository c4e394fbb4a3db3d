"""Stamp a note of any store as checked against the code."""

from functools import partial

from acc_hooks.base.errors import AccError
from acc_hooks.notes import frontmatter
from acc_hooks.notes.note import Note, utc
from acc_hooks.stores.base import Store
from acc_hooks.system import locks


def verify(store: Store, note: Note) -> tuple[str, str]:
    """Date a note today, and return the key and value that were set."""
    note.document.refuse_if_unreadable(note.path)
    if note.is_index:
        raise AccError(f"{note.path} is an index, not a note.", "Nothing was changed.")
    key, layout, is_nested = "verified", "%Y-%m-%d", True
    if store.lives_in_project and note.text("node"):  # which has room for no other key
        key, layout, is_nested = "updated", "%Y-%m", False
    value = utc(layout)
    with locks.writing(store.root):
        store.edit(note.path, partial(frontmatter.with_field, key=key, value=value, nested=is_nested))
    return key, value
