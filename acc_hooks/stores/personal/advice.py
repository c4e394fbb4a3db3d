"""What the personal store tells the agent: at the start, and after the agent has written to it."""

from __future__ import annotations

import shlex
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


def _where_project_notes_go(store: Store, checkout: Checkout) -> tuple[str, str]:
    """A sentence, and the name of the project's domain."""
    layout = indexes.as_first_read(store)
    home = domains.home_for_project(layout, checkout.identities(), checkout.name)
    sentence = (
        f"A note about this project belongs in {store.file(home.folder)}, "
        f"with its index line in {store.file(home.index)}"
    )
    if home.row:
        return f"{sentence}, which needs this router row in {layout.root}: {home.row}", home.name
    return f"{sentence}.", home.name


def guidance(store: Store, checkout: Checkout, inbox: str) -> list[str]:
    general = f"- What is learned about the user, and their own observations, goes in {store.root}: one fact a file."
    is_in_a_project = checkout.git_dir and paths.relative(checkout.root, store.root) is None
    if is_in_a_project:
        sentence, domain = _where_project_notes_go(store, checkout)
        lines = [
            f"{general} {sentence}",
            f'  `acc remember "FACT" --cues "CUE; CUE" --domain {shlex.quote(domain)}` does all of that. '
            "Without `--domain`, the note applies everywhere.",
        ]
    else:
        lines = [general, '  `acc remember "FACT" --cues "CUE; CUE"` writes the note and its index line.']
    return [*lines, _CUES, *_about_inbox(inbox)]


def _about_inbox(inbox: str) -> list[str]:
    if not inbox:
        return []
    return [
        f"  If the sandbox does not allow that, write the fact to a new Markdown file in {inbox}/ "
        "(optional frontmatter: description, type, domain, cues, commands, guard). A hook moves it into the store."
    ]


def guidance_when_claimed(store: Store, inbox: str) -> list[str]:
    how = "Save a new note as usual: a hook moves it and its index line there."
    if inbox:
        how = '`acc remember "FACT" --cues "CUE; CUE"` writes there.'
    claimed = (
        f'- What is learned in this project belongs to the store "{store.name}", in {store.root}. {how} '
        'To correct one there, use `acc edit NOTE --text "FACT"`. '
        "Leave personal notes as they are: an edit from here is held."
    )
    return [claimed, _CUES, *_about_inbox(inbox)]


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
