"""Check that a merge lost and misplaced nothing.

This imports nothing of ours, and uses no diff, so that a fault in the merge cannot hide itself here.
It counts lines, each under its headings. A false alarm costs only a labelled conflict.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_HEADING = re.compile(r"(#{1,6})[ \t]")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,}(?!.*`))")
_TICK = re.compile(r"(?<=\[)[xX](?=\])")
_TARGETS = (r"\]\(\s*(?:\./)?([^)#]+?(?:\.md|/))[)#\s]", r"\[\[([^\]|#]+)", r"([^\s`*|]+\.md)\b")
_IN_CODE = "(in a code fence)"
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_LABEL = re.compile(r"\w.{0,80}:\s*|\*\*[^*]{1,80}\*\*:?\s*")
# What a merge writes around two wordings of one passage. The passage stays under its own headings.
_CONFLICT_LINE = re.compile(r"<!-- acc:(conflict:.*|end) -->\s*|\*\*On [^*]*:\*\*\s*")
_LABEL_LEVEL = 7
_BODY_LEVEL = 8
# Of two values for these frontmatter keys, one is enough.
_STAMP = re.compile(
    r"\W*(modified|updated|verified|originsessionid|node_type|metadata)\W*:\s*[\w\"'.:+-]*\s*$", re.IGNORECASE
)


class _Line(NamedTuple):
    """`headings` are all that the line stands under: headings, a label, outer list items, a table's header."""

    headings: tuple[str, ...]
    text: str
    level: int


def _level(text: str, following: str) -> int:
    """1 to 6 for a heading, then a label, then other lines by their indentation."""
    if found := _HEADING.match(text):
        return len(found[1])
    if _UNDERLINE.fullmatch(following) and text[0].isalnum():
        return 1 if following[0] == "=" else 2
    if _LABEL.fullmatch(text):
        return _LABEL_LEVEL
    return _indented(text)


def _indented(text: str) -> int:
    expanded = text.expandtabs(4)
    return _BODY_LEVEL + len(expanded) - len(expanded.lstrip())


def _as_parent(text: str) -> str:
    """A list item is the same parent whether or not it is ticked, and an index entry however it is worded."""
    link = re.match(r"\s*[-*+] \[[^\]]*\](\([^)]*\.md\))", text)
    return link[1] if link else _TICK.sub(" ", text.strip())


def _read(source: list[str]) -> list[_Line]:
    """The lines that are not blank."""
    found = []
    above: list[tuple[int, str]] = []
    fence = ""
    fence_level = 0
    for previous, text, following in zip(["", *source], source, [*source[1:], ""], strict=False):
        if not text.strip():
            continue
        if not fence and _CONFLICT_LINE.fullmatch(text):
            found.append(_Line((), text, _BODY_LEVEL))
            continue
        level = _level(text, following)
        is_table_row = text.startswith("|")
        if fence:
            level = fence_level + _indented(text)
        elif is_table_row and previous.startswith("|"):
            level += 1
        above = [parent for parent in above if parent[0] < level]
        is_paragraph = level == _BODY_LEVEL and not previous.strip() and text[0].isalpha()
        if is_paragraph and above and above[-1][0] == _LABEL_LEVEL and above[-1][1].endswith(":"):
            above.pop()  # "Never run:" leads into a list, and not into the next paragraph
        found.append(_Line(tuple(name for _, name in above), text, level))
        opening = None if fence else _FENCE.match(text)
        if opening:
            fence = opening[1]
            fence_level = level
        elif fence and text.strip().startswith(fence) and len(set(text.strip())) == 1:
            fence = ""
            above = [parent for parent in above if parent[0] < fence_level]
            continue
        above.append((level, _IN_CODE if opening else _as_parent(text)))
    return found


def _renamed_headings(base: list[_Line], side: list[_Line], is_index: bool) -> dict[str, str]:
    """The old wording of each parent that a side reworded while keeping the text under it."""
    old_levels = {_as_parent(line.text): line.level for line in base}
    new_levels = {_as_parent(line.text): line.level for line in side}
    was_under = {line.text: line.headings for line in base}
    found = {}
    for line in side:
        for old, new in zip(was_under.get(line.text, ()), line.headings, strict=False):
            if (
                old not in new_levels
                and new not in old_levels
                and old_levels.get(old, 0) == new_levels.get(new)
            ):
                found[new] = old
    for new, old in list(found.items()):
        # Sections share stock lines. One that lost a line with its heading may be another section altogether.
        kept = {line.text for line in side if new in line.headings}
        lost_a_line = any(old in line.headings and line.text not in kept for line in base)
        if lost_a_line and old_levels[old] < _LABEL_LEVEL and not is_index:
            del found[new]
    return found


def _comparable(versions: list[list[_Line]], is_index: bool) -> list[list[_Line]]:
    """The base, two sides and result, with reworded headings as they were, and the title as no heading."""
    base, first, second, _ = versions
    renamed = _renamed_headings(base, first, is_index) | _renamed_headings(base, second, is_index)
    titles = set()
    if base or is_index:
        titles = {lines[0].text.strip() for lines in (base, first, second) if lines and lines[0].level == 1}

    def plain(line: _Line) -> _Line:
        return line._replace(headings=tuple(renamed.get(h, h) for h in line.headings if h not in titles))

    return [[plain(line) for line in lines] for lines in versions]


def _expected(base: int, side: int, other: int) -> int:
    """How many of a line the result must have. What both sides added may be one and the same."""
    if side > base and other > base:
        return max(side, other)
    return side + other - base


