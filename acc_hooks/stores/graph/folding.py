"""Read records from older memory folders as graph entries, and find the node for each."""

import os
import re
from collections import Counter
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.notes import markdown, similar
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note
from acc_hooks.notes.words import keywords
from acc_hooks.stores import project_layout
from acc_hooks.stores.graph import naming, rules
from acc_hooks.stores.graph.nodes import Graph, NodeEntry, entries_in
from acc_hooks.system import paths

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
    if re.search(r"\b(must|never|always)\b", wording):
        return rules.INVARIANTS
    return rules.FACTS


def _is_said(claim: str, source: str) -> bool:
    """Whether every word of `claim` is in `source`, or is a mere title such as "Notes"."""
    claimed = similar.normalised(claim.replace("`", ""))
    said = similar.normalised(f"{source} {_PLAIN_TITLES}".replace("`", ""))
    return set(claimed) <= set(said)


def _continues(last: NodeEntry, entry: NodeEntry) -> bool:
    """Whether `entry` is a later step such as "2. Tag it", or an item under a line such as "To release:"."""
    if last.section != entry.section or last.label != entry.label:
        return False
    opening = last.lines[0]
    line = entry.lines[0]
    introduces = markdown.bullet(opening) is None and opening.rstrip("* ").endswith(":")
    is_step = line[0].isdigit() and not line.startswith("1.")
    return markdown.bullet(line) is not None and (introduces or is_step)


def _blocks(note: Note) -> list[NodeEntry]:
    """The entries, with numbered steps kept together, and a list kept with the line that introduces it."""
    lines = note.document.lines
    found: list[NodeEntry] = []
    for entry in entries_in(lines, note.document.body_start):
        if found and _continues(found[-1], entry):
            last = found[-1]
            last.lines.extend(lines[last.end : entry.end])
        else:
            found.append(entry)
    return found


def _is_address(note: Note, entry: NodeEntry, siblings: dict[str, Note]) -> bool:
    """An index line adds nothing if the note that it points at says all that the line says."""
    if not note.is_index:
        return False
    links = index.links_in(f"- {entry.text}")
    if not links:
        return False
    address = links[0].target
    target = siblings.get(index.resolve(note.path, address))
    if not target:
        return False
    return _is_said(entry.text.replace(address, ""), f"{target.stem} {target.source}")


def _titles(note: Note) -> list[str]:
    found = []
    for line in markdown.visible(text.to_lines(note.body)):
        heading = markdown.heading(line)
        if heading:
            _level, title = heading
            found.append(title)
    return found


def _claims(note: Note, titles: list[str]) -> list[str]:
    """What a record says outside its entries."""
    name = note.text("name")
    if " " not in name:
        name = ""  # an id says nothing
    claims = [note.text("description"), name, *titles]
    for key in note.values:
        if key not in _BOOKKEEPING and note.text(key):
            claims.append(f"{key}: {note.text(key)}")
    return claims


def _entry_pieces(note: Note, siblings: dict[str, Note], titles: list[str], about: str) -> list[Piece]:
    one_fact = note.document.has_frontmatter and not note.is_index
    sole_title = ""
    if len(titles) == 1 and not one_fact and not _is_said(titles[0], note.stem):
        sole_title = titles[0]
    found: list[Piece] = []
    for block in _blocks(note):
        if _is_address(note, block, siblings):
            continue
        label = block.label or sole_title
        if _is_said(label, ""):
            label = ""
        entry = block._replace(label=label)
        if one_fact:
            subject = f"{about}\n{note.source}"
        else:
            subject = f"{entry.text}\n{entry.label} {about}"
        if one_fact and found:
            section = entry.section or found[0].section  # the parts of one fact stay together
        else:
            section = _section(entry)
        found.append(Piece(section, entry.as_item(), subject))
    return found


def pieces(note: Note, siblings: dict[str, Note]) -> list[Piece]:
    """Everything that a record says: its entries, and what only its frontmatter or a heading says."""
    about = f"{note.text('paths')} {note.text('scope')} {note.stem} {note.name}"
    titles = _titles(note)
    found = _entry_pieces(note, siblings, titles, about)
    subject = found[0].subject if found else about
    leading: list[Piece] = []
    for claim in _claims(note, titles):
        if not _is_said(claim, " ".join(piece.text for piece in leading + found)):
            leading.append(Piece(rules.FACTS, [f"- {claim}"], subject))
    return leading + found


class Placer:
    """Chooses among the nodes that exist and those that the project's layout suggests."""

    def __init__(self, root: str, graph: Graph) -> None:
        self._root = root
        self._graph = graph
        self.scopes = {node.id: graph.scopes_of(node) for node in graph.nodes.values()}
        for folder in project_layout.parts(project_layout.project_files(root)):
            if not graph.in_scope(f"{folder}/"):
                node_id, scope = naming.for_folder(folder, self.scopes)
                self._plan(node_id, scope)

    def _plan(self, node_id: str, scope: str) -> str:
        self.scopes.setdefault(node_id, [scope])
        return node_id

    def _for_path(self, path: str) -> str:
        found = self._graph.in_scope(path)
        if found:
            return found[0].id
        planned = []
        for node_id, scopes in self.scopes.items():
            for scope in scopes:
                if scope.endswith("/**") and f"{path}/".startswith(scope.removesuffix("**")):
                    planned.append((len(scope), node_id))
        if planned:
            _length, deepest = max(planned)
            return deepest
        node_id, scope = naming.for_path(self._root, path, self.scopes)
        return self._plan(node_id, scope)

    def _is_in_project(self, path: str) -> bool:
        """Tell whether a cited path's top folder exists in the project."""
        if not path or not paths.contained(self._root, path):
            return False
        top_folder, _, _ = path.partition("/")
        return os.path.isdir(os.path.join(self._root, top_folder))

    def node_for(self, subject: str) -> str | None:
        """Choose a node by the folders that the text cites, else by the part of the project that it names."""
        cited = (path.strip("./") for path in re.findall(r"[\w.@-]+/[\w.@/-]*", subject))
        real = [path for path in cited if self._is_in_project(path)]
        if real:
            most_cited, _count = Counter(map(self._for_path, real)).most_common(1)[0]
            return most_cited
        for part in subject.split("\n", 1):
            said = keywords.forms_in(part)
            named = [node_id for node_id in self.scopes if keywords.forms_in(node_id) <= said]
            if named:
                return max(named, key=lambda node_id: (subject.lower().count(node_id), len(node_id)))
        return None
