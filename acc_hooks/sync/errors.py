"""Why a sync, or one file in it, cannot go on."""

from __future__ import annotations

from acc_hooks.base.errors import AccError


class Stopped(AccError):
    """A sync cannot go on. `code` names the kind of problem."""

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.code = code


class FilterFailed(Stopped):
    """A file's filter cannot be run, so the file can be neither stored nor read back."""

    def __init__(self, reason: str, hint: str, *, is_set_up: bool) -> None:
        super().__init__("filter", reason, hint)
        self.is_set_up = is_set_up


class WrongObjectFormat(Stopped):
    """The store and its remote name objects by different hashes."""
