"""The rules for a store of one-fact notes."""

import os
import re
from collections.abc import Iterator
from itertools import chain

from acc_hooks.base import english, limits, text
from acc_hooks.notes import globs, markdown
from acc_hooks.notes.indexes import host_cap, index, index_cut
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.findings import Finding
from acc_hooks.stores.checks.text_rules import line_of
from acc_hooks.stores.indexes import IndexLink, StoreIndexes
from acc_hooks.system import paths

_LINE_CHARS_PER_LINK = 200
# An index may open with a few short lines of prose.
_PREAMBLE_LINES = 3
_PREAMBLE_LINE_CHARS = 300
_FILE_NAME = r"(?<![\w./-])[\w./-]+\.md\b"
_TEMPLATES = ("_template", ".template")
_NAME_AND_INDEX_CELLS = 2  # a router row with more cells has one for when to load the index
_MOST_LISTED_TARGETS = 12
_TARGETS_BEFORE_ELLIPSIS = 10


def layout_of(store: Store, notes: dict[str, Note]) -> StoreIndexes:
    names = {path: note.name for path, note in notes.items()}
    lists = [path for path, note in notes.items() if note.is_index and note.stem.lower() != "readme"]
    return StoreIndexes(store, names=names, also=lists)


def is_fact(note: Note) -> bool:
    """Neither an index, nor the README or licence of the store's repo."""
    if note.is_index:
        return False
    return note.document.has_frontmatter or note.stem.lower() not in ("readme", "license")


def unindexed(layout: StoreIndexes, notes: dict[str, Note]) -> list[Note]:
    replaced = set()
    for note in notes.values():
        for name in note.supersedes:
            replaced.add(layout.names.linked(name, note.path))
    found = []
    for note in notes.values():
        is_current = not (
            note.is_superseded or note.is_expired or note.path in replaced or layout.is_archived(note.path)
        )
        if is_current and is_fact(note) and note.path not in layout.listed:
            found.append(note)
    if not found:
        return []
    left_alone = ignored_among(layout.store, [note.path for note in found]) | _named_in_indexes(layout)
    return [note for note in found if note.path not in left_alone and not note.path.startswith(_TEMPLATES)]


def _named_in_indexes(layout: StoreIndexes) -> set[str]:
    """Collect the files that an index names in any form: a reference link, HTML, an `@` import or a comment."""
    found = set()
    for source, content in layout.indexes.items():
        for name in re.findall(_FILE_NAME, content):
            found.add(index.resolve(source, name))
    return found


def ignored_among(store: Store, wanted: list[str]) -> set[str]:
    """Notes that git ignores stay on this machine, so a shared index must not tell of them."""
    if not wanted:
        return set()
    from acc_hooks.stores import protection

    found = protection.of(store.root, [*wanted, index.ROOT])
    ignored = {path for path, kind in found.items() if kind == protection.IGNORED}
    return set() if index.ROOT in ignored else ignored


def unreachable(layout: StoreIndexes) -> list[str]:
    """A list under a name of the owner's own, such as an archive, is not meant to be routed to."""
    indexes = filter(layout.is_certain, filter(index.has_index_name, layout.indexes))
    return [path for path in indexes if path != layout.root and path not in layout.listed]


def _is_prose(listing: IndexLink) -> bool:
    """A list item such as "AGENTS.md: keep it short" starts with a file name, but is prose."""
    link = listing.link
    if link.wiki or "](" in link.source:
        return False
    _, _, rest = listing.entry.line.partition(link.source)
    runs_on = rest.strip()[:1].isalpha()
    stem = link.target[: -len(".md")]  # the extension may be in either case
    return runs_on or stem.isupper()


def _cites_project_file(layout: StoreIndexes, listing: IndexLink, project: str) -> bool:
    link = listing.link
    if link.wiki or index.has_index_name(link.target):
        return False
    is_in_project = project and os.path.isfile(paths.contained(project, link.target) or "")
    folder = paths.contained(layout.store.root, index.resolve(listing.source, os.path.dirname(link.target)))
    is_bare_path = "](" not in link.source and not os.path.isdir(folder or "")
    return bool(is_in_project or is_bare_path)


