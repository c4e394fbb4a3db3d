"""Just enough Markdown, by line, so that an edit can leave every other line alone."""

from __future__ import annotations

import re

from acc_hooks.base import text


def fenced(lines: list[str]) -> list[bool]:
    """For each line, whether it is part of a code fence."""
    flags, fence = [], ""
    for line in lines:
        bare = line.strip()
        if fence:
            flags.append(True)
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
        elif bare.startswith(("```", "~~~")) and "`" not in bare.lstrip("`"):
            fence = bare[: len(bare) - len(bare.lstrip(bare[0]))]
            flags.append(True)
        else:
            flags.append(False)
    return flags


def closing_fence(lines: list[str]) -> list[str]:
    """The line that closes a code fence left open, if one is."""
    if not fenced([*lines, ""])[-1]:
        return []
    marks = sorted({mark for line in lines for mark in re.findall(r"^\s*(`{3,}|~{3,})", line)}, key=len)
    return [next(mark for mark in marks if not fenced([*lines, mark, ""])[-1])]


def visible(lines: list[str]) -> list[str]:
    """The lines with code fences and HTML comments blanked out."""
    shown, in_comment = [], False
    for line, in_fence in zip(lines, fenced(lines), strict=True):
        kept, rest = "", "" if in_fence else line
        while rest:
            if in_comment:
                _, closed, rest = rest.partition("-->")
                in_comment = not closed
            else:
                before, opened, rest = rest.partition("<!--")
                in_comment = bool(opened) and before.count("`") % 2 == 0
                kept += before if in_comment else before + opened
        shown.append(kept)
    return shown


def without_code(source: str) -> str:
    prose = "\n".join(visible(text.to_lines(source)))
    return re.sub(r"``[^\n]{1,500}?``|`[^`\n]*`", "", prose)


def heading(line: str) -> tuple[int, str] | None:
    level = len(line) - len(line.lstrip("#"))
    if 1 <= level <= 6 and line[level : level + 1] in (" ", "\t"):
        return level, line[level:].strip()
    return None


def indentation(line: str) -> int:
    expanded = line.expandtabs(4)
    return len(expanded) - len(expanded.lstrip())


def bullet(line: str) -> str | None:
    """The text of a list item, or None for any other line."""
    bare = line.lstrip()
    if bare[:2] in ("- ", "* ", "+ ", "-\t", "*\t"):
        return bare[2:].strip()
    number = len(bare) - len(bare.lstrip("0123456789"))
    return bare[number + 2 :].strip() if number and bare[number : number + 2] in (". ", ") ") else None


def checkbox(line: str) -> tuple[bool, str] | None:
    """Whether a task item is ticked, and its text."""
    item = bullet(line) or ""
    return (
        (item[1] != " ", item[3:].strip()) if item[:3] in ("[ ]", "[x]", "[X]") and item[3:4] != "(" else None
    )


def table_starts(lines: list[str]) -> dict[int, int]:
    """For the number of each line in a table, the number of that table's header."""
    starts: dict[int, int] = {}
    for number, line in enumerate(lines):
        if line.lstrip().startswith("|"):
            starts[number] = starts.get(number - 1, number)
    return starts


class Section:
    """`lines[start:end]`, heading included. The text before the first heading has the title ""."""

    def __init__(self, title: str, start: int, lines: list[str]) -> None:
        self.title = title
        self.start = start
        self.lines = lines
        self.end = start + len(lines)

    @property
    def body(self) -> str:
        return "\n".join(self.lines[1 if self.title else 0 :]).strip("\n")

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")

    @property
    def last_filled(self) -> int:
        """The line number just past the section's last non-blank line."""
        return self.start + len(text.to_lines("\n".join(self.lines).rstrip()))


def sections(lines: list[str], levels: tuple[int, ...] = (2,)) -> list[Section]:
    starts = [(0, "")]
    for number, (line, in_fence) in enumerate(zip(lines, fenced(lines), strict=True)):
        if not in_fence and (found := heading(line)) and found[0] in levels and found[1]:
            starts.append((number, found[1]))
    ends = [start for start, _ in starts[1:]] + [len(lines)]
    return [Section(title, start, lines[start:end]) for (start, title), end in zip(starts, ends, strict=True)]


def insert_block(lines: list[str], at: int, block: list[str]) -> None:
    """Insert lines as a paragraph of their own."""
    before = [""] if at and lines[at - 1].strip() else []
    after = [""] if at < len(lines) and lines[at].strip() else []
    lines[at:at] = [*before, *block, *after]


def wiki_links(source: str) -> list[str]:
    """The targets of `[[links]]` outside code."""
    if "[[" not in source:
        return []
    found = re.findall(r"\[\[([^\[\]\n|#]{1,200})(?:[|#][^\[\]\n]{0,200})?\]\]", without_code(source))
    # `[[ -f x ]]` is a shell test and `[[:alpha:]]` a character class.
    return [name.strip() for name in found if name[0] not in " :" and name.strip()]


def slug(title: str, width: int = 60) -> str:
    """A kebab-case name, in any script, short enough for a file name."""
    name = ""
    for word in re.findall(r"[^\W_]+", title.lower().replace("'", "")):
        if name and len(name) + len(word) >= width:
            break
        name = f"{name}-{word}" if name else word[:width]
    return name
