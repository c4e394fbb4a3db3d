"""JSON with comments. It is edited in place, so that the comments stay where they are."""

import json
from typing import Any, NamedTuple

import tree_sitter_json
from tree_sitter import Language, Node, Parser

_INDENT = 2


class _Edit(NamedTuple):
    start: int
    end: int
    new: bytes


def _tree(data: bytes) -> Node:
    return Parser(Language(tree_sitter_json.language())).parse(data).root_node


def _encoded(source: str) -> bytes:
    return source.encode("utf-8", "surrogateescape")


def _comments(node: Node) -> list[Node]:
    if node.type == "comment":
        return [node]
    return [comment for child in node.children for comment in _comments(child)]


def without_comments(source: str) -> str:
    """Each is blanked, so that an error's line and column stay right."""
    data = bytearray(_encoded(source))
    for comment in _comments(_tree(bytes(data))):
        span = slice(comment.start_byte, comment.end_byte)
        data[span] = bytes(byte if byte == ord("\n") else ord(" ") for byte in data[span])
    return data.decode("utf-8", "surrogateescape")


def _members(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _written(value: Any, depth: int) -> str:
    return json.dumps(value, indent=_INDENT, ensure_ascii=False).replace("\n", "\n" + " " * _INDENT * depth)


def _removal(node: Node, data: bytes) -> _Edit:
    """Return the edit that removes a node and the space before it. Comments stay."""
    margin = b"\n" + b" " * node.start_point.column
    kept = b"".join(data[comment.start_byte : comment.end_byte] + margin for comment in _comments(node))
    if kept:
        return _Edit(node.start_byte, node.end_byte, kept)
    start = len(data[: node.start_byte].rstrip())
    follows_comment = node.prev_sibling is not None and node.prev_sibling.type == "comment"
    return _Edit(node.start_byte if follows_comment else start, node.end_byte, b"")


def _relisted(node: Node, kept: list[Node], added: list[str], data: bytes, depth: int) -> list[_Edit]:
    """The edits that leave an object or an array with the members `kept`, and then those `added`."""
    edits = []
    previous = None
    for child in node.children:
        is_member = child.is_named and child.type != "comment"
        is_needed_comma = previous in kept[:-1]
        if (is_member and child not in kept) or (child.type == "," and not is_needed_comma):
            edits.append(_removal(child, data))
        if is_member:
            previous = child
    if added:
        if kept:
            edits.append(_Edit(kept[-1].end_byte, kept[-1].end_byte, b","))
        margin = "\n" + " " * _INDENT * depth
        lines = ",".join(f"{margin}{' ' * _INDENT}{member}" for member in added)
        edits.append(
            _Edit(node.children[-2].end_byte, node.children[-1].start_byte, _encoded(lines + margin))
        )
    return edits


def _object_edits(
    node: Node, old: dict[str, Any], new: dict[str, Any], data: bytes, depth: int
) -> list[_Edit]:
    edits = []
    kept = []
    for key, pair in zip(old, _members(node), strict=True):
        if key in new:
            kept.append(pair)
            edits += _edits(_members(pair)[-1], old[key], new[key], data, depth + 1)
    added = [
        f"{json.dumps(key)}: {_written(value, depth + 1)}" for key, value in new.items() if key not in old
    ]
    return edits + _relisted(node, kept, added, data, depth)


def _array_edits(node: Node, old: list[Any], new: list[Any], data: bytes, depth: int) -> list[_Edit]:
    edits = []
    kept = []
    waiting = list(new)
    for position, (value, member) in enumerate(zip(old, _members(node), strict=True)):
        is_next = waiting[:1] == [value]
        is_changed = waiting and value not in waiting and waiting[0] not in old[position:]
        if is_next or is_changed:
            kept.append(member)
            edits += _edits(member, value, waiting.pop(0), data, depth + 1)
    return edits + _relisted(node, kept, [_written(value, depth + 1) for value in waiting], data, depth)


def _edits(node: Node, old: Any, new: Any, data: bytes, depth: int) -> list[_Edit]:
    if old == new:
        return []
    if isinstance(old, dict) and isinstance(new, dict):
        return _object_edits(node, old, new, data, depth)
    if isinstance(old, list) and isinstance(new, list):
        return _array_edits(node, old, new, data, depth)
    return [_Edit(node.start_byte, node.end_byte, _encoded(_written(new, depth)))]


def edited(source: str, new: dict[str, Any]) -> str:
    """Change a JSON object to the `new` values, keeping its comments. `source` may have only comments."""
    if not without_comments(source).strip():
        source = f"{source.rstrip()}\n{{}}\n"
    data = _encoded(source)
    top = _members(_tree(data))[0]
    edits = _edits(top, json.loads(without_comments(source)), new, data, 0)
    # From the end, so that the earlier offsets hold. Of two at one place, the one listed first ends up first.
    for _, edit in sorted(enumerate(edits), key=lambda each: (each[1].start, each[0]), reverse=True):
        data = data[: edit.start] + edit.new + data[edit.end :]
    return data.decode("utf-8", "surrogateescape")
