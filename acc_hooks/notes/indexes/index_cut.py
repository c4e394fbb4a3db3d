"""Shorten an index. New entries are added at its end, so the cut takes lines from its start."""

from collections.abc import Collection

from acc_hooks.base import limits
from acc_hooks.base.budget import Measure, utf16_length

_MOST_PREAMBLE_LINES = 12


def _unquoted(line: str) -> str:
    return line.removeprefix("> ")


def _is_heading(line: str) -> bool:
    return _unquoted(line).startswith("#")


def _goes_on(line: str) -> bool:
    """Whether a line belongs to the entry above it, or is blank."""
    return not _unquoted(line)[:1].strip()


def _from(lines: list[str], first: int, rows: Collection[int]) -> list[int]:
    """The positions from the first whole entry at `first` or later, with its heading and the router rows."""
    while first < len(lines) and _goes_on(lines[first]):
        first += 1
    kept = {*rows, *range(first, len(lines))}
    needs_heading = first < len(lines) and not _is_heading(lines[first])
    if needs_heading:
        headings = [position for position in range(first) if _is_heading(lines[position])]
        kept.update(headings[-1:])
    return sorted(kept)


def preamble(lines: list[str]) -> set[int]:
    """The positions of the few lines of prose above the first entry, which apply to all of them."""
    for position, line in enumerate(lines[: _MOST_PREAMBLE_LINES + 1]):
        if _unquoted(line).lstrip().startswith(("- ", "* ", "+ ", "|")) or "](" in line:
            has_prose = not all(_is_heading(above) or _goes_on(above) for above in lines[:position])
            return set(range(position)) if has_prose else set()
    return set()


def _first_within_cap(lines: list[str]) -> int:
    """The position from which the lines are no more than Claude Code would load of its own index."""
    size = -1  # the last line has no line break
    for count, line in enumerate(reversed(lines)):
        size += utf16_length(line) + 1
        if count >= limits.INDEX_LINES or size > limits.INDEX_CHARS:
            return len(lines) - count
    return 0


def within_cap(lines: list[str], rows: Collection[int]) -> list[int]:
    """The positions of the lines to keep. The preamble stays, and so do router `rows`, which lead to the rest."""
    first = _first_within_cap(lines)
    if not first:
        return list(range(len(lines)))
    return _from(lines, first, {*rows, *preamble(lines)})


def within_room(lines: list[str], rows: Collection[int], room: int, size: Measure) -> list[int]:
    """Choose the lines that fit in `room`. Where even the router's rows do not fit, the first of them stay."""
    sizes = [size(line) + 1 for line in lines]
    if sum(sizes) - 1 <= room:
        return list(range(len(lines)))
    kept_rows: set[int] = set()
    for position in [*sorted(rows), *sorted(preamble(lines).difference(rows))]:
        if sizes[position] > room:
            return sorted(kept_rows)
        kept_rows.add(position)
        room -= sizes[position]
    heading_sizes = [sizes[position] for position, line in enumerate(lines) if _is_heading(line)]
    room -= max(heading_sizes, default=0)
    first = len(lines)
    for position in reversed(range(len(lines))):
        if position not in kept_rows:
            room -= sizes[position]
        if room < 0:
            break
        first = position
    return _from(lines, first, kept_rows)