def _lost_lines(
    base: list[_Line], side: list[_Line], other: list[_Line], result: list[_Line]
) -> Iterator[str]:
    placed = [Counter(lines) for lines in (base, side, other, result)]
    in_base, in_side, in_other, in_result = (
        Counter(x.text for x in lines) for lines in (base, side, other, result)
    )
    for line, count in placed[1].items():
        text = line.text
        if in_result[text] < _expected(in_base[text], in_side[text], in_other[text]):
            yield f"lost: {text}"
        only_moved_what_other_removed = in_other[text] < in_base[text] >= in_side[text]
        is_new_here = count > placed[0][line] and not only_moved_what_other_removed
        if is_new_here and placed[3][line] < _expected(placed[0][line], count, placed[2][line]):
            yield f"not under its headings: {text}"


def _unticked(line: _Line) -> _Line:
    return line._replace(text=_TICK.sub(" ", line.text))


def _added_blocks(base: list[_Line], side: list[_Line], is_index: bool) -> Iterator[list[str]]:
    """Runs of added lines. One ends at a line that stands further out, and in an index at each entry."""
    in_base = Counter(line.text for line in base)
    in_side = Counter(line.text for line in side)
    old = set(base)
    runs: list[list[_Line]] = [[]]
    for line in side:
        run = runs[-1]
        if in_side[line.text] <= in_base[line.text]:
            runs.append([])
        elif run and _starts_block(line, run[0], is_index):
            runs.append([line])
        elif (
            run or line not in old
        ):  # at either end of a run, a line that the base has too may be the base's own
            run.append(line)
    for run in runs:
        certain = [number for number, line in enumerate(run) if line not in old]
        if len(certain) > 1:
            yield [line.text for line in run[certain[0] : certain[-1] + 1]]


def _starts_block(line: _Line, opening: _Line, is_index: bool) -> bool:
    if line.level < opening.level:
        return True
    if not is_index or _IN_CODE in line.headings:
        return False
    # In an index, the other side's entries may come between any two, and its sections be joined to these.
    if _target(line) or min(line.level, opening.level) <= _LABEL_LEVEL:
        return True
    return bool(_target(opening)) and line.level == opening.level


def _broken_blocks(
    base: list[_Line], side: list[_Line], result: list[_Line], is_index: bool
) -> Iterator[str]:
    whole = "".join(f"\n{_unticked(line).text}" for line in result) + "\n"
    for block in _added_blocks([*map(_unticked, base)], [*map(_unticked, side)], is_index):
        if "\n".join(["", *block, ""]) not in whole:
            yield f"block broken up: {block[0]}"


def _target(line: _Line) -> str:
    """The file that an index line points at, if it does."""
    if _IN_CODE in line.headings:
        return ""
    for pattern in _TARGETS:
        if found := re.search(pattern, line.text[:2000]):
            return found[1]
    return ""


def _by_target(lines: list[_Line]) -> dict[str, list[_Line]]:
    """Lines that point at nothing are under ""."""
    found: dict[str, list[_Line]] = {"": []}
    for line in lines:
        found.setdefault(_target(line), []).append(line)
    return found


def words(*texts: str) -> set[str]:
    """Words, and the signs that can change a meaning."""
    return set(re.findall(r"\w+|[!<>=+%$~^&@]", " ".join(texts)))


def _lost_entries(*versions: dict[str, list[_Line]]) -> Iterator[str]:
    """Two wordings of one entry may share a line, so entries are compared by their words."""
    base, side, other, result = versions
    for target, lines in side.items():
        if not target:
            continue
        old = [line.text for line in base.get(target, [])]
        merged = result.get(target, [])
        for line in lines:
            new_words = words(line.text) - words(*old)
            must_stay = line.text not in old or target in other
            if must_stay and not any(new_words <= words(kept.text) for kept in merged):
                yield f"lost: {line.text}"
            is_new = target not in base and target not in other
            if is_new and line.headings not in [kept.headings for kept in merged]:
                yield f"not under its headings: {line.text}"


def body_faults(
    base: list[str] | None, first: list[str], second: list[str], result: list[str], *, is_index: bool
) -> list[str]:
    """What is wrong with `result`. `base` is None if both sides created the file."""
    old, one, two, merged = _comparable(
        [_read(lines) for lines in (base or [], first, second, result)], is_index
    )
    faults: list[str] = []
    for side, other in ((one, two), (two, one)):
        versions = [old, side, other, merged]
        if is_index:
            entries = [_by_target(lines) for lines in versions]
            faults += _lost_entries(*entries)
            versions = [found[""] for found in entries]
        faults += _lost_lines(*versions)
        # Without a base, the lines that both have are no addition of either.
        faults += _broken_blocks(other if base is None else old, side, merged, is_index)
    return faults


def head_faults(base: list[str], side: list[str], result: list[str]) -> list[str]:
    """Frontmatter is merged by key and may be respelled, so the words that a side brought in are sought."""
    replaced = words(*set(base).difference(side))
    written = words(*(Counter(result) - Counter(base)))
    added = [line for line in Counter(side) - Counter(base) if not _STAMP.match(line)]
    return [f"lost: {line}" for line in added if not words(line) - replaced <= written]


def keeps_new_words(before: list[str], side: str, after: list[str]) -> bool:
    """Whether the words that a side brought into a file are in the texts `after`. A link may lead elsewhere by now."""
    lines = [line for line in side.split("\n") if not _STAMP.match(line)]
    written = re.sub(r"\]\([^)\n]*\)", "]", "\n".join(lines))
    return words(written) - words(*before) <= words(*after)
