"""What the personal store tells the agent: at the start, and after the agent has written to it."""

from __future__ import annotations

from collections.abc import Iterator

from acc_hooks.base import paths
from acc_hooks.base.checkout import Checkout
from acc_hooks.notes import guard, index
from acc_hooks.notes.note import Note
from acc_hooks.stores import check_notes, indexes
from acc_hooks.stores.base import StartIndex, Store, Written
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.personal import domains

_CUES = (
    "  Give each note frontmatter `cues`: four phrases for when it should come up (task, symptom, synonyms)."
)


def start_indexes(store: Store, checkout: Checkout, mode: str, *, host_has_index: bool) -> list[StartIndex]:
    """`mode` is the setting `start.index`."""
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


def _where_project_notes_go(store: Store, home: domains.Home) -> str:
    sentence = (
        f"A note about this project belongs in {store.file(home.folder)}, "
        f"with its index line in {store.file(home.index)}"
    )
    if home.row:
        return f"{sentence}, which needs this router row in {indexes.as_first_read(store).root}: {home.row}"
    return f"{sentence}."


def guidance(store: Store, checkout: Checkout, inbox: str) -> list[str]:
    """It asks for a file to be written. Unlike a command, that needs no approval and works in a sandbox."""
    general = f"- What is learned about the user, and their own observations, goes in {store.root}: one fact a file."
    domain = ""
    if checkout.git_dir and paths.relative(checkout.root, store.root) is None:
        home = domains.home_for_project(indexes.as_first_read(store), checkout.identities(), checkout.name)
        domain = home.name
        if not inbox:
            general += f" {_where_project_notes_go(store, home)}"
    how = (
        _about_inbox(inbox, domain) if inbox else "  Write the note and its index line with your file tools."
    )
    return [general, how, _CUES]


def _about_inbox(inbox: str, domain: str = "") -> str:
    only_here = f", `domain: {domain}` if it is only about this project" if domain else ""
    return (
        f"  To save a note, write it as a new Markdown file in {inbox}/ (make the folder first; optional "
        f"frontmatter: description, type, commands, guard, `supersedes: NAME` to correct a note{only_here}). "
        "A hook moves it into the store."
    )


def guidance_when_claimed(store: Store, inbox: str) -> list[str]:
    claimed = (
        f'- What is learned in this project belongs to the store "{store.name}", in {store.root}. '
        'To correct a note there, use `acc edit NOTE --text "FACT"`. '
        "Leave personal notes as they are: an edit from here is held."
    )
    how = (
        _about_inbox(inbox)
        if inbox
        else "  Save a new note as usual: a hook moves it and its index line there."
    )
    return [claimed, how, _CUES]


def how_to_save(store: Store, checkout: Checkout, inbox: str) -> str:
    """By writing a file, which needs no permission and works in a sandbox."""
    cues = "with `cues` (four phrases for when it should come up) in its frontmatter"
    domain = ""
    folder = ""
    if checkout.git_dir and paths.relative(checkout.root, store.root) is None:
        home = domains.home_for_project(indexes.as_first_read(store), checkout.identities(), checkout.name)
        domain = f", and `domain: {home.name}` if it is only about this project"
        folder = f", or in {store.file(home.folder)} if it is only about this project"
    if inbox:
        return f"save it as a Markdown file in {inbox}/, {cues}{domain}."
    if not store.is_loaded_by_host:
        return (
            f'save it as a new note, {cues}. A hook moves it to the store "{store.name}", in {store.root}/.'
        )
    return f"save it as a note in {store.root}/{folder}, {cues}, and add its index line."


def remarks_on(store: Store, written: Written) -> Iterator[str]:
    for file in written.files:
        path = paths.relative(file, store.root)
        if not path or not store.holds_note(path):
            continue
        note = Note(path, store.text(path))
        if note.source and check_notes.is_fact(note):
            yield from _remarks_on_note(store, note, written)


def _remarks_on_note(store: Store, note: Note, written: Written) -> Iterator[str]:
    file = store.file(note.path)
    yield from (f"{file}: {fault}" for fault in guard.faults(note))
    twin = written.similar_note(store, note)
    if twin:
        yield f"{file} is a near-duplicate of {store.file(twin.path)}. One merged note would serve better."
    layout = StoreIndexes(store, names={note.path: note.name})
    unrouted = domains.started_for(layout, written.checkout)
    if unrouted and not note.path.startswith(unrouted.folder):
        unrouted = None
    if note.path not in layout.listed and not note.is_superseded:
        if unrouted:
            home = unrouted.index
        else:
            home = layout.home_of(note.path)
        line = index.line_for(note.title, index.relative(home, note.path), "hook")
        yield f"{file} is not indexed yet. It needs a line in {store.file(home)}: {line}"
    if unrouted:
        yield f"{store.file(layout.root)} needs this router row, or other projects get the note too: {unrouted.row}"