def is_dead(layout: StoreIndexes, listing: IndexLink, project: str = "") -> bool:
    """Whether a link that is meant as one leads to no file of the store, nor of the `project` that we are in."""
    target = paths.contained(layout.store.root, index.resolve(listing.source, listing.link.target))
    if listing.path or _is_prose(listing) or _cites_project_file(layout, listing, project):
        return False
    return not (target and os.path.exists(target))


def doubled(layout: StoreIndexes) -> Iterator[tuple[IndexLink, IndexLink]]:
    """Each line that leads with a note that its index has listed before, and that earlier line."""
    first: dict[tuple[str, str], IndexLink] = {}
    for listing in layout.listings:
        is_entry = listing.entry.is_row or markdown.bullet(listing.entry.line) is not None
        if is_entry and listing.path and listing.link is listing.entry.links[0]:
            earlier = first.setdefault((listing.source, listing.path), listing)
            if earlier is not listing:
                yield listing, earlier


def findings(store: Store, notes: dict[str, Note], project: str = "") -> Iterator[Finding]:
    layout = layout_of(store, notes)
    facts = [note for note in notes.values() if is_fact(note)]
    for note in facts:
        yield from _note(note, layout)
    for note in unindexed(layout, notes):
        yield Finding(note.path, 1, "ACC001", "No index lists this note.")
    for path in unreachable(layout):
        yield Finding(path, 1, "ACC018", "No router row leads to this index.")
    yield from _links(layout, project)
    for path in layout.indexes.keys() & notes.keys():
        yield from _index_text(notes[path])
    if store.holds_memories:
        yield from cut_indexes(layout)


def _note(note: Note, layout: StoreIndexes) -> Iterator[Finding]:
    if not note.document.problem and not note.text("description"):
        lacking = "description" if note.document.has_frontmatter else "frontmatter"
        yield Finding(note.path, 1, "ACC008", f"The note has no {lacking}.")
    if note.text("expires") and not note.expires_at:
        yield Finding(note.path, line_of(note, "expires:"), "ACC024", f"`{note.text('expires')}` is no date.")
    for glob in chain(*note.entries("paths"), note.glob_cues):
        if not globs.to_regex(glob):
            yield Finding(note.path, line_of(note, glob), "ACC017", f"`{glob}` cannot be used as a glob.")
    for name in note.links:
        if not layout.names.linked(name, note.path):
            yield Finding(note.path, line_of(note, f"[[{name}"), "ACC015", f"[[{name}]] is worth recording.")


def _links(layout: StoreIndexes, project: str) -> Iterator[Finding]:
    rows = {path: _router_rows(layout, path) for path in layout.indexes}
    for listing in layout.listings:
        if is_dead(layout, listing, project):
            yield _dead_link(layout, listing, rows[listing.source])
    for listing, earlier in doubled(layout):
        message = f"{listing.path} is also on line {earlier.entry.start + 1}."
        yield Finding(listing.source, listing.entry.start + 1, "ACC003", message)
    for source, numbered in rows.items():
        for number, row in numbered.items():
            if not index.links_in(row):
                yield Finding(source, number + 1, "ACC007", "This router row names no index.")
    yield from _domain_triggers(layout, rows)


def _dead_link(layout: StoreIndexes, listing: IndexLink, router_rows: dict[int, str]) -> Finding:
    source, entry, link, _ = listing
    is_route = entry.start in router_rows or (entry.is_row and index.has_index_name(link.target))
    code = "ACC007" if is_route else "ACC002"
    if paths.contained(layout.store.root, index.resolve(source, link.target)) is None:
        return Finding(source, entry.start + 1, code, f"{link.target} lies outside the store.")
    return Finding(source, entry.start + 1, code, f"{link.target} does not exist.")


def _domain_triggers(layout: StoreIndexes, rows: dict[str, dict[int, str]]) -> Iterator[Finding]:
    for domain in layout.domains:
        row = rows.get(domain.source, {}).get(domain.line - 1, "")
        has_trigger = domain.topics or domain.globs or domain.repos
        if len(index.cells(row)) > _NAME_AND_INDEX_CELLS and not has_trigger:
            message = f"The row does not say when to load {domain.index}."
            yield Finding(domain.source, domain.line, "ACC007", message)
        for glob in domain.globs:
            if not globs.to_regex(glob):
                yield Finding(domain.source, domain.line, "ACC017", f"`{glob}` cannot be used as a glob.")


