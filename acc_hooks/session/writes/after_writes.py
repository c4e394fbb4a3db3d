"""An agent has written to a synced store. Record where that was learned, and file its new notes."""

import os

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.claims import sessions
from acc_hooks.hosts.events import Call, Event
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note
from acc_hooks.stores import arrived
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import filing
from acc_hooks.system import log, paths

_DONE = "Nothing more is needed."


def _has_written_it_all(call: Call, note: Note) -> bool:
    """Tell whether this call wrote the whole note, so that it has no other session's text."""
    return "content" in call.input or all(line in call.script for line in text.to_lines(note.body))


class Writes:
    """The notes that a batch of calls wrote. `remarks` are for the agent."""

    def __init__(self, event: Event, place: ProjectStores, renamed: list[str]) -> None:
        self._renamed = renamed
        self._place = place
        self._session = event.session
        self._asked = sessions.read(event.session)["asked"]
        self._filing = filing.Filing(place, event.session, event.agent)
        self.remarks: list[str] = []

    def _say(self, remark: str) -> None:
        if f"acc-hooks: {remark}" not in self.remarks:
            self.remarks.append(f"acc-hooks: {remark}")

    def lead_to_filed_note(self, file: str) -> None:
        """Say where a note is that the agent has sought at its old path. A write there then corrects it."""
        filed = self._filing.filed_as(file)
        if filed:
            self._filing.note_sent(file, filed, is_sought=True)
            self._say(f"{file} does not exist. That note is {filed}: read and correct it there.")

    def _is_new_note(self, store: Store, path: str) -> bool:
        file = store.file(path)
        if (
            not store.holds_memories
            or not store.holds_note(path)
            or os.path.islink(file)
            or file in self._renamed
        ):
            return False
        if not store.text(path).strip() or index.is_index(path, store.text(path)):
            return False
        return paths.is_same(self._filing.sent_to(file), file) or filing.committed_text(store, path) is None

    def _file_new_note(self, call: Call, store: Store, path: str, *, may_stay: bool) -> str:
        place = self._place
        note = Note(path, store.text(path))
        if not may_stay and not _has_written_it_all(call, note):
            return store.file(path)
        target = store if may_stay else place.need_target()
        file = self._filing.file_note(store, path, target)
        if not may_stay or not note.learned_in:
            self._filing.label(file)
        if file != store.file(path):
            why = "is about this project" if target is store else "belongs to this project's store"
            rest = _DONE
            if file in self._filing.replaced:
                rest = "It has replaced the note that was there, which `acc restore` brings back."
            elif os.path.basename(file) != os.path.basename(path):
                namesake = os.path.join(os.path.dirname(file), os.path.basename(path))
                rest = (
                    f"{namesake} has that name already. If yours corrects it, edit that one and remove yours."
                )
            self._say(f"{store.file(path)} {why}, so it is now {file}, with its index line. {rest}")
        return file

    def _settle(self, call: Call, store: Store, path: str, *, is_approved: bool) -> str:
        place = self._place
        may_stay = is_approved or store is place.lessons or place.accepts(store, place.learned_in)
        if store.is_routed and index.has_index_name(path):
            for index_file in self._filing.file_lines(store, path):
                self._say(f"What was added to {store.file(path)} is now in {index_file}. {_DONE}")
        elif self._is_new_note(store, path):
            file = self._file_new_note(call, store, path, may_stay=may_stay)
            if file != store.file(path):
                return file
        if not may_stay and not index.has_index_name(path):
            self._say(
                f"{store.file(path)} is withheld until the user decides, since it is not this project's store."
            )
        return store.file(path)

    def add(self, call: Call, file: str) -> str:
        """Take in one written file, and return its path after filing."""
        place = self._place
        is_approved = any(
            asked == call.id and paths.overlap(file, about) for about, asked in self._asked.items()
        )
        was_redirected = (
            call.writes and not os.path.lexists(file) and os.path.isfile(self._filing.sent_to(file))
        )
        if was_redirected:  # the host reports the path that the agent gave
            file = self._filing.sent_to(file)
        store = place.holder_of(file)
        path = paths.relative(os.path.realpath(file), store.root) if store else ""
        if store is None or not path:
            return file
        is_patch = call.writes and "content" not in call.input  # which leaves the rest of the file as it is
        if is_patch or arrived.has_seen_all(file, self._session):
            arrived.mark_informed(file)
        try:
            place.opened(store, place.lesson_project)
            place.has_users_word = is_approved
            place.record_writes(store, [path] if os.path.lexists(file) else [])
            if was_redirected:
                self._filing.list_note(file)
                return file
            return self._settle(call, store, path, is_approved=is_approved)
        except (AccError, OSError) as error:
            # The file stays where it is, and is withheld if it does not belong there.
            log.failure("filing", error)
            return file
        finally:
            place.has_users_word = False
