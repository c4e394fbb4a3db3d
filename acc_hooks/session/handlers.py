"""Share one start's text among the handlers that carry it. A host caps each handler, and not their sum.

They run at once and in no order. Whichever comes first does the work, under a lock, and leaves a page for each
of the others. So all the pages are from one state of the store, after one sync.
"""

from __future__ import annotations

import os
import time

from acc_hooks.base import clock, files, paths, posix, records
from acc_hooks.hosts.base import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from acc_hooks.base.hints import StartPages
    from acc_hooks.hosts.events import Event

    # Makes the replies for so many handlers. There may be fewer replies.
    Compose = Callable[[int], list[Reply]]

FIRST = 1
_FRESH_SECONDS = 30  # an older page was left by an earlier start, whose handler never came for it
_POLL_SECONDS = 0.004
_PRIVATE_MODE = 0o600


def _take(file: str, number: int, wired: list[int], compose: Compose) -> Reply:
    record: StartPages = records.load(file, at=0.0, pages={})
    is_waiting = str(number) in record["pages"] and clock.is_recent(record["at"], _FRESH_SECONDS)
    if not is_waiting:
        replies = compose(len(wired))
        replies += [Reply()] * (len(wired) - len(replies))
        record = {"at": time.time(), "pages": {}}
        for handler, reply in zip(wired, replies, strict=True):
            record["pages"][str(handler)] = [reply.context, reply.message]
    context, message = record["pages"].pop(str(number))
    try:
        if record["pages"]:
            records.save(file, record)
        else:
            files.remove(file)
    except OSError:
        pass  # this handler still has its page
    return Reply(context, message)


def _locked(file: str) -> int:
    """The hook's own deadline ends the wait."""
    os.makedirs(os.path.dirname(file), exist_ok=True)
    descriptor = os.open(f"{file}.lock", os.O_WRONLY | os.O_CREAT, _PRIVATE_MODE)
    os.utime(descriptor)  # so that it does not expire while it is held
    while not posix.try_lock(descriptor):
        time.sleep(_POLL_SECONDS)
    return descriptor


def _alone(number: int, compose: Compose) -> Reply:
    if number != FIRST:
        return Reply()
    return compose(1)[0]


def page(event: Event, number: int, wired: list[int], compose: Compose) -> Reply:
    """The reply of handler `number`. `wired` are the numbers of all that the host runs."""
    if len(wired) == 1 or number not in wired:
        return _alone(number, compose)
    file = paths.state("starts", paths.key(f"{event.session} {event.agent} {event.source}"))
    try:
        lock = _locked(file)
    except OSError:  # without a state folder, the handlers cannot share anything
        return _alone(number, compose)
    try:
        return _take(file, number, wired, compose)
    finally:
        os.close(lock)
