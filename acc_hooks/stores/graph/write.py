"""Create the graph, merge one entry into it, or take one out."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import frontmatter, markdown, similar
from acc_hooks.notes.globs import scope_regex
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import utc
from acc_hooks.notes.words import terms
from acc_hooks.notes.words.overlap import overlap
from acc_hooks.stores.base import Store
from acc_hooks.stores.graph import GRAPH_FOLDER, check, editing, naming, repair, rules
from acc_hooks.stores.graph.nodes import Graph, IndexLine, Node, NodeEntry, is_graph
from acc_hooks.stores.graph.store import GraphStore
from acc_hooks.stores.local.boundaries import contract_in
from acc_hooks.system import locks, paths
from acc_hooks.user import user_files

_POINTER = [
    "## Team memory",
    "",
    f"Read `{GRAPH_FOLDER}/MEMORY.md` at the start of a session, then only the nodes whose scope matches your task.",
    "Merge lasting facts about this project into those nodes (`acc node add`, or by hand).",
]
_CLOSE_OVERLAP = 0.5  # of their terms, from which two entries may say the same
_MOST_LISTED_ENTRIES = 5
_QUOTE_CHARS = 60
_LINE_CAPS = ("ACC118", "ACC121", "ACC122")
_SOFT_CAPS = ("ACC120", "ACC124")
_HARD_RULES = ("ACC110", "ACC111", "ACC115", "ACC118", "ACC119", "ACC121", "ACC122", "ACC123", "ACC126")


def init(root: str) -> list[str]:
    """Make an empty graph, and return the files that were written, from the project's root."""
    store = GraphStore(paths.inside(root, GRAPH_FOLDER))
    contract = contract_in(root) or "AGENTS.md"

    def pointed(source: str) -> str:
        if GRAPH_FOLDER in source:
            return source
        lines = text.to_lines(source)
        markdown.insert_block(lines, len(lines), _POINTER)
        return text.from_lines(lines)

    written = []
    with locks.writing(store.root):
        graph = load(store)
        if graph.index_path not in graph.notes:
            repair.repair(store, graph)
            written.append(f"{GRAPH_FOLDER}/{index.ROOT}")
        if user_files.edit(paths.inside(root, contract), pointed):
            written.append(contract)
    return written


def load(store: Store) -> Graph:
    notes = store.notes()
    if not is_graph(notes):
        raise AccError(
            f"{paths.tilde(store.root)} holds one-fact notes, not a graph. They are routed as they are.",
            "To convert them, move them to .claude/memory/ and run `acc node recompact`.",
        )
    return Graph(notes)


def need_node(graph: Graph, name: str) -> Node:
    node = graph.node_called(name)
    if node is None:
        raise AccError(f"There is no node {name}.", "`acc node list` shows them.")
    return node


def entry_named(nodes: list[Node], quote: str) -> tuple[Node, NodeEntry]:
    """The one entry that `quote` is, or is a part of."""
    wanted = text.one_line(markdown.bullet(quote) or quote).lower()
    found = []
    for node in nodes:
        for entry in node.entries:
            if wanted and wanted in entry.text.lower():
                found.append((node, entry))
    for node, entry in found:
        if entry.text.lower() == wanted:
            return node, entry
    if len(found) == 1:
        return found[0]
    if found:
        which = "".join(f"\n  {node.id}: {entry.text}" for node, entry in found[:_MOST_LISTED_ENTRIES])
        what = f"Several entries have it:{which}"
    else:
        what = "No entry has it."
    shown = text.one_line(quote, _QUOTE_CHARS)
    raise AccError(f'"{shown}" must name one entry. {what}', "Nothing was changed.")


@dataclass
class Addition:
    """A fact that is to be added. `path` is from the project's root."""

    text: str
    path: str | None = None
    node: str = ""
    section: str = ""
    scopes: Sequence[str] = ()
    summary: str = ""
    replaces: str = ""
    force: bool = False


@dataclass
class Added:
    """What became of an addition.

    `action` is `added`, `created` (with its node), `replaced`, `unchanged` or `close`.
    """

    action: str
    node: str
    section: str
    close: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _undated(entry: str) -> str:
    return re.sub(r"^\d{4}-\d\d-\d\d", "", entry)


