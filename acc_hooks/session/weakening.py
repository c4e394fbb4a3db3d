"""An agent is about to change a note that has a guard. Only the user may weaken or remove that."""

import os

from acc_hooks.base import english, text
from acc_hooks.claims import sessions
from acc_hooks.guards.guard import Guard
from acc_hooks.hosts.base import HELD, Reply
from acc_hooks.hosts.events import Call, Event
from acc_hooks.notes import guard
from acc_hooks.notes.indexes import index, router
from acc_hooks.notes.links import Names
from acc_hooks.notes.note import Note
from acc_hooks.session.writes import before_commands
from acc_hooks.shell import runs
from acc_hooks.shell.programs import program_of
from acc_hooks.shell.runs import Run
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.system import paths, program_name

_HARMLESS_OPTIONS = {"--text", "--description", "--cues", "--keywords", "--recall", "--json", "--help", "-h"}


def _text_after(call: Call, before: str) -> str | None:
    """Return what a file tool would leave in a file; None if the call does not tell."""
    if isinstance(call.input.get("content"), str):
        return str(call.input["content"])
    edits = call.input.get("edits")
    for edit in edits if isinstance(edits, list) else [call.input]:
        old, new = (edit.get(key) if isinstance(edit, dict) else None for key in ("old_string", "new_string"))
        if not isinstance(old, str) or not isinstance(new, str) or old not in before:
            return None
        before = before.replace(old, new)
    return before


def _named(notes: dict[str, Note], names: list[str]) -> list[str]:
    known = Names((path, note.name) for path, note in notes.items())
    return [
        path for name in names for path in known.candidates(name) or known.candidates(os.path.basename(name))
    ]


def _rerouted(store: Store, guarded: list[str], new_index: Note) -> list[str]:
    """Find the guards that an index's new router rows would limit to fewer repos."""
    before = StoreIndexes(store)
    after = StoreIndexes(store)
    after.indexes[new_index.path] = new_index.source
    after.domains = router.domains(after.indexes, lambda path: after.indexes.get(path, ""))
    return [path for path in guarded if guard.loses_a_repo(before.repos_of(path), after.repos_of(path))]


def _by_file_tool(store: Store, notes: dict[str, Note], call: Call) -> list[str]:
    found = []
    for path in filter(None, (paths.relative(os.path.realpath(file), store.root) for file in call.files)):
        after = _text_after(call, store.text(path))
        new = None if after is None else Note(path, after)
        if path in notes and guard.weakens(notes[path], new):
            found.append(path)
        if new and index.has_index_name(path):
            found += _rerouted(store, list(notes), new)
    return found


def _by_our_command(notes: dict[str, Note], words: list[str]) -> list[str]:
    """Find the guards that a command of ours may weaken. The command itself makes sure, and refuses unless approved."""
    options = {word.partition("=")[0] for word in words if word.startswith("-") and " " not in word}
    is_harmless_edit = words[:1] == ["edit"] and options and options <= _HARMLESS_OPTIONS
    if words[:1] not in (["edit"], ["forget"], ["restore"]) or is_harmless_edit or "--help" in options:
        return []
    return _named(notes, words[1:])


def _by_shell(store: Store, notes: dict[str, Note], script: str, found: list[Run]) -> list[str]:
    written = runs.written(found)
    named = [
        path for path in notes if any(paths.relative(store.file(path), file) is not None for file in written)
    ]
    if before_commands.may_write_unseen(store, script, found):
        named += [path for path in notes if os.path.basename(path) in script]
    return named


def respond(event: Event, guards: dict[Store, dict[str, Guard]], call: Call) -> Reply:
    script, found = before_commands.parsed(call)
    ours = [run.words[1:] for run in found if program_of(run.words[0]) in program_name.LINKED]
    weakened = []
    for store, own in guards.items():
        notes = {path: Note(path, store.text(path)) for path in own}
        named = _by_shell(store, notes, script, found) + (
            _by_file_tool(store, notes, call) if call.writes else []
        )
        for words in ours if event.adapter.can_ask_user() else []:
            if _by_our_command(notes, words):
                named += _by_our_command(notes, words)
                sessions.note_asked(event.session, words[0])
        weakened += [
            f"{paths.tilde(store.file(path))} ({own[path]['level']})" for path in dict.fromkeys(named)
        ]
    if not weakened:
        return Reply()
    reason = text.printable(
        f"{HELD}: this may weaken or remove the guard in {english.abbreviated_list(weakened)}."
    )
    if event.adapter.can_ask_user():
        return Reply(question=reason)
    return Reply(
        "This call did not run. Only the user may weaken a guard. Tell them what is needed.", refusal=reason
    )
