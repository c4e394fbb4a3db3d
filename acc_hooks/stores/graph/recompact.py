"""Rebuild the graph without losing any text: fold in old records, drop repeats, split, re-index."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.graph import GRAPH_FOLDER, check, editing, folding, repair, rules, splitting, write
from acc_hooks.stores.graph.nodes import Graph, Node
from acc_hooks.stores.graph.store import GraphStore
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import files, locks, paths
from acc_hooks.user import user_files


@dataclass
class Report:
    lines_before: int = 0
    lines_after: int = 0
    nodes: dict[str, dict[str, int]] = field(default_factory=dict)  # each changed file's lines
    folded: dict[str, list[str]] = field(default_factory=dict)  # each record's nodes
    repeats: list[str] = field(default_factory=list)
    pruned: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    judgement: list[str] = field(default_factory=list)


@dataclass
class _Record:
    file: str
    note: Note
    pieces: list[folding.Piece]
    is_copy: bool


def _said(graph: Graph) -> set[str]:
    said: set[str] = set()
    for node in graph.nodes.values():
        said.update(entry.text for entry in node.entries)
    return said


def _records(folder: str, report: Report, *, is_copy: bool) -> list[_Record]:
    store = Store(folder)
    notes, skipped = store.read_all()
    for path, note in notes.items():
        if secrets.find(note.source):
            skipped[path] = "it holds a secret"
    for path in sorted(store.all_stamps().keys() - notes.keys() | skipped.keys()):
        why = skipped.get(path, "it is no note")
        report.judgement.append(f"{paths.tilde(store.file(path))} was left where it is, because {why}.")
    usable = (note for path, note in notes.items() if path not in skipped)
    return [_Record(store.file(note.path), note, folding.pieces(note, notes), is_copy) for note in usable]


def _fold(root: str, graph: Graph, records: list[_Record], report: Report) -> Graph:
    placer = folding.Placer(root, graph)
    said = _said(graph)
    sources = {node.id: node.note.source for node in graph.nodes.values()}
    changed = set()
    for record in records:
        targets = []
        for piece in record.pieces:
            if piece.text in said:
                report.repeats.append(piece.text)
                continue
            said.add(piece.text)
            node_id = placer.node_for(piece.subject) or rules.WORKSPACE
            targets.append(node_id)
            source = sources.get(node_id) or editing.new_node(node_id, placer.scopes.get(node_id, ["."]))
            sources[node_id] = editing.with_entry(source, piece.section, piece.lines)
        changed.update(targets)
        report.folded[paths.relative(record.file, root) or paths.tilde(record.file)] = sorted(set(targets))
    if changed:
        report.judgement.append(
            f"Folded entries are verbatim. Reduce them to rules in: {', '.join(sorted(changed))}."
        )
    return graph.with_files({f"{node_id}.md": sources[node_id] for node_id in changed})


def _pruned(node: Node, report: Report) -> str:
    seen = set()
    unwanted = []
    for entry in node.entries:
        if (entry.label, entry.text) in seen:
            report.repeats.append(entry.text)
            unwanted.append(entry)
        elif entry.section == rules.STATUS and rules.is_resolved(entry.text):
            report.pruned.append(entry.text)
            unwanted.append(entry)
        seen.add((entry.label, entry.text))
    return editing.without_entries(node.note.source, unwanted)


def _compacted(store: Store, before: Graph, graph: Graph, report: Report) -> Graph:
    graph = graph.with_files({node.path: _pruned(node, report) for node in graph.nodes.values()})
    for node in list(graph.nodes.values()):
        if len(node.lines) > rules.NODE_LINES:
            graph = graph.with_files(
                {part.path: part.note.source for part in splitting.split(node, graph.nodes)}
            )
    edited = [path for path in repair.changed_files(before, graph) if not graph.notes[path].document.problem]
    graph = graph.with_files({path: editing.touched(graph.notes[path].source) for path in edited})
    for line in graph.lines:
        if not graph.node_called(line.id):
            report.judgement.append(
                f'The index line of the missing node {line.id} was dropped: "{line.summary}".'
            )
    graph = repair.repaired(store, graph)
    return graph.with_files({graph.index_path: editing.sorted_sections(graph.index, rules.GROUPS)})


def _remove_verified(store: Store, records: list[_Record], report: Report) -> None:
    """Delete each old file that is unchanged, and whose every statement is now read back from the graph."""
    said = _said(write.load(store)) | set(report.pruned)
    for record in records:
        if record.is_copy:
            continue
        is_folded = all(piece.text in said for piece in record.pieces)
        if is_folded and files.read_text(record.file) == record.note.source:
            user_files.remove(record.file)
            report.removed.append(record.file)
        else:
            report.judgement.append(
                f"{paths.tilde(record.file)} was kept, as not all of it was found in the graph."
            )


def _remove_empty(folder: str) -> None:
    for inner, _, _ in os.walk(folder, topdown=False):
        if not os.path.islink(inner) and not os.listdir(inner):
            os.rmdir(inner)


def recompact(place: ProjectStores, copies: Sequence[str], *, apply: bool) -> Report:
    """Folders in `copies` are only read, and so is a legacy folder that is the user's personal store."""
    store = GraphStore(paths.inside(place.root, GRAPH_FOLDER))
    report = Report()
    for folder in copies:
        if not os.path.isdir(folder):
            raise AccError(f"{paths.tilde(folder)} is not a folder.", "Nothing was changed.")
    personal = os.path.realpath(place.personal_root or "/")
    own = [folder for folder in check.legacy_folders(place.root) if os.path.realpath(folder) != personal]
    with locks.writing(store.root):
        before = write.load(store)
        records: list[_Record] = []
        for folder in (*own, *copies):
            records += _records(folder, report, is_copy=folder not in own)
        folded = _fold(place.root, before, records, report)
        after = _compacted(store, before, folded, report)
        if apply:
            repair.save(store, before, after)
            _remove_verified(store, records, report)
            for folder in own:
                _remove_empty(folder)
    report.lines_before = sum(len(note.document.lines) for note in before.notes.values())
    report.lines_before += sum(len(record.note.document.lines) for record in records)
    report.lines_after = sum(len(note.document.lines) for note in after.notes.values())
    for path, (old, new) in repair.changed_files(before, after).items():
        report.nodes[path] = {"before": len(text.to_lines(old)), "after": len(text.to_lines(new))}
    for finding in sorted(check.findings(after)):
        report.judgement.append(
            f"{finding.path}:{finding.line} {finding.code} {secrets.redacted(finding.message)}"
        )
    return report
