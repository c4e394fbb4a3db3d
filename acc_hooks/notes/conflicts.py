"""Kept-both conflicts, which live in the notes themselves, and git's own markers."""

from __future__ import annotations

import posixpath

from acc_hooks.base import text
from acc_hooks.notes import markdown

MARK = "<!-- acc:conflict"
INLINE = f"{MARK} -->"
_END = "<!-- acc:end -->"
_COPY = ".conflict-"


def block(first: tuple[str, list[str]], second: tuple[str, list[str]]) -> list[str]:
    """Two wordings of one passage, each a machine's name and its lines."""
    lines = [f"{MARK}: two machines wrote this differently. Keep what is right, and delete the labels. -->"]
    for machine, wording in (first, second):
        lines += [f"**On {machine}:**", *wording, ""]
    return [*lines[:-1], _END]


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


def is_copy(path: str) -> bool:
    return _COPY in posixpath.basename(path)


def unsettled_line(source: str) -> int | None:
    if MARK not in source:
        return None
    lines = enumerate(text.to_lines(source), 1)
    return next((n for n, line in lines if line.startswith(MARK) or line.rstrip().endswith(INLINE)), None)


def marker_line(source: str) -> int | None:
    """The line of the first git conflict marker that is not quoted in a code fence."""
    if "<<<<<<<" not in source and ">>>>>>>" not in source:
        return None
    lines = text.to_lines(source)
    for number, (line, quoted) in enumerate(zip(lines, markdown.fenced(lines), strict=True), 1):
        if not quoted and line[:8].rstrip() in ("<<<<<<<", ">>>>>>>"):
            return number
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
