"""The one way to replace or delete a user's file. Bytes that are saved nowhere else get a copy first."""

import errno
import os
import stat
from collections.abc import Callable

from acc_hooks.base import encoding
from acc_hooks.base.errors import AccError
from acc_hooks.system import files
from acc_hooks.user import copies

_ANY_WRITE_PERMISSION = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_CANNOT_BE_REPLACED = (errno.EBUSY, errno.EXDEV, errno.EACCES, errno.EPERM, errno.EROFS)


def _is_committed(file: str, data: bytes) -> bool:
    from acc_hooks.git.project import ProjectGit

    folder, name = os.path.split(file)
    try:
        answer = ProjectGit(folder).attempt("cat-file", "blob", f"HEAD:./{name}")
    except AccError:  # git is not installed
        return False
    return not answer.status and answer.out == data


def _secure(file: str, old: bytes, successor: bytes) -> None:
    """Keep a copy of `old`, unless a commit has it, or `successor` has all its lines in their order."""
    remaining = iter(successor.splitlines())  # each search goes on from where the last one stopped
    is_carried_on = all(line in remaining for line in old.splitlines())
    if not is_carried_on and not _is_committed(file, old):
        copies.keep(file, old)


def secure(file: str) -> None:
    """Keep a copy of a file that a tool is about to replace, because we have sent it there."""
    _secure(file, files.read_bytes(file) or b"", b"")


def _supersede(file: str, old: bytes, new: bytes | None, elsewhere: bytes = b"") -> bool:
    """Put `new` in the place of `old`, or nothing for None. False, and no change, if the file has moved on.

    Agents hold no lock. So the file stays open, and is read again once it has lost its name.
    """
    _secure(file, old, new or elsewhere)
    staged = "" if new is None else files.stage(os.path.dirname(file), new, files.mode_of(file))
    try:
        with open(file, "rb") as replaced:
            current = replaced.read()
            if not current.startswith(old):
                return False
            if staged:
                os.replace(staged, file)
            else:
                os.unlink(file)
            replaced.seek(0)
            last = replaced.read()
    except FileNotFoundError:
        return False
    finally:
        if staged:
            files.remove(staged)
    if last != old and staged and last.startswith(old):
        files.append(file, last.removeprefix(old))
    elif last != old:
        copies.keep(file, last)
    return True


def _change(file: str, new_content: Callable[[bytes], bytes]) -> bool:
    """Replace a file's content, and return whether it changed. A symlink stays one, and the mode is kept."""
    file = os.path.realpath(file)
    while True:
        old = files.read_bytes(file)
        new = new_content(old or b"")
        if new == (old or b""):
            return False
        if old is None:
            if files.create(file, new):
                return True
            open(file, "rb").close()  # raises if what holds the name is no file
        elif _supersede(file, old, new):
            return True


def edit(file: str, change: Callable[[str], str]) -> bool:
    """Apply `change` to a file's text (empty if missing), keeping its encoding and line ends."""

    def edited(data: bytes) -> bytes:
        if data and encoding.is_unreadable(data):
            hint = "If it is encrypted, unlock it first."
            raise AccError(f"{file} is not text, and was left as it is.", hint)
        old = encoding.to_text(data)
        new = change(old)
        return data if new == old else encoding.encode_like(data, new)

    return _change(file, edited)


def replace(file: str, data: bytes) -> None:
    if not _change(file, lambda _: data) and not os.path.exists(file):
        files.create(file, data)


def remove(file: str, moved_to: str = "") -> None:
    """Delete a file, or a link and not what it leads to. `moved_to` is the file that has its text now."""
    if os.path.islink(file):
        os.unlink(file)
        return
    elsewhere = files.read_bytes(moved_to) if moved_to else None
    while (old := files.read_bytes(file)) is not None:
        if _supersede(file, old, None, elsewhere or b""):
            return


def replace_settings(file: str, data: bytes) -> None:
    """Write a settings file. A read-only one is refused, and one that is mounted by itself is written in place."""
    mode = files.mode_of(file)
    if mode is not None and not mode & _ANY_WRITE_PERMISSION:
        raise PermissionError(errno.EACCES, "It is read-only", file)
    try:
        replace(file, data)
    except OSError as error:
        if mode is None or error.errno not in _CANNOT_BE_REPLACED:
            error.filename = file  # and not our temporary file
            raise
        with open(file, "r+b") as opened:
            _secure(file, opened.read(), data)
            opened.seek(0)
            opened.write(data)
            opened.truncate()
            os.fsync(opened.fileno())
