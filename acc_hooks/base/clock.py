"""How old a stored time is. One in the future was left by a wrong clock, and counts as absent."""

import time

DAY = 86400
_SKEW_SECONDS = 2  # between this process's clock and a file system's


def is_future(at: float) -> bool:
    return at > time.time() + _SKEW_SECONDS


def is_recent(at: float, seconds: float) -> bool:
    return not is_future(at) and time.time() - at < seconds
