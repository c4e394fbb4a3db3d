"""Split a node that is over the hard cap into children that it links to."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterator

from acc_hooks.base import text
from acc_hooks.notes import markdown
from acc_hooks.stores.graph import editing, naming, rules
from acc_hooks.stores.graph.nodes import Node, NodeEntry

_CHILD_LINES = 60
_FEWEST_ENTRIES = 3


def _by_folder(node: Node, entries: list[NodeEntry]) -> dict[str, list[NodeEntry]]:
    """The entries that cite one folder under the node's scope, or one of its several scopes."""
    bases = [re.split(r"[*?{\[]", scope)[0] if scope != "." else "" for scope in node.scopes]
    pattern = "|".join(
        re.escape(base.rstrip("/")) + ("" if len(bases) > 1 else ("/" if base else "") + r"[\w.-]+")
        for base in bases
    )
    groups: dict[str, list[NodeEntry]] = {}
    for entry in entries:
        if (cited := re.search(rf"(?<![\w/])({pattern})/", entry.text)) and cited[1]:
            groups.setdefault(cited[1], []).append(entry)
    return {folder: group for folder, group in groups.items() if len(group) >= _FEWEST_ENTRIES}


def _batch(entries: list[NodeEntry]) -> list[NodeEntry]:
    sizes = itertools.accumulate(len(entry.lines) for entry in entries)
    return [entry for entry, size in zip(entries, sizes, strict=True) if size <= _CHILD_LINES]


def _next_child(node: Node, taken: Collection[str]) -> tuple[str, list[str], list[NodeEntry]]:
    movable = [
        entry
        for entry in node.entries
        if entry.section not in (rules.STATUS, rules.POINTERS) and len(entry.lines) <= _CHILD_LINES
    ]
    if folders := _by_folder(node, movable):
        folder = max(folders, key=lambda name: len(folders[name]))
        child_id, scope = naming.for_folder(folder, taken)
        return child_id, [scope], _batch(folders[folder])
    sections = [entry.section for entry in movable]
    section = max(sections, key=sections.count, default="")
    stem = f"{node.id}-{markdown.slug(section) or 'notes'}"
    ids = text.numbered(stem)
    last_first = [entry for entry in reversed(movable) if entry.section == section]
    return next(i for i in ids if i not in taken), node.scopes, _batch(last_first)[::-1]


def split(node: Node, taken: Collection[str]) -> Iterator[Node]:
    """The children, and last the node itself, down to the soft cap where its entries allow."""
    taken = set(taken)
    while len(node.lines) > rules.NODE_LINES_SOFT:
        child_id, scopes, moved = _next_child(node, taken)
        if sum(len(entry.lines) for entry in moved) < 2:
            break
        source = editing.new_node(child_id, scopes)
        for entry in moved:
            source = editing.with_entry(source, entry.section or rules.FACTS, entry.as_item())
        yield Node.of(
            f"{child_id}.md", editing.with_entry(source, rules.POINTERS, [f"- Part of [[{node.id}]]."])
        )
        taken.add(child_id)
        rest = editing.without_entries(node.note.source, moved)
        node = Node.of(node.path, editing.with_entry(rest, rules.POINTERS, [f"- More in [[{child_id}]]."]))
    yield node
