"""One boundary's memory file: read it, append to it, empty it."""

import os

from acc_hooks import secrets
from acc_hooks.base import encoding, text
from acc_hooks.base.errors import AccError
from acc_hooks.git.checkout import Checkout
from acc_hooks.git.project import ProjectGit
from acc_hooks.git.repo_folders import git_root
from acc_hooks.notes.note import utc
from acc_hooks.stores import provenance
from acc_hooks.stores.local import boundaries, entries, project_config
from acc_hooks.stores.local.boundaries import MEMORY
from acc_hooks.system import files, locks, paths
from acc_hooks.user import user_files


def standing_heading(section: str) -> str:
    name = entries.standing_name(section)
    if name is None:
        raise AccError(f"{section} is not a standing heading.", f"They are: {', '.join(entries.STANDING)}.")
    return name


def add_ignore_line(folder: str, name: str = ".gitignore") -> bool:
    def with_line(source: str) -> str:
        lines = text.to_lines(source)
        mentions = [line.strip() for line in lines if line.strip().lstrip("!").removeprefix("**/") == MEMORY]
        # The last rule wins, and one that starts with `!` stops the file from being ignored.
        if mentions and not mentions[-1].startswith("!"):
            return source
        return text.from_lines([*lines, MEMORY])

    return user_files.edit(paths.inside(folder, name), with_line)


class Memory:
    """The memory of the boundary nearest to `path`. Both `path` and `self.path` are from the project's root."""

    def __init__(self, root: str, path: str) -> None:
        self.root = root
        self.config = project_config.load(root)
        self.boundary = boundaries.boundary(root, path)
        self.path = self.boundary + MEMORY
        self._checkout = Checkout(root)
        self._lasting_root = self._checkout.lasting_root
        self.file = boundaries.memory_file(self._lasting_root, self.path)
        self._in_worktree = ""  # a file of the same name in a linked worktree, which goes with that
        if self._lasting_root != root and os.path.isfile(boundaries.memory_file(root, self.path)):
            self._in_worktree = boundaries.memory_file(root, self.path)

    @property
    def exists(self) -> bool:
        return os.path.isfile(self.file) or bool(self._in_worktree)

    def _data(self) -> bytes:
        """Read the file's bytes. A tracked file is in every worktree, and is given once."""
        lasting = files.read_bytes(self.file) or b""
        own = files.read_bytes(self._in_worktree) if self._in_worktree else None
        if not own or own in lasting:
            return lasting
        return b"\n".join(filter(None, [lasting, own]))

    @property
    def size(self) -> int:
        return len(self._data())

    @property
    def is_utf8(self) -> bool:
        return encoding.is_utf8_text(self._data())

    @property
    def provenance(self) -> dict[str, str]:
        return {"kind": "memory", "source": self.path}

    def read(self) -> str:
        if not self.is_utf8:
            raise AccError(f"{self.path} is not UTF-8 (ACC052).", "Save it as UTF-8. It was left as it is.")
        return encoding.to_text(self._data())

    def _ignore(self) -> None:
        """The root's `.gitignore` gets the line; the boundary's too, if a rule further down overrides it."""
        # The main checkout's tracked files are not this worktree's to change.
        if self._lasting_root != self.root:
            add_ignore_line(os.path.join(self._checkout.common_dir, "info"), "exclude")
            return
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

        self.rescue()
        with locks.writing(self._lasting_root):
            if only_if_empty and self._data().strip():
                return False
            self.read()  # refuses a file that is not UTF-8
            self._ignore()
            return user_files.edit(self.file, changed)

    def rescue(self) -> bool:
        """Move lessons that were written into a linked worktree to the file that outlives it."""
        if not self._in_worktree or not self.is_utf8 or provenance.came_with_project(self._in_worktree):
            return False
        with locks.writing(self._lasting_root):
            self._ignore()
            user_files.edit(self.file, lambda _: encoding.to_text(self._data()))
            user_files.remove(self._in_worktree, moved_to=self.file)
        self._in_worktree = ""
        return True

    def clear(self) -> None:
        with locks.writing(self._lasting_root):
            for file in filter(os.path.isfile, (self.file, self._in_worktree)):
                user_files.replace(file, b"")
