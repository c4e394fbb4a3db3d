"""Check that a merge lost and misplaced nothing.

This imports nothing of ours, and uses no diff, so that a fault in the merge cannot hide itself here.
It counts lines, each under its headings. A false alarm costs only a labelled conflict.
"""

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
_UNDERLINE_LEVELS = {"=": 1, "-": 2}
_TITLE_LEVEL = 1
_LABEL_LEVEL = 7  # below the six levels of heading
_BODY_LEVEL = 8
_TAB_COLUMNS = 4
_SEARCHED_CHARS = 2000  # of one line, to keep the search for a target quick
# Of two values for these frontmatter keys, one is enough.
_STAMP = re.compile(
    r"\W*(modified|updated|verified|originsessionid|node_type|metadata)\W*:\s*[\w\"'.:+-]*\s*$", re.IGNORECASE
)


class _Line(NamedTuple):
    """A line and its place.

    `headings` are all that the line stands under: headings, a label, outer list items, a table's header.
    """

    headings: tuple[str, ...]
    text: str
    level: int


class _Parent(NamedTuple):
    """A line that later ones may stand under."""

    level: int
    name: str


def _level(text: str, following: str) -> int:
    """1 to 6 for a heading, then a label, then other lines by their indentation."""
    found = _HEADING.match(text)
    if found:
        return len(found[1])
    if _UNDERLINE.fullmatch(following) and text[0].isalnum():
        return _UNDERLINE_LEVELS[following[0]]
    if _LABEL.fullmatch(text):
        return _LABEL_LEVEL
    return _indented(text)


def _indented(text: str) -> int:
    expanded = text.expandtabs(_TAB_COLUMNS)
    return _BODY_LEVEL + len(expanded) - len(expanded.lstrip())


def _as_parent(text: str) -> str:
    """Return what identifies a list item as a parent, whatever its tick, or an entry's wording."""
    link = re.match(r"\s*[-*+] \[[^\]]*\](\([^)]*\.md\))", text)
    if link:
        return link[1]
    return _TICK.sub(" ", text.strip())


def _closes(fence: str, text: str) -> bool:
    bare = text.strip()
    return bare.startswith(fence) and len(set(bare)) == 1


def _is_lead_in(parent: _Parent) -> bool:
    return parent.level == _LABEL_LEVEL and parent.name.endswith(":")


def _read(source: list[str]) -> list[_Line]:
    """The lines that are not blank."""
    found = []
    above: list[_Parent] = []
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
        above = [parent for parent in above if parent.level < level]
        is_paragraph = level == _BODY_LEVEL and not previous.strip() and text[0].isalpha()
        if is_paragraph and above and _is_lead_in(above[-1]):
            above.pop()  # "Never run:" leads into a list, and not into the next paragraph
        found.append(_Line(tuple(parent.name for parent in above), text, level))
        opening = _FENCE.match(text)
        if opening and not fence:
            fence = opening[1]
            fence_level = level
            above.append(_Parent(level, _IN_CODE))
        elif fence and _closes(fence, text):
            fence = ""
            above = [parent for parent in above if parent.level < fence_level]
        else:
            above.append(_Parent(level, _as_parent(text)))
    return found


def _renamed_headings(base: list[_Line], side: list[_Line], is_index: bool) -> dict[str, str]:
    """The old wording of each parent that a side reworded while keeping the text under it."""
    old_levels = {_as_parent(line.text): line.level for line in base}
    new_levels = {_as_parent(line.text): line.level for line in side}
    was_under = {line.text: line.headings for line in base}
    found = {}
    for line in side:
        for old, new in zip(was_under.get(line.text, ()), line.headings, strict=False):
            is_replaced = old not in new_levels and new not in old_levels
            if is_replaced and old_levels.get(old, 0) == new_levels.get(new):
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
        for lines in (base, first, second):
            if lines and lines[0].level == _TITLE_LEVEL:
                titles.add(lines[0].text.strip())

    def plain(line: _Line) -> _Line:
        headings = tuple(renamed.get(heading, heading) for heading in line.headings if heading not in titles)
        return line._replace(headings=headings)

    return [list(map(plain, lines)) for lines in versions]


