"""A three-way merge of lines that never drops what either side wrote.

Each side's changes are hunks against the base. Hunks that touch the same lines, or insert at the same
place, are settled together. An index entry has an identity apart from its wording: its place is merged
by identity and its wording separately, so a move on one side and an edit on the other both hold.
"""

from collections import Counter

from acc_hooks.merge import conflicts, nesting
from acc_hooks.merge.conflicts import Machines
from acc_hooks.merge.entries import merge_entry, merge_sets
from acc_hooks.merge.hunks import BODY_LEVEL, Hunk, Line, clusters, hunks_between, trimmed
from acc_hooks.merge.matching import shared_runs
from acc_hooks.merge.sections import merge_by_section
from acc_hooks.notes import markdown
from acc_hooks.notes.indexes import index

__all__ = ["Machines", "merge_lines", "merge_sets"]


class _Version:
    """In `lines`, an index entry stands as a token, and `wording` has its text."""

    def __init__(self, source: list[str], is_index: bool) -> None:
        self.lines: list[Line] = []
        self.wording: dict[str, str] = {}
        repeats: Counter[str] = Counter()
        above: list[Line] = []
        follows_code = False
        for text, is_code, depth in zip(source, markdown.fenced(source), nesting.depths(source), strict=True):
            level = BODY_LEVEL
            heading = markdown.heading(text)
            if heading and not is_code:
                level, _ = heading
            above = [line for line in above if line.level < level]
            links = []
            if is_index and not is_code:
                links = index.links_in(text)
            token = text
            if links:
                identity = links[0].target + links[0].anchor
                repeats[identity] += 1
                token = f"\0{identity}\0{repeats[identity]}"
                self.wording[token] = text
            current = Line(
                token=token,
                level=level,
                above=tuple(line.token for line in above),
                is_entry=bool(links),
                continues_code=is_code and follows_code,
                depth=depth,
            )
            self.lines.append(current)
            follows_code = is_code
            if level < BODY_LEVEL:
                above.append(current)
        self.counts = Counter(line.token for line in self.lines)
        self.placed = set(self.lines)


def _interleaved(first: list[Line], second: list[Line]) -> list[Line]:
    """Both lists, with what they have in common only once."""
    one = trimmed(first)
    two = trimmed(second)
    merged: list[Line] = []
    at = other_at = 0
    for start, other_start, size in shared_runs([line.token for line in one], [line.token for line in two]):
        merged += one[at:start] + two[other_at:other_start] + one[start : start + size]
        at = start + size
        other_at = other_start + size
    closing_blanks = first[len(one) :] or second[len(two) :]
    return merged + closing_blanks


def _parts(lines: list[Line]) -> list[list[Line]]:
    """An insertion, cut before each line that stands further out than all before it."""
    parts: list[list[Line]] = []
    blanks: list[Line] = []
    opening = None
    for line in lines:
        if line.is_blank:
            blanks.append(line)
            continue
        is_inside_own_fence = opening is not None and line.continues_code and not opening.continues_code
        if opening is None or (line.depth < opening.depth and not is_inside_own_fence):
            opening = line
            parts.append([])
        parts[-1] += [*blanks, line]
        blanks = []
    parts[-1] += blanks
    return parts


def _depth(part: list[Line]) -> int:
    return _filled(part)[0].depth


def _both_insertions(first: list[Line], second: list[Line]) -> list[Line]:
    """Order two insertions at one place. What belongs to the line before goes first."""
    first_parts = _parts(first)
    second_parts = _parts(second)
    if _depth(second_parts[-1]) == _depth(first_parts[0]):  # either order keeps both whole
        only_second_adjoins = first[0].is_blank and not second[0].is_blank
        if only_second_adjoins or len(first_parts) > 1:
            return second + first
    deepest_first = sorted(first_parts + second_parts, key=lambda part: -_depth(part))
    merged = []
    for part in deepest_first:
        merged += part
    return merged


def _filled(lines: list[Line]) -> list[Line]:
    return [line for line in lines if not line.is_blank]


