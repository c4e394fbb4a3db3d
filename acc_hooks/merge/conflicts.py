"""Kept-both conflicts, which live in the notes themselves, and git's own markers."""

import posixpath
from collections.abc import Callable
from itertools import islice, takewhile

from acc_hooks.base import text
from acc_hooks.notes import markdown

MARK = "<!-- acc:conflict"
INLINE = f"{MARK} -->"
_END = "<!-- acc:end -->"
_COPY = ".conflict-"
_GIT_MARKER_CHARS = 7

# The names of the two sides, for the labels.
Machines = tuple[str, str]


def _label(machine: str) -> str:
    return f"**On {machine}:**"


def block(first: tuple[str, list[str]], second: tuple[str, list[str]]) -> list[str]:
    """Two wordings of one passage, each a machine's name and its lines."""
    lines = [f"{MARK}: two machines wrote this differently. Keep what is right, and delete the labels. -->"]
    for machine, wording in (first, second):
        lines += [_label(machine), *wording, ""]
    return [*lines[:-1], _END]


def is_machine_label(line: str) -> bool:
    return line.startswith("**On ") and line.endswith(":**")


def is_frame(line: str) -> bool:
    """Whether it is one of the lines that a merge writes around the wordings."""
    return line.startswith(MARK) or line == _END or is_machine_label(line)


def flattened(lines: list[str]) -> list[str]:
    """A dispute within a dispute becomes one, so that each wording stands under the machine that wrote it."""
    if not 1 < _count_blocks(lines) == lines.count(_END):
        return lines
    found: list[str] = []
    labels: list[str] = []  # the current one of each open block
    written = ""  # the label that the last wording got
    for line in lines:
        if line.startswith(MARK):
            labels.append("")
            if len(labels) > 1:
                continue
        elif labels and line == _END:
            labels.pop()
            written = ""
            if labels:
                continue
        elif labels and is_machine_label(line):
            labels[-1] = line
            written = ""
            continue
        elif labels and line.strip() and written != labels[-1]:
            written = labels[-1]
            found.append(written)
        found.append(line)
    return found


def relabelled(source: str, machine: str, writer_of: Callable[[list[str]], str]) -> str:
    """Label each wording of `machine` with the one that wrote those lines."""
    lines = text.to_lines(source)
    for number, line in enumerate(lines):
        if line == _label(machine):
            wording = list(takewhile(lambda each: not is_frame(each), islice(lines, number + 1, None)))
            lines[number] = _label(writer_of(wording))
    return text.from_lines(lines)


def _highest_heading_level(lines: list[str]) -> int | None:
    levels = []
    for line in lines:
        heading = markdown.heading(line)
        if heading:
            level, _ = heading
            levels.append(level)
    return min(levels, default=None)


def _ways_to_cut(lines: list[str], level: int | None) -> set[int]:
    """Find where the lines can be cut: outside code, and with a `level`, only before a heading that high."""
    cuts = {0, len(lines)}
    in_code = markdown.fenced(lines)
    for number, line in enumerate(lines[1:], 1):
        heading = markdown.heading(line)
        starts_section = heading is not None and level is not None and heading[0] <= level
        if not in_code[number] and (level is None or starts_section):
            cuts.add(number)
    return cuts


def both_versions(first: list[str], second: list[str], machines: Machines) -> list[str]:
    """What the two share at the start and the end, and all that lies between in both wordings.

    If that holds a heading, whole sections are repeated, so that no line comes under another's heading.
    """
    head, tail = text.common_ends(first, second)
    differing = first[head : len(first) - tail] + second[head : len(second) - tail]
    level = _highest_heading_level(differing)
    first_cuts = _ways_to_cut(first, level)
    second_cuts = _ways_to_cut(second, level)
    while head not in first_cuts or head not in second_cuts:
        head -= 1
    while len(first) - tail not in first_cuts or len(second) - tail not in second_cuts:
        tail -= 1
    one = first[head : len(first) - tail]
    two = second[head : len(second) - tail]
    first_machine, second_machine = machines
    labelled = block(
        (first_machine, one + markdown.closing_fence(one)),
        (second_machine, two + markdown.closing_fence(two)),
    )
    return first[:head] + labelled + first[len(first) - tail :]


def _count_blocks(lines: list[str]) -> int:
    return sum(line.startswith(MARK) for line in lines)


def without_settled(base: list[str], first: list[str], second: list[str]) -> list[str]:
    """Reduce each conflict block that both sides have settled to one line.

    If each side kept its own wording and removed the other's, a plain merge would remove both.
    """
    if max(_count_blocks(first), _count_blocks(second)) >= _count_blocks(base):
        return base
    first_text = "\n".join(first)
    second_text = "\n".join(second)
    kept = []
    at = 0
    while at < len(base):
        opens_block = base[at].startswith(MARK) and _END in base[at:]
        if not opens_block:
            kept.append(base[at])
            at += 1
            continue
        end = base.index(_END, at) + 1
        block_text = "\n".join(base[at:end])
        if block_text in first_text or block_text in second_text:
            kept += base[at:end]
        else:
            kept.append(f"{MARK} settled")
        at = end
    return kept


def copy_name(path: str, machine: str, number: int = 1) -> str:
    """Where the second version goes when two cannot share a file."""
    stem, extension = posixpath.splitext(path)
    label = markdown.slug(machine)
    if number > 1:
        label += f"-{number}"
    return f"{stem}{_COPY}{label}{extension}"


def original_of(path: str) -> str:
    """The file of which `path` is the second version, or `path` itself."""
    if not is_copy(path):
        return path
    stem, _, rest = path.rpartition(_COPY)
    _, extension = posixpath.splitext(rest)
    return stem + extension


def is_copy(path: str) -> bool:
    return _COPY in posixpath.basename(path)


def unsettled_line(source: str) -> int | None:
    if MARK not in source:
        return None
    for number, line in enumerate(text.to_lines(source), 1):
        if line.startswith(MARK) or line.rstrip().endswith(INLINE):
            return number
    return None


def _git_marker(line: str) -> str:
    """A line's start, which equals one of git's markers only if a space or nothing follows that."""
    return line[: _GIT_MARKER_CHARS + 1].rstrip()


def marker_line(source: str) -> int | None:
    """The line on which a git conflict opens, outside a code fence. One marker alone is just text."""
    if "<<<<<<<" not in source or ">>>>>>>" not in source:
        return None
    lines = text.to_lines(source)
    opened = None
    for number, (line, in_code) in enumerate(zip(lines, markdown.fenced(lines), strict=True), 1):
        mark = _git_marker(line)
        if mark == "<<<<<<<" and not in_code and opened is None:
            opened = number
        elif mark == ">>>>>>>" and opened is not None:
            return opened
    return None


def sides(source: str, *, in_fences: bool = False) -> tuple[str, str]:
    """The two texts that git's markers interleave."""
    lines = text.to_lines(source)
    first: list[str] = []
    second: list[str] = []
    into = [first, second]
    in_conflict = False
    for line, in_code in zip(lines, markdown.fenced(lines), strict=True):
        mark = _git_marker(line)
        may_open = not in_conflict and (in_fences or not in_code)
        if may_open and mark == "<<<<<<<":
            into = [first]
            in_conflict = True
        elif in_conflict and mark == "|||||||":
            into = []  # the base's lines belong to neither side
        elif in_conflict and mark == "=======":
            into = [second]
        elif in_conflict and mark == ">>>>>>>":
            into = [first, second]
            in_conflict = False
        else:
            for side in into:
                side.append(line)
    return text.from_lines(first), text.from_lines(second)
