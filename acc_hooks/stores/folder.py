"""Read and write the notes in a folder."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from acc_hooks.base import encoding, limits
from acc_hooks.stores import arrived
from acc_hooks.system import files, list_files, paths
from acc_hooks.system.time_limit import Isolated
from acc_hooks.user import user_files

if TYPE_CHECKING:
    from acc_hooks.notes.note import Note


def is_note_path(path: str) -> bool:
    is_hidden = path.startswith(".") or "/." in path
    return path.lower().endswith(".md") and not is_hidden


class Skipped(Exception):
    """A file that we do not read. The text says why."""


class NoteFolder:
    def __init__(self, root: str) -> None:
        self.root = root

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.root)

    def file(self, path: str) -> str:
        return os.path.join(self.root, path)

    def all_stamps(self) -> dict[str, int]:
        """Every file, with a number that changes when it does."""
        return list_files.stamps(self.root)

    def holds_note(self, path: str) -> bool:
        return is_note_path(path)

    def note_paths(self, found: dict[str, int] | None = None) -> list[str]:
        if found is None:
            found = self.all_stamps()
        return sorted(filter(self.holds_note, found))

    def source(self, path: str) -> str:
        file = paths.contained(self.root, path)
        if file is None:
            raise Skipped("it is a link that leads outside the store")
        try:
            data = files.read_bytes(file, limits.NOTE_BYTES)
        except OSError as error:
            raise Skipped(f"it cannot be read: {error.strerror}") from None
        if data is None:
            raise Skipped("it is not a regular file")
        if len(data) > limits.NOTE_BYTES:
            raise Skipped(f"it is over the limit of {limits.NOTE_BYTES // limits.MIB} MiB")
        if encoding.is_unreadable(data):
            raise Skipped("it is not text")
        return encoding.to_text(data)

    def text(self, path: str) -> str:
        return files.read_text(paths.contained(self.root, path))

    def has(self, path: str) -> bool:
        return os.path.exists(paths.contained(self.root, path) or "")

    def edit(self, path: str, change: Callable[[str], str]) -> bool:
        """Change a file's text, or create the file. The caller holds `locks.writing`."""
        file = paths.inside(self.root, path)
        was_informed = arrived.is_informed(file)
        is_changed = user_files.edit(file, change)
        if was_informed:
            arrived.mark_informed(file)
        return is_changed

    def create(self, path: str, data: bytes | str) -> bool:
        """Make a new file. False, and no change, if the name is taken."""
        file = paths.inside(self.root, path)
        return not os.path.lexists(file) and files.create(file, data)

    def read_all(self) -> tuple[dict[str, Note], dict[str, str]]:
        """The notes and indexes by path, and the reason for each file that was skipped."""
        from acc_hooks.base.progress import tracked
        from acc_hooks.notes.note import Note

        notes = {}
        skipped = {}
        listed = self.note_paths()
        for path in tracked(listed[: limits.NOTES_PER_STORE], f"Reading {paths.tilde(self.root)}"):
            try:
                source = self.source(path)
            except Skipped as reason:
                skipped[path] = str(reason)
                continue
            with Isolated("note", limits.FILE_SECONDS) as attempt:
                notes[path] = Note(path, source)
            if attempt.problem:
                skipped[path] = attempt.problem
        if len(listed) > limits.NOTES_PER_STORE:
            first_unread = listed[limits.NOTES_PER_STORE]
            skipped[first_unread] = (
                f"it and all after it are past the limit of {limits.NOTES_PER_STORE:,} notes"
            )
        return notes, skipped

    def notes(self) -> dict[str, Note]:
        """The notes and indexes that can be read, by path."""
        notes, _skipped = self.read_all()
        return notes
