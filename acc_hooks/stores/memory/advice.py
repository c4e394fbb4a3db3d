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

_CUES = (
    "  Give each note frontmatter `cues`: four phrases for when it should come up, and globs for its files."
)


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


def _where_project_notes_go(store: Store, home: domains.Home) -> str:
    sentence = (
        f"A note about this project belongs in {store.file(home.folder)}, "
        f"with its index line in {store.file(home.index)}"
    )
    if home.row:
        return f"{sentence}, which needs this router row in {indexes.as_first_read(store).root}: {home.row}"
    return f"{sentence}."


def _has_domain(store: Store, checkout: Checkout) -> bool:
    is_in_store = paths.relative(checkout.root, store.root) is not None
    return checkout.is_project and not is_in_store and not store.is_for_one_project


def guidance(store: Store, checkout: Checkout, inbox: str) -> list[str]:
    """Tell the agent how to save a note: as a file, which needs no approval and works in a sandbox."""
    general = f"- What is learned about the user, and their own observations, goes in {store.root}: one fact a file."
    if inbox:
        return [general, _about_inbox(inbox), _CUES]
    if _has_domain(store, checkout):
        home = domains.home_for_project(indexes.as_first_read(store), checkout.identities(), checkout.name)
        general += f" {_where_project_notes_go(store, home)}"
    return [general, "  Write the note and its index line with your file tools.", _CUES]


def _about_inbox(inbox: str) -> str:
    return (
        f"  To save a note, write it as a new Markdown file in {inbox}/ (optional "
        "frontmatter: description, commands, guard, `supersedes: NAME` to correct a note, `type: feedback` if it "
        "holds in other projects too). A hook moves it into the store."
    )


def guidance_apart(store: Store, where: str, inbox: str) -> list[str]:
    """Tell the agent of a project whose notes go to another store. `where` leads up to that store's folder."""
    apart = (
        f"- What is learned in this project {where} {store.root}. "
        "Write nothing in the personal store from here. "
        "Give a note about the user, or a preference for all projects, `type: user`: the user decides on it."
    )
    how = "  Write and correct notes and their index lines in that folder, with your file tools."
    return [apart, _about_inbox(inbox) if inbox else how, _CUES]


def how_to_save(store: Store, checkout: Checkout, inbox: str) -> str:
    """Say in a phrase which file to write for a new note."""
    cues = "with `cues` (four phrases for when it should come up, and globs for its files) in its frontmatter"
    if inbox:
        return (
            f"save it as a Markdown file in {inbox}/, {cues}, and `type: feedback` if it holds elsewhere too."
        )
    folder = ""
    if _has_domain(store, checkout):
        home = domains.home_for_project(indexes.as_first_read(store), checkout.identities(), checkout.name)
        folder = f", or in {store.file(home.folder)} if it is only about this project"
    return f"save it as a note in {store.root}/{folder}, {cues}, and add its index line."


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
        line = index.line_for(note.title, index.relative(home, note.path), "hook")
        yield f"{file} is not indexed yet. It needs a line in {store.file(home)}: {line}"
    if unrouted:
        yield f"{store.file(layout.root)} needs this router row, or other projects get the note too: {unrouted.row}"