def _named_target(root: str, graph: Graph, wanted: Addition) -> tuple[str, list[str]]:
    scopes = list(wanted.scopes)
    node = graph.node_called(wanted.node)
    if node:
        return node.id, scopes
    if not rules.is_kebab(wanted.node) or wanted.node == "memory":
        raise AccError(
            f"{wanted.node} cannot be a node id.", "Use a lower-case kebab name, such as `checkout`."
        )
    if scopes:
        return wanted.node, scopes
    if wanted.path is not None:
        _node_id, scope = naming.for_path(root, wanted.path, ())
        return wanted.node, [scope]
    if wanted.node == rules.WORKSPACE:
        return wanted.node, ["."]
    return wanted.node, []


def _target(root: str, graph: Graph, wanted: Addition) -> tuple[str, list[str]]:
    """The node's id, and the scopes that it needs if it is new."""
    if wanted.node:
        return _named_target(root, graph, wanted)
    scopes = list(wanted.scopes)
    if wanted.path is not None:
        found = graph.in_scope(wanted.path)
        if found:
            return found[0].id, scopes
        node_id, scope = naming.for_path(root, wanted.path, graph.nodes)
        return node_id, scopes or [scope]
    if wanted.replaces:
        holder, _entry = entry_named(list(graph.nodes.values()), wanted.replaces)
        return holder.id, scopes
    scopes = scopes or ["."]
    for node in graph.nodes.values():
        if scopes[0] in graph.scopes_of(node):
            return node.id, scopes
    return naming.for_scope(scopes[0], graph.nodes), scopes


def _entry_lines(wanted: Addition, section: str) -> list[str]:
    entry = re.sub(r"\s*\n\s*", " ", text.printable(markdown.bullet(wanted.text) or wanted.text)).strip()
    if not entry:
        raise AccError("The entry is empty.", "Nothing was changed.")
    if section == rules.STATUS and not rules.date_in(entry):
        entry = f"{utc('%Y-%m-%d')}: {entry}"
    typed = [line.strip() for line in text.to_lines(wanted.text) if line.strip()]
    # More typed lines than the cap are kept as they are, to be refused with the other caps.
    if len(typed) > rules.ENTRY_LINES:
        first, *rest = typed
        return [f"- {first}", *(f"  {line}" for line in rest)]
    return editing.entry_lines(entry)


def _with_replacement(node: Node, wanted: Addition) -> tuple[str, Added]:
    source = node.note.source
    _node, old = entry_named([node], wanted.replaces)
    section = wanted.section or old.section or rules.FACTS
    new = _entry_lines(wanted, section)
    entry = NodeEntry(section, "", 0, new).text
    if old.text == entry and section == old.section:
        return source, Added("unchanged", node.id, section)
    if wanted.section in ("", old.section):
        source = text.from_lines([*node.lines[: old.start], *new, *node.lines[old.end :]])
    else:
        source = editing.with_entry(editing.without_entries(source, [old]), section, new)
    return source, Added("replaced", node.id, section)


def _with_entry(node: Node, wanted: Addition) -> tuple[str, Added]:
    if wanted.replaces:
        return _with_replacement(node, wanted)
    source = node.note.source
    section = wanted.section or rules.FACTS
    new = _entry_lines(wanted, section)
    entry = NodeEntry(section, "", 0, new).text
    said = _undated(entry)
    for other in node.entries:
        restates = similar.normalised(_undated(other.text)) == similar.normalised(said)
        if restates and (other.text == entry or not wanted.force):
            return source, Added("unchanged", node.id, other.section)
    own_terms = set(terms.terms(said))
    close = []
    for other in node.entries:
        other_terms = set(terms.terms(_undated(other.text)))
        if overlap(own_terms, other_terms) >= _CLOSE_OVERLAP:
            close.append(other.text)
    if close and not wanted.force:
        return source, Added("close", node.id, section, close)
    return editing.with_entry(source, section, new), Added("added", node.id, section)


def _line_count(graph: Graph, path: str) -> int:
    if path not in graph.notes:
        return 0
    return len(graph.notes[path].document.lines)


