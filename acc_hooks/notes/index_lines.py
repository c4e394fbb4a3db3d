"""Rewrite the words and the links of lines that stay where they are."""

from __future__ import annotations

from acc_hooks.base import text
from acc_hooks.notes import index


def _row(entry: index.Entry, link: str, hook: str) -> str:
    """The hook is taken to be in the longest cell that has no link."""
    own = entry.links[0].source
    cells = index.cells(entry.line)
    others = [position for position, cell in enumerate(cells) if own not in cell]
    if others and hook != entry.hook:
        longest = max(others, key=lambda position: len(cells[position]))
        cells[longest] = index.as_hook(hook).replace("|", "\\|")
    return f"| {' | '.join(cells)} |".replace(own, link, 1)


def _item(entry: index.Entry, link: str, hook: str) -> str:
    before, _, after = entry.line.partition(entry.links[0].source)
    if hook == entry.hook:
        return before + link + after
    separator = " — "
    if entry.hook:
        separator, _, _ = after.partition(entry.hook)
    return before + link + separator + index.as_hook(hook)


def reworded(source: str, target: str, title: str, hook: str) -> str:
    """An index in which the entries that link only to `target` have this title and hook."""
    lines = text.to_lines(source)
    for entry in reversed(index.entries(lines)):
        if [link.target for link in entry.links] != [target]:
            continue
        old = entry.links[0]
        link = old.source
        if title != old.title and "](" in link:
            link = index.link(index.as_title(title), target)
        rewrite = _row if entry.is_row else _item
        lines[entry.start : entry.end] = [rewrite(entry, link, hook)]
    return text.from_lines(lines)


def rebased(source: str, old_path: str, new_path: str) -> str:
    """The text of a file that has moved, with its links leading where they did."""
    moves = {}
    for entry in index.entries(text.to_lines(source)):
        for link in entry.links:
            if "](" in link.source and not link.target.startswith(("/", "~")):
                moves[link.target] = index.relative(new_path, index.resolve(old_path, link.target))
    return index.retargeted(source, moves)
