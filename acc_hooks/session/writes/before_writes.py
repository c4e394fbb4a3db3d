"""An agent is about to write to a store. A new note is sent to its own, and any other stray write needs the user."""

import os

from acc_hooks.base import text
from acc_hooks.claims import sessions, setup_file
from acc_hooks.hosts.base import HELD, Reply
from acc_hooks.hosts.events import Call, Event
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note, labelled
from acc_hooks.session.writes import inbox
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.folder import is_note_path
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory.answers import described
from acc_hooks.stores.memory.filing import Filing
from acc_hooks.system import files, paths

_DECLINED = "declined"  # in place of the id of the call that the user was asked about
_LISTED = "It gets its index line there by itself."


def _ask(event: Event, call: Call, about: str) -> None:
    """Note the question. If the call is reported as done, the user has said yes."""
    with sessions.opened(event.session) as record:
        record["asked"][about] = call.id


def stop_stray_write(event: Event, place: ProjectStores, call: Call, store: Store, about: str) -> Reply:
    """Ask the user, or refuse and say where to write. `about` is the file, or the store's folder."""
    project = place.lesson_project.name if place.lesson_project else "this project"
    reason = f"{HELD}: this would put text from {project} in {described(store)}."
    lessons = place.lessons or store
    folder = inbox.offered_to(event, place) or lessons.root
    advice = (
        f"What is learned here belongs in {folder}/: write it there as a note. If it is about the user, or holds "
        "for all their projects, give it `type: user`. To read a note of another store, use your file tools."
    )
    if not store.holds_memories:
        advice = (
            "Tell the user. `acc config set plans.claim STORE` gives the plans to a named store's projects."
        )
    if not event.adapter.can_ask_user():
        return Reply(f"This call did not run. {advice}", refusal=reason)
    _ask(event, call, about)
    return Reply(f"The user is asked whether this call may run. If not: {advice}", question=reason)


def _new_note(call: Call, file: str, path: str) -> Note | None:
    content = call.input.get("content")
    if not isinstance(content, str) or not is_note_path(path) or os.path.lexists(file):
        return None
    return None if index.has_index_name(path) and index.is_index(path, content) else Note(path, content)


def _added_text(call: Call, file: str) -> str:
    """The lines that a write or an edit would add. It is "" for a call of another form."""
    before = call.input.get("old_string", files.read_text(file))
    after = call.input.get("new_string", call.input.get("content"))
    if not isinstance(before, str) or not isinstance(after, str):
        return ""
    known = {*text.to_lines(before), *text.to_lines(files.read_text(file)), index.EMPTY.strip()}
    return text.from_lines([line for line in text.to_lines(after) if line.strip() and line not in known])


