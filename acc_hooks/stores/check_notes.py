"""The rules for a store of one-fact notes."""

from __future__ import annotations

import os
from collections.abc import Iterator

from acc_hooks.base import english, limits, paths, text
from acc_hooks.base.progress import tracked
from acc_hooks.notes import globs, host_cap, index, markdown, similar
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.check_text import line_of
from acc_hooks.stores.findings import Finding
from acc_hooks.stores.indexes import IndexLink, StoreIndexes

_LONGEST_LINE = 200
_PREAMBLE_LINES = 3


def layout_of(store: Store, notes: dict[str, Note]) -> StoreIndexes:
    return StoreIndexes(store, names={path: note.name for path, note in notes.items()})


def is_fact(note: Note) -> bool:
    """Neither an index, nor the README or licence of the store's repo."""
    return not note.is_index and (
        note.document.has_frontmatter or note.stem.lower() not in ("readme", "license")
    )


def unindexed(layout: StoreIndexes, notes: dict[str, Note]) -> list[Note]:
    replaced = {layout.names.linked(name, note.path) for note in notes.values() for name in note.supersedes}
    current = (note for note in notes.values() if not note.is_superseded and note.path not in replaced)
    return [note for note in current if is_fact(note) and note.path not in layout.listed]


def unreachable(layout: StoreIndexes) -> list[str]:
    return [path for path in layout.indexes if path != layout.root and path not in layout.listed]


def is_dead(layout: StoreIndexes, listing: IndexLink) -> bool:
    """A list item such as "AGENTS.md: keep it short" starts with a file name, but is prose."""
    link, rest = listing.link, listing.entry.line.partition(listing.link.source)[2].strip()
    is_prose = (
        not link.wiki and "](" not in link.source and (rest[:1].isalpha() or link.target[:-3].isupper())
    )
    target = paths.contained(layout.store.root, index.resolve(listing.source, link.target))
    return not listing.path and not is_prose and not (target and os.path.exists(target))


def doubled(layout: StoreIndexes) -> Iterator[tuple[IndexLink, IndexLink]]:
    """Each line that leads with a note that its index has listed before, and that earlier line."""
    first: dict[tuple[str, str], IndexLink] = {}
    for listing in layout.listings:
        if listing.path and listing.link is listing.entry.links[0]:
            earlier = first.setdefault((listing.source, listing.path), listing)
            if earlier is not listing:
                yield listing, earlier


def findings(store: Store, notes: dict[str, Note]) -> Iterator[Finding]:
    layout = layout_of(store, notes)
    facts = [note for note in notes.values() if is_fact(note)]
    for note in facts:
        yield from _note(note, layout)
    for path, twin in similar.pairs(tracked([n for n in facts if not n.is_superseded], "Comparing")).items():
        yield Finding(path, 1, "ACC011", f"It says nearly the same as {twin}.")
    for note in unindexed(layout, notes):
        yield Finding(note.path, 1, "ACC001", "No index lists this note.")
    for path in unreachable(layout):
        yield Finding(path, 1, "ACC018", "No router row leads to this index.")
    yield from _links(layout)
    for path in layout.indexes.keys() & notes.keys():
        yield from _index_text(notes[path])
    if store.index_is_capped:
        yield from _past_the_cap(layout.root, layout.indexes.get(layout.root, ""))


def _note(note: Note, layout: StoreIndexes) -> Iterator[Finding]:
    if not note.document.problem and not note.text("description"):
        lacking = "description" if note.document.has_frontmatter else "frontmatter"
        yield Finding(note.path, 1, "ACC008", f"The note has no {lacking}.")
    for glob in note.items("paths"):
        if not globs.to_regex(glob):
            yield Finding(note.path, line_of(note, glob), "ACC017", f"`{glob}` cannot be used as a glob.")
    for name in note.links:
        if not layout.names.linked(name, note.path):
            yield Finding(note.path, line_of(note, f"[[{name}"), "ACC015", f"[[{name}]] is worth recording.")


