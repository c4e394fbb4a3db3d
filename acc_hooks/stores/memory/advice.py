"""What the personal store tells the agent: at the start, and after the agent has written to it."""

from collections.abc import Iterator

from acc_hooks.git.checkout import Checkout
from acc_hooks.notes import guard
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note
from acc_hooks.stores import indexes
from acc_hooks.stores.base import StartIndex, Store, Written
from acc_hooks.stores.checks import note_rules
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.memory import domains
from acc_hooks.system import paths


def start_indexes(store: Store, checkout: Checkout, mode: str, *, host_has_index: bool) -> list[StartIndex]:
    """List the indexes that a session starts with. `mode` is the setting `start.index`."""
    layout = indexes.as_first_read(store)
    found = []
    if mode != "never":
        host_loads_it = mode == "auto" and host_has_index and layout.root == index.ROOT
        found.append(
            StartIndex(layout.root, f"{store.name.capitalize()} memory index", host_loads_it=host_loads_it)
        )
    own = domains.of_project(layout, checkout.identities(), checkout.name)
    for path in dict.fromkeys(domain.index for domain in own):
        found.append(StartIndex(path, f"{store.name.capitalize()} memory for this project"))
    return found


def remarks_on(store: Store, written: Written) -> Iterator[str]:
    for file in written.files:
        path = paths.relative(file, store.root)
        if not path or not store.holds_note(path):
            continue
        note = Note(path, store.text(path))
        if note.source and note_rules.is_fact(note):
            yield from _remarks_on_note(store, note, written)


def _remarks_on_note(store: Store, note: Note, written: Written) -> Iterator[str]:
    file = store.file(note.path)
    yield from (f"{file}: {fault}" for fault in guard.faults(note))
    if note.text("expires") and not note.expires_at:
        yield f"{file}: `expires` must be a date, as YYYY-MM-DD."
    twin = written.similar_note(store, note)
    if twin:
        yield f"{file} is a near-duplicate of {store.file(twin.path)}. If it replaces that, remove that one."
    layout = StoreIndexes(store, names={note.path: note.name})
    unrouted = None if store.is_for_one_project else domains.started_for(layout, written.checkout)
    if unrouted and not note.path.startswith(unrouted.folder):
        unrouted = None
    if note.path not in layout.listed and not note.is_superseded and not note.is_expired:
        if unrouted:
            home = unrouted.index
        else:
            home = layout.home_of(note.path)
        line = index.line_for(note.title, index.relative(home, note.path), "SUMMARY")
        yield f"{file} is not indexed yet. It needs a line in {store.file(home)}: {line}"
    if unrouted:
        yield f"{store.file(layout.root)} needs this router row, or other projects get the note too: {unrouted.row}"
