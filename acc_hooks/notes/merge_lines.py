"""A three-way merge of lines that never drops what either side wrote.

Index entries and checkboxes have an identity apart from their wording. Their places are merged
by identity and their wording separately, so a move on one side and an edit on the other both hold.
"""

from __future__ import annotations

from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.notes import conflicts, frontmatter, index, markdown

Machines = tuple[str, str]
_IDENTITY = "\0"  # starts a token that stands for a line with an identity


class _Hunk(NamedTuple):
    start: int
    end: int
    side: int
    tokens: list[str]


class _Version:
    def __init__(self, lines: list[str], is_index: bool) -> None:
        self.tokens: list[str] = []
        self.wording: dict[str, str] = {}
        repeats: Counter[str] = Counter()
        for line, quoted in zip(lines, markdown.fenced(lines), strict=True):
            if identity := None if quoted else _identity(line, is_index):
                repeats[identity] += 1
                token = f"{_IDENTITY}{identity}\0{repeats[identity]}"
                self.wording[token] = line
                self.tokens.append(token)
            else:
                self.tokens.append(line)


def _identity(line: str, is_index: bool) -> str | None:
    if is_index and (links := index.links_in(line)):
        return f"link {links[0].target}"
    box = markdown.checkbox(line)
    return f"box {box[1]}" if box else None


def _common_ends(first: list[str], second: list[str]) -> tuple[int, int]:
    most = min(len(first), len(second))
    head = next((n for n in range(most) if first[n] != second[n]), most)
    tail = next((n for n in range(most - head) if first[-1 - n] != second[-1 - n]), most - head)
    return head, tail


def _hunks(base: list[str], changed: list[str], side: int) -> list[_Hunk]:
    head, tail = _common_ends(base, changed)
    old, new = base[head : len(base) - tail], changed[head : len(changed) - tail]
    # Blank lines are no anchors: matching them would shred a rewritten passage.
    matcher = SequenceMatcher(lambda token: not token.strip(), old, new, autojunk=len(new) > 1000)
    return [
        _Hunk(head + start, head + end, side, new[new_start:new_end])
        for tag, start, end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    ]


def _clusters(hunks: list[_Hunk]) -> list[list[_Hunk]]:
    """Group the hunks that share a base line, or insert at the same place. Neighbours stay apart."""
    groups: list[list[_Hunk]] = []
    reach = -1
    for hunk in sorted(hunks):
        same_gap = groups and hunk.start == hunk.end == groups[-1][0].start == reach
        if hunk.start < reach or same_gap:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
        reach = max(reach, hunk.end)
    return groups


def _contains(whole: list[str], part: list[str]) -> bool:
    remaining = iter(whole)
    return all(token in remaining for token in part if token.strip())


def _interleaved(first: list[str], second: list[str]) -> list[str]:
    """Both lists, with what they have in common only once."""
    merged: list[str] = []
    for tag, start, end, other_start, other_end in SequenceMatcher(None, first, second).get_opcodes():
        merged += first[start:end] + (second[other_start:other_end] if tag != "equal" else [])
    return merged


def _both_insertions(first: list[str], second: list[str], is_index: bool) -> list[str]:
    """Keep two insertions at one place, each line under the heading that it was written under."""
    grouped: dict[str, list[str]] = {}
    for tokens in (first, second):
        for part in markdown.sections(tokens, (1, 2, 3, 4, 5, 6)):
            lines, earlier = part.lines, grouped.get(part.title)
            if earlier is not None:
                filled, other = _trimmed(earlier), _trimmed(lines)
                gap = earlier[len(filled) :] or lines[len(other) :]
                shared = 1 if part.title else 0
                lines = (_interleaved(filled, other) if is_index else filled + other[shared:]) + gap
            grouped[part.title] = lines
    return [line for lines in grouped.values() for line in lines]


def _trimmed(lines: list[str]) -> list[str]:
    return lines[: max((n + 1 for n, line in enumerate(lines) if line.strip()), default=0)]


