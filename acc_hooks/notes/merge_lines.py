"""A three-way merge of lines that never drops what either side wrote.

Each side's changes are hunks against the base. Hunks that touch the same lines, or insert at the same
place, are settled together. An index entry has an identity apart from its wording: its place is merged
by identity and its wording separately, so a move on one side and an edit on the other both hold.
"""

from __future__ import annotations

from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from acc_hooks.notes import conflicts, index, markdown
from acc_hooks.notes.conflicts import Machines
from acc_hooks.notes.hunks import BODY_LEVEL, Hunk, Line, clusters, hunks_between, trimmed
from acc_hooks.notes.merge_entries import merge_entry, merge_sets, under_own_headings

__all__ = ["Machines", "merge_lines", "merge_sets"]


class _Version:
    """In `lines`, an index entry stands as a token, and `wording` has its text."""

    def __init__(self, source: list[str], is_index: bool) -> None:
        self.lines: list[Line] = []
        self.wording: dict[str, str] = {}
        repeats: Counter[str] = Counter()
        above: list[Line] = []
        for text, is_code in zip(source, markdown.fenced(source), strict=True):
            heading = None if is_code else markdown.heading(text)
            level = heading[0] if heading else BODY_LEVEL
            above = [line for line in above if line.level < level]
            links = index.links_in(text) if is_index and not is_code else []
            token = text
            if links:
                repeats[links[0].target] += 1
                token = f"\0{links[0].target}\0{repeats[links[0].target]}"
                self.wording[token] = text
            self.lines.append(Line(token, level, tuple(line.token for line in above), bool(links)))
            if heading:
                above.append(self.lines[-1])
        self.counts = Counter(line.token for line in self.lines)
        self.placed = set(self.lines)


class _Section(NamedTuple):
    """A heading with all that is below it. `opening` is the heading, after any blank lines."""

    opening: list[Line]
    content: list[Line]

    @property
    def heading(self) -> Line:
        return self.opening[-1]


def _outline(lines: list[Line]) -> tuple[list[Line], list[_Section]]:
    """The lines that carry on the section in which they were inserted, and the new sections after them."""
    lead: list[Line] = []
    sections: list[_Section] = []
    current = lead
    for line in lines:
        depth = sections[-1].heading.level if sections else BODY_LEVEL - 1
        if line.level > depth:
            current.append(line)
            continue
        filled = len(trimmed(current))
        sections.append(_Section([*current[filled:], line], []))
        del current[filled:]
        current = sections[-1].content
    return lead, sections


def _interleaved(first: list[Line], second: list[Line]) -> list[Line]:
    """Both lists, with what they have in common only once."""
    one = trimmed(first)
    two = trimmed(second)
    merged: list[Line] = []
    matcher = SequenceMatcher(None, [line.token for line in one], [line.token for line in two])
    for tag, start, end, other_start, other_end in matcher.get_opcodes():
        merged += one[start:end]
        if tag != "equal":
            merged += two[other_start:other_end]
    return merged + (first[len(one) :] or second[len(two) :])


def _both_insertions(first: list[Line], second: list[Line], is_index: bool) -> list[Line]:
    """Two insertions at one place. Plain lines go first and outer sections last, so each keeps its headings."""
    first_lead, sections = _outline(first)
    second_lead, second_sections = _outline(second)
    if is_index:
        merged = _interleaved(first_lead, second_lead)
    elif sections and not second_sections:
        return second + first  # neither has to be parted
    else:
        merged = first_lead + second_lead
    for section in second_sections:
        twin = next((own for own in sections if own.heading.token == section.heading.token), None)
        if is_index and twin:
            twin.content[:] = _both_insertions(twin.content, section.content, is_index)
        else:
            sections.append(section)
    for section in sorted(sections, key=lambda section: -section.heading.level):
        merged += section.opening + section.content
    return merged


def _filled(lines: list[Line]) -> list[Line]:
    return [line for line in lines if not line.is_blank]


def _holds_whole(lines: list[Line], block: list[Line]) -> bool:
    whole = _filled(lines)
    part = _filled(block)
    return any(whole[start : start + len(part)] == part for start in range(len(whole) - len(part) + 1))


def _holds_in_order(lines: list[Line], part: list[Line]) -> bool:
    remaining = iter(lines)
    return all(line in remaining for line in _filled(part))


