"""Copies of the users' files that we replaced or deleted, where no commit had them. `acc restore` reads them."""

import os
import time

from acc_hooks.system import files, paths

KEPT_DAYS = 90
PREFIX = "copy-"
_ORIGINAL = "path"  # the file, beside the copies, that names what they are of
_PRIVATE_MODE = 0o600


class Copy:
    """A kept copy of a user's file. `name` serves as a revision."""

    def __init__(self, original: str, file: str) -> None:
        self.original = original
        self.file = file
        self.name = os.path.basename(file)
        self.time = files.mtime(file)

    def read(self) -> bytes:
        return files.read_bytes(self.file) or b""


def _resolved(file: str) -> str:
    folder, name = os.path.split(paths.absolute(file))
    return os.path.join(os.path.realpath(folder), name)


def folder(*parts: str) -> str:
    return paths.data("copies", *parts)


def keep(file: str, data: bytes) -> None:
    own = folder(paths.key(_resolved(file)))
    files.write(os.path.join(own, _ORIGINAL), os.fsencode(_resolved(file)), _PRIVATE_MODE)
    files.write(os.path.join(own, f"{PREFIX}{time.time_ns() // 1000:x}"), data, _PRIVATE_MODE)


def of(file: str) -> list[Copy]:
    """List a file's copies, newest first."""
    own = folder(paths.key(_resolved(file)))
    names = [name for name in files.names_in(own) if name.startswith(PREFIX)]
    return [Copy(_resolved(file), os.path.join(own, name)) for name in reversed(names)]


def originals() -> list[str]:
    """The files of which there is a copy."""
    named = (files.read_bytes(folder(key, _ORIGINAL)) for key in files.names_in(folder()))
    return [file for file in map(os.fsdecode, filter(None, named)) if of(file)]
