"""How much of `MEMORY.md` Claude Code loads."""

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
    kept = []
    for number, (line, visible, in_fence) in enumerate(shown):
        if number < document.body_start:
            continue
        if in_fence:
            kept.append((number, line))
        elif visible.strip() or not line.strip():
            kept.append((number, visible))
    filled = [position for position, (_, line) in enumerate(kept) if line.strip()]
    if not filled:
        return []
    return kept[filled[0] : filled[-1] + 1]


def fullness(source: str) -> float:
    """1.0 at the cap."""
    lines = loaded_lines(source)
    size = sum(budget.utf16_length(line) + 1 for _, line in lines) - 1
    return max(len(lines) / limits.INDEX_LINES, size / limits.INDEX_CHARS)


def first_cut_line(source: str) -> int | None:
    """The number, from 0, of the first line that the host leaves out."""
    size = -1  # the last line has no line break
    for position, (number, line) in enumerate(loaded_lines(source)):
        size += budget.utf16_length(line) + 1
        if position >= limits.INDEX_LINES or size > limits.INDEX_CHARS:
            return number
    return None
