"""The indexes that a context starts with, where the host does not load them."""

from __future__ import annotations

from acc_hooks import secrets
from acc_hooks.base import english, text
from acc_hooks.base.budget import Measure, utf16_length
from acc_hooks.hosts.base import Host
from acc_hooks.notes import excerpt, markdown
from acc_hooks.notes.indexes import host_cap, index, index_cut
from acc_hooks.recall.cache import catalog, lookups
from acc_hooks.stores import indexes as store_indexes
from acc_hooks.stores import provenance
from acc_hooks.stores.base import StartIndex, Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system.time_limit import Isolated

_NOTICE_UNITS = 110
_LONGEST_LINE_CHARS = 2000  # so that any line fits on a page, by any measure
_STORE_SECONDS = 2.5


class Part:
    """One index. `lines` are numbered, and `rows` are the numbers of its router rows."""

    def __init__(self, file: str, title: str, lines: list[tuple[int, str]], rows: set[int]) -> None:
        self.file = file
        self.title = title
        self.lines = lines
        self.rows = rows
        self._left_out = 0
        self.number = 1  # among the blocks of one index, the newest first

    def _texts_and_rows(self) -> tuple[list[str], set[int]]:
        """The lines, and the positions of the rows among them."""
        rows = {position for position, (number, _) in enumerate(self.lines) if number in self.rows}
        return [line for _, line in self.lines], rows

    def _block(self, kept: list[str], *, goes_on: bool = False) -> str:
        """Render the lines that are `kept`. With `goes_on`, the others come in a later block."""
        missing = len(self.lines) - len(kept)
        left_out = self._left_out
        notices = []
        if goes_on:
            notices.append(f"[Block {self.number}. Older lines are in block {self.number + 1}.]")
        else:
            if self.number > 1:
                notices.append(f"[Block {self.number}, the last.]")
            left_out += missing
        if left_out:
            notices.append(
                f"[{english.plural(left_out, 'older line')} left out here. The file has them all.]"
            )
        return "\n".join([self.title, *notices, *kept])

    def cap(self) -> None:
        """Drop what is past the size that Claude Code loads of its own index."""
        kept = index_cut.within_cap(*self._texts_and_rows())
        self._left_out += len(self.lines) - len(kept)
        self.lines = [self.lines[position] for position in kept]

    @property
    def whole(self) -> str:
        return self._block([line for _, line in self.lines])

    @property
    def size(self) -> int:
        return self.measured(utf16_length)

    def measured(self, size: Measure) -> int:
        """Return the block's size, with the blank line that parts it from the next."""
        return size(self.whole) + len("\n\n")

    def _kept(self, room: int, size: Measure) -> list[int]:
        lines, rows = self._texts_and_rows()
        return index_cut.within_room(lines, rows, room - size(self.title) - _NOTICE_UNITS, size)

    def within(self, room: int, size: Measure = utf16_length) -> str:
        if self.measured(size) <= room:
            return self.whole
        return self._block([self.lines[position][1] for position in self._kept(room, size)])

    def divided(self, room: int, size: Measure) -> tuple[str, Part | None]:
        """A block with the rows and the newest lines that fit, and a part with the rest."""
        if self.measured(size) <= room:
            return self.whole, None
        kept = self._kept(room, size)
        given = {self.lines[position][0] for position in kept}
        older = list(self.lines)
        while older and older[-1][0] in given:
            older.pop()
        lines, rows = self._texts_and_rows()
        said_once = (rows | index_cut.preamble(lines)).intersection(kept)
        older = [numbered for position, numbered in enumerate(older) if position not in said_once]
        block = self._block([self.lines[position][1] for position in kept], goes_on=bool(older))
        if not older:
            return block, None
        rest = Part(self.file, self.title, older, self.rows)
        rest.number = self.number + 1
        return block, rest


class Pages:
    """The indexes, spread over the handlers of one start. Each page can be read without the others."""

    def __init__(self, parts: list[Part], rooms: list[int], size: Measure) -> None:
        self.texts: list[str] = []
        self.sizes = dict.fromkeys((part.file for part in parts), 0)
        self.cut: list[str] = []  # the files that had more than the pages hold
        for number, room in enumerate(rooms, 1):
            shares = excerpt.shares([part.measured(size) for part in parts], room)
            blocks = []
            waiting = []
            for part, share in zip(parts, shares, strict=True):
                block, rest = part.divided(share, size)
                if rest and number == len(rooms):
                    block = part.within(share, size)
                    self.cut.append(part.file)
                elif rest:
                    waiting.append(rest)
                blocks.append(block)
                self.sizes[part.file] += size(block)
            self.texts.append(text.paragraphs(*blocks))
            parts = waiting


def _safe_lines(source: str) -> list[tuple[int, str]]:
    """The lines that the host would load, without secrets. One may span lines, so the whole is scanned."""
    found = []
    for number, line in host_cap.loaded_lines(text.printable(secrets.redacted(source))):
        if len(line) > _LONGEST_LINE_CHARS:
            found.append((number, f"{line[:_LONGEST_LINE_CHARS]}… [The file has the rest of this line.]"))
        else:
            found.append((number, line))
    return found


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
    others = lookups.other_authors(layout.store, wanted.path, catalog.hook_deadline())
    if layout.store.lives_in_project or others:
        title += f", by {others}" if others else f", which {provenance.NOTICE}"
        lines = [(number, provenance.quoted(line)) for number, line in lines]
    file = layout.store.file(wanted.path)
    part = Part(file, f"## {title}: {file}", lines, _with_headers(_router_rows(layout, wanted.path), source))
    part.cap()
    return part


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


def _parts_of(store: Store, place: ProjectStores, *, host_has_index: bool) -> list[Part]:
    parts = []
    withheld = place.withheld_in(store)
    for wanted in store.start_indexes(place.checkout, place.settings, host_has_index=host_has_index):
        layout = store_indexes.as_first_read(store)
        part = _what_the_host_cut(layout, wanted) if wanted.host_loads_it else _whole(layout, wanted)
        if part is None:
            continue
        hidden = {
            each.entry.start
            for each in layout.listings
            if each.source == wanted.path and each.path in withheld
        }
        part.lines = [(number, line) for number, line in part.lines if number not in hidden]
        parts.append(part)
    return parts


def store_loaded_by(host: Host, place: ProjectStores, launch_folder: str) -> Store | None:
    """The one whose main index the host loads by itself."""
    memory = host.native_memory(launch_folder)
    return next((store for store in place.memories if memory and memory.loads_index_of(store.root)), None)


def index_parts(place: ProjectStores, loaded_by_host: Store | None) -> list[Part]:
    parts = []
    for store in place.stores():
        with Isolated(f"{store.name} index", _STORE_SECONDS):
            parts += _parts_of(store, place, host_has_index=store is loaded_by_host)
    return parts
