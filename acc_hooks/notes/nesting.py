"""How deep each line of a note is nested: under headings, then labels, then list items and table headers."""

from __future__ import annotations

import re

from acc_hooks.notes import conflicts, markdown

_LABEL_DEPTH = 7
_TEXT_DEPTH = 8
_UNDERLINES = {"=": 1, "-": 2}


def _underlined_level(line: str, following: str) -> int | None:
    underline = following.strip()
    if line[:1].isalnum() and len(underline) >= 3 and len(set(underline)) == 1:
        return _UNDERLINES.get(underline[0])
    return None


def _is_label(line: str) -> bool:
    """As `Never run:` or `**Prod**`, alone on its line."""
    if conflicts.is_machine_label(line):
        return False
    return bool(re.fullmatch(r"\w.{0,80}:|\*\*[^*]{1,80}\*\*:?", line.rstrip()))


def _depth(previous: str, line: str, following: str) -> int:
    heading = markdown.heading(line)
    if heading:
        return heading[0]
    underlined = _underlined_level(line, following)
    if underlined:
        return underlined
    if _is_label(line):
        return _LABEL_DEPTH
    continues_table = line.startswith("|") and previous.startswith("|")
    return _TEXT_DEPTH + markdown.indentation(line) + int(continues_table)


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
