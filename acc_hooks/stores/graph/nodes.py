"""Read the graph: its nodes, their entries, and the index's lines."""

from __future__ import annotations

import re
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.notes import frontmatter, globs, index, markdown, router
from acc_hooks.notes.globs import scope_regex
from acc_hooks.notes.note import Note
from acc_hooks.stores.graph import rules

_INDEX_LINE = r"\s*[-*+]\s+\[\[([^\]|#]+)[^\]]*\]\]((?:[\s,]*`[^`]*`)*)\s*(?:[—–:-]+\s*)?(.*)"


class NodeEntry(NamedTuple):
    """A list item or paragraph. `section` is its standard heading, and `label` any other heading over it."""

    section: str
    label: str
    start: int
    lines: list[str]

    @property
    def end(self) -> int:
        return self.start + len(self.lines)

    def as_item(self) -> list[str]:
        """As a list item that means the same away from its heading."""
        first, *rest = self.lines
        own = markdown.bullet(first) if first[0] in "-*+" else None
        if first.lstrip().startswith(("```", "~~~", "|")) or (first[0].isdigit() and markdown.bullet(first)):
            return [f"- {self.label or 'Verbatim'}:", *(f"  {line}".rstrip() for line in self.lines)]
        rest = [line if own and line[:1] in ("", " ") else f"  {line}".rstrip() for line in rest]
        return [f"- {f'{self.label}: ' * bool(self.label)}{own or first.strip()}", *rest]

    @property
    def text(self) -> str:
        return text.one_line(" ".join([markdown.bullet(self.lines[0]) or self.lines[0], *self.lines[1:]]))


def entries_in(lines: list[str], first: int = 0) -> list[NodeEntry]:
    found: list[NodeEntry] = []
    section, labels = "", dict[int, str]()
    is_open = False
    quoted = markdown.fenced(lines)
    for number, line in enumerate(lines[first:], first):
        if not quoted[number] and (title := markdown.heading(line)):
            section = rules.canonical(title[1], rules.SECTIONS) if title[0] <= 2 else section
            labels = {level: label for level, label in labels.items() if level < title[0]}
            if title[0] > 2 or (title[0] == 2 and not section):
                labels[title[0]] = title[1]
            is_open = False
        elif line.strip():
            follows = is_open and (
                found[-1].end == number and (quoted[number] or markdown.bullet(line) is None)
            )
            if follows or (is_open and (line[0] in " \t" or quoted[number])):
                found[-1].lines.extend(lines[found[-1].end : number + 1])
            else:
                found.append(NodeEntry(section, " / ".join(labels.values()), number, [line]))
                is_open = True
    return found


class IndexLine(NamedTuple):
    id: str
    scopes: list[str]
    hook: str
    group: str
    start: int
    end: int


def index_lines(source: str) -> list[IndexLine]:
    found = []
    for entry in index.entries(text.to_lines(source)):
        if match := re.match(_INDEX_LINE, entry.line):
            scopes = frontmatter.split_list(",".join(match[2].split("`")[1::2]))
            group = rules.canonical(entry.heading.lstrip("# "), rules.GROUPS)
            found.append(
                IndexLine(
                    match[1].strip().removesuffix(".md"),
                    scopes,
                    match[3].strip(),
                    group,
                    entry.start,
                    entry.end,
                )
            )
    return found


class Node:
    def __init__(self, note: Note) -> None:
        self.note = note
        self.id = note.stem
        self.path = note.path
        self.lines = note.document.lines
        self.scopes = frontmatter.split_list(note.text("scope"))
        self.entries = entries_in(self.lines, note.document.body_start)

    @classmethod
    def of(cls, path: str, source: str) -> Node:
        return cls(Note(path, source))

    def status_lines(self) -> int:
        return sum(len(entry.lines) for entry in self.entries if entry.section == rules.STATUS)


class Graph:
    def __init__(self, notes: dict[str, Note]) -> None:
        self.notes = notes
        self.index_path = router.root_index(notes)
        self.index = notes[self.index_path].source if self.index_path in notes else ""
        self.lines = index_lines(self.index)
        listed = {line.id for line in self.lines}
        self.nodes = {
            note.stem: Node(note)
            for path, note in notes.items()
            if path != self.index_path
            and "/" not in path
            and (note.stem.lower() != "readme" or note.stem in listed)
        }

    def with_files(self, sources: dict[str, str]) -> Graph:
        return Graph({**self.notes, **{path: Note(path, source) for path, source in sources.items()}})

    def node_called(self, name: str) -> Node | None:
        wanted = markdown.slug(name.removesuffix(".md"), 200)
        return self.nodes.get(name) or next(
            (n for n in self.nodes.values() if markdown.slug(n.id, 200) == wanted), None
        )

    def lines_of(self, node: Node) -> list[IndexLine]:
        return [line for line in self.lines if self.node_called(line.id) is node]

    def scopes_of(self, node: Node) -> list[str]:
        """The index and the node drift apart, so both count."""
        return list(
            dict.fromkeys(node.scopes + [scope for line in self.lines_of(node) for scope in line.scopes])
        )

    def in_scope(self, path: str) -> list[Node]:
        """The most specific first."""
        ranked = []
        for node in self.nodes.values():
            fitting = [
                s for s in self.scopes_of(node) if (r := scope_regex(s)) and globs.matches(r, path or ".")
            ]
            if fitting:
                ranked.append(
                    (-max(0 if s == "." else globs.specificity(s) for s in fitting), len(node.id), node.id)
                )
        return [self.nodes[node_id] for *_, node_id in sorted(ranked)]


def is_graph(notes: dict[str, Note]) -> bool:
    """Most folders at the graph's path hold one-fact notes instead. An empty one can become a graph."""
    graph = Graph({path: note for path, note in notes.items() if note.source.strip()})
    scoped = {line.id for line in graph.lines if line.scopes}
    real = [node for node in graph.nodes.values() if node.note.text("node") or node.id in scoped]
    others = [note for note in notes.values() if "/" in note.path and not note.text("node")]
    if not graph.nodes and graph.index.strip():
        return not others and bool(
            graph.lines or re.search(r"(?i)\b(graph|nodes?|subsystems)\b", graph.index)
        )
    return len(real) * 2 >= len(graph.nodes) + len(others)
