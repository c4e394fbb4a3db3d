"""Read a store's guards from its notes. Another note's `supersedes` ends none, or anyone could lift one."""

import os
import time

from acc_hooks.base import limits
from acc_hooks.guards.guard import Guard
from acc_hooks.stores.base import Store
from acc_hooks.system import files, paths, records

_SETTLING_NANOSECONDS = 2 * 10**9  # within one tick of a coarse clock, a file can change and keep its stamp


def _may_guard(store: Store, path: str) -> bool:
    """Tell whether a note's start has the word "guard", in any encoding. That is much quicker than parsing it."""
    try:
        start = files.read_bytes(os.path.join(store.root, path), limits.FRONTMATTER_BYTES) or b""
    except OSError:
        return True  # so that it is tried again
    return b"guard" in start.replace(b"\0", b"").lower()


def candidates(store: Store, stamps: dict[str, int]) -> list[str]:
    """List the notes that may have a guard. One that had none is not read again until it changes."""
    file = paths.cache("unguarded", paths.store_key(store.root))
    unguarded = records.load(file, stamps={})["stamps"]
    settled_before = time.time_ns() - _SETTLING_NANOSECONDS
    changed = [path for path, stamp in stamps.items() if unguarded.get(path) != stamp]
    found = {path for path in changed if store.holds_note(path) and _may_guard(store, path)}
    settled = {path: stamp for path, stamp in stamps.items() if stamp < settled_before and path not in found}
    if settled != unguarded:
        records.keep(file, {"stamps": settled})
    return sorted(found)


def _parsed(store: Store, known: list[str], wanted: list[str]) -> dict[str, Guard]:
    from acc_hooks import secrets
    from acc_hooks.git import remotes
    from acc_hooks.notes import globs, guard
    from acc_hooks.notes.note import Note
    from acc_hooks.shell.patterns import Pattern
    from acc_hooks.stores.indexes import StoreIndexes

    notes = [Note(path, store.text(path)) for path in wanted]
    notes = [
        note for note in notes if guard.level_of(note) and not guard.is_retired(note) and not note.is_index
    ]
    if not notes:
        return {}
    layout = StoreIndexes(store, known)
    found: dict[str, Guard] = {}
    for note in notes:
        if layout.is_archived(note.path):
            continue
        commands, exempt_commands = note.entries("commands")
        blanked = [secrets.redacted(command).replace(secrets.REDACTED, "*") for command in commands]
        guarded_paths, exempt_paths = note.entries("paths")
        own_repos = [remotes.identity(repo) for repo in " ".join(note.items("repos")).split()]
        found[note.path] = {
            "level": guard.level_of(note, came_with_project=store.lives_in_project),
            "repos": " ".join(own_repos or layout.repos_of(note.path)),
            "commands": {command: " ".join(Pattern(command).needles()) for command in blanked},
            "paths": {glob: globs.needle(glob) for glob in guarded_paths[: limits.GLOBS_PER_FILE]},
            "exempt_commands": list(map(secrets.redacted, exempt_commands)),
            "exempt_paths": exempt_paths,
            "expires_at": note.expires_at,
        }
    return found


def guards_in(store: Store) -> dict[str, Guard]:
    stamps = store.all_stamps()
    wanted = candidates(store, stamps)
    return _parsed(store, store.note_paths(stamps), wanted) if wanted else {}
