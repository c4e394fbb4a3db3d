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


class Refused(Stopped):
    """A push was turned down by `who`: a server that answers, or the store's pre-push hook."""

    def __init__(self, code: str, who: str, said: str, what: str = "") -> None:
        push = f"the push of {what}" if what else "the push"
        hint = "The notes are committed here. Do what it asks, then run `acc-sync`."
        super().__init__(code, f"{who} refused {push}: {said}", hint)
        self.quotation = f"{who} said: {said}"
        self._parts = (code, who, said)

    def about(self, files: str) -> Refused:
        return Refused(*self._parts, files)
