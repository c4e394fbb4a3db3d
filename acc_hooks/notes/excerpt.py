"""Cut a text to fit, at a place where a reader would stop."""

from acc_hooks.base.budget import Measure, utf16_length

_LARGEST_CHARACTER_SIZE = 4  # by any measure
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


def opening(source: str, room: int, size: Measure = utf16_length) -> str:
    """The start of `source` within `room`, ending with a paragraph if that loses little."""
    if size(source) <= room:
        return source
    room = max(room - len("\n```"), 0)
    head = source[:room]
    excess = size(head) - room
    while excess > 0:
        surely_too_many = max(excess // _LARGEST_CHARACTER_SIZE, 1)
        head = head[:-surely_too_many]
        excess = size(head) - room
    for mark in _BREAKS:
        at = head.rfind(mark)
        if at >= len(head) // 2:
            head = head[: at + len(mark)]
            break
    lines = head.rstrip().split("\n")
    while lines and (lines[-1].startswith("#") or not lines[-1].strip()):
        lines.pop()  # a heading with nothing under it
    fence_lines = sum(line.lstrip().startswith("```") for line in lines)
    if fence_lines % 2 == 1:
        lines.append("```")
    return "\n".join(lines)


def shares(wanted: list[int], room: int) -> list[int]:
    """Divide `room` fairly: a short text gets all that it needs, and the long ones split the rest."""
    given = [0] * len(wanted)
    shortest_first = sorted(range(len(wanted)), key=lambda number: wanted[number])
    for turn, number in enumerate(shortest_first):
        equal_share = room // (len(wanted) - turn)
        given[number] = max(min(wanted[number], equal_share), 0)
        room -= given[number]
    return given
