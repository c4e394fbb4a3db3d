"""What one side of a merge changed, as replacements of the base's lines."""

from __future__ import annotations

from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.merge import matching
from acc_hooks.notes import markdown

BODY_LEVEL = 7  # deeper than any heading


class Line(NamedTuple):
    """A line, as the merge compares it.

    `token` is the line's text, or the identity of an index entry. `above` are the headings over it.
    """

    token: str
    level: int = BODY_LEVEL
    above: tuple[str, ...] = ()
    is_entry: bool = False
    continues_code: bool = False  # in a code fence, and not its first line
    depth: int = 0  # by `nesting.depths`

    @property
    def is_blank(self) -> bool:
        return not self.token.strip()


class Hunk(NamedTuple):
    """Side 0 or 1 put `lines` in place of `base[start:end]`."""

    start: int
    end: int
    side: int
    lines: list[Line]


class _Change(NamedTuple):
    """One side's change: `base[start:end]` became `changed[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int

    def shifted(self, by: int) -> _Change:
        return _Change(
            start=self.start + by, end=self.end + by, new_start=self.new_start + by, new_end=self.new_end + by
        )


def trimmed(lines: list[Line]) -> list[Line]:
    """Drop the blank lines at the end."""
    end = len(lines)
    while end and lines[end - 1].is_blank:
        end -= 1
    return lines[:end]


def _likeness(line: Line) -> str:
    """Return what a line is compared by. A task is the same whether or not it is ticked."""
    box = markdown.checkbox(line.token)
    if box is None:
        return line.token
    _, task = box
    return f"\0task {task}"


def _matching_runs(base: list[Line], changed: list[Line]) -> list[tuple[int, int, int]]:
    """Each run of lines that are alike: its start in `base`, its start in `changed`, and its length."""
    old = [_likeness(line) for line in base]
    new = [_likeness(line) for line in changed]
    # An appended block often ends as the file did, and is not to be matched with that end.
    head, _ = text.common_ends(old, new)
    rest = matching.shared_runs(old[head:], new[head:])
    return [
        (0, 0, head),
        *((head + old_start, head + new_start, size) for old_start, new_start, size in rest),
    ]


def _changes(base: list[Line], changed: list[Line]) -> list[_Change]:
    changes = []
    old_at = 0
    new_at = 0
    for old_start, new_start, size in _matching_runs(base, changed):
        old_end = old_start
        new_end = new_start
        while old_end > old_at and new_end > new_at and base[old_end - 1].token == changed[new_end - 1].token:
            old_end -= 1  # blank lines, which difflib has left unmatched
            new_end -= 1
        if old_end > old_at or new_end > new_at:
            changes.append(_Change(old_at, old_end, new_at, new_end))
        for a, b in zip(range(old_start, old_start + size), range(new_start, new_start + size), strict=True):
            if base[a].token != changed[b].token:  # ticked or unticked
                changes.append(_Change(a, a + 1, b, b + 1))
        old_at = old_start + size
        new_at = new_start + size
    return changes


def _with_sections_apart(change: _Change, base: list[Line], changed: list[Line]) -> list[_Change]:
    """A side that rewords a section's last line and adds a new section has made two changes."""
    replaced = base[change.start : change.end]
    written = changed[change.new_start : change.new_end]
    headings = [number for number, line in enumerate(written) if line.level < BODY_LEVEL]
    if not replaced or not headings or any(line.level < BODY_LEVEL for line in replaced):
        return [change]
    cut = change.new_start + len(trimmed(written[: headings[0]]))
    if cut == change.new_start:
        return [change]
    return [change._replace(new_end=cut), _Change(change.end, change.end, cut, change.new_end)]


def _settled(change: _Change, changed: list[Line], earliest: int, latest: int) -> _Change:
    """Place an insertion among repeated lines. Both sides take the last possible place outside code."""
    if change.end > change.start:
        return change
    while change.start > earliest:
        if changed[change.new_start - 1].token != changed[change.new_end - 1].token:
            break
        change = change.shifted(-1)
    places = [change]
    while change.start < latest and changed[change.new_start].token == changed[change.new_end].token:
        change = change.shifted(1)
        places.append(change)
    outside_code = [place for place in places if not changed[place.new_start].continues_code]
    return (outside_code or places)[-1]


def hunks_between(base: list[Line], changed: list[Line], side: int) -> list[Hunk]:
    changes = []
    for whole in _changes(base, changed):
        changes += _with_sections_apart(whole, base, changed)
    next_starts = [change.start for change in changes[1:]] + [len(base)]
    hunks = []
    earliest = 0
    for change, latest in zip(changes, next_starts, strict=False):
        start, end, new_start, new_end = _settled(change, changed, earliest, latest)
        hunks.append(Hunk(start, end, side, changed[new_start:new_end]))
        earliest = end
    return hunks


def clusters(hunks: list[Hunk]) -> list[list[Hunk]]:
    """Group the hunks that share a base line, or insert at the same place. Neighbours stay apart."""
    groups: list[list[Hunk]] = []
    reach = -1
    for hunk in sorted(hunks, key=lambda hunk: (hunk.start, hunk.end)):
        overlaps = hunk.start < reach
        inserts_at_same_place = bool(groups) and hunk.start == hunk.end == groups[-1][0].start == reach
        if overlaps or inserts_at_same_place:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
        reach = max(reach, hunk.end)
    return groups