def _links(layout: StoreIndexes) -> Iterator[Finding]:
    rows = {path: _router_rows(layout, path) for path in layout.indexes}
    for listing in layout.listings:
        source, entry, link, _ = listing
        if is_dead(layout, listing):
            routes = entry.start in rows[source] or (entry.is_row and index.has_index_name(link.target))
            outside = paths.contained(layout.store.root, index.resolve(source, link.target)) is None
            why = "lies outside the store" if outside else "does not exist"
            yield Finding(source, entry.start + 1, "ACC007" if routes else "ACC002", f"{link.target} {why}.")
    for (source, entry, _, path), earlier in doubled(layout):
        yield Finding(source, entry.start + 1, "ACC003", f"{path} is also on line {earlier.entry.start + 1}.")
    for source, numbered in rows.items():
        for number, row in numbered.items():
            if not index.links_in(row):
                yield Finding(source, number + 1, "ACC007", "This router row names no index.")
    for domain in layout.domains:
        row = rows.get(domain.source, {}).get(domain.line - 1, "")
        if len(index.cells(row)) > 2 and not domain.topics + domain.globs + domain.repos:
            yield Finding(
                domain.source, domain.line, "ACC007", f"The row does not say when to load {domain.index}."
            )
        for glob in domain.globs:
            if not globs.to_regex(glob):
                yield Finding(domain.source, domain.line, "ACC017", f"`{glob}` cannot be used as a glob.")


def _router_rows(layout: StoreIndexes, source: str) -> dict[int, str]:
    """The rows, by number, of each table that routes to a domain."""
    lines = markdown.visible(text.to_lines(layout.indexes[source]))
    starts = markdown.table_starts(lines)
    routers = {starts.get(domain.line - 1) for domain in layout.domains if domain.source == source}
    routers |= {number for number, line in enumerate(lines) if line == index.ROUTER_HEADER[0]}
    return {
        number: lines[number] for number, start in starts.items() if start in routers and number > start + 1
    }


def _index_text(note: Note) -> Iterator[Finding]:
    lines = note.document.lines
    entries = [entry for entry in index.entries(lines) if entry.is_row or markdown.bullet(entry.line)]
    for entry in entries:
        if not entry.is_row and len(entry.line) > _LONGEST_LINE * len(entry.links):
            yield Finding(note.path, entry.start + 1, "ACC006", f"The line has {len(entry.line)} characters.")
    listed = {number for entry in entries for number in range(entry.start, entry.end)}
    prose = [
        number
        for number, line in host_cap.loaded_lines(note.source)
        if line.strip("-= ") and number not in listed and not line.lstrip().startswith(("#", "|"))
    ]
    preamble = [
        n for n in prose[:_PREAMBLE_LINES] if n < min(listed, default=len(lines)) and len(lines[n]) < 300
    ]
    if extra := [n for n in prose if n not in preamble or markdown.bullet(lines[n])]:
        message = f"The index holds {english.plural(len(extra), 'line')} of content, starting here."
        yield Finding(note.path, extra[0] + 1, "ACC005", message)


def _past_the_cap(path: str, source: str) -> Iterator[Finding]:
    if (cut := host_cap.first_cut_line(source)) is None:
        return
    lines = text.to_lines(source)
    lost = [entry.target for entry in index.entries(lines) if entry.start >= cut]
    named = ", ".join(lost) if len(lost) <= 12 else f"{', '.join(lost[:10])} … {lost[-1]}"
    yield Finding(
        path,
        cut + 1,
        "ACC004",
        f"Claude Code loads {limits.INDEX_LINES} lines or {limits.INDEX_CHARS:,} characters, so it never sees "
        f"the last {english.plural(len(lines) - cut, 'line')}" + (f": {named}." if lost else "."),
    )
