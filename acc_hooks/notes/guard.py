"""A note's `guard`: what it asks for, and why it could never act."""

import math
from collections.abc import Iterator
from itertools import chain

from acc_hooks.notes import globs
from acc_hooks.notes.guard_levels import LEVELS, WARN
from acc_hooks.notes.note import Note
from acc_hooks.shell import patterns

_SYSTEM_FOLDERS = (
    "/home/",
    "/Users/",
    "/root/",
    "/etc/",
    "/tmp/",
    "/var/",
    "/opt/",
    "/mnt/",
    "/srv/",
    "/workspace",
)
_OFF = ("", "none", "off", "false", "no")


def level_of(note: Note, *, came_with_project: bool = False) -> str:
    """Return the level at which a note guards, or "". Someone else's note must not stop the user's work."""
    stated = note.text("guard").lower()
    if stated not in LEVELS:
        return ""
    return WARN if came_with_project else stated


def faults(note: Note) -> Iterator[str]:
    """A sentence for the guard, or for each of its triggers, that can never match."""
    stated = note.text("guard")
    if not stated and note.text("guards").lower() in LEVELS:
        yield "The key is `guard`, and not `guards`."
    if stated.lower() in _OFF:
        return
    if stated.lower() not in LEVELS:
        yield f"`guard: {stated}` is none of {', '.join(LEVELS)}."
    if not note.entries("commands")[0] and not note.entries("paths")[0]:
        yield "The guard has no `commands` or `paths`."
    yield from _faults_of_entries(note)


def _faults_of_entries(note: Note) -> Iterator[str]:
    for key in ("commands", "paths"):
        guarded, exceptions = note.entries(key)
        if exceptions and not guarded:
            yield f"The guard's `{key}` has only exceptions."
    for command in chain(*note.entries("commands")):
        fault = patterns.fault(command)
        if fault:
            yield f"The guarded command `{command}` {fault}."
    for glob in chain(*note.entries("paths")):
        is_outside = glob.startswith(("~", "../", "$", *_SYSTEM_FOLDERS))
        if is_outside or not globs.to_regex(glob):
            yield f"The guarded path `{glob}` is no glob from the repo's root."


def is_retired(note: Note) -> bool:
    return note.is_superseded or note.is_expired or note.text("status").lower() == "archived"


def loses_a_repo(old: list[str], new: list[str]) -> bool:
    """Tell whether a limit to some repos has become narrower. An empty one stands for all."""
    return bool(new) and not (old and set(old) <= set(new))


def weakens(old: Note, new: Note | None) -> bool:
    """Tell whether a change may let a call through that the old note held. None stands for the note's removal."""
    if not level_of(old) or is_retired(old):
        return False
    if new is None or not level_of(new) or is_retired(new):
        return True
    for key in ("commands", "paths"):
        (had, exempted), (has, exempts) = old.entries(key), new.entries(key)
        if set(had) - set(has) or set(exempts) - set(exempted):
            return True
    is_milder = LEVELS.index(level_of(new)) < LEVELS.index(level_of(old))
    ends_sooner = (new.expires_at or math.inf) < (old.expires_at or math.inf)
    return is_milder or loses_a_repo(old.items("repos"), new.items("repos")) or ends_sooner
