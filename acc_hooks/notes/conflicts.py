"""Kept-both conflicts, which live in the notes themselves, and git's own markers."""

from __future__ import annotations

import posixpath

from acc_hooks.base import text
from acc_hooks.notes import markdown

MARK = "<!-- acc:conflict"
INLINE = f"{MARK} -->"
_END = "<!-- acc:end -->"
_COPY = ".conflict-"

# The names of the two sides, for the labels.
Machines = tuple[str, str]


def block(first: tuple[str, list[str]], second: tuple[str, list[str]]) -> list[str]:
    """Two wordings of one passage, each a machine's name and its lines."""
    lines = [f"{MARK}: two machines wrote this differently. Keep what is right, and delete the labels. -->"]
    for machine, wording in (first, second):
        lines += [f"**On {machine}:**", *wording, ""]
    return [*lines[:-1], _END]


def is_machine_label(line: str) -> bool:
    return line.startswith("**On ") and line.endswith(":**")


def _ways_to_cut(lines: list[str], level: int | None) -> set[int]:
    """Where the lines can be cut: outside code, and with a `level`, only before a heading that high."""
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
    level = min((heading[0] for heading in map(markdown.heading, differing) if heading), default=None)
    first_cuts = _ways_to_cut(first, level)
    second_cuts = _ways_to_cut(second, level)
    while head not in first_cuts or head not in second_cuts:
        head -= 1
    while len(first) - tail not in first_cuts or len(second) - tail not in second_cuts:
        tail -= 1
    one = first[head : len(first) - tail]
    two = second[head : len(second) - tail]
    labelled = block(
        (machines[0], one + markdown.closing_fence(one)), (machines[1], two + markdown.closing_fence(two))
    )
    return first[:head] + labelled + first[len(first) - tail :]


def without_settled(base: list[str], first: list[str], second: list[str]) -> list[str]:
    """`base` with each block that both sides have settled reduced to one line.

    If each side kept its own wording and removed the other's, a plain merge would remove both.
    """
    counts = [sum(line.startswith(MARK) for line in lines) for lines in (base, first, second)]
    if max(counts[1:]) >= counts[0]:
        return base
    kept, sides_text, at = [], ["\n".join(first), "\n".join(second)], 0
    while at < len(base):
        end = base.index(_END, at) + 1 if base[at].startswith(MARK) and _END in base[at:] else at + 1
        is_untouched = any("\n".join(base[at:end]) in side for side in sides_text) if end > at + 1 else True
        kept += base[at:end] if is_untouched else [f"{MARK} settled"]
        at = end
    return kept


def copy_name(path: str, machine: str, number: int = 1) -> str:
    """Where the second version goes when two cannot share a file."""
    stem, extension = posixpath.splitext(path)
    return f"{stem}{_COPY}{markdown.slug(machine)}{f'-{number}' if number > 1 else ''}{extension}"


def original_of(path: str) -> str:
    """The file of which `path` is the second version, or `path` itself."""
    if not is_copy(path):
        return path
    stem, _, rest = path.rpartition(_COPY)
    return stem + posixpath.splitext(rest)[1]


def is_copy(path: str) -> bool:
    return _COPY in posixpath.basename(path)


def unsettled_line(source: str) -> int | None:
    if MARK not in source:
        return None
    lines = enumerate(text.to_lines(source), 1)
    return next((n for n, line in lines if line.startswith(MARK) or line.rstrip().endswith(INLINE)), None)


def marker_line(source: str) -> int | None:
    """The line on which a git conflict opens, outside a code fence. One marker alone is just text."""
    if "<<<<<<<" not in source or ">>>>>>>" not in source:
        return None
    lines = text.to_lines(source)
    opened = None
    for number, (line, in_code) in enumerate(zip(lines, markdown.fenced(lines), strict=True), 1):
        mark = line[:8].rstrip()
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
    into, quoted = [first, second], markdown.fenced(lines)
    for number, line in enumerate(lines):
        mark, outside = line[:8].rstrip(), len(into) == 2
        if outside and mark == "<<<<<<<" and (in_fences or not quoted[number]):
            into = [first]
        elif not outside and mark in ("|||||||", "=======", ">>>>>>>"):
            into = {"|": [], "=": [second], ">": [first, second]}[mark[0]]
        else:
            for side in into:
                side.append(line)
    return text.from_lines(first), text.from_lines(second)
