"""A folder of notes, whichever kind of store it is."""

from __future__ import annotations

import os

from acc_hooks.base import files, limits, paths, scan, text
from acc_hooks.base.isolation import Isolated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from acc_hooks.notes.note import Note

PERSONAL, GRAPH, LOCAL, PLANS = "personal", "graph", "local", "plans"


def is_note_path(path: str) -> bool:
    return path[-3:].lower() == ".md" and not path.startswith(".") and "/." not in path


class Skipped(Exception):
    """A file that we do not read. The text says why."""


class Store:
    def __init__(self, kind: str, root: str) -> None:
        self.kind = kind
        self.root = root

    def file(self, path: str) -> str:
        return os.path.join(self.root, path)

    def all_stamps(self) -> dict[str, int]:
        """Every file, with a number that changes when it does."""
        return scan.stamps(self.root)

    def holds_note(self, path: str) -> bool:
        return is_note_path(path)

    def note_paths(self, found: dict[str, int] | None = None) -> list[str]:
        return sorted(filter(self.holds_note, self.all_stamps() if found is None else found))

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
        if text.is_unreadable(data):
            raise Skipped("it is not text")
        return text.readable(data)

    def text(self, path: str) -> str:
        return files.read_text(paths.contained(self.root, path))

    def edit(self, path: str, change: Callable[[str], str]) -> bool:
        """Change a file's text, or create the file. The caller holds `locks.writing`."""
        return files.edit(paths.inside(self.root, path), change)

    def read_all(self) -> tuple[dict[str, Note], dict[str, str]]:
        """The notes and indexes by path, and the reason for each file that was skipped."""
        from acc_hooks.base.progress import tracked
        from acc_hooks.notes.note import Note

        notes, skipped = {}, {}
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
        for path in listed[limits.NOTES_PER_STORE :][:1]:
            skipped[path] = f"it and all after it are past the limit of {limits.NOTES_PER_STORE:,} notes"
        return notes, skipped