class _Merge:
    def __init__(self, versions: list[list[str]], machines: Machines, is_index: bool, related: bool) -> None:
        self.base, *self.sides = (_Version(lines, is_index) for lines in versions)
        self.machines = machines
        self.is_index = is_index
        self.related = related
        self.base_counts = Counter(self.base.tokens)
        self.counts = [Counter(side.tokens) for side in self.sides]

    def lines(self) -> list[str]:
        base = self.base.tokens
        hunks = [hunk for n, side in enumerate(self.sides) for hunk in _hunks(base, side.tokens, n)]
        tokens: list[str] = []
        position = 0
        for group in _clusters(hunks):
            end = max(hunk.end for hunk in group)
            tokens += base[position : group[0].start] + self._settle(group, base[group[0].start : end])
            position = end
        tokens = self._without_doubles(tokens + base[position:])
        self._return_edited(tokens)
        return [self._wording(token) for token in tokens]

    def _edited(self, token: str, side: int) -> bool:
        return self.sides[side].wording.get(token) != self.base.wording.get(token)

    def _written(self, group: list[_Hunk], side: int) -> list[str]:
        """What one side put here, less any line that it only moved and the other side removed."""
        return [
            token
            for hunk in group
            if hunk.side == side
            for token in hunk.tokens
            if not token.strip()
            or self.counts[1 - side][token]
            or self.counts[side][token] > self.base_counts[token]
            or self._edited(token, side)
        ]

    def _settle(self, group: list[_Hunk], replaced: list[str]) -> list[str]:
        first, second = self._written(group, 0), self._written(group, 1)
        if _contains(first, second) and first:
            return first
        if _contains(second, first):
            return second
        rewrites = [self._rewrites(group, side) for side in (0, 1)]
        if (self.related or self.is_index) and not all(rewrites):
            return _both_insertions(first, second, self.is_index)
        head, tail = _common_ends(first, second)
        own = [tokens[head : len(tokens) - tail] for tokens in (first, second)]
        # Entries are never in dispute with each other, only prose is.
        listed = [t for tokens in own for t in tokens if self.is_index and t.startswith(_IDENTITY)]
        prose = [_trimmed([t for t in tokens if t not in listed]) for tokens in own]
        both = conflicts.block((self.machines[0], prose[0]), (self.machines[1], prose[1]))
        return (
            first[:head] + (both if all(prose) else prose[0] + prose[1]) + listed + first[len(first) - tail :]
        )

    def _rewrites(self, group: list[_Hunk], side: int) -> bool:
        """Whether the side replaced a passage here, rather than only adding or listing."""
        return any(
            token.strip() and not (self.is_index and token.startswith(_IDENTITY))
            for hunk in group
            if hunk.side == side
            for token in self.base.tokens[hunk.start : hunk.end]
        )

    def _without_doubles(self, tokens: list[str]) -> list[str]:
        """An entry that both sides added, or a line that both moved, stands once."""
        kept, seen = [], set()
        for token in tokens:
            unique = self.base_counts[token] == self.counts[0][token] == self.counts[1][token] == 1
            if token in seen and token.strip() and (unique or token.startswith(_IDENTITY)):
                continue
            seen.add(token)
            kept.append(token)
        return kept

    def _return_edited(self, tokens: list[str]) -> None:
        """An entry that one side removed and the other reworded survives, after its old neighbour."""
        present = set(tokens)
        for number, side in enumerate(self.sides):
            previous = None
            for token in side.tokens:
                if token not in present and token in side.wording and self._edited(token, number):
                    tokens.insert(0 if previous is None else tokens.index(previous) + 1, token)
                    present.add(token)
                if token in present and token.strip():
                    previous = token

    def _wording(self, token: str) -> str:
        old = self.base.wording.get(token)
        first, second = (side.wording.get(token, old) for side in self.sides)
        if first is None or second is None or old in (first, second) or first == second:
            return (second if first in (old, None) else first) or token
        if box := markdown.checkbox(first):
            return first if box[0] else second
        return _both_entries(old or "", first, second, self.machines)


