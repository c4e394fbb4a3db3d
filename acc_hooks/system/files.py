"""Read and write files. A reader sees the old content or the new, never half.

`write` and `remove` are for our own files. A user's file is changed through `user_files`.
"""

import os
import stat

from acc_hooks.base import encoding, limits
from acc_hooks.base.errors import AccError
from acc_hooks.system import paths, posix

TEMP_PREFIX = ".acc-tmp-"


def read_bytes(path: str, limit: int = -1) -> bytes | None:
    """Read a regular file, or return None. With a limit, one byte past it is read, to show the excess."""
    try:
        descriptor = os.open(path, posix.OPEN_WITHOUT_WAITING)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            return None
        with open(descriptor, "rb", closefd=False) as file:
            if limit < 0:
                return file.read()
            return file.read(limit + 1)
    finally:
        os.close(descriptor)


def read_text(path: str | None) -> str:
    """A note's text; empty if it is missing, unreadable, binary or over the size limit."""
    try:
        data = read_bytes(path, limits.NOTE_BYTES) if path else None
    except OSError:
        return ""
    if not data or len(data) > limits.NOTE_BYTES or encoding.is_unreadable(data):
        return ""
    return encoding.to_text(data)


def stamp(path: str) -> str:
    """Changes whenever the file does; empty if there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}"


def mtime(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0.0


def change_time(path: str) -> float:
    """Return a file's ctime, which a copy cannot bring along. If that is unknown, return now."""
    try:
        return os.lstat(path).st_ctime
    except OSError:
        return float("inf")


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _as_bytes(data: bytes | str) -> bytes:
    if isinstance(data, bytes):
        return data
    return data.encode("utf-8", "surrogateescape")


def stage(folder: str, data: bytes, mode: int | None = None, *, durable: bool = True) -> str:
    """Write `data` to a new temporary file in `folder`, ready to be renamed."""
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, TEMP_PREFIX + os.urandom(8).hex())
    first_mode = 0o666 if mode is None else 0o600
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, first_mode)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            if mode is not None:
                posix.set_mode(descriptor, mode)
            if durable:
                file.flush()
                os.fsync(descriptor)
    except OSError as error:
        remove(path)
        error.filename = folder
        raise
    return path


def mode_of(path: str) -> int | None:
    try:
        return stat.S_IMODE(os.stat(path).st_mode)
    except FileNotFoundError:
        return None


def write(path: str, data: bytes | str, mode: int | None = None, *, durable: bool = True) -> None:
    """Replace a file. A symlink stays a symlink, and the file keeps its mode unless one is given."""
    path = os.path.realpath(path)
    raw = _as_bytes(data)
    staged = stage(os.path.dirname(path), raw, mode or mode_of(path), durable=durable)
    try:
        os.replace(staged, path)
    finally:
        remove(staged)


def can_write_in(folder: str) -> bool:
    """Tell whether a folder can be written, or could be once it is made."""
    nearest = next(filter(os.path.exists, [folder, *paths.parents(folder), "/"]))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)


def place(staged: str, path: str) -> bool:
    """Move a staged file to `path`, unless something is there."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        os.link(staged, path)
    except FileExistsError:
        return False
    except OSError:  # a file system without hard links
        if os.path.lexists(path):
            return False
        os.rename(staged, path)
    remove(staged)
    return True


def rename(old: str, new: str) -> None:
    """Rename a file, and fail if the new name is taken."""
    if not place(old, new):
        raise AccError(f"{new} exists.", f"{old} stays where it is.")


def create(path: str, data: bytes | str) -> bool:
    """Write a new file. False, and no change, if the name is taken."""
    raw = _as_bytes(data)
    staged = stage(os.path.dirname(path), raw)
    try:
        return place(staged, path)
    finally:
        remove(staged)


def append(path: str, data: bytes, mode: int = 0o666) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, mode), "wb") as file:
        file.write(data)


def exchange(staged: str, path: str) -> None:
    """Swap two files in one step, so that whatever was at `path` can still be read at `staged`."""
    if posix.swap(staged, path):
        return
    incoming = f"{staged}.new"
    os.rename(staged, incoming)
    try:
        os.link(path, staged)
    except OSError:
        with open(path, "rb") as replaced:
            write(staged, replaced.read())
    os.replace(incoming, path)
