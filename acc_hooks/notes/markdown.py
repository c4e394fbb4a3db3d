"""Just enough Markdown, by line, so that an edit can leave every other line alone."""

import re

from acc_hooks.base import text

_DEEPEST_HEADING_LEVEL = 6
_TAB_COLUMNS = 4
_BULLETS = ("- ", "* ", "+ ", "-\t", "*\t")
_BOXES = ("[ ]", "[x]", "[X]")


def fenced(lines: list[str]) -> list[bool]:
    """Tell, for each line, whether it is part of a code fence."""
    flags = []
    fence = ""
    for line in lines:
        bare = line.strip()
        if fence:
            flags.append(True)
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
        elif bare.startswith(("```", "~~~")) and "`" not in bare.lstrip("`"):
            fence = bare.removesuffix(bare.lstrip(bare[0]))
            flags.append(True)
        else:
            flags.append(False)
    return flags


def _ends_in_fence(lines: list[str]) -> bool:
    return fenced([*lines, ""])[-1]


def closing_fence(lines: list[str]) -> list[str]:
    """The line that closes a code fence left open, if one is."""
    if not _ends_in_fence(lines):
        return []
    marks: set[str] = set()
    for line in lines:
        marks.update(re.findall(r"^\s*(`{3,}|~{3,})", line))
    shortest_first = sorted(marks, key=len)
    return [next(mark for mark in shortest_first if not _ends_in_fence([*lines, mark]))]


def visible(lines: list[str]) -> list[str]:
    """The lines with code fences and HTML comments blanked out."""
    shown = []
    in_comment = False
    for line, in_fence in zip(lines, fenced(lines), strict=True):
        if in_fence:
            shown.append("")
            continue
        kept = ""
        rest = line
        while rest:
            if in_comment:
                _, closed, rest = rest.partition("-->")
                in_comment = not closed
            else:
                before, opened, rest = rest.partition("<!--")
                in_comment = bool(opened) and before.count("`") % 2 == 0
                kept += before
                if not in_comment:
                    kept += opened  # in `code`, it opens nothing
        shown.append(kept)
    return shown


def without_code(source: str) -> str:
    prose = "\n".join(visible(text.to_lines(source)))
    return re.sub(r"``[^\n]{1,500}?``|`[^`\n]*`", "", prose)


def heading(line: str) -> tuple[int, str] | None:
    level = len(line) - len(line.lstrip("#"))
    if 1 <= level <= _DEEPEST_HEADING_LEVEL and line[level : level + 1] in (" ", "\t"):
        return level, line[level:].strip()
    return None


def indentation(line: str) -> int:
    expanded = line.expandtabs(_TAB_COLUMNS)
    return len(expanded) - len(expanded.lstrip())


def bullet(line: str) -> str | None:
    """The text of a list item, or None for any other line."""
    bare = line.lstrip()
    if bare.startswith(_BULLETS):
        return bare[1:].strip()
    after_number = bare.lstrip("0123456789")
    if after_number != bare and after_number.startswith((". ", ") ")):
        return after_number[1:].strip()
    return None


def checkbox(line: str) -> tuple[bool, str] | None:
    """Whether a task item is ticked, and its text."""
    item = bullet(line) or ""
    if not item.startswith(_BOXES):
        return None
    box, _, task = item.partition("]")
    if task.startswith("("):
        return None  # a link, as in `[x](x.md)`
    is_ticked = box != "[ "
    return is_ticked, task.strip()


def table_starts(lines: list[str]) -> dict[int, int]:
    """Map the number of each line in a table to that of the table's header."""
    starts: dict[int, int] = {}
    for number, line in enumerate(lines):
        if line.lstrip().startswith("|"):
            starts[number] = starts.get(number - 1, number)
    return starts


class Section:
    """A heading and its text: `lines[start:end]`, heading included.

    The text before the first heading has the title "".
    """

    def __init__(self, title: str, start: int, lines: list[str]) -> None:
        self.title = title
        self.start = start
        self.lines = lines
        self.end = start + len(lines)

    @property
    def body(self) -> str:
        if not self.title:
            return self.text
        return "\n".join(self.lines[1:]).strip("\n")

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip("\n")

    @property
    def last_filled(self) -> int:
        """The line number just past the section's last non-blank line."""
        return self.start + len(text.to_lines("\n".join(self.lines).rstrip()))


def sections(lines: list[str], levels: tuple[int, ...] = (2,)) -> list[Section]:
    found = []
    start = 0
    title = ""
    for number, (line, in_fence) in enumerate(zip(lines, fenced(lines), strict=True)):
        if in_fence:
            continue
        parsed = heading(line)
        if parsed is None:
            continue
        level, next_title = parsed
        if level in levels and next_title:
            found.append(Section(title, start, lines[start:number]))
            start = number
            title = next_title
    found.append(Section(title, start, lines[start:]))
    return found


def insert_block(lines: list[str], at: int, block: list[str]) -> None:
    """Insert lines as a paragraph of their own."""
    paragraph = list(block)
    if at and lines[at - 1].strip():
        paragraph.insert(0, "")
    if at < len(lines) and lines[at].strip():
        paragraph.append("")
    lines[at:at] = paragraph


def wiki_links(source: str) -> list[str]:
    """The targets of `[[links]]` outside code."""
    if "[[" not in source:
        return []
    found = re.findall(r"\[\[([^\[\]\n|#]{1,200})(?:[|#][^\[\]\n]{0,200})?\]\]", without_code(source))
    # `[[ -f x ]]` is a shell test and `[[:alpha:]]` a character class.
    return [name.strip() for name in found if not name.startswith((" ", ":")) and name.strip()]


def slug(title: str, width: int = 60) -> str:
    """A kebab-case name, in any script, short enough for a file name."""
    name = ""
    for word in re.findall(r"[^\W_]+", title.lower().replace("'", "")):
        if name and len(name) + len(word) >= width:
            break
        if name:
            name += f"-{word}"
        else:
            name = word[:width]
    return name