class _Write:
    def __init__(self, event: Event, place: ProjectStores, call: Call, store: Store, file: str) -> None:
        self.event = event
        self.place = place
        self.call = call
        self.store = store
        self.file = file
        self.path = paths.relative(file, store.root) or ""
        self.filing = Filing(place, event.session, event.agent)
        self.is_stray = store is not place.lessons and not place.accepts(store, place.learned_in)

    def _input_for(self, target: Store, file: str, note: Note) -> dict[str, object]:
        content = labelled(note.source, self.place.labels_for(target, self.place.learned_in))
        return {**self.call.input, "file_path": file, "content": content}

    def _was_declined(self) -> bool:
        """The agent tries a note again, so the user has turned it down once."""
        with sessions.opened(self.event.session) as record:
            if self.file in record["asked"]:
                record["asked"][self.file] = _DECLINED
            return self.file in record["asked"]

    def _offer_to_personal(self, personal: Store, note: Note) -> Reply:
        file = self.filing.reserve(self.file, personal, note)
        _ask(self.event, self.call, self.file)
        summary = text.printable(text.one_line(note.description, 200))
        question = (
            f'{HELD}: "{summary}" is about you, or all your projects. Save it in {described(personal)}?'
        )
        context = (
            f"acc-hooks: The user is asked whether this note may be saved as {file}. {_LISTED} "
            "If they decline, write it again, and it stays on this machine."
        )
        return Reply(context, new_input=self._input_for(personal, file, note), question=question)

    def _send_to_own_store(self, note: Note) -> Reply:
        lessons = self.place.need_target()
        file = self.filing.reserve(self.file, lessons, note)
        context = f"acc-hooks: This project's notes have their own folder, so this one is saved as {file}. {_LISTED}"
        reply = Reply(context, new_input=self._input_for(lessons, file, note))
        reply.permits = not self.event.is_planning
        return reply

    def _of_new_note(self, note: Note) -> Reply:
        personal = self.place.personal
        is_at_work = personal is not None and not self.place.accepts(personal, self.place.learned_in)
        may_ask = note.is_about_the_user and is_at_work and self.event.adapter.can_ask_user()
        if personal and may_ask and not self._was_declined():
            return self._offer_to_personal(personal, note)
        if self.is_stray:
            return self._send_to_own_store(note)
        if not self.filing.sent_to(self.file):
            self.filing.note_sent(self.file, self.file)
        reply = self._in_place()
        new_input = self._input_for(self.store, self.file, note)
        if new_input != self.call.input:
            reply.new_input = new_input
        return reply

    def _in_place(self) -> Reply:
        """Permit a note in any store that applies here, as the host does in its own memory folder."""
        reply = Reply()
        if self.store is self.place.lessons:
            self.place.need_target()
        applies = self.store is self.place.lessons or (
            self.store.applies_here and not self.store.is_read_only
        )
        is_contained = paths.contained(self.store.root, self.path) is not None
        may_permit = self.event.adapter.can_permit and not self.event.is_planning
        memory = self.event.adapter.native_memory(self.event.launch_folder)
        is_free_already = (
            memory and memory.uses(self.store.root) and os.path.realpath(memory.folder) == memory.folder
        )
        reply.permits = (
            may_permit and applies and is_contained and is_note_path(self.path) and not is_free_already
        )
        return reply

    def _has_gone_to_another_store(self, target: str) -> bool:
        sent = self.filing.sent_to(os.path.join(os.path.dirname(self.file), target))
        return os.path.isfile(sent) and self.place.holder_of(sent) is not self.store

    def _lines_of_sent_notes(self) -> Reply | None:
        """An index line for a note that the agent has just saved is put beside it, in place of a stray write."""
        added = _added_text(self.call, self.file)
        if not self.is_stray and not any(map(self._has_gone_to_another_store, index.targets(added))):
            return None
        followed = self.filing.follow(self.file, added, moved_only=not self.is_stray)
        if not followed:
            return None
        where = ", ".join(dict.fromkeys(followed.values()))
        is_all = len(followed) == len(text.to_lines(added))
        rest = "Nothing more is needed." if is_all else "The rest of this call did not run."
        context = f"The line for {', '.join(followed)} is now in {where}, beside its note. {rest}"
        return Reply(context, refusal=f"{HELD}: the index line went to {paths.tilde(where)}, with its note.")

    def reply(self) -> Reply:
        is_ignored = (
            self.is_stray and protection.of(self.store.root, [self.path]).get(self.path) == protection.IGNORED
        )
        if is_ignored:
            return Reply()  # it never leaves this machine
        if self.path == setup_file.NAME:
            return stop_stray_write(self.event, self.place, self.call, self.store, self.file)
        note = _new_note(self.call, self.file, self.path)
        if note and self.store.holds_memories and self.event.adapter.can_redirect:
            return self._of_new_note(note)
        followed = self._lines_of_sent_notes() if index.has_index_name(self.path) else None
        if followed:
            return followed
        if self.is_stray:
            return stop_stray_write(self.event, self.place, self.call, self.store, self.file)
        return self._in_place()


def respond(event: Event, place: ProjectStores, call: Call) -> Reply:
    """Redirect or stop a file tool's write to the wrong store. One stray file stops a whole patch."""
    reply = Reply()
    for file in call.files:
        store = place.holder_of(os.path.realpath(file)) or place.holder_of(file)
        if store:
            reply = _Write(event, place, call, store, file).reply()
        if reply.refusal or reply.question:
            return reply
    return reply if len(call.files) == 1 else Reply()
