"""Create the graph, and merge one entry into it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from acc_hooks.base import files, locks, paths, text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import frontmatter, index, markdown, secrets, similar, terms
from acc_hooks.notes.globs import scope_regex
from acc_hooks.notes.note import utc
from acc_hooks.stores.base import Store
from acc_hooks.stores.graph import GRAPH_FOLDER, check, editing, naming, repair, rules
from acc_hooks.stores.graph.nodes import Graph, Node, NodeEntry, is_graph
from acc_hooks.stores.graph.store import GraphStore
from acc_hooks.stores.local.boundaries import contract_in

_POINTER = [
    "## Team memory",
    "",
    f"Read `{GRAPH_FOLDER}/MEMORY.md` at the start of a session, then only the nodes whose scope matches your task.",
    "Merge lasting facts about this project into those nodes (`acc node add`, or by hand).",
]
_CLOSE = 0.5
_HARD_RULES = ("ACC110", "ACC111", "ACC115", "ACC118", "ACC119", "ACC121", "ACC122", "ACC123", "ACC126")


def init(root: str) -> list[str]:
    """Returns the files that were written, from the project's root."""
    store = GraphStore(paths.inside(root, GRAPH_FOLDER))
    contract = contract_in(root) or "AGENTS.md"

    def pointed(source: str) -> str:
        lines = text.to_lines(source)
        markdown.insert_block(lines, len(lines), _POINTER)
        return source if GRAPH_FOLDER in source else text.from_lines(lines)

    with locks.writing(store.root):
        graph = load(store)
        made = graph.index_path not in graph.notes
        if made:
            repair.repair(store, graph)
        linked = files.edit(paths.inside(root, contract), pointed)
    return ([f"{GRAPH_FOLDER}/{index.ROOT}"] if made else []) + ([contract] if linked else [])


def load(store: Store) -> Graph:
    notes = store.notes()
    if not is_graph(notes):
        raise AccError(
            f"{paths.tilde(store.root)} holds one-fact notes, not a graph. They are routed as they are.",
            "To convert them, move them to .claude/memory/ and run `acc node recompact`.",
        )
    return Graph(notes)


def need_node(graph: Graph, name: str) -> Node:
    if (node := graph.node_called(name)) is None:
        raise AccError(f"There is no node {name}.", "`acc node list` shows them.")
    return node


def entry_named(nodes: list[Node], quote: str) -> tuple[Node, NodeEntry]:
    """The one entry that `quote` is, or is a part of."""
    wanted = text.one_line(markdown.bullet(quote) or quote).lower()
    found = [
        (node, entry) for node in nodes for entry in node.entries if wanted and wanted in entry.text.lower()
    ]
    found = [pair for pair in found if pair[1].text.lower() == wanted][:1] or found
    if len(found) != 1:
        which = "".join(f"\n  {node.id}: {entry.text}" for node, entry in found[:5])
        what = f"Several entries have it:{which}" if found else "No entry has it."
        raise AccError(f'"{text.one_line(quote, 60)}" must name one entry. {what}', "Nothing was changed.")
    return found[0]


@dataclass
class Addition:
    """`path` is from the project's root."""

    text: str
    path: str | None = None
    node: str = ""
    section: str = ""
    scopes: Sequence[str] = ()
    hook: str = ""
    replaces: str = ""
    force: bool = False


@dataclass
class Added:
    """`action` is `added`, `created` (with its node), `replaced`, `unchanged` or `close`."""

    action: str
    node: str
    section: str
    close: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _undated(entry: str) -> str:
    return re.sub(r"^\d{4}-\d\d-\d\d", "", entry)


def _target(root: str, graph: Graph, wanted: Addition) -> tuple[str, list[str]]:
    """The node's id, and the scopes that it needs if it is new."""
    scopes = list(wanted.scopes)
    if wanted.node:
        if node := graph.node_called(wanted.node):
            return node.id, scopes
        if not rules.is_kebab(wanted.node) or wanted.node == "memory":
            raise AccError(
                f"{wanted.node} cannot be a node id.", "Use a lower-case kebab name, such as `checkout`."
            )
        if not scopes and wanted.path is not None:
            scopes = [naming.for_path(root, wanted.path, ())[1]]
        return wanted.node, scopes or (["."] if wanted.node == rules.WORKSPACE else [])
    if wanted.path is not None:
        if found := graph.in_scope(wanted.path):
            return found[0].id, scopes
        node_id, scope = naming.for_path(root, wanted.path, graph.nodes)
        return node_id, scopes or [scope]
    if wanted.replaces:
        return entry_named(list(graph.nodes.values()), wanted.replaces)[0].id, scopes
    scopes = scopes or ["."]
    owners = (node.id for node in graph.nodes.values() if scopes[0] in graph.scopes_of(node))
    return next(owners, naming.for_scope(scopes[0], graph.nodes)), scopes


