"""Read records from older memory folders as graph entries, and find the node for each."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from acc_hooks.base import paths, text
from acc_hooks.notes import index, keywords, markdown, terms
from acc_hooks.notes.note import Note
from acc_hooks.stores import project_layout
from acc_hooks.stores.graph import naming, rules
from acc_hooks.stores.graph.nodes import Entry, Graph, entries_in

_BOOKKEEPING = (
    "name",
    "description",
    "type",
    "node",
    "node_type",
    "scope",
    "paths",
    "updated",
    "modified",
    "originsessionid",
)


class Piece(NamedTuple):
    """One future entry. `subject` is the text that tells which node it is about."""

    section: str
    lines: list[str]
    subject: str

    @property
    def text(self) -> str:
        return Entry("", "", 0, self.lines).text


def _as_item(lines: list[str]) -> list[str]:
    first = markdown.bullet(lines[0]) if lines[0][:1] in "-*+" else None
    if lines[0].lstrip().startswith(("```", "~~~", "|")):
        return ["- Verbatim:", *(f"  {line}".rstrip() for line in lines)]
    rest = [line if line[:1] in ("", " ") and first else f"  {line}".rstrip() for line in lines[1:]]
    return [f"- {first or lines[0].strip()}", *rest]


def _section(entry: Entry) -> str:
    if entry.section:
        return entry.section
    wording = f"{entry.heading} {entry.text}".lower()
    if re.search(r"gotcha|pitfall|beware|symptom|workaround|→|\bfails?\b", wording):
        return rules.GOTCHAS
    return rules.INVARIANTS if re.search(r"\b(must|never|always)\b", wording) else rules.FACTS


def pieces(note: Note, elsewhere: str) -> list[Piece]:
    """Everything that a record says. An index line adds nothing if the notes, given as `elsewhere`, say it."""
    one_fact = note.document.has_frontmatter and not note.is_index
    about = f"{note.text('paths')} {note.text('scope')} {note.stem} {note.name}"
    found: list[Piece] = []
    for entry in entries_in(note.document.lines, note.document.body_start):
        links = index.links_in(entry.text if markdown.bullet(entry.lines[0]) is None else f"- {entry.text}")
        said = entry.text.replace(links[0].target, "") if links else entry.text
        if note.is_index and links and set(terms.terms(said)) <= set(terms.terms(elsewhere)):
            continue
        subject = f"{about}\n{note.source}" if one_fact else f"{entry.text}\n{entry.heading} {about}"
        found.append(
            Piece(
                entry.section or (found[0].section if one_fact and found else _section(entry)),
                _as_item(entry.lines),
                subject,
            )
        )
    subject = found[0].subject if found else about
    return [*(Piece(rules.FACTS, [f"- {line}"], subject) for line in _titles(note)), *found]


def _titles(note: Note) -> Iterator[str]:
    """What the frontmatter and headings say that the entries do not."""
    lines = markdown.visible(text.to_lines(note.body))
    headings = [found[1] for line in lines if (found := markdown.heading(line)) and not note.is_index]
    covered = set(
        terms.terms(" ".join(line for line in text.to_lines(note.body) if not markdown.heading(line)))
    )
    covered |= set(terms.terms(f"memory notes {' '.join(rules.SECTIONS)}"))
    extra = [f"{key}: {note.text(key)}" for key in note.values if key not in _BOOKKEEPING and note.text(key)]
    name = note.text("name") if " " in note.text("name") else ""
    for title in (note.text("description"), name, "; ".join(headings), *extra):
        if not set(terms.terms(title)) <= covered:
            covered |= set(terms.terms(title))
            yield title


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