def refuse_new_faults(before: Graph, after: Graph) -> list[str]:
    """Raise if a hard rule is broken that was not, or is broken further. Returns the soft caps that are passed."""
    old = {(f.path, f.code, f.message) for f in check.findings(before)}
    new = [f for f in check.findings(after) if (f.path, f.code, f.message) not in old]
    for finding in new:
        has_grown = _line_count(after, finding.path) > _line_count(before, finding.path)
        is_no_worse = finding.code in _LINE_CAPS and not has_grown
        if finding.code in _HARD_RULES and not is_no_worse:
            raise AccError(
                f"Refused, as it would break {finding.code}: {finding.message}", finding.rule.remedy
            )
    return [f"{f.message} {f.rule.remedy}" for f in new if f.code in _SOFT_CAPS]


def _is_scope(scope: str) -> bool:
    if "`" in scope or ".." in scope.split("/"):
        return False
    return scope.startswith("ext:") or bool(scope_regex(scope))


def _summary(line: IndexLine | None, node: Node, source: str, action: str) -> str:
    """Choose the summary for a node's index line, when none is given. `source` is the node's new text."""
    if line is None:
        return editing.default_summary(source)
    # A hook that we took from an entry must not outlive that entry.
    if action == "replaced" and line.summary == editing.default_summary(node.note.source):
        return editing.default_summary(source)
    return line.summary


def _refuse_unless_scope(scope: str) -> None:
    if not _is_scope(scope):
        raise AccError(f"{scope} cannot be a scope.", "Give a glob from the repo root, `ext:SERVICE` or `.`.")


def add(store: Store, root: str, wanted: Addition) -> Added:
    secrets.refuse(f"{wanted.text}\n{wanted.summary}")
    for scope in wanted.scopes:
        _refuse_unless_scope(scope)
    with locks.writing(store.root):
        graph = load(store)
        node_id, scopes = _target(root, graph, wanted)
        existing = graph.nodes.get(node_id)
        if not existing and os.path.lexists(store.file(f"{node_id}.md")):
            raise AccError(f"{node_id}.md cannot be read.", "`acc check` says why. Nothing was changed.")
        node = existing or Node.of(f"{node_id}.md", editing.new_node(node_id, scopes))
        node.note.document.refuse_if_unreadable(node.path)
        source, added = _with_entry(node, wanted)
        if added.action == "close":
            return added
        scopes = list(dict.fromkeys((node.scopes or graph.scopes_of(node)) + scopes))
        if scopes != node.scopes:
            source = frontmatter.with_field(source, "scope", ", ".join(scopes))
        line = None
        if existing:
            line = next(iter(graph.lines_of(node)), None)
        summary = text.one_line(wanted.summary) or _summary(line, node, source, added.action)
        listing = graph.index or editing.new_index(repair.project_name(store))
        if line:
            listed_scopes = list(dict.fromkeys(line.scopes + list(wanted.scopes)))
            listing = editing.with_index_line(listing, line.id, listed_scopes, summary)
        else:
            listing = editing.with_index_line(listing, node_id, scopes, summary)
        if source != node.note.source:
            source = editing.touched(source)
        after = graph.with_files({node.path: source, graph.index_path: listing})
        added.warnings = refuse_new_faults(graph, after)
        if not scopes:
            raise AccError(
                f"The new node {node_id} needs a scope.", "Add `--scope GLOB` or `--scope ext:SERVICE`."
            )
        repair.save(store, graph, after)
    if not existing:
        added.action = "created"
    return added


def remove(store: Store, quote: str, node_name: str = "") -> tuple[str, str]:
    """Take one entry out, and with a node's last one the node. Returns the node's id and the entry."""
    with locks.writing(store.root):
        graph = load(store)
        nodes = [need_node(graph, node_name)] if node_name else list(graph.nodes.values())
        node, entry = entry_named(nodes, quote)
        source = editing.touched(editing.without_entries(node.note.source, [entry]))
        body = text.to_lines(frontmatter.Document(source).body)
        is_emptied = not any(line.strip() and not markdown.heading(line) for line in body)
        listing = graph.index
        for line in graph.lines_of(node)[:1]:
            if is_emptied:
                listing = editing.without_lines(listing, range(line.start, line.end), rules.GROUPS)
            else:
                listing = editing.with_index_line(
                    listing, line.id, line.scopes, _summary(line, node, source, "replaced")
                )
        repair.save(store, graph, graph.with_files({node.path: source, graph.index_path: listing}))
        if is_emptied:
            user_files.remove(store.file(node.path))
    return node.id, entry.text