def _router_rows(layout: StoreIndexes, source: str) -> dict[int, str]:
    """The rows, by number, of each table that routes to a domain."""
    lines = markdown.visible(text.to_lines(layout.indexes[source]))
    starts = markdown.table_starts(lines)
    routers = {starts.get(domain.line - 1) for domain in layout.domains if domain.source == source}
    routers |= {number for number, line in enumerate(lines) if line == index.ROUTER_HEADER[0]}
    rows = {}
    for number, start in starts.items():
        is_below_header = number > start + 1
        if start in routers and is_below_header:
            rows[number] = lines[number]
    return rows


def _index_text(note: Note) -> Iterator[Finding]:
    lines = note.document.lines
    entries = [entry for entry in index.entries(lines) if entry.is_row or markdown.bullet(entry.line)]
    items = [entry for entry in entries if not entry.is_row]
    long = [entry for entry in items if len(entry.line) > _LINE_CHARS_PER_LINK * len(entry.links)]
    if long:
        message = f"The line has {len(long[0].line)} characters."
        if long[1:]:
            others = english.abbreviated_list([str(entry.start + 1) for entry in long[1:]])
            message += f" Too long as well: {english.plural(len(long) - 1, 'other line')} ({others})."
        yield Finding(note.path, long[0].start + 1, "ACC006", message)
    content = _content_lines(note, entries)
    if content:
        message = f"The index holds {english.plural(len(content), 'line')} of content, starting here."
        yield Finding(note.path, content[0] + 1, "ACC005", message)


def _content_lines(note: Note, entries: list[index.Entry]) -> list[int]:
    """The numbers of an index's lines that are no entry, heading, table or preamble."""
    lines = note.document.lines
    listed: set[int] = set()
    for entry in entries:
        listed.update(range(entry.start, entry.end))
    prose = []
    for number, line in host_cap.loaded_lines(note.source):
        is_layout = not line.strip("-= ") or line.lstrip().startswith(("#", "|"))
        if not is_layout and number not in listed:
            prose.append(number)
    first_entry = min(listed, default=len(lines))
    preamble = []
    for number in prose[:_PREAMBLE_LINES]:
        if number < first_entry and len(lines[number]) < _PREAMBLE_LINE_CHARS:
            preamble.append(number)
    return [number for number in prose if number not in preamble or markdown.bullet(lines[number])]


def _past_the_cap(path: str, source: str) -> Iterator[Finding]:
    cut = host_cap.first_cut_line(source)
    if cut is None:
        return
    lines = text.to_lines(source)
    lost = [entry.target for entry in index.entries(lines) if entry.start >= cut]
    message = (
        f"Claude Code loads {limits.INDEX_LINES} lines or {limits.INDEX_CHARS:,} characters, so it never sees "
        f"the last {english.plural(len(lines) - cut, 'line')}"
    )
    if len(lost) > _MOST_LISTED_TARGETS:
        message += f": {', '.join(lost[:_TARGETS_BEFORE_ELLIPSIS])} … {lost[-1]}"
    elif lost:
        message += f": {', '.join(lost)}"
    yield Finding(path, cut + 1, "ACC004", f"{message}.")


def _oldest_lines_left_out(layout: StoreIndexes, path: str) -> Iterator[Finding]:
    lines = host_cap.loaded_lines(layout.indexes[path])
    row_numbers = {domain.line - 1 for domain in layout.domains if domain.source == path}
    rows = [position for position, (number, _) in enumerate(lines) if number in row_numbers]
    left_out = len(lines) - len(index_cut.within_cap([line for _, line in lines], rows))
    if left_out:
        message = (
            f"An agent gets at most {limits.INDEX_LINES} lines or {limits.INDEX_CHARS:,} characters of an index, "
            f"so it never sees the oldest {english.plural(left_out, 'line')}."
        )
        yield Finding(path, 1, "ACC019", message)


def cut_indexes(layout: StoreIndexes) -> Iterator[Finding]:
    if layout.store.is_loaded_by_host:
        yield from _past_the_cap(layout.root, layout.indexes.get(layout.root, ""))
    elif layout.root in layout.indexes:
        yield from _oldest_lines_left_out(layout, layout.root)
    for path in sorted({domain.index for domain in layout.domains}):
        yield from _oldest_lines_left_out(layout, path)
