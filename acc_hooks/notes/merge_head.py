"""Merge frontmatter key by key, so that the result stays valid YAML."""

from __future__ import annotations

import re
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.notes import frontmatter
from acc_hooks.notes.frontmatter import Document, Value
from acc_hooks.notes.merge_entries import merge_sets
from acc_hooks.notes.note import DATE_KEYS

_BOOKKEEPING = ("originsessionid", "node_type")
_LISTS = ("paths", "commands", "keywords", "repos", "scope", "blocked_by", "tags")
_COMMENT = re.compile(r"(?:^|\s)(#.*)")


class MergedHead(NamedTuple):
    """`disputed` has each side's lines for the keys that they set differently."""

    lines: list[str]
    disputed: tuple[list[str], list[str]]


def _values(document: Document) -> dict[str, Value]:
    values = document.values()
    for key in values.keys() & _LISTS:
        values[key] = frontmatter.as_list(values[key])
    return values


def _joined(key: str, old: Value | None, first: Value, second: Value) -> Value | None:
    """One value out of two new ones. None if they are in dispute."""
    if key in DATE_KEYS:
        return max(first, second, key=frontmatter.as_text)
    if isinstance(first, list) or isinstance(second, list):
        return merge_sets(frontmatter.as_list(old), frontmatter.as_list(first), frontmatter.as_list(second))
    if key in _BOOKKEEPING or not first or not second:
        return first or second
    return None


def _with_field_of(head: str, key: str, value: Value | None, origin: Document) -> str:
    """Set a key in the words of `origin`, so that nested YAML survives."""
    field = origin.field(key)
    head = frontmatter.with_field(head, key, value, nested=bool(field and field.indent))
    placed = Document(head).field(key)
    if not field or not placed:
        return head
    own = [line for line in field.lines if not line.lstrip().startswith("#")]
    lines = text.to_lines(head)
    end = placed.start + len(frontmatter.render(key, value or ""))
    lines[placed.start : end] = [placed.indent + line.removeprefix(field.indent) for line in own]
    return text.from_lines(lines)


def _with_comments(head: str, old: Document, side: Document) -> str:
    """Put back each comment that a side added and the merged values have displaced."""
    for line in text.to_lines(side.block):
        found = _COMMENT.search(line)
        if not found or found[1] in head or found[1] in old.block:
            continue
        lines = text.to_lines(head)
        before = line[: found.start()].strip()
        is_part_of_value = any(
            found[1].strip("\"'") in frontmatter.as_text(v) for v in side.values().values()
        )
        if is_part_of_value:
            continue
        same = [number for number, kept in enumerate(lines) if before and kept.strip() == before]
        if same:
            lines[same[0]] += line[len(line[: found.start()].rstrip()) :]
        else:
            lines.insert(len(lines) - 1, found[1])
        head = text.from_lines(lines)
    return head


def merge_head(old: Document, first: Document, second: Document) -> MergedHead:
    disputed: tuple[list[str], list[str]] = ([], [])
    if second.head == old.head:
        return MergedHead(first.head, disputed)
    if not first.head or first.head in (old.head, second.head):
        return MergedHead(second.head, disputed)
    head = text.from_lines(first.head)
    old_values = _values(old)
    first_values = _values(first)
    second_values = _values(second)
    for key in first_values | second_values:
        was = old_values.get(key)
        one = first_values.get(key)
        two = second_values.get(key)
        if two in (was, one):
            continue
        if one is None or one == was:
            head = _with_field_of(head, key, two, second)
            continue
        if two is None:
            continue  # an edit outlives a removal
        joined = _joined(key, was, one, two)
        if joined is None:
            disputed[0].append(f"{key}: {one}")
            disputed[1].append(f"{key}: {two}")
        elif joined == two:
            head = _with_field_of(head, key, two, second)
        elif joined != one:
            head = frontmatter.with_field(head, key, joined)
    for side in (first, second):
        head = _with_comments(head, old, side)
    return MergedHead(text.to_lines(head), disputed)
