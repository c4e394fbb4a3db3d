"""The text that a context starts with: where notes go, and the indexes that the host does not load."""

from __future__ import annotations

from acc_hooks.base import english, program_name, text
from acc_hooks.base.budget import Measure, utf16_length
from acc_hooks.base.isolation import Isolated
from acc_hooks.notes import excerpt, host_cap, index, markdown, secrets
from acc_hooks.stores import indexes as store_indexes
from acc_hooks.stores import provenance
from acc_hooks.stores.base import StartIndex, Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores

_NOTICE_UNITS = 90
_STORE_SECONDS = 2.5
_HEADING = "Memory (acc-hooks). Notes arrive as the work calls for them. Standards belong in AGENTS.md."


class Part:
    """One index. When it has to be cut, its router rows stay, since they lead to everything else."""

    def __init__(self, file: str, title: str, lines: list[tuple[int, str]], rows: set[int]) -> None:
        self.file = file
        self.title = title
        self.lines = lines
        self.rows = rows

    @property
    def whole(self) -> str:
        return "\n".join([self.title, *(line for _, line in self.lines)])

    @property
    def size(self) -> int:
        return self.measured(utf16_length)

    def measured(self, size: Measure) -> int:
        """With the blank line that parts it from the next."""
        return size(self.whole) + len("\n\n")

    def within(self, room: int, size: Measure = utf16_length) -> str:
        if self.measured(size) <= room:
            return self.whole
        room -= size(self.title) + _NOTICE_UNITS
        kept = []
        rows_first = sorted(self.lines, key=lambda numbered: numbered[0] not in self.rows)
        for number, line in rows_first:
            room -= size(line) + 1
            if room < 0:
                break
            kept.append((number, line))
        notice = (
            f"[{english.plural(len(self.lines) - len(kept), 'line')} left out here. The file has them all.]"
        )
        return "\n".join([self.title, *(line for _, line in sorted(kept)), notice])


def _safe_lines(source: str) -> list[tuple[int, str]]:
    """The lines that the host would load, without secrets. One may span lines, so the whole is scanned."""
    return host_cap.loaded_lines(secrets.redacted(source))


def _with_headers(rows: set[int], source: str) -> set[int]:
    """The numbers of some table rows, and of the two lines that head their tables."""
    starts = markdown.table_starts(text.to_lines(source))
    headers = {starts[row] for row in rows if row in starts}
    return rows | headers | {header + 1 for header in headers}


def _router_rows(layout: StoreIndexes, path: str) -> set[int]:
    return {domain.line - 1 for domain in layout.domains if domain.source == path}


def _whole(layout: StoreIndexes, wanted: StartIndex) -> Part | None:
    source = layout.indexes.get(wanted.path, "")
    lines = _safe_lines(source)
    if not lines:
        return None
    title = wanted.title
    if layout.store.lives_in_project:
        title += f", which {provenance.NOTICE}"
        lines = [(number, provenance.quoted(line)) for number, line in lines]
    file = layout.store.file(wanted.path)
    return Part(file, f"## {title}: {file}", lines, _with_headers(_router_rows(layout, wanted.path), source))


def _what_the_host_cut(layout: StoreIndexes, wanted: StartIndex) -> Part | None:
    source = layout.indexes.get(wanted.path, "")
    cut = host_cap.first_cut_line(source)
    if cut is None:
        return None
    rows = _router_rows(layout, wanted.path)
    lost_rows = _with_headers({row for row in rows if row >= cut}, source)
    entries = index.entries(text.to_lines(source))
    lost = [entry for entry in entries if entry.start >= cut and entry.start not in rows]
    file = layout.store.file(wanted.path)
    title = f"## The host cut {file} short at line {cut + 1}. Left out: {english.plural(len(lost), 'note')}."
    if lost:
        title += f" They run from {lost[0].target} to {lost[-1].target}."
    if lost_rows:
        title += " Its router table follows."
    lines = [(number, line) for number, line in _safe_lines(source) if number in lost_rows]
    return Part(file, title, lines, lost_rows)


def _parts_of(store: Store, place: ProjectStores, host_has_index: bool) -> list[Part]:
    parts = []
    for wanted in store.start_indexes(place.checkout, place.settings, host_has_index=host_has_index):
        layout = store_indexes.as_first_read(store)
        part = _what_the_host_cut(layout, wanted) if wanted.host_loads_it else _whole(layout, wanted)
        if part:
            parts.append(part)
    return parts


def index_parts(place: ProjectStores, *, host_has_index: bool) -> list[Part]:
    parts = []
    for store in place.stores():
        with Isolated(f"{store.name} index", _STORE_SECONDS):
            parts += _parts_of(store, place, host_has_index)
    return parts


def fitted(parts: list[Part], room: int, size: Measure = utf16_length) -> list[str]:
    shares = excerpt.shares([part.measured(size) for part in parts], room)
    return [part.within(share, size) for part, share in zip(parts, shares, strict=True)]


def where_notes_go(place: ProjectStores, inbox: str) -> str:
    """Which kind of knowledge goes to which of the stores that are present."""
    lines: list[str] = []
    for store in place.stores():
        with Isolated(f"{store.name} guidance", _STORE_SECONDS):
            lines += store.guidance(place.checkout, inbox, others_spoke=bool(lines))
    if not lines:
        return ""
    return program_name.with_program_name("\n".join([_HEADING, *lines]))
