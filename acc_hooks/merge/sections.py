"""Merge an index section by section, so that every line stays under its heading however the sections move."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from acc_hooks.merge.hunks import BODY_LEVEL, Line, trimmed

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
        if sections:
            is_inside = line.level > sections[-1].heading.level
        else:
            is_inside = line.level >= BODY_LEVEL
        if is_inside:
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
    lines = []
    for section in ordered:
        lines += section.opening + section.content
    return lines


def _keyed(sections: list[Section]) -> dict[_Key, Section]:
    seen: Counter[str] = Counter()
    found = {}
    for section in sections:
        found[section.heading.token, seen[section.heading.token]] = section
        seen[section.heading.token] += 1
    return found


def _texts(section: Section) -> set[str]:
    return {line.token for line in section.content if not line.is_blank}


def _former_key(section: Section, gone: dict[_Key, Section]) -> _Key | None:
    for key, old in gone.items():
        if old.heading.level == section.heading.level and _texts(old) & _texts(section):
            return key
    return None


def _under_old_keys(side: dict[_Key, Section], base: dict[_Key, Section]) -> dict[_Key, Section]:
    """A new heading over lines that stood under one that is gone is that heading, reworded."""
    gone = {key: section for key, section in base.items() if key not in side}
    found = {}
    for key, section in side.items():
        former = None
        if key not in base:
            former = _former_key(section, gone)
        if former is None:
            found[key] = section
        else:
            del gone[former]
            found[former] = section
    return found


def _order(base: list[_Key], first: list[_Key], second: list[_Key]) -> list[_Key]:
    """The order of the side that reordered. The other side's own sections follow their old neighbours."""
    shared = set(base) & set(first) & set(second)
    old_order = [key for key in base if key in shared]
    second_order = [key for key in second if key in shared]
    if second_order == old_order:
        return _woven(base, leading=first, other=second)
    return _woven(base, leading=second, other=first)


def _woven(base: list[_Key], leading: list[_Key], other: list[_Key]) -> list[_Key]:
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


def _content(section: Section | None) -> list[Line]:
    if section is None:
        return []
    return section.content


def _starts_blank(lines: list[Line]) -> bool:
    return bool(lines) and lines[0].is_blank


def _merge_section(
    old: Section | None, first: Section | None, second: Section | None, merge_run: MergeRun
) -> Section | None:
    """Merge one section. None if a side removed it and nothing new is in it."""
    base = _content(old)
    content = _merge_level(base, _content(first), _content(second), merge_run)
    kept = [section for section in (first, second) if section]
    reworded = []
    if old:
        reworded = [section for section in kept if section.heading.token != old.heading.token]
    was_removed = old is not None and (first is None or second is None)
    if was_removed and not reworded and not trimmed(content):
        return None
    opening = (reworded or kept)[0].opening
    if was_removed and content and _starts_blank(base) and not _starts_blank(content):
        content = [base[0], *content]
    return Section(opening, content)


def _merge_level(base: list[Line], first: list[Line], second: list[Line], merge_run: MergeRun) -> list[Line]:
    old_lead, old_sections = _outline(base)
    first_lead, first_sections = _outline(first)
    second_lead, second_sections = _outline(second)
    old = _keyed(old_sections)
    one = _under_old_keys(_keyed(first_sections), old)
    two = _under_old_keys(_keyed(second_sections), old)
    sections = []
    for key in _order(list(old), list(one), list(two)):
        section = _merge_section(old.get(key), one.get(key), two.get(key), merge_run)
        if section:
            sections.append(section)
    return merge_run(old_lead, first_lead, second_lead) + _in_nesting_order(sections)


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