def _both_entries(old: str, first: str, second: str, machines: Machines) -> str:
    """One index line or router row out of two that point at the same file."""
    if first.lstrip().startswith("|") and len(index.cells(first)) == len(index.cells(second)):
        was = index.cells(old) + [""] * len(index.cells(first))
        merged = map(_both_cells, was, index.cells(first), index.cells(second))
        return f"| {' | '.join(merged)} |"
    if first.rstrip() in second or second.rstrip() in first:
        return max(first, second, key=len)
    (was_link, was_hook), (link, hook), (other_link, other_hook) = map(_link_and_hook, (old, first, second))
    if (was_link, was_hook) in ((link, other_hook), (other_link, hook)):
        return other_link + hook if link == was_link else link + other_hook
    title, other_title = (index.links_in(line)[0].title for line in (first, second))
    other = other_hook.strip(" —–-:") if title == other_title else f"{other_title}{other_hook}"
    first = first.removesuffix(conflicts.INLINE).rstrip()
    other = other.removesuffix(conflicts.INLINE).rstrip()
    return f"{first} (on {machines[0]}) / {other} (on {machines[1]}) {conflicts.INLINE}"


def _link_and_hook(line: str) -> tuple[str, str]:
    links = index.links_in(line)
    end = line.index(links[0].source) + len(links[0].source) if links else 0
    return line[:end], line[end:]


def _both_cells(old: str, first: str, second: str) -> str:
    if old in (first, second) or first == second:
        return second if first == old else first
    if index.links_in(f"| {first} |"):
        return first
    spelled = {item: f"`{item}`" for item in frontmatter.split_list(f"{first},{second}")}
    items = merge_sets(*(frontmatter.split_list(cell) for cell in (old, first, second)))
    return ", ".join(spelled[item] if spelled[item] in first + second else item for item in items)


def merge_sets(old: list[str], first: list[str], second: list[str]) -> list[str]:
    return [
        item
        for item in dict.fromkeys(first + second)
        if item not in old or (item in first and item in second)
    ]


def _under_own_headings(merged: list[str], base: list[str], sides: list[list[str]]) -> list[str]:
    """Move each new entry back under its heading, if the other side moved or removed that."""
    known = {entry.target for entry in index.entries(base)}
    old_lines = {line.strip() for line in base}
    now = {entry.target: entry.heading for entry in index.entries(merged)}
    headings = {line.strip() for line in merged}
    source = text.from_lines(merged)
    for side in sides:
        strays = set()
        for entry in index.entries(side):
            landed = now.get(entry.target, entry.heading)
            if entry.target in known or landed == entry.heading or not entry.heading or entry.is_row:
                continue
            renamed = entry.heading not in headings and landed and landed not in old_lines
            if (
                not renamed
                and len(entry.links) == 1
                and not any(entry.line in s for s in sides if s is not side)
            ):
                strays.add(entry.target)
        if strays:
            current = text.to_lines(source)
            for entry in (e for e in index.entries(side) if e.target in strays):
                placed = next(e for e in index.entries(current) if e.target == entry.target)
                lines = current[placed.start : placed.end]
                del current[placed.start : placed.end]
                current = text.to_lines(index.with_lines(text.from_lines(current), lines, entry.heading))
                now[entry.target] = entry.heading
            source = text.from_lines(current)
        known |= {entry.target for entry in index.entries(side)}
    return text.to_lines(source)


def merge_lines(
    base: list[str] | None, first: list[str], second: list[str], machines: Machines, *, is_index: bool
) -> list[str]:
    """`base` is None when both sides created the file. Where both add, the first side's lines lead."""
    if base in (first, second) or first == second:
        return second if first == base else first
    base = base and conflicts.without_settled(base, first, second)
    merged = _Merge([base or [], first, second], machines, is_index, related=base is not None).lines()
    return _under_own_headings(merged, base or [], [first, second]) if is_index else merged
