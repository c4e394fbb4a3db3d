"""Counts, lists and ages in words."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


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
    for size, unit in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{plural(int(seconds // size), unit)} ago"
    return "just now"
