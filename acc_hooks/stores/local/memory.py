"""One boundary's memory file: read it, append to it, empty it."""

from __future__ import annotations

import os

from acc_hooks.base import encoding, files, locks, paths, text
from acc_hooks.base.checkout import git_root
from acc_hooks.base.errors import AccError
from acc_hooks.base.project_git import ProjectGit
from acc_hooks.notes import secrets
from acc_hooks.notes.note import utc
from acc_hooks.stores.local import boundaries, entries, project_config
from acc_hooks.stores.local.boundaries import MEMORY


def standing_heading(section: str) -> str:
    name = entries.standing_name(section)
    if name is None:
        raise AccError(f"{section} is not a standing heading.", f"They are: {', '.join(entries.STANDING)}.")
    return name


def add_ignore_line(folder: str) -> bool:
    def with_line(source: str) -> str:
        lines = text.to_lines(source)
        mentions = [line.strip() for line in lines if line.strip().lstrip("!").removeprefix("**/") == MEMORY]
        # The last rule wins, and one that starts with `!` stops the file from being ignored.
        if mentions and not mentions[-1].startswith("!"):
            return source
        return text.from_lines([*lines, MEMORY])

    return files.edit(paths.inside(folder, ".gitignore"), with_line)


class Memory:
    """The memory of the boundary nearest to `path`. Both `path` and `self.path` are from the project's root."""

    def __init__(self, root: str, path: str) -> None:
        self.root = root
        self.config = project_config.load(root)
        self.boundary = boundaries.boundary(root, path)
        self.path = self.boundary + MEMORY
        self.file = boundaries.memory_file(root, self.path)

    @property
    def exists(self) -> bool:
        return os.path.isfile(self.file)

    @property
    def size(self) -> int:
        if not self.exists:
            return 0
        return os.path.getsize(self.file)

    @property
    def is_utf8(self) -> bool:
        return encoding.is_utf8_text(files.read_bytes(self.file) or b"")

    @property
    def provenance(self) -> dict[str, str]:
        return {"kind": "memory", "source": self.path}

    def read(self) -> str:
        if not self.is_utf8:
            raise AccError(f"{self.path} is not UTF-8 (ACC052).", "Save it as UTF-8. It was left as it is.")
        return encoding.readable(files.read_bytes(self.file) or b"")

    def _ignore(self) -> None:
        """The root's `.gitignore` gets the line; the boundary's too, if a rule further down overrides it."""
        top = git_root(self.file)  # a submodule has rules of its own
        if top is None:
            add_ignore_line(self.root)
            return
        inner = f"./{os.path.relpath(self.file, top)}"
        for folder in dict.fromkeys((top, os.path.dirname(self.file))):
            if ProjectGit(top).attempt("check-ignore", "--quiet", "--no-index", "--", inner).status:
                add_ignore_line(folder)

    def add(self, entry: str, section: str = "", *, only_if_empty: bool = False) -> bool:
        if not text.printable(entry).strip():
            raise AccError("The entry is empty.", "Give its text as an argument, or on standard input.")
        secrets.refuse(entry)
        name = ""
        if section:
            name = standing_heading(section)

        def changed(source: str) -> str:
            if only_if_empty and source.strip():
                return source
            if name:
                return entries.with_bullet(source, name, entry)
            if self.config.timestamp_format == "date":
                return entries.with_entry(source, utc("%Y-%m-%d"), entry)
            return entries.with_entry(source, utc(), entry)

        with locks.writing(self.root):
            if only_if_empty and (files.read_bytes(self.file) or b"").strip():
                return False
            self.read()  # refuses a file that is not UTF-8
            self._ignore()
            return files.edit(self.file, changed)

    def clear(self) -> None:
        with locks.writing(self.root):
            if self.exists:
                files.write(self.file, b"")
