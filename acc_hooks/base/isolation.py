"""Keep one piece of work, such as reading one file, from taking the rest down with it."""

from __future__ import annotations

import time

from acc_hooks.base import log
from acc_hooks.base.errors import AccError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # the same functions, without a millisecond of building enums


class _Overrun(BaseException):
    """Not an Exception, so that nothing on the way up can swallow it."""


def _interrupt(*_: object) -> None:
    raise _Overrun


class Isolated:
    """`with Isolated("source", seconds) as attempt:` ends the block at an error, or after that much CPU time.

    Afterwards `attempt.problem` says what went wrong, if anything did. Blocks can be nested.
    """

    def __init__(self, source: str, seconds: float) -> None:
        self.problem = ""
        self.overran = False
        self._source = source
        self._seconds = seconds
        self._has_timer = False

    def __enter__(self) -> Isolated:
        try:
            signal.signal(signal.SIGVTALRM, _interrupt)
        except ValueError:  # only the main thread can be interrupted
            return self
        self._has_timer = True
        self._began = time.process_time()
        self._outer = signal.getitimer(signal.ITIMER_VIRTUAL)[0]
        signal.setitimer(signal.ITIMER_VIRTUAL, min(self._seconds, self._outer or self._seconds))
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
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if not self._outer:
            return
        left = self._outer - (time.process_time() - self._began)
        if left <= 0:
            raise _Overrun
        signal.setitimer(signal.ITIMER_VIRTUAL, left)
