"""Merge the wordings of one index entry."""

import re

from acc_hooks.merge import conflicts
from acc_hooks.merge.conflicts import Machines
from acc_hooks.notes import frontmatter, markdown
from acc_hooks.notes.indexes import index


def merge_sets(old: list[str], first: list[str], second: list[str]) -> list[str]:
    """What either side added, and what both kept."""
    removed = set(old) - (set(first) & set(second))
    return [item for item in dict.fromkeys(first + second) if item not in removed]


def _undisputed(old: str, first: str, second: str) -> str | None:
    if first in (old, second):
        return second
    if second == old:
        return first
    return None


def _extends(longer: str, shorter: str) -> bool:
    """Whole words only: "use pnpm here" extends "use pnpm", and not "use p"."""
    return bool(re.match(re.escape(shorter.rstrip()) + r"(?!\w)", longer))


def _labelled(first: str, second: str, machines: Machines) -> str:
    first_machine, second_machine = machines
    return f"{first} (on {first_machine}) / {second} (on {second_machine})"


def _without_mark(line: str) -> str:
    return line.rstrip().removesuffix(conflicts.INLINE).rstrip()


def _as_one_list(old: str, first: str, second: str) -> str:
    items = merge_sets(
        frontmatter.split_list(old), frontmatter.split_list(first), frontmatter.split_list(second)
    )
    spelled = []
    for item in items:
        as_code = f"`{item}`"
        if as_code in first + second:
            spelled.append(as_code)
        else:
            spelled.append(item)
    return ", ".join(spelled)


def _is_list(old: str, first: str, second: str, *, in_router_row: bool) -> bool:
    """Whether a cell holds keywords, which can be joined, and not a sentence or a link."""
    if any(index.links_in(f"| {cell} |") for cell in (first, second)):
        return False
    before = set(frontmatter.split_list(old))
    one = set(frontmatter.split_list(first))
    two = set(frontmatter.split_list(second))
    both_only_added = bool(before) and before <= one & two
    return in_router_row or both_only_added


def _merge_row(old: str, first: str, second: str, machines: Machines) -> str:
    old_cells = index.cells(_without_mark(old))
    first_cells = index.cells(_without_mark(first))
    second_cells = index.cells(_without_mark(second))
    old_cells += [""] * len(first_cells)  # the old row may be shorter, or missing
    is_router_row = index.has_index_name(index.links_in(first)[0].target)
    is_disputed = conflicts.INLINE in first + second
    merged = []
    for was, one, two in zip(old_cells, first_cells, second_cells, strict=False):
        cell = _undisputed(was, one, two)
        if cell is None and _is_list(was, one, two, in_router_row=is_router_row):
            cell = _as_one_list(was, one, two)
        if cell is None:
            cell = _labelled(one, two, machines)
            is_disputed = True
        merged.append(cell)
    row = f"| {' | '.join(merged)} |"
    if is_disputed:
        return f"{row} {conflicts.INLINE}"
    return row


def _link_and_summary(line: str) -> tuple[str, str]:
    """The line up to the end of its first link, and the rest."""
    links = index.links_in(line)
    if not links:
        return "", line
    before, link, summary = line.partition(links[0].source)
    return before + link, summary


def _merge_item(old: str, first: str, second: str, machines: Machines) -> str:
    if _extends(first, second):
        return first
    if _extends(second, first):
        return second
    old_link, old_summary = _link_and_summary(old)
    first_link, first_summary = _link_and_summary(first)
    second_link, second_summary = _link_and_summary(second)
    link = _undisputed(old_link, first_link, second_link)
    summary = _undisputed(old_summary, first_summary, second_summary)
    if link is not None and summary is not None:
        return link + summary
    if link is not None:
        first = link + first_summary
        other = second_summary.strip(" —–-:")
    else:
        own = index.links_in(second)[0]
        other = (markdown.bullet(second) or second).replace(own.source, own.title, 1)
    return f"{_labelled(_without_mark(first), _without_mark(other), machines)} {conflicts.INLINE}"


def merge_entry(old: str, first: str, second: str, machines: Machines) -> str:
    """One index line or router row out of two that point at the same file. `old` is "" for a new one."""
    undisputed = _undisputed(old, first, second)
    if undisputed is not None:
        return undisputed
    are_rows = first.lstrip().startswith("|") and second.lstrip().startswith("|")
    if are_rows and len(index.cells(_without_mark(first))) == len(index.cells(_without_mark(second))):
        return _merge_row(old, first, second, machines)
    return _merge_item(old, first, second, machines)
