"""The graph's rules and caps."""

import os
import re
import time
from collections.abc import Iterator

from acc_hooks.base import clock, text
from acc_hooks.notes import globs, markdown
from acc_hooks.notes.globs import scope_regex
from acc_hooks.notes.note import parse_time
from acc_hooks.stores import project_layout
from acc_hooks.stores.checks.findings import Finding
from acc_hooks.stores.checks.text_rules import line_of
from acc_hooks.stores.graph import GRAPH_FOLDER, LEGACY_FOLDERS, editing, rules
from acc_hooks.stores.graph.nodes import Graph, Node, NodeEntry
from acc_hooks.system import files

# Within one file: the line from 0, the code and the message.
_Faults = Iterator[tuple[int, str, str]]

_QUOTE_CHARS = 40
_MONTH_DAYS = 30


def findings(graph: Graph) -> Iterator[Finding]:
    """What can be told from the graph's own files."""
    for node in graph.nodes.values():
        for rule in (_head(node), _sections(node), _entries(node), _ties(graph, node)):
            yield from (Finding(node.path, line + 1, code, message) for line, code, message in rule)
    for path in graph.notes:
        if "/" in path:
            yield Finding(path, 1, "ACC130", "The graph has no subfolders.")
    if graph.index_path in graph.notes:
        for rule in (_index_lines(graph), _index_shape(graph)):
            yield from (Finding(graph.index_path, line + 1, code, message) for line, code, message in rule)
    else:
        yield Finding(graph.index_path, 1, "ACC131", "The graph has no index.")


def _line(node: Node, key: str) -> int:
    field = node.note.document.field(key)
    if not field:
        return 0
    return field.start


def _head(node: Node) -> _Faults:
    note = node.note
    missing = [key for key in rules.KEYS if not note.text(key)]
    if missing:
        yield 0, "ACC107", f"The frontmatter lacks {', '.join(missing)}."
    extra = [field.key for field in note.document.fields if field.key not in rules.KEYS]
    if extra:
        yield _line(node, extra[0]), "ACC107", f"The frontmatter also has {', '.join(extra)}."
    if note.text("node") not in ("", node.id):
        yield _line(node, "node"), "ACC108", f"`node` is {note.text('node')}, but the file is {node.path}."
    updated = note.text("updated")
    if updated and not re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", updated):
        yield _line(node, "updated"), "ACC109", f"`updated` is {updated}."
    if not rules.is_kebab(node.id):
        yield 0, "ACC110", f"{node.id} should be {markdown.slug(node.id)}."
    if rules.names_an_event(node.id, node.scopes):
        yield 0, "ACC111", f"{node.id} names something that happened, not a part of the project."
    size = len(node.lines)
    if size > rules.NODE_LINES:
        yield rules.NODE_LINES, "ACC121", f"The node has {size} lines, over the cap of {rules.NODE_LINES}."
    elif size > rules.NODE_LINES_SOFT:
        yield rules.NODE_LINES_SOFT, "ACC120", f"The node has {size} lines, over {rules.NODE_LINES_SOFT}."


def _sections(node: Node) -> _Faults:
    reached = -1  # the furthest place in the standard order so far
    titles = set()
    _preamble, *parts = markdown.sections(node.lines)
    for part in parts:
        name = rules.canonical(part.title, rules.SECTIONS)
        if name:
            place = rules.SECTIONS.index(name)
            if place < reached or part.title in titles:
                yield part.start, "ACC112", f"{part.title} is out of order: {', '.join(rules.SECTIONS)}."
            reached = max(reached, place)
        else:
            yield part.start, "ACC113", f"{part.title} is not one of the five sections."
        titles.add(part.title)
        date = rules.date_in(part.title)
        if date and name != rules.STATUS:
            yield part.start, "ACC115", f"The date {date} stands outside Status."
    for part in editing.empty_sections(node.lines):
        yield part.start, "ACC114", f"{part.title} is empty."


def _entries(node: Node) -> _Faults:
    for entry in node.entries:
        quote = f'"{text.one_line(entry.text, _QUOTE_CHARS)}"'
        if len(entry.lines) > rules.ENTRY_LINES:
            yield (
                entry.start,
                "ACC119",
                f"{quote} has {len(entry.lines)} lines, over the cap of {rules.ENTRY_LINES}.",
            )
        if rules.is_how_to(entry.lines):
            yield entry.start, "ACC129", f"{quote} is a candidate for promotion to a skill."
        if entry.section == rules.STATUS:
            yield from _status(entry, quote)
            continue
        date = rules.date_in("\n".join(entry.lines))
        if date:
            yield entry.start, "ACC115", f"The date {date} in {quote} stands outside Status."
        elif rules.is_unfinished(entry.text):
            yield entry.start, "ACC132", f"{quote} is unfinished work outside Status."
    size = node.status_lines()
    if size > rules.STATUS_LINES:
        start = next(entry.start for entry in node.entries if entry.section == rules.STATUS)
        yield start, "ACC118", f"Status has {size} lines, over the cap of {rules.STATUS_LINES}."


