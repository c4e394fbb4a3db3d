"""What one side of a merge changed, as replacements of the base's lines."""

from __future__ import annotations

from difflib import SequenceMatcher
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.notes import markdown

BODY_LEVEL = 7  # deeper than any heading
_MANY_LINES = 1000  # past this, difflib skips very common lines to stay fast


class Line(NamedTuple):
    """`token` is the line's text, or the identity of an index entry. `above` are the headings over it."""

    token: str
    level: int = BODY_LEVEL
    above: tuple[str, ...] = ()
    is_entry: bool = False

    @property
    def is_blank(self) -> bool:
        return not self.token.strip()


class Hunk(NamedTuple):
    """Side 0 or 1 put `lines` in place of `base[start:end]`."""

    start: int
    end: int
    side: int
    lines: list[Line]


def trimmed(lines: list[Line]) -> list[Line]:
    """Without the blank lines at the end."""
    end = len(lines)
    while end and lines[end - 1].is_blank:
        end -= 1
    return lines[:end]


def _likeness(line: Line) -> str:
    """A task is the same line whether or not it is ticked."""
    box = markdown.checkbox(line.token)
    return f"\0task {box[1]}" if box else line.token


def _differences(base: list[Line], changed: list[Line], side: int) -> list[Hunk]:
    old = [_likeness(line) for line in base]
    new = [_likeness(line) for line in changed]
    head, tail = text.common_ends(old, new)
    # Blank lines are no anchors: matching them would shred a rewritten passage.
    matcher = SequenceMatcher(
        lambda token: not token.strip(),
        old[head : len(old) - tail],
        new[head : len(new) - tail],
        autojunk=len(new) - head - tail > _MANY_LINES,
    )
    matches = [(0, 0, head)]
    matches += [(head + a, head + b, size) for a, b, size in matcher.get_matching_blocks()]
    matches.append((len(old) - tail, len(new) - tail, tail))
    hunks = []
    old_at = new_at = 0
    for old_start, new_start, size in matches:
        if old_start > old_at or new_start > new_at:
            hunks.append(Hunk(old_at, old_start, side, changed[new_at:new_start]))
        for number, line in enumerate(changed[new_start : new_start + size], old_start):
            if line.token != base[number].token:  # ticked or unticked
                hunks.append(Hunk(number, number + 1, side, [line]))
        old_at = old_start + size
        new_at = new_start + size
    return hunks


def _with_sections_apart(hunk: Hunk, base: list[Line]) -> list[Hunk]:
    """A side that rewords a section's last line and adds a new section has made two changes."""
    replaced = base[hunk.start : hunk.end]
    headings = [number for number, line in enumerate(hunk.lines) if line.level < BODY_LEVEL]
    if not replaced or not headings or any(line.level < BODY_LEVEL for line in replaced):
        return [hunk]
    reworded = trimmed(hunk.lines[: headings[0]])
    if not reworded:
        return [hunk]
    return [hunk._replace(lines=reworded), Hunk(hunk.end, hunk.end, hunk.side, hunk.lines[len(reworded) :])]


def _past_blank_lines(hunk: Hunk, base: list[Line], limit: int) -> Hunk:
    """A paragraph can be seen as inserted before a blank line or after it. Both sides must see it alike."""
    at = hunk.start
    lines = hunk.lines
    if hunk.end > at:
        return hunk
    while at < limit and base[at].is_blank and base[at].token == lines[0].token:
        lines = [*lines[1:], lines[0]]
        at += 1
    return Hunk(at, at, hunk.side, lines)


def hunks_between(base: list[Line], changed: list[Line], side: int) -> list[Hunk]:
    hunks = [part for hunk in _differences(base, changed, side) for part in _with_sections_apart(hunk, base)]
    limits = [hunk.start for hunk in hunks[1:]] + [len(base)]
    return [_past_blank_lines(hunk, base, limit) for hunk, limit in zip(hunks, limits, strict=False)]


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