def _holds_whole(lines: list[Line], block: list[Line]) -> bool:
    whole = _filled(lines)
    part = _filled(block)
    starts = range(len(whole) - len(part) + 1)
    return not part or any(
        whole[start] == part[0] and whole[start : start + len(part)] == part for start in starts
    )


def _holds_in_order(lines: list[Line], part: list[Line]) -> bool:
    remaining = iter(lines)  # each search goes on from where the last one stopped
    return all(line in remaining for line in _filled(part))


def _both_rewrote(cluster: list[Hunk], base: list[Line]) -> bool:
    """Whether each side replaced prose here, rather than only adding or listing."""
    sides = set()
    for hunk in cluster:
        replaced = _filled(base[hunk.start : hunk.end])
        if any(not line.is_entry for line in replaced):
            sides.add(hunk.side)
    return sides == {0, 1}


class _Merge:
    def __init__(self, base: list[str], sides: list[list[str]], machines: Machines, is_index: bool) -> None:
        self.base = _Version(base, is_index)
        self.sides = [_Version(lines, is_index) for lines in sides]
        self.machines = machines
        self.is_index = is_index

    def lines(self) -> list[str]:
        first, second = self.sides
        if self.is_index:
            merged = merge_by_section(self.base.lines, first.lines, second.lines, self._merge_run)
        else:
            merged = self._merge_run(self.base.lines, first.lines, second.lines)
        tokens = self._without_doubles(merged)
        self._return_reworded(tokens)
        return [self._wording(token) for token in tokens]

    def _merge_run(self, base: list[Line], first: list[Line], second: list[Line]) -> list[Line]:
        merged: list[Line] = []
        position = 0
        for cluster in clusters(hunks_between(base, first, 0) + hunks_between(base, second, 1)):
            merged += base[position : cluster[0].start]
            merged += self._settle(cluster, base)
            position = max(hunk.end for hunk in cluster)
        return merged + base[position:]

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
        written = []
        for hunk in cluster:
            if hunk.side != number:
                continue
            for line in hunk.lines:
                if other.counts[line.token] or not self._is_old(line, side):
                    written.append(line)
        return written

    def _keep_both(self, first: list[Line], second: list[Line]) -> list[Line]:
        """Two runs of lines that are not in dispute."""
        if self.is_index:
            are_peers = _depth(first) == _depth(second) and first[0].is_blank == second[0].is_blank
            if are_peers:
                return _interleaved(first, second)
        return _both_insertions(first, second)

    def _settle(self, cluster: list[Hunk], base: list[Line]) -> list[Line]:
        first = self._written(cluster, 0)
        second = self._written(cluster, 1)
        if first and _holds_whole(first, second):
            return first
        if _holds_whole(second, first):
            return second
        first_prose = trimmed([line for line in first if not line.is_entry])
        second_prose = trimmed([line for line in second if not line.is_entry])
        prose_differs = bool(first_prose) and bool(second_prose) and first_prose != second_prose
        if not prose_differs or not _both_rewrote(cluster, base):
            return self._keep_both(first, second)
        first_machine, second_machine = self.machines
        labelled = conflicts.block(
            (first_machine, [line.token for line in first_prose]),
            (second_machine, [line.token for line in second_prose]),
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
            if not (is_single and line.token in seen) or conflicts.is_frame(line.token):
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
                    at = 0
                    if neighbour is not None:
                        at = tokens.index(neighbour) + 1
                    tokens.insert(at, line.token)
                    present.add(line.token)
                if line.token in present:
                    neighbour = line.token

    def _wording(self, token: str) -> str:
        old = self.base.wording.get(token, "")
        first, second = [side.wording.get(token, old) for side in self.sides]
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
    """Merge two versions line by line. Where both add, the first side's lines lead.

    `base` is None when both sides created the file. `merge_text` checks the result.
    """
    if first in (base, second):
        return second
    if second == base:
        return first
    if base is None and not is_index:
        return _without_base(first, second, machines)
    base = conflicts.without_settled(base or [], first, second)
    return _Merge(base, [first, second], machines, is_index).lines()
