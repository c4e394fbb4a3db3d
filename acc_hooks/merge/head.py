"""Merge frontmatter key by key, so that the result stays valid YAML."""

import re
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.merge.entries import merge_sets
from acc_hooks.notes import frontmatter
from acc_hooks.notes.frontmatter import Document, Value
from acc_hooks.notes.note import DATE_KEYS

_BOOKKEEPING = ("originsessionid", "node_type")
_LISTS = ("paths", "commands", "keywords", "repos", "scope", "blocked_by", "tags")
_COMMENT = re.compile(r"(?:^|\s)(#.*)")


class MergedHead(NamedTuple):
    """Merged frontmatter. `disputed` has each side's lines for the keys that they set differently."""

    lines: list[str]
    disputed: tuple[list[str], list[str]]


def _values(document: Document) -> dict[str, Value]:
    values = document.values()
    for key in values.keys() & _LISTS:
        values[key] = frontmatter.as_list(values[key])
    cues = values.get("cues")
    if isinstance(cues, str):
        values["cues"] = frontmatter.split_phrases(cues)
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
    is_nested = bool(field and field.indent)
    head = frontmatter.with_field(head, key, value, nested=is_nested)
    placed = Document(head).field(key)
    if not field or not placed:
        return head
    own = [line for line in field.lines if not line.lstrip().startswith("#")]
    lines = text.to_lines(head)
    end = placed.start + len(frontmatter.render(key, value or ""))
    lines[placed.start : end] = [placed.indent + line.removeprefix(field.indent) for line in own]
    return text.from_lines(lines)


def _is_part_of_a_value(comment: str, document: Document) -> bool:
    """Tell whether a `#` belongs to a value, as in `description: "fixes #12"`."""
    bare = comment.strip("\"'")
    return any(bare in frontmatter.as_text(value) for value in document.values().values())


def _with_comments(head: str, old: Document, side: Document) -> str:
    """Put back each comment that a side added and the merged values have displaced."""
    for line in text.to_lines(side.block):
        found = _COMMENT.search(line)
        if not found:
            continue
        comment = found[1]
        if comment in head or comment in old.block or _is_part_of_a_value(comment, side):
            continue
        lines = text.to_lines(head)
        before = line[: found.start()].rstrip()
        bare_lines = [kept.strip() for kept in lines]
        if before and before.strip() in bare_lines:
            lines[bare_lines.index(before.strip())] += line.removeprefix(before)
        else:
            lines.insert(len(lines) - 1, comment)  # above the closing `---`
        head = text.from_lines(lines)
    return head


def merge_head(old: Document, first: Document, second: Document) -> MergedHead:
    if second.head == old.head:
        return MergedHead(first.head, ([], []))
    if not first.head or first.head in (old.head, second.head):
        return MergedHead(second.head, ([], []))
    return _merge_keys(old, first, second)


def _merge_keys(old: Document, first: Document, second: Document) -> MergedHead:
    """Start from the first side's text, and bring in what the second side changed."""
    first_disputed = []
    second_disputed = []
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
            first_disputed.append(f"{key}: {one}")
            second_disputed.append(f"{key}: {two}")
        elif joined == two:
            head = _with_field_of(head, key, two, second)
        elif joined != one:
            head = frontmatter.with_field(head, key, joined)
    for side in (first, second):
        head = _with_comments(head, old, side)
    return MergedHead(text.to_lines(head), (first_disputed, second_disputed))
