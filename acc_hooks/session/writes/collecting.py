"""Move the notes of an inbox into the store. A file goes only once its text is saved."""

import os
from contextlib import suppress

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.hosts.events import Event
from acc_hooks.notes import markdown
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.notes.note import Note
from acc_hooks.recall.cache import lookups
from acc_hooks.session.writes import relay
from acc_hooks.stores.folder import is_note_path
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import write
from acc_hooks.stores.memory.filing import Filing
from acc_hooks.system import files, list_files, locks, paths
from acc_hooks.user import user_files

_LOCK_SECONDS = 5


def _draft(note: Note) -> write.Draft:
    return write.Draft(
        body=note.body,
        name=note.name,
        description=note.text("description"),
        type=note.type or "project",
        domain=note.text("domain"),
        paths=note.items("paths"),
        keywords=note.items("keywords"),
        cues=note.cues,
        commands=note.items("commands"),
        repos=note.items("repos"),
        recall=note.text("recall"),
        guard=note.text("guard").lower(),
        expires=note.text("expires"),
        supersedes=note.supersedes,
    )


def _beyond_listings(filing: Filing, file: str, source: str) -> str:
    """Give the saved notes their lines from an index. Returns whatever else it says that is new, or ""."""
    for target in filing.follow(file, source, moved_only=True):
        source = index_lines.without_entry(source, target)
    known = {
        line
        for each in StoreIndexes(filing.place.need_target()).indexes.values()
        for line in text.to_lines(each)
    }
    new = [line for line in text.to_lines(source) if line not in known or markdown.heading(line)]
    says_more = any(line.strip() and not markdown.heading(line) for line in new)
    return text.from_lines(new) if says_more else ""


def _is_copy(saved: Note, note: Note) -> bool:
    """Tell whether a note has been imported already, with all that it says."""
    has_its_keys = all(saved.values.get(key) == value for key, value in note.values.items())
    return bool(note.body) and (saved.stem, saved.body) == (note.stem, note.body) and has_its_keys


def _save(event: Event, place: ProjectStores, file: str) -> str:
    """Save one file of the inbox. Returns its path in the store, or "" if there is nothing to save yet."""
    filing = Filing(place, event.session, "")
    source = "" if os.path.islink(file) else files.read_text(file)
    if source and index.has_reserved_name(file):
        if event.calls:
            return ""  # it waits for the turn's end, since the notes that it lists may still come
        source = _beyond_listings(filing, file, source)
        if not source:
            user_files.remove(file)
            return ""
    note = Note(os.path.basename(file), source)
    copies = [each.path for each in lookups.alike(place.need_target(), note) if _is_copy(each, note)]
    # Forced, because a near repeat is a smaller harm than a note left behind in the project.
    path = copies[0] if copies else write.remember(place, _draft(note), by_agent=True, force=True)[0]
    saved = place.need_target().file(path)
    filing.note_sent(file, saved)
    user_files.remove(file, moved_to=saved)
    return saved


def collect(event: Event, place: ProjectStores, folder: str) -> tuple[list[str], list[str]]:
    """Save an inbox's notes. Returns the new files, and a line for the agent about each. A refused one stays."""
    is_hosts = folder == event.adapter.own_memory_folder(event.transcript)
    there = place.at(place.folder if is_hosts else os.path.dirname(folder))
    there.is_for_agent = True
    there.learn_in(place.learned_in)
    saved = []
    with locks.locked(paths.state("locks", "inboxes"), _LOCK_SECONDS, "collecting notes"):
        said = [] if is_hosts else relay.run_all(event, folder)
        for name in sorted(list_files.stamps(folder), key=lambda name: (index.has_reserved_name(name), name)):
            file = os.path.join(folder, name)
            if name.endswith(relay.ENDING) or (is_hosts and ("/" in name or not is_note_path(name))):
                continue
            try:
                new_file = _save(event, there, file)
            except AccError as error:
                said.append(f"{file} was not saved to memory. {error.message} {error.hint}")
                continue
            if new_file:
                saved.append(new_file)
                said.append(f"{name} was saved to memory as {new_file}.")
        # Within a turn, some agents' tools cannot write a further note if the folder is gone.
        if not event.calls:
            for inner, _, _ in os.walk(folder, topdown=False):
                with suppress(OSError):
                    os.rmdir(inner)
    return saved, said
