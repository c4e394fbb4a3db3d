"""Read the graph: its nodes, their entries, and the index's lines."""

from __future__ import annotations

import re
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.notes import frontmatter, globs, markdown
from acc_hooks.notes.globs import scope_regex
from acc_hooks.notes.indexes import index, router
from acc_hooks.notes.note import Note
from acc_hooks.stores.graph import rules

_INDEX_LINE = r"\s*[-*+]\s+\[\[([^\]|#]+)[^\]]*\]\]((?:[\s,]*`[^`]*`)*)\s*(?:[—–:-]+\s*)?(.*)"
_SECTION_LEVEL = 2
_ID_CHARS = 200  # so that no real id is cut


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
        """Write the entry as a list item that means the same away from its heading."""
        first, *rest = self.lines
        is_code_or_table = first.lstrip().startswith(("```", "~~~", "|"))
        is_numbered = first[0].isdigit() and markdown.bullet(first)
        if is_code_or_table or is_numbered:
            return [f"- {self.label or 'Verbatim'}:", *map(_indented, self.lines)]
        item_text = None
        if first[0] in "-*+":
            item_text = markdown.bullet(first)
        opening = item_text or first.strip()
        if self.label:
            opening = f"{self.label}: {opening}"
        lines = [f"- {opening}"]
        for line in rest:
            if item_text and (not line or line.startswith(" ")):
                lines.append(line)
            else:
                lines.append(_indented(line))
        return lines

    @property
    def text(self) -> str:
        first, *rest = self.lines
        return text.one_line(" ".join([markdown.bullet(first) or first, *rest]))


def _indented(line: str) -> str:
    return f"  {line}".rstrip()


def _continues(entry: NodeEntry, number: int, line: str, *, is_fenced: bool) -> bool:
    """Indented and fenced lines belong to the entry above, and so does prose that follows it at once."""
    if is_fenced or line.startswith((" ", "\t")):
        return True
    return entry.end == number and markdown.bullet(line) is None


def entries_in(lines: list[str], first: int = 0) -> list[NodeEntry]:
    found: list[NodeEntry] = []
    section = ""
    labels: dict[int, str] = {}  # by heading level
    is_open = False
    fenced = markdown.fenced(lines)
    for number, line in enumerate(lines[first:], first):
        heading = markdown.heading(line)
        if heading and not fenced[number]:
            level, title = heading
            if level <= _SECTION_LEVEL:
                section = rules.canonical(title, rules.SECTIONS)
            labels = {outer: label for outer, label in labels.items() if outer < level}
            if level > _SECTION_LEVEL or (level == _SECTION_LEVEL and not section):
                labels[level] = title
            is_open = False
        elif line.strip():
            if is_open and _continues(found[-1], number, line, is_fenced=fenced[number]):
                found[-1].lines.extend(lines[found[-1].end : number + 1])
            else:
                found.append(NodeEntry(section, " / ".join(labels.values()), number, [line]))
                is_open = True
    return found


class IndexLine(NamedTuple):
    id: str
    scopes: list[str]
    summary: str
    group: str
    start: int
    end: int


def index_lines(source: str) -> list[IndexLine]:
    found = []
    for entry in index.entries(text.to_lines(source)):
        match = re.match(_INDEX_LINE, entry.line)
        if not match:
            continue
        name, scope_list, summary = match.groups()
        in_backticks = scope_list.split("`")[1::2]
        found.append(
            IndexLine(
                id=name.strip().removesuffix(".md"),
                scopes=frontmatter.split_list(",".join(in_backticks)),
                summary=summary.strip(),
                group=rules.canonical(entry.heading.lstrip("# "), rules.GROUPS),
                start=entry.start,
                end=entry.end,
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
        self.index = ""
        if self.index_path in notes:
            self.index = notes[self.index_path].source
        self.lines = index_lines(self.index)
        listed = {line.id for line in self.lines}
        self.nodes: dict[str, Node] = {}
        for path, note in notes.items():
            if path == self.index_path or "/" in path:
                continue
            if note.stem.lower() != "readme" or note.stem in listed:
                self.nodes[note.stem] = Node(note)

    def with_files(self, sources: dict[str, str]) -> Graph:
        changed = {path: Note(path, source) for path, source in sources.items()}
        return Graph(self.notes | changed)

    def node_called(self, name: str) -> Node | None:
        if name in self.nodes:
            return self.nodes[name]
        wanted = markdown.slug(name.removesuffix(".md"), _ID_CHARS)
        for node in self.nodes.values():
            if markdown.slug(node.id, _ID_CHARS) == wanted:
                return node
        return None

    def lines_of(self, node: Node) -> list[IndexLine]:
        return [line for line in self.lines if self.node_called(line.id) is node]

    def scopes_of(self, node: Node) -> list[str]:
        """The index and the node drift apart, so both count."""
        scopes = list(node.scopes)
        for line in self.lines_of(node):
            scopes += line.scopes
        return list(dict.fromkeys(scopes))

    def in_scope(self, path: str) -> list[Node]:
        """The most specific first."""
        ranked = []
        for node in self.nodes.values():
            fitting = [scope for scope in self.scopes_of(node) if _covers(scope, path or ".")]
            if fitting:
                specificity = max(map(_specificity, fitting))
                ranked.append((-specificity, len(node.id), node.id))
        return [self.nodes[node_id] for *_, node_id in sorted(ranked)]


def _covers(scope: str, path: str) -> bool:
    regex = scope_regex(scope)
    return bool(regex and globs.matches(regex, path))


def _specificity(scope: str) -> float:
    if scope == ".":
        return 0
    return globs.specificity(scope)


def is_graph(notes: dict[str, Note]) -> bool:
    """Tell whether a folder holds nodes, or nothing yet. Most folders at the graph's path hold one-fact notes."""
    graph = Graph({path: note for path, note in notes.items() if note.source.strip()})
    scoped = {line.id for line in graph.lines if line.scopes}
    real = [node for node in graph.nodes.values() if node.note.text("node") or node.id in scoped]
    others = [note for note in notes.values() if "/" in note.path and not note.text("node")]
    if not graph.nodes and graph.index.strip():
        if others:
            return False
        return bool(graph.lines or re.search(r"(?i)\b(graph|nodes?|subsystems)\b", graph.index))
    plain_notes = len(graph.nodes) - len(real) + len(others)
    return len(real) >= plain_notes
