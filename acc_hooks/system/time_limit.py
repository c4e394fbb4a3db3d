"""Keep one piece of work, such as reading one file, from taking the rest down with it."""

from __future__ import annotations

import time

from acc_hooks.base.errors import AccError
from acc_hooks.system import log, posix


class _Overrun(BaseException):
    """Raised when a block's time is up. Not an Exception, so that nothing on the way up can swallow it."""


def _interrupt(*_: object) -> None:
    raise _Overrun


class Isolated:
    """Ends a `with` block at an error, or after `seconds` of CPU time. Blocks can be nested.

    Afterwards its `problem` says what went wrong, if anything did.
    """

    def __init__(self, source: str, seconds: float) -> None:
        self.problem = ""
        self.overran = False
        self._source = source
        self._seconds = seconds
        self._has_timer = False

    def __enter__(self) -> Isolated:
        try:
            self._outer = posix.interrupt_after_cpu_time(0, _interrupt)
        except ValueError:  # only the main thread can be interrupted
            return self
        self._has_timer = True
        self._began = time.process_time()
        posix.interrupt_after_cpu_time(min(self._seconds, self._outer or self._seconds), _interrupt)
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if self._has_timer:
            self._resume_outer()
        if isinstance(error, _Overrun):
            self.overran = True
            self.problem = "it takes too long to read"
        elif isinstance(error, AccError):
            self.problem = error.message
        elif isinstance(error, Exception):
            self.problem = f"reading it failed with {type(error).__name__}"
            log.failure(self._source, error)
        return bool(self.problem)

    def _resume_outer(self) -> None:
        posix.interrupt_after_cpu_time(0, _interrupt)
        if not self._outer:
            return
        left = self._outer - (time.process_time() - self._began)
        if left <= 0:
            raise _Overrun
        posix.interrupt_after_cpu_time(left, _interrupt)