def _text_counts(lines: list[_Line]) -> Counter[str]:
    return Counter(line.text for line in lines)


def _expected(base: int, side: int, other: int) -> int:
    """How many of a line the result must have. What both sides added may be one and the same."""
    if side > base and other > base:
        return max(side, other)
    return side + other - base


def _lost_lines(
    base: list[_Line], side: list[_Line], other: list[_Line], result: list[_Line]
) -> Iterator[str]:
    # A line is counted twice: by its text alone, and by its text under its headings.
    in_base = _text_counts(base)
    in_side = _text_counts(side)
    in_other = _text_counts(other)
    in_result = _text_counts(result)
    placed_in_base = Counter(base)
    placed_in_other = Counter(other)
    placed_in_result = Counter(result)
    for line, count in Counter(side).items():
        text = line.text
        if in_result[text] < _expected(in_base[text], in_side[text], in_other[text]):
            yield f"lost: {text}"
        only_moved_what_other_removed = in_other[text] < in_base[text] and in_side[text] <= in_base[text]
        is_new_here = count > placed_in_base[line] and not only_moved_what_other_removed
        expected_here = _expected(placed_in_base[line], count, placed_in_other[line])
        if is_new_here and placed_in_result[line] < expected_here:
            yield f"not under its headings: {text}"


def _unticked(line: _Line) -> _Line:
    return line._replace(text=_TICK.sub(" ", line.text))


def _added_blocks(base: list[_Line], side: list[_Line], is_index: bool) -> Iterator[list[str]]:
    """Runs of added lines. One ends at a line that stands further out, and in an index at each entry."""
    in_base = _text_counts(base)
    in_side = _text_counts(side)
    old = set(base)
    runs: list[list[_Line]] = [[]]
    for line in side:
        run = runs[-1]
        if in_side[line.text] <= in_base[line.text]:
            runs.append([])
        elif run and _starts_block(line, run[0], is_index):
            runs.append([line])
        elif run or line not in old:
            # At either end of a run, a line that the base has too may be the base's own.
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
        found = re.search(pattern, line.text[:_SEARCHED_CHARS])
        if found:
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
    parsed = [_read(lines) for lines in (base or [], first, second, result)]
    old, one, two, merged = _comparable(parsed, is_index)
    faults: list[str] = []
    for side, other in ((one, two), (two, one)):
        versions = [old, side, other, merged]
        if is_index:
            entries = [_by_target(lines) for lines in versions]
            faults += _lost_entries(*entries)
            versions = [found[""] for found in entries]
        faults += _lost_lines(*versions)
        # Without a base, the lines that both have are no addition of either.
        already_there = other if base is None else old
        faults += _broken_blocks(already_there, side, merged, is_index)
    return faults


def head_faults(base: list[str], side: list[str], result: list[str]) -> list[str]:
    """Frontmatter is merged by key and may be respelled, so the words that a side brought in are sought."""
    replaced = words(*set(base).difference(side))
    written = words(*(Counter(result) - Counter(base)))
    added = [line for line in Counter(side) - Counter(base) if not _STAMP.match(line)]
    faults = []
    for line in added:
        brought_in = words(line) - replaced
        if not brought_in.issubset(written):
            faults.append(f"lost: {line}")
    return faults


def keeps_new_words(before: list[str], side: str, after: list[str]) -> bool:
    """Whether the words that a side brought into a file are in the texts `after`. A link may lead elsewhere by now."""
    lines = [line for line in side.split("\n") if not _STAMP.match(line)]
    written = re.sub(r"\]\([^)\n]*\)", "]", "\n".join(lines))
    return words(written) - words(*before) <= words(*after)
