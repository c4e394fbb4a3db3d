"""The graph's mechanical repairs."""

import os
import re
from functools import partial

from acc_hooks import secrets
from acc_hooks.base import encoding
from acc_hooks.merge.three_way import merge_text
from acc_hooks.notes import frontmatter
from acc_hooks.notes.note import utc
from acc_hooks.stores.base import Store
from acc_hooks.stores.graph import editing, rules
from acc_hooks.stores.graph.nodes import Graph, Node


def project_name(store: Store) -> str:
    return os.path.basename(os.path.dirname(os.path.dirname(store.root)))


def _node(graph: Graph, node: Node) -> str:
    source = editing.sorted_sections(editing.without_entries(node.note.source, []), rules.SECTIONS)
    if node.note.document.problem:
        return source
    updated = node.note.text("updated")
    if re.match(r"\d{4}-\d\d-\d\d", updated):
        updated = updated[: len("YYYY-MM")]
    wanted = {
        "node": node.id,
        "scope": node.note.text("scope") or ", ".join(graph.scopes_of(node)),
        "updated": updated or utc("%Y-%m"),
    }
    for key, value in wanted.items():
        if value != node.note.text(key):
            source = frontmatter.with_field(source, key, value)
    return source


def _index(graph: Graph, project: str, unread: set[str]) -> str:
    surplus: list[int] = []
    seen = set()
    for line in graph.lines:
        node = graph.node_called(line.id)
        is_dead = node is None and line.id not in unread
        listed = (node or line.id, line.summary)
        if is_dead or listed in seen:
            surplus += range(line.start, line.end)
        seen.add(listed)
    source = editing.without_lines(graph.index or editing.new_index(project), surplus, rules.GROUPS)
    for node in graph.nodes.values():
        lines = graph.lines_of(node)
        if not lines:
            summary = editing.default_summary(secrets.redacted(node.note.source))
            source = editing.with_index_line(source, node.id, node.scopes, summary)
        elif node.scopes and set(node.scopes) != set(lines[0].scopes):
            source = editing.with_index_line(source, lines[0].id, node.scopes, lines[0].summary)
    return source


def repaired(store: Store, graph: Graph) -> Graph:
    """The graph after the repairs. Nothing is written."""
    graph = graph.with_files({node.path: _node(graph, node) for node in graph.nodes.values()})
    # A file that is too large, or in a subfolder, is no node but keeps its index line.
    unread = {os.path.basename(path)[: -len(".md")] for path in store.note_paths()}
    return graph.with_files({graph.index_path: _index(graph, project_name(store), unread)})


def changed_files(before: Graph, after: Graph) -> dict[str, tuple[str, str]]:
    """Old and new text by path, with the index last so that it never names a node that is not there."""
    old = {path: note.source for path, note in before.notes.items()}
    order = sorted(after.notes, key=lambda path: path == after.index_path)
    changed = {}
    for path in order:
        new = after.notes[path].source
        if new != old.get(path):
            changed[path] = (old.get(path, ""), new)
    return changed


def save(store: Store, before: Graph, after: Graph) -> None:
    """An edit made by hand meanwhile is merged in. The caller holds `locks.writing`."""
    for path, (old, new) in changed_files(before, after).items():
        store.edit(path, partial(_merged, path, old, new))


def _merged(path: str, old: str, new: str, current: str) -> str:
    as_read = encoding.to_text(current.encode("utf-8", "surrogateescape"))
    return merge_text(path, old, new, as_read, ("acc", "an agent"))


def repair(store: Store, graph: Graph) -> None:
    save(store, graph, repaired(store, graph))
