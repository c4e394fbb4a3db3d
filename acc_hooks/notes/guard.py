"""A note's `guard`: what it asks for, and why it could never act."""

from collections.abc import Iterator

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
    if not note.items("commands") and not note.items("paths"):
        yield "The guard has no `commands` or `paths`."
    for command in note.items("commands"):
        fault = patterns.fault(command)
        if fault:
            yield f"The guarded command `{command}` {fault}."
    for glob in note.items("paths"):
        is_outside = glob.startswith(("~", "../", "$", *_SYSTEM_FOLDERS))
        if is_outside or not globs.to_regex(glob):
            yield f"The guarded path `{glob}` is no glob from the repo's root."
