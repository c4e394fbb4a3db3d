"""Cut a text to fit, at a place where a reader would stop."""

from __future__ import annotations

from acc_hooks.base.budget import Measure, utf16_length

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass

_BREAKS = ("\n\n", "\n", ". ", "。", " ")


def opening(source: str, room: int, size: Measure = utf16_length) -> str:
    """The start of `source` within `room`, ending with a paragraph if that loses little."""
    if size(source) <= room:
        return source
    room = max(room - len("\n```"), 0)
    head = source[:room]
    while (excess := size(head) - room) > 0:
        head = head[: -max(excess // 4, 1)]  # no character is larger than 4
    for mark in _BREAKS:
        if (at := head.rfind(mark)) >= len(head) // 2:
            head = head[: at + len(mark)]
            break
    lines = head.rstrip().split("\n")
    while lines and (lines[-1].startswith("#") or not lines[-1].strip()):
        lines.pop()  # a heading with nothing under it
    fence_is_open = sum(line.lstrip().startswith("```") for line in lines) % 2
    return "\n".join(lines + (["```"] if fence_is_open else []))


def shares(wanted: list[int], room: int) -> list[int]:
    """Divide `room` fairly: a short text gets all that it needs, and the long ones split the rest."""
    given = [0] * len(wanted)
    for turn, number in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        given[number] = max(min(wanted[number], room // (len(wanted) - turn)), 0)
        room -= given[number]
    return given
