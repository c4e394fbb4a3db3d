"""Split a node that is over the hard cap into children that it links to."""

import itertools
import re
from collections.abc import Collection, Iterator

from acc_hooks.base import text
from acc_hooks.notes import markdown
from acc_hooks.stores.graph import editing, naming, rules
from acc_hooks.stores.graph.nodes import Node, NodeEntry

_CHILD_LINES = 60
_FEWEST_ENTRIES = 3
_FEWEST_MOVED_LINES = 2  # a child costs its parent one line, the link to it


def _folder_pattern(scopes: list[str]) -> str:
    """Matches the folder of any of several scopes, or a folder just under a sole scope."""
    bases = []
    for scope in scopes:
        before_wildcard, *_ = re.split(r"[*?{\[]", scope)
        if scope == ".":
            bases.append("")
        else:
            bases.append(before_wildcard)
    if len(bases) != 1:
        return "|".join(re.escape(base.rstrip("/")) for base in bases)
    if not bases[0]:
        return r"[\w.-]+"
    return re.escape(bases[0].rstrip("/")) + r"/[\w.-]+"


def _by_folder(node: Node, entries: list[NodeEntry]) -> dict[str, list[NodeEntry]]:
    """The entries that cite one folder under the node's scope, or one of its several scopes."""
    pattern = _folder_pattern(node.scopes)
    groups: dict[str, list[NodeEntry]] = {}
    for entry in entries:
        cited = re.search(rf"(?<![\w/])({pattern})/", entry.text)
        if cited and cited[1]:
            groups.setdefault(cited[1], []).append(entry)
    return {folder: group for folder, group in groups.items() if len(group) >= _FEWEST_ENTRIES}


def _batch(entries: list[NodeEntry]) -> list[NodeEntry]:
    sizes = itertools.accumulate(len(entry.lines) for entry in entries)
    return [entry for entry, size in zip(entries, sizes, strict=True) if size <= _CHILD_LINES]


def _next_child(node: Node, taken: Collection[str]) -> tuple[str, list[str], list[NodeEntry]]:
    lasting = [entry for entry in node.entries if entry.section not in (rules.STATUS, rules.POINTERS)]
    movable = [entry for entry in lasting if len(entry.lines) <= _CHILD_LINES]
    folders = _by_folder(node, movable)
    if folders:
        folder = max(folders, key=lambda name: len(folders[name]))
        child_id, scope = naming.for_folder(folder, taken)
        return child_id, [scope], _batch(folders[folder])
    sections = [entry.section for entry in movable]
    section = max(sections, key=sections.count, default="")
    stem = f"{node.id}-{markdown.slug(section) or 'notes'}"
    child_id = next(name for name in text.numbered(stem) if name not in taken)
    last_first = [entry for entry in reversed(movable) if entry.section == section]
    return child_id, node.scopes, _batch(last_first)[::-1]


def split(node: Node, taken: Collection[str]) -> Iterator[Node]:
    """The children, and last the node itself, down to the soft cap where its entries allow."""
    taken = set(taken)
    while len(node.lines) > rules.NODE_LINES_SOFT:
        child_id, scopes, moved = _next_child(node, taken)
        if sum(len(entry.lines) for entry in moved) < _FEWEST_MOVED_LINES:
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