def _entry_lines(wanted: Addition, section: str) -> list[str]:
    entry = re.sub(r"\s*\n\s*", " ", text.printable(markdown.bullet(wanted.text) or wanted.text)).strip()
    if not entry:
        raise AccError("The entry is empty.", "Nothing was changed.")
    if section == rules.STATUS and not rules.date_in(entry):
        entry = f"{utc('%Y-%m-%d')}: {entry}"
    typed = [line.strip() for line in text.to_lines(wanted.text) if line.strip()]
    # More typed lines than the cap are kept as they are, to be refused with the other caps.
    return (
        [f"- {typed[0]}", *(f"  {x}" for x in typed[1:])]
        if len(typed) > rules.ENTRY_LINES
        else editing.entry_lines(entry)
    )


def _with_entry(node: Node, wanted: Addition) -> tuple[str, Added]:
    source = node.note.source
    old = entry_named([node], wanted.replaces)[1] if wanted.replaces else None
    section = wanted.section or (old.section if old else "") or rules.FACTS
    new = _entry_lines(wanted, section)
    entry = NodeEntry(section, "", 0, new).text
    if old and old.text == entry and section == old.section:
        return source, Added("unchanged", node.id, section)
    if old and wanted.section in ("", old.section):
        lines = [*node.lines[: old.start], *new, *node.lines[old.end :]]
        return text.from_lines(lines), Added("replaced", node.id, section)
    if old:
        return editing.with_entry(editing.without_entries(source, [old]), section, new), Added(
            "replaced", node.id, section
        )
    said = _undated(entry)
    restates = (
        other
        for other in node.entries
        if similar.normalised(_undated(other.text)) == similar.normalised(said)
    )
    if same := next((other for other in restates if other.text == entry or not wanted.force), None):
        return source, Added("unchanged", node.id, same.section)
    own = set(terms.terms(said))
    close = [
        e.text for e in node.entries if similar.overlap(own, set(terms.terms(_undated(e.text)))) >= _CLOSE
    ]
    if close and not wanted.force:
        return source, Added("close", node.id, section, close)
    return editing.with_entry(source, section, new), Added("added", node.id, section)


def refuse_new_faults(before: Graph, after: Graph) -> list[str]:
    """Raise if a hard rule is broken that was not, or is broken further. Returns the soft caps that are passed."""
    old = {(f.path, f.code, f.message) for f in check.findings(before)}
    new = [f for f in check.findings(after) if (f.path, f.code, f.message) not in old]
    for finding in new:
        sizes = [
            len(g.notes[finding.path].document.lines) if finding.path in g.notes else 0
            for g in (before, after)
        ]
        shrinks = finding.code in ("ACC118", "ACC121", "ACC122") and sizes[1] <= sizes[0]
        if finding.code in _HARD_RULES and not shrinks:
            raise AccError(
                f"Refused, as it would break {finding.code}: {finding.message}", finding.rule.remedy
            )
    return [f"{f.message} {f.rule.remedy}" for f in new if f.code in ("ACC120", "ACC124")]


def add(store: Store, root: str, wanted: Addition) -> Added:
    secrets.refuse(f"{wanted.text}\n{wanted.hook}")
    for scope in wanted.scopes:
        if "`" in scope or not (scope.startswith("ext:") or scope_regex(scope)) or ".." in scope.split("/"):
            raise AccError(
                f"{scope} cannot be a scope.", "Give a glob from the repo root, `ext:SERVICE` or `.`."
            )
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
        line = next(iter(graph.lines_of(node)), None) if existing else None
        # A hook that we took from an entry must not outlive that entry.
        keeps_hook = line and (
            line.hook != editing.default_hook(node.note.source) or added.action != "replaced"
        )
        listing = editing.with_index_line(
            graph.index or editing.new_index(repair.project_name(store)),
            line.id if line else node_id,
            list(dict.fromkeys(line.scopes + list(wanted.scopes))) if line else scopes,
            text.one_line(wanted.hook)
            or (line.hook if line and keeps_hook else editing.default_hook(source)),
        )
        source = editing.touched(source) if source != node.note.source else source
        after = graph.with_files({node.path: source, graph.index_path: listing})
        added.warnings = refuse_new_faults(graph, after)
        if not scopes:
            raise AccError(
                f"The new node {node_id} needs a scope.", "Add `--scope GLOB` or `--scope ext:SERVICE`."
            )
        repair.save(store, graph, after)
    added.action = added.action if existing else "created"
    return added
