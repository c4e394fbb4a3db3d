"""The text that a context starts with: where notes go, and the indexes that the host does not load."""

from __future__ import annotations

import os
import shlex

from acc_hooks.base import command, paths, text
from acc_hooks.base.isolation import Isolated
from acc_hooks.notes import excerpt, host_cap, index, markdown, secrets
from acc_hooks.recall import provenance
from acc_hooks.stores.graph.nodes import is_graph
from acc_hooks.stores.layout import Layout
from acc_hooks.stores.local.finding import MEMORY, contract_in
from acc_hooks.stores.personal import domains
from acc_hooks.stores.place import GRAPH_FOLDER, Place

_NOTICE_UNITS = 90
_GRAPH_SECONDS = 1.5


class Part:
    """One index. When it has to be cut, its router rows stay, since they lead to everything else."""

    def __init__(self, file: str, title: str, lines: list[tuple[int, str]], rows: set[int]) -> None:
        self.file = file
        self.title = title
        self.lines = lines
        self.rows = rows

    @property
    def size(self) -> int:
        return text.cost(self.title) + sum(text.cost(line) + 1 for _, line in self.lines) + 2

    def within(self, room: int) -> str:
        if self.size <= room:
            return "\n".join([self.title, *(line for _, line in self.lines)])
        room -= text.cost(self.title) + _NOTICE_UNITS
        kept = []
        for number, line in sorted(self.lines, key=lambda numbered: numbered[0] not in self.rows):
            if (room := room - text.cost(line) - 1) < 0:
                break
            kept.append((number, line))
        notice = f"[{text.plural(len(self.lines) - len(kept), 'line')} left out here. The file has them all.]"
        return "\n".join([self.title, *(line for _, line in sorted(kept)), notice])


def _safe_lines(source: str) -> list[tuple[int, str]]:
    """The lines that the host would load, without secrets. One may span lines, so the whole is scanned."""
    return host_cap.loaded_lines(secrets.redacted(source))


def _router_lines(layout: Layout, path: str) -> set[int]:
    """The numbers of an index's router rows, with their tables' headers."""
    starts = markdown.table_starts(text.to_lines(layout.indexes[path]))
    rows = {domain.line - 1 for domain in layout.domains if domain.source == path}
    return rows | {starts[row] + offset for row in rows if row in starts for offset in (0, 1)}


def _whole(layout: Layout, path: str, what: str) -> list[Part]:
    lines = _safe_lines(layout.indexes.get(path, ""))
    file = layout.store.file(path)
    return [Part(file, f"## {what}: {file}", lines, _router_lines(layout, path))] if lines else []


def _what_the_host_cut(layout: Layout) -> list[Part]:
    source = layout.indexes.get(layout.root, "")
    if (cut := host_cap.first_cut_line(source)) is None:
        return []
    rows = _router_lines(layout, layout.root)
    starts = markdown.table_starts(text.to_lines(source))
    lost_rows = {row for row in rows if row >= cut}
    headers = {starts[row] + offset for row in lost_rows if row in starts for offset in (0, 1)}
    lost = [
        entry
        for entry in index.entries(text.to_lines(source))
        if entry.start >= cut and entry.start not in rows
    ]
    file = layout.store.file(layout.root)
    title = f"## The host cut {file} short at line {cut + 1}. Left out: {text.plural(len(lost), 'note')}."
    title += f" They run from {lost[0].target} to {lost[-1].target}." if lost else ""
    if lost_rows:
        title += " Its router table follows."
    return [
        Part(
            file,
            title,
            [pair for pair in _safe_lines(source) if pair[0] in lost_rows | headers],
            rows,
        )
    ]


def _team_index(team: Layout) -> list[Part]:
    parts = _whole(team, team.root, f"Team memory index, which {provenance.NOTICE}")
    for part in parts:
        part.lines = [(number, provenance.quoted(line)) for number, line in part.lines]
    return parts


def _has_real_graph(place: Place) -> bool:
    with Isolated("graph", _GRAPH_SECONDS):
        return place.graph is not None and is_graph(place.graph.read_all()[0])
    return False


def indexes(place: Place, layout: Layout | None, *, host_has_index: bool) -> list[Part]:
    parts = []
    if layout:
        mode = place.settings["start.index"]
        if mode == "always" or (mode == "auto" and not (host_has_index and layout.root == index.ROOT)):
            parts += _whole(layout, layout.root, "Personal memory index")
        elif mode == "auto":
            parts += _what_the_host_cut(layout)
        own = domains.of_project(layout, place.checkout.identities(), place.checkout.name)
        for path in dict.fromkeys(domain.index for domain in own):
            parts += _whole(layout, path, "Personal memory for this project")
    if place.graph:
        with Isolated("graph index", _GRAPH_SECONDS):
            parts += _team_index(Layout(place.graph))
    return parts


def fitted(parts: list[Part], room: int) -> list[str]:
    return [
        part.within(share)
        for part, share in zip(parts, excerpt.shares([p.size for p in parts], room), strict=True)
    ]


def _personal_guidance(place: Place, layout: Layout, inbox: str) -> list[str]:
    store = layout.store
    lines = [
        f"- What is learned about the user, and their own observations, goes in {store.root}: one fact a file."
    ]
    if place.checkout.git_dir and paths.relative(place.root, store.root) is None:
        home = domains.home_for_project(layout, place.checkout.identities(), place.checkout.name)
        lines[0] += (
            f" A note about this project belongs in {store.file(home.folder)}, with its index line in "
            f"{store.file(home.index)}"
            + (f", which needs this router row in {layout.root}: {home.row}" if home.row else ".")
        )
        lines.append(
            f'  `acc remember "FACT" --domain {shlex.quote(home.name)}` does all of that. '
            "Without `--domain`, the note applies everywhere."
        )
    else:
        lines.append('  `acc remember "FACT"` writes the note and its index line.')
    if inbox:
        lines.append(
            f"  If the sandbox does not allow that, write the fact to a new Markdown file in {inbox}/ "
            "(optional frontmatter: description, type, domain). A hook moves it into the store."
        )
    return lines


def guidance(place: Place, layout: Layout | None, inbox: str) -> str:
    """Which kind of knowledge goes to which of the stores that are present."""
    lines = _personal_guidance(place, layout, inbox) if layout else []
    if _has_real_graph(place):
        lines.append(
            f"- What the whole team should know about a subsystem goes in {GRAPH_FOLDER}/, as a rule without its "
            'story: `acc node add "RULE" --path PATH`.'
        )
    elif place.graph:
        lines.append(f"- What the whole team should know goes in {GRAPH_FOLDER}/, one fact a file.")
    if os.path.exists(os.path.join(place.root, MEMORY)) or (lines and contract_in(place.root)):
        lines.append(
            f'- A lesson about one folder, for this checkout only, goes in its {MEMORY}: `acc memory add PATH "TEXT"`.'
        )
    if place.plans:
        lines.append(
            f"- Plans are tickets at {place.plans.root}/<board>/<KEY>.md; `acc plan list` lists them."
        )
    heading = "Memory (acc-hooks). Notes arrive as the work calls for them. Standards belong in AGENTS.md."
    return command.spelled("\n".join([heading, *lines])) if lines else ""
