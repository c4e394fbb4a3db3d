"""The three-way merge of one file: a pure function of its three versions."""

from __future__ import annotations

from acc_hooks.base import text
from acc_hooks.notes import conflicts, frontmatter, index
from acc_hooks.notes.frontmatter import Document
from acc_hooks.notes.merge_lines import Machines, merge_lines, merge_sets
from acc_hooks.notes.note import DATE_KEYS

_BOOKKEEPING = ("originsessionid", "node_type")
_LISTS = ("paths", "commands", "keywords", "repos", "scope", "blocked_by", "tags")
_LINE_FORMATS = (".md", ".markdown", ".txt", ".gitignore", ".gitattributes")


def merge_file(
    path: str, base: bytes | None, first: bytes, second: bytes, machines: Machines
) -> bytes | None:
    """The merged content, or None if the two versions cannot share one file."""
    if base in (first, second) or first == second:
        return second if first == base else first
    if text.is_binary(first) or text.is_binary(second):
        return None
    old = None if base is None else text.editable(base)
    merged = merge_text(path, old, text.editable(first), text.editable(second), machines)
    if not path.lower().endswith(_LINE_FORMATS) and conflicts.MARK in merged:
        return None  # labels would break JSON or a script
    restyled_by_second = base is not None and _style(first) == _style(base) != _style(second)
    try:
        return text.encode_like(second if restyled_by_second else first, merged)
    except UnicodeEncodeError:
        return None


def _style(data: bytes) -> bytes:
    return text.encode_like(data, "\0\n")


def merge_text(path: str, base: str | None, first: str, second: str, machines: Machines) -> str:
    if base in (first, second) or first == second:
        return second if first == base else first
    is_index = any(index.is_index(path, version) for version in (first, second))
    if base is None and path.endswith((".gitignore", ".gitattributes")):
        base = ""
    old, ours, theirs = documents = [Document(version) for version in (base or "", first, second)]
    if any(document.problem for document in documents):
        merged = merge_lines(old.lines, ours.lines, theirs.lines, machines, is_index=is_index)
        return text.from_lines(merged)
    head, disputes = _merge_heads(old, ours, theirs, machines)
    bodies = [document.lines[document.body_start :] for document in documents]
    body = merge_lines(None if base is None else bodies[0], bodies[1], bodies[2], machines, is_index=is_index)
    return text.from_lines(head + body + disputes)


def _merge_heads(
    old: Document, ours: Document, theirs: Document, machines: Machines
) -> tuple[list[str], list[str]]:
    """The frontmatter's lines, and labelled lines for the body where a value is in dispute."""
    was, first, second = (document.lines[: document.body_start] for document in (old, ours, theirs))
    if was in (first, second) or first == second:
        return (second if first == was else first), []
    if not first:
        return second, []
    head = text.from_lines(first)
    before, mine, other = old.values(), ours.values(), theirs.values()
    disputed: tuple[list[str], list[str]] = ([], [])
    for key in {**mine, **other}:
        start, one, two = (_comparable(key, values.get(key)) for values in (before, mine, other))
        if two in (start, one) or (two is None and one != start):
            continue
        value = two
        if one not in (start, None) and one is not None and two is not None:
            if key in DATE_KEYS:
                value = max(one, two, key=frontmatter.as_text)
            elif isinstance(one, list) or isinstance(two, list):
                value = merge_sets(*(frontmatter.as_list(v) for v in (start, one, two)))
            else:
                value = one or two
                if one and two and key not in _BOOKKEEPING:
                    disputed[0].append(f"{key}: {one}")
                    disputed[1].append(f"{key}: {two}")
        if value != one:
            head = _with_value(head, key, value, theirs if value == two else None)
    comments = [line for line in second if line.startswith("#") and line not in was and line not in first]
    lines = text.to_lines(head)
    lines[-1:-1] = comments
    if not disputed[0]:
        return lines, []
    return lines, ["", *conflicts.block((machines[0], disputed[0]), (machines[1], disputed[1]))]


def _comparable(key: str, value: frontmatter.Value | None) -> frontmatter.Value | None:
    return frontmatter.as_list(value) if key in _LISTS and value is not None else value


def _with_value(head: str, key: str, value: frontmatter.Value | None, origin: Document | None) -> str:
    """Set a key, in the words of `origin` if it comes from there, so that nested YAML survives."""
    field = origin.field(key) if origin else None
    head = frontmatter.with_field(head, key, value, nested=bool(field and field.indent))
    placed = Document(head).field(key)
    if not field or not placed:
        return head
    lines = text.to_lines(head)
    own = [
        placed.indent + line.removeprefix(field.indent) for line in field.lines if not line.startswith("#")
    ]
    lines[placed.start : placed.start + len(frontmatter.render(key, value or ""))] = own
    return text.from_lines(lines)
