"""A folder in the project where a sandboxed agent can leave a note. A hook moves it into the store.

Its name comes from the session's id, so a cloned project cannot bring notes of its own along in it.
"""

from __future__ import annotations

import os

from acc_hooks.base import files, paths
from acc_hooks.base.errors import AccError
from acc_hooks.hosts.events import NO_SESSION, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.notes.note import Note
    from acc_hooks.stores.locate import ProjectStores


def folder_for(session: str, working_folder: str) -> str:
    """Under the folder that the agent works in, which is what its sandbox lets it write."""
    return os.path.join(working_folder, f".acc-inbox-{paths.key(session)[-16:]}")


def folder_of(event: Event, place: ProjectStores) -> str:
    return folder_for(event.session, place.folder)


def offered_to(event: Event, place: ProjectStores) -> str:
    """The inbox's folder, or "" where none is needed. Without a session's id, a project could guess its name."""
    if not event.adapter.needs_inbox or event.session == NO_SESSION:
        return ""
    return folder_of(event, place)


def _only_lists(note: Note) -> bool:
    """Whether it is an index that has nothing but headings and links."""
    from acc_hooks.notes import index

    lines = [line for line in note.source.splitlines() if line.strip() and not line.startswith("#")]
    return note.path.lower() == index.ROOT.lower() and all(map(index.links_in, lines))


class Collected:
    def __init__(self) -> None:
        self.saved: list[str] = []  # the files in the store
        self.said: list[str] = []  # a line for the agent about each note


def move_in(event: Event, place: ProjectStores) -> Collected:
    """A note that is refused stays where it is."""
    result = Collected()
    folder = folder_of(event, place)  # even where none is offered: a command that a sandbox refuses names it
    is_there = os.path.isdir(folder) and not os.path.islink(folder)
    if not place.personal or not is_there or event.session == NO_SESSION:
        return result
    from acc_hooks.notes.note import Note
    from acc_hooks.stores.personal import write

    for name in files.names_in(folder):
        file = os.path.join(folder, name)
        source = "" if os.path.islink(file) else files.read_text(file)
        note = Note(name, source)
        if _only_lists(note):
            files.remove(file)
            result.said.append(f"{name} is not needed: each note gets its index line by itself.")
            continue
        draft = write.Draft(
            note.body,
            note.name,
            note.text("description"),
            note.type or "project",
            note.text("domain"),
            note.items("paths"),
            note.items("keywords"),
            note.cues,
            note.items("commands"),
            note.items("repos"),
            note.text("recall"),
            note.text("guard").lower(),
            note.supersedes,
        )
        try:
            # Forced, because a repeat is a smaller harm than a note left behind in the project.
            saved = write.remember(place, draft, by_agent=True, force=True)[0]
        except AccError as error:
            result.said.append(f"{file} was not saved to memory. {error.message} {error.hint}")
        else:
            files.remove(file)
            result.saved.append(place.need_target().file(saved))
            result.said.append(f"{name} was saved to memory as {place.need_target().file(saved)}.")
    is_in_turn = bool(event.calls)  # some agents' tools cannot write a further note if the folder is gone
    if not files.names_in(folder) and not is_in_turn:
        os.rmdir(folder)
    return result
