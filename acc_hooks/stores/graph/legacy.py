"""Read records from older memory folders as graph entries, and find the node for each."""

from __future__ import annotations

import os
import re
from collections import Counter
from typing import NamedTuple

from acc_hooks.base import paths, text
from acc_hooks.notes import index, keywords, markdown, similar
from acc_hooks.notes.note import Note
from acc_hooks.stores import project_layout
from acc_hooks.stores.graph import naming, rules
from acc_hooks.stores.graph.nodes import Graph, NodeEntry, entries_in

_BOOKKEEPING = (
    "name", "description", "type", "node", "node_type", "scope", "paths", "updated", "modified",
    "originsessionid",
)  # fmt: skip
_PLAIN_TITLES = f"memory index notes user feedback project reference misc {' '.join(rules.SECTIONS)}"


class Piece(NamedTuple):
    """One future entry. `subject` is the text that tells which node it is about."""

    section: str
    lines: list[str]
    subject: str

    @property
    def text(self) -> str:
        return NodeEntry("", "", 0, self.lines).text


def _section(entry: NodeEntry) -> str:
    if entry.section:
        return entry.section
    wording = f"{entry.label} {entry.text}".lower()
    if re.search(r"gotcha|pitfall|beware|symptom|workaround|→|\bfails?\b", wording):
        return rules.GOTCHAS
    return rules.INVARIANTS if re.search(r"\b(must|never|always)\b", wording) else rules.FACTS


def _is_said(claim: str, source: str) -> bool:
    return set(similar.normalised(claim.replace("`", ""))) <= set(
        similar.normalised(f"{source} {_PLAIN_TITLES}".replace("`", ""))
    )


def _blocks(note: Note) -> list[NodeEntry]:
    """The entries, with numbered steps kept together, and a list kept with the line that introduces it."""
    lines, found = note.document.lines, list[NodeEntry]()
    for entry in entries_in(lines, note.document.body_start):
        last = (
            found[-1]
            if found and (found[-1].section, found[-1].label) == (entry.section, entry.label)
            else None
        )
        introduces = (
            last and markdown.bullet(last.lines[0]) is None and last.lines[0].rstrip("* ").endswith(":")
        )
        is_step = last and entry.lines[0][0].isdigit() and not entry.lines[0].startswith("1.")
        if last and markdown.bullet(entry.lines[0]) is not None and (introduces or is_step):
            last.lines.extend(lines[last.end : entry.end])
        else:
            found.append(entry)
    return found


def _is_address(note: Note, entry: NodeEntry, siblings: dict[str, Note]) -> bool:
    """An index line adds nothing if the note that it points at says all that the line says."""
    links = index.links_in(f"- {entry.text}") if note.is_index else []
    target = siblings.get(index.resolve(note.path, links[0].target)) if links else None
    return bool(
        target and _is_said(entry.text.replace(links[0].target, ""), f"{target.stem} {target.source}")
    )


def pieces(note: Note, siblings: dict[str, Note]) -> list[Piece]:
    """Everything that a record says: its entries, and what only its frontmatter or a heading says."""
    one_fact = note.document.has_frontmatter and not note.is_index
    about = f"{note.text('paths')} {note.text('scope')} {note.stem} {note.name}"
    lines = markdown.visible(text.to_lines(note.body))
    headings = [title for line in lines if (title := markdown.heading(line))]
    sole = (
        headings[0][1]
        if len(headings) == 1 and not one_fact and not _is_said(headings[0][1], note.stem)
        else ""
    )
    found: list[Piece] = []
    for entry in (entry for entry in _blocks(note) if not _is_address(note, entry, siblings)):
        entry = entry._replace(label="" if _is_said(entry.label or sole, "") else entry.label or sole)
        subject = f"{about}\n{note.source}" if one_fact else f"{entry.text}\n{entry.label} {about}"
        section = entry.section or (found[0].section if one_fact and found else _section(entry))
        found.append(Piece(section, entry.as_item(), subject))
    extra = [f"{key}: {note.text(key)}" for key in note.values if key not in _BOOKKEEPING and note.text(key)]
    name = note.text("name") if " " in note.text("name") else ""
    leading: list[Piece] = []
    for claim in (note.text("description"), name, *(heading for _, heading in headings), *extra):
        if not _is_said(claim, " ".join(piece.text for piece in leading + found)):
            leading.append(Piece(rules.FACTS, [f"- {claim}"], found[0].subject if found else about))
    return leading + found


class Placer:
    """Chooses among the nodes that exist and those that the project's layout suggests."""

    def __init__(self, root: str, graph: Graph) -> None:
        self._root = root
        self._graph = graph
        self.scopes = {node.id: graph.scopes_of(node) for node in graph.nodes.values()}
        for folder in project_layout.parts(project_layout.project_files(root)):
            if not graph.in_scope(f"{folder}/"):
                self._plan(*naming.for_folder(folder, self.scopes))

    def _plan(self, node_id: str, scope: str) -> str:
        self.scopes.setdefault(node_id, [scope])
        return node_id

    def _for_path(self, path: str) -> str:
        if found := self._graph.in_scope(path):
            return found[0].id
        planned = [
            (len(s), n)
            for n, scopes in self.scopes.items()
            for s in scopes
            if f"{path}/".startswith(s[:-2]) and s.endswith("/**")
        ]
        return max(planned)[1] if planned else self._plan(*naming.for_path(self._root, path, self.scopes))

    def node_for(self, subject: str) -> str | None:
        """By the folders that the text cites, else by the part of the project that it names."""
        cited = (path.strip("./") for path in re.findall(r"[\w.@-]+/[\w.@/-]*", subject))
        real = [
            p
            for p in cited
            if p
            and paths.contained(self._root, p)
            and os.path.isdir(os.path.join(self._root, p.partition("/")[0]))
        ]
        if real:
            return Counter(map(self._for_path, real)).most_common(1)[0][0]
        for part in subject.split("\n", 1):
            said = keywords.forms_in(part)
            if named := [node_id for node_id in self.scopes if keywords.forms_in(node_id) <= said]:
                return max(named, key=lambda node_id: (subject.lower().count(node_id), len(node_id)))
        return None
