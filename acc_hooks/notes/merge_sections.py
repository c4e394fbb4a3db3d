"""Merge an index section by section, so that every line stays under its heading however the sections move."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from acc_hooks.notes.hunks import BODY_LEVEL, Line, trimmed

# Merges the base and two sides of a run of lines without headings.
MergeRun = Callable[[list[Line], list[Line], list[Line]], list[Line]]
# A heading's text, and how many like it came before.
_Key = tuple[str, int]


class Section(NamedTuple):
    """A heading with all that is below it. `opening` is the heading, after any blank lines."""

    opening: list[Line]
    content: list[Line]

    @property
    def heading(self) -> Line:
        return self.opening[-1]


def _outline(lines: list[Line]) -> tuple[list[Line], list[Section]]:
    """The lines before the first heading, and the outermost sections."""
    lead: list[Line] = []
    sections: list[Section] = []
    current = lead
    for line in lines:
        depth = sections[-1].heading.level if sections else BODY_LEVEL - 1
        if line.level > depth:
            current.append(line)
            continue
        filled = len(trimmed(current))
        sections.append(Section([*current[filled:], line], []))
        del current[filled:]
        current = sections[-1].content
    return lead, sections


def _in_nesting_order(sections: list[Section]) -> list[Line]:
    """Deeper headings first, or they would come under one that they were not written under."""
    ordered = sorted(sections, key=lambda section: -section.heading.level)
    return [line for section in ordered for line in section.opening + section.content]


def _keyed(sections: list[Section]) -> dict[_Key, Section]:
    seen: Counter[str] = Counter()
    found = {}
    for section in sections:
        found[section.heading.token, seen[section.heading.token]] = section
        seen[section.heading.token] += 1
    return found


def _texts(section: Section) -> set[str]:
    return {line.token for line in section.content if not line.is_blank}


def _under_old_keys(side: dict[_Key, Section], base: dict[_Key, Section]) -> dict[_Key, Section]:
    """A new heading over lines that stood under one that is gone is that heading, reworded."""
    gone = {key: section for key, section in base.items() if key not in side}
    found = {}
    for key, section in side.items():
        former = [
            old_key
            for old_key, old in gone.items()
            if key not in base
            and old.heading.level == section.heading.level
            and _texts(old) & _texts(section)
        ]
        if former:
            del gone[former[0]]
        found[former[0] if former else key] = section
    return found


def _order(base: list[_Key], first: list[_Key], second: list[_Key]) -> list[_Key]:
    """That of the side that reordered. The other side's own sections follow their old neighbours."""
    shared = set(base) & set(first) & set(second)
    second_reordered = [key for key in second if key in shared] != [key for key in base if key in shared]
    leading, other = (second, first) if second_reordered else (first, second)
    order = list(leading)
    at = 0
    for key in other:
        if key in order:
            at = order.index(key) + 1
            continue
        while at < len(order) and order[at] not in base and order[at] not in other:
            at += 1  # past what the leading side added here
        order.insert(at, key)
        at += 1
    return order


def _merge_section(
    old: Section | None, first: Section | None, second: Section | None, merge_run: MergeRun
) -> Section | None:
    """None if a side removed it and nothing new is in it."""
    base, one, two = (section.content if section else [] for section in (old, first, second))
    content = _merge_level(base, one, two, merge_run)
    kept = [section for section in (first, second) if section]
    reworded = [section for section in kept if old and section.heading.token != old.heading.token]
    was_removed = old is not None and len(kept) < 2
    if was_removed and not reworded and not trimmed(content):
        return None
    opening = (reworded or kept)[0].opening
    if was_removed and base and base[0].is_blank and content and not content[0].is_blank:
        content = [base[0], *content]
    return Section(opening, content)


def _merge_level(base: list[Line], first: list[Line], second: list[Line], merge_run: MergeRun) -> list[Line]:
    old_lead, old_sections = _outline(base)
    first_lead, first_sections = _outline(first)
    second_lead, second_sections = _outline(second)
    old = _keyed(old_sections)
    one = _under_old_keys(_keyed(first_sections), old)
    two = _under_old_keys(_keyed(second_sections), old)
    order = _order(list(old), list(one), list(two))
    sections = [_merge_section(old.get(key), one.get(key), two.get(key), merge_run) for key in order]
    return merge_run(old_lead, first_lead, second_lead) + _in_nesting_order([s for s in sections if s])


def _title_and_rest(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    start = next((number for number, line in enumerate(lines) if not line.is_blank), None)
    if start is None or lines[start].level != 1:
        return [], lines
    return lines[: start + 1], lines[start + 1 :]


def merge_by_section(
    base: list[Line], first: list[Line], second: list[Line], merge_run: MergeRun
) -> list[Line]:
    """A title stands over everything, so adding or rewording one moves no line."""
    old_title, old = _title_and_rest(base)
    first_title, one = _title_and_rest(first)
    second_title, two = _title_and_rest(second)
    both_added_one = not old_title and first_title and second_title
    if both_added_one and first_title[-1].token != second_title[-1].token:
        return _merge_level(base, first, second, merge_run)  # each keeps its own lines
    return merge_run(old_title, first_title, second_title) + _merge_level(old, one, two, merge_run)
