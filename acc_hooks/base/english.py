"""Counts, lists and ages in words."""

from collections.abc import Iterable

from acc_hooks.base import clock


def plural(count: int, noun: str, many: str = "") -> str:
    if count != 1:
        noun = many or f"{noun}s"
    return f"{count:,} {noun}"


def abbreviated_list(names: Iterable[str], most: int = 8) -> str:
    listed = list(names)
    shown = ", ".join(listed[:most])
    if len(listed) > most:
        shown += f" and {len(listed) - most} more"
    return shown


def ago(seconds: float) -> str:
    for size, unit in ((clock.DAY, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{plural(int(seconds // size), unit)} ago"
    return "just now"