class _Merge:
    def __init__(self, base: list[str], sides: list[list[str]], machines: Machines, is_index: bool) -> None:
        self.base = _Version(base, is_index)
        self.sides = [_Version(lines, is_index) for lines in sides]
        self.machines = machines
        self.is_index = is_index

    def lines(self) -> list[str]:
        base = self.base.lines
        hunks = hunks_between(base, self.sides[0].lines, 0) + hunks_between(base, self.sides[1].lines, 1)
        merged: list[Line] = []
        position = 0
        for cluster in clusters(hunks):
            merged += base[position : cluster[0].start]
            merged += self._settle(cluster)
            position = max(hunk.end for hunk in cluster)
        merged += base[position:]
        tokens = self._without_doubles(merged)
        self._return_reworded(tokens)
        return [self._wording(token) for token in tokens]

    def _is_reworded(self, token: str, side: _Version) -> bool:
        return side.wording.get(token) != self.base.wording.get(token)

    def _is_old(self, line: Line, side: _Version) -> bool:
        """Whether a line in one of a side's hunks is surely the base's own, in a new place."""
        if line.is_entry:
            return line.token in self.base.wording and not self._is_reworded(line.token, side)
        is_unique = self.base.counts[line.token] == side.counts[line.token] == 1
        return is_unique and line in self.base.placed and not line.is_blank and line.level == BODY_LEVEL

    def _written(self, cluster: list[Hunk], number: int) -> list[Line]:
        """What one side put here, less any line that it only moved and the other side removed."""
        side = self.sides[number]
        other = self.sides[1 - number]
        lines = [line for hunk in cluster if hunk.side == number for line in hunk.lines]
        return [line for line in lines if other.counts[line.token] or not self._is_old(line, side)]

    def _rewrites(self, cluster: list[Hunk], number: int) -> bool:
        """Whether the side replaced prose here, rather than only adding or listing."""
        own = [hunk for hunk in cluster if hunk.side == number]
        replaced = [line for hunk in own for line in self.base.lines[hunk.start : hunk.end]]
        return any(not line.is_entry for line in _filled(replaced))

    def _settle(self, cluster: list[Hunk]) -> list[Line]:
        first = self._written(cluster, 0)
        second = self._written(cluster, 1)
        if first and _holds_whole(first, second):
            return first
        if _holds_whole(second, first):
            return second
        first_prose = trimmed([line for line in first if not line.is_entry])
        second_prose = trimmed([line for line in second if not line.is_entry])
        both_rewrote = self._rewrites(cluster, 0) and self._rewrites(cluster, 1)
        if not both_rewrote or not first_prose or not second_prose or first_prose == second_prose:
            return _both_insertions(first, second, self.is_index)
        labelled = conflicts.block(
            (self.machines[0], [line.token for line in first_prose]),
            (self.machines[1], [line.token for line in second_prose]),
        )
        # Entries are never in dispute with each other, only prose is.
        entries = [line for line in first + second if line.is_entry]
        return [Line(text) for text in labelled] + entries

    def _without_doubles(self, lines: list[Line]) -> list[str]:
        """An entry that both sides added, or a line that both moved, stands once."""
        tokens = []
        seen = set()
        for line in lines:
            is_single = line.is_entry or all(self._is_old(line, side) for side in self.sides)
            if not (is_single and line.token in seen):
                tokens.append(line.token)
            seen.add(line.token)
        return tokens

    def _return_reworded(self, tokens: list[str]) -> None:
        """An entry that one side removed and the other reworded survives, after its old neighbour."""
        present = set(tokens)
        for side in self.sides:
            neighbour = None
            for line in _filled(side.lines):
                if line.token not in present and self._is_reworded(line.token, side):
                    at = 0 if neighbour is None else tokens.index(neighbour) + 1
                    tokens.insert(at, line.token)
                    present.add(line.token)
                if line.token in present:
                    neighbour = line.token

    def _wording(self, token: str) -> str:
        old = self.base.wording.get(token, "")
        first = self.sides[0].wording.get(token, old)
        second = self.sides[1].wording.get(token, old)
        return merge_entry(old, first, second, self.machines) or token


def _without_base(first: list[str], second: list[str], machines: Machines) -> list[str]:
    """Both sides created the note. If one has all of the other, it is a later copy."""
    one = _Version(first, is_index=False).lines
    two = _Version(second, is_index=False).lines
    if _holds_in_order(one, two):
        return first
    if _holds_in_order(two, one):
        return second
    return conflicts.both_versions(first, second, machines)


def merge_lines(
    base: list[str] | None, first: list[str], second: list[str], machines: Machines, *, is_index: bool
) -> list[str]:
    """`base` is None when both sides created the file. Where both add, the first side's lines lead.

    The result is not checked. `merge.merge_text` does that.
    """
    if first in (base, second):
        return second
    if second == base:
        return first
    if base is None and not is_index:
        return _without_base(first, second, machines)
    base = conflicts.without_settled(base or [], first, second)
    merged = _Merge(base, [first, second], machines, is_index).lines()
    if is_index:
        return under_own_headings(merged, base, first, second)
    return merged
