"""How deep each line of a note is nested: under headings, then labels, then list items and table headers."""

import re

from acc_hooks.merge import conflicts
from acc_hooks.notes import markdown

_SHORTEST_UNDERLINE_CHARS = 3
_LABEL_DEPTH = 7  # below the six levels of heading
_TEXT_DEPTH = 8
_UNDERLINES = {"=": 1, "-": 2}


def _underlined_level(line: str, following: str) -> int | None:
    underline = following.strip()
    is_rule = len(underline) >= _SHORTEST_UNDERLINE_CHARS and len(set(underline)) == 1
    if is_rule and line[:1].isalnum():
        return _UNDERLINES.get(underline[0])
    return None


def _is_label(line: str) -> bool:
    """Tell whether a line is a label, such as `Never run:` or `**Prod**`."""
    if conflicts.is_machine_label(line):
        return False
    return bool(re.fullmatch(r"\w.{0,80}:|\*\*[^*]{1,80}\*\*:?", line.rstrip()))


def _depth(previous: str, line: str, following: str) -> int:
    heading = markdown.heading(line)
    if heading:
        level, _ = heading
        return level
    underlined = _underlined_level(line, following)
    if underlined:
        return underlined
    if _is_label(line):
        return _LABEL_DEPTH
    depth = _TEXT_DEPTH + markdown.indentation(line)
    continues_table = line.startswith("|") and previous.startswith("|")
    if continues_table:
        return depth + 1  # a row stands under its table's header
    return depth


def depths(lines: list[str]) -> list[int]:
    """A line belongs to the nearest one before it that is less deep."""
    found = []
    rows = zip(["", *lines], lines, [*lines[1:], ""], markdown.fenced(lines), strict=False)
    for previous, line, following, is_code in rows:
        if is_code:
            found.append(_TEXT_DEPTH + markdown.indentation(line))
        else:
            found.append(_depth(previous, line, following))
    return found
