"""Share one start's text among the handlers that carry it. A host caps each handler, and not their sum.

They run at once and in no order. Whichever comes first does the work, under a lock, and leaves a page for each
of the others. So all the pages are from one state of the store, after one sync.
"""

import math
import os
import time
from collections.abc import Callable
from typing import TypedDict

from acc_hooks.base import clock
from acc_hooks.hosts.base import Reply
from acc_hooks.hosts.events import Event
from acc_hooks.system import files, paths, posix, records

# Makes the replies for so many handlers. There may be fewer replies.
Compose = Callable[[int], list[Reply]]


FIRST = 1
_FRESH_SECONDS = 30  # an older page was left by an earlier start, whose handler never came for it


class StartPages(TypedDict):
    """The context and the message of each start handler that has yet to take them, by its number."""

    at: float
    pages: dict[str, list[str]]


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


def _alone(number: int, compose: Compose) -> Reply:
    if number != FIRST:
        return Reply()
    return compose(1)[0]


def page(event: Event, number: int, wired: list[int], compose: Compose) -> Reply:
    """The reply of handler `number`. `wired` are the numbers of all that the host runs."""
    if len(wired) == 1 or number not in wired:
        return _alone(number, compose)
    folder = paths.state("starts", paths.key(f"{event.session} {event.agent} {event.source}"))
    try:
        lock = posix.lock_folder(folder, math.inf)  # the hook's own deadline ends the wait
        os.utime(folder)  # so that it does not expire while it is held
    except OSError:  # without a state folder, the handlers cannot share anything
        return _alone(number, compose)
    try:
        return _take(os.path.join(folder, "pages"), number, wired, compose)
    finally:
        os.close(lock)
