"""Read a store's guards from its notes. Another note's `supersedes` ends none, or anyone could lift one."""

import os
from contextlib import suppress

from acc_hooks.base import limits
from acc_hooks.guards.guard import Guard
from acc_hooks.stores.base import Store
from acc_hooks.system import files


def candidates(store: Store, known: list[str]) -> list[str]:
    """List the notes whose start has the word "guard", in any encoding. That is much quicker than parsing them."""
    found = []
    for path in known:
        with suppress(OSError):
            start = files.read_bytes(os.path.join(store.root, path), limits.FRONTMATTER_BYTES) or b""
            if b"guard" in start.replace(b"\0", b"").lower():
                found.append(path)
    return found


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
    known = store.note_paths()
    wanted = candidates(store, known)
    return _parsed(store, known, wanted) if wanted else {}
