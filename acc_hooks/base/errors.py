"""Errors as a fact plus a hint, and the one place that words them."""

import errno
from typing import NotRequired, TypedDict


class Problem(TypedDict):
    """Something that the user should know. A notice is one that tells of an event, and has its time `at`."""

    code: str
    message: str
    hint: str
    path: str
    at: NotRequired[str]


class AccError(Exception):
    """Something that the user can act on: what happened, and what to do next."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


_OS_HINTS = {
    errno.ENOSPC: "Free some disk space and run it again. No note was lost.",
    errno.EDQUOT: "Free some disk space and run it again. No note was lost.",
    errno.EACCES: "Make it readable and writable for your user, then run it again.",
    errno.EPERM: "Make it readable and writable for your user, then run it again.",
    errno.EROFS: "A sandbox may be the cause. If not, remount the file system writable.",
}


def describe(error: BaseException) -> AccError:
    """Turn any exception into a message and a hint."""
    if isinstance(error, AccError):
        return error
    if isinstance(error, ModuleNotFoundError):
        return AccError(f"The Python package {error.name} is missing.", "Run `install.sh` again.")
    if isinstance(error, OSError) and error.strerror:
        where = f": {error.filename}" if error.filename else ""
        return AccError(f"{error.strerror}{where}", _OS_HINTS.get(error.errno or 0, ""))
    return AccError(
        f"Unexpected {type(error).__name__}. This is a bug in acc-hooks.",
        "`acc doctor` shows the log, which says where it happened.",
    )
