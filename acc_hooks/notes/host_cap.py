"""How much of `MEMORY.md` Claude Code loads."""

from __future__ import annotations

from acc_hooks.base import budget, limits
from acc_hooks.notes import markdown
from acc_hooks.notes.frontmatter import Document

NEARLY_FULL = 0.85


def loaded_lines(source: str) -> list[tuple[int, str]]:
    """Each line with its number from 0, less the frontmatter and comments, which the host strips."""
    document = Document(source)
    shown = zip(
        document.lines, markdown.visible(document.lines), markdown.fenced(document.lines), strict=True
    )
    kept = [
        (number, line if in_fence else visible)
        for number, (line, visible, in_fence) in enumerate(shown)
        if number >= document.body_start and (in_fence or visible.strip() or not line.strip())
    ]
    filled = [position for position, (_, line) in enumerate(kept) if line.strip()]
    return kept[filled[0] : filled[-1] + 1] if filled else []


def fullness(source: str) -> float:
    """1.0 at the cap."""
    lines = loaded_lines(source)
    size = sum(budget.utf16_length(line) + 1 for _, line in lines) - 1
    return max(len(lines) / limits.INDEX_LINES, size / limits.INDEX_CHARS)


def first_cut_line(source: str) -> int | None:
    """The number, from 0, of the first line that the host leaves out."""
    size = -1
    for position, (number, line) in enumerate(loaded_lines(source)):
        size += budget.utf16_length(line) + 1
        if position >= limits.INDEX_LINES or size > limits.INDEX_CHARS:
            return number
    return None