def _status(entry: NodeEntry, quote: str) -> _Faults:
    date = rules.date_in(entry.text.replace("`", ""))
    written = max(map(parse_time, re.findall(r"\d{4}-\d\d(?:-\d\d)?", entry.text)), default=0.0)
    days = (time.time() - written) / clock.DAY
    if len(date) == len("YYYY-MM"):
        days -= _MONTH_DAYS  # the line may be from the month's last day
    if not date:
        yield entry.start, "ACC116", f"{quote} has no date."
    elif rules.is_resolved(entry.text):
        yield entry.start, "ACC117", f"{quote} is resolved."
    elif written and days > rules.STATUS_DAYS:
        yield entry.start, "ACC117", f"{quote} is over {rules.STATUS_DAYS} days old."


def _ties(graph: Graph, node: Node) -> _Faults:
    if graph.index_path in graph.notes and not graph.lines_of(node):
        yield 0, "ACC101", f"The index has no line for {node.id}."
    for name in node.note.links:
        if not graph.node_called(name):
            yield line_of(node.note, f"[[{name}") - 1, "ACC106", f"[[{name}]] names no node."


def _index_lines(graph: Graph) -> _Faults:
    for line in graph.lines:
        node = graph.node_called(line.id)
        if node is None:
            yield line.start, "ACC102", f"There is no node {line.id}."
        elif graph.lines_of(node)[0] is not line:
            yield line.start, "ACC103", f"{node.id} is listed again."
        elif node.scopes and set(node.scopes) != set(line.scopes):
            differing = ", ".join(sorted(set(node.scopes) ^ set(line.scopes)))
            yield line.start, "ACC104", f"The index and {node.path} disagree on the scope {differing}."
        if len(line.summary) > rules.SUMMARY_CHARS:
            yield (
                line.start,
                "ACC123",
                f"The summary of {line.id} has {len(line.summary)} characters, over {rules.SUMMARY_CHARS}.",
            )
        if not line.group:
            yield line.start, "ACC125", f"The line of {line.id} has no standard group."
        elif not line.summary:
            yield line.start, "ACC125", f"The line of {line.id} has no summary."
    if len(graph.nodes) > rules.NODES_SOFT:
        yield 0, "ACC124", f"There are {len(graph.nodes)} nodes, over {rules.NODES_SOFT}."


def _index_shape(graph: Graph) -> _Faults:
    lines = text.to_lines(graph.index)
    head, *groups = markdown.sections(lines)
    if len(lines) > rules.INDEX_LINES:
        yield (
            rules.INDEX_LINES,
            "ACC122",
            f"The index has {len(lines)} lines, over the cap of {rules.INDEX_LINES}.",
        )
    if not any(line.startswith("# ") for line in head.lines):
        yield 0, "ACC125", "The index has no title."
    for part in groups:
        if not rules.canonical(part.title, rules.GROUPS):
            yield part.start, "ACC125", f"{part.title} is not one of the three groups."
    for part in editing.empty_sections(lines):
        yield part.start, "ACC114", f"{part.title} is empty."
    yield from _index_text(graph, lines, head.end)


def _index_text(graph: Graph, lines: list[str], preamble_end: int) -> _Faults:
    listed: set[int] = set()
    for index_line in graph.lines:
        listed.update(range(index_line.start, index_line.end))
    for number, line in enumerate(markdown.visible(lines)):
        is_text = line.strip() and not markdown.heading(line)
        is_stray = is_text and number >= preamble_end and number not in listed
        date = rules.date_in(line)
        if date:
            yield number, "ACC126", f"The index has the date {date}."
        if is_stray and re.search(r"SKILL\.md|skills/", line):
            yield number, "ACC127", "This line lists a skill."
        elif is_stray:
            yield number, "ACC125", f'"{text.one_line(line, _QUOTE_CHARS)}" is not a node\'s line.'


def legacy_folders(root: str) -> list[str]:
    """List the project's older memory folders. A link does not count: its target would be folded in and deleted."""
    graph = os.path.realpath(os.path.join(root, GRAPH_FOLDER))
    found = []
    for name in LEGACY_FOLDERS:
        folder = os.path.join(root, name)
        real = os.path.realpath(folder)
        is_linked = real != os.path.join(os.path.realpath(root), name)
        if not is_linked and real != graph and files.names_in(folder):
            found.append(folder)
    return found


def against_project(graph: Graph, root: str) -> Iterator[Finding]:
    """The rules that need the project's files."""
    present = project_layout.project_files(root)
    for node in graph.nodes.values():
        for scope in node.scopes:
            regex = scope_regex(scope)
            needle = globs.needle(scope)
            if scope == "." or scope.startswith("ext:"):
                continue
            if not regex or not any(needle in path and globs.matches(regex, path) for path in present):
                yield Finding(node.path, _line(node, "scope") + 1, "ACC105", f"`{scope}` matches no file.")
    for folder in legacy_folders(root):
        name = os.path.relpath(folder, root)
        yield Finding(f"../../{name}", 0, "ACC128", f"{name}/ holds memory outside the graph.")
