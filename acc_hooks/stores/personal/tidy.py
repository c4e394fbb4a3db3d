"""Shrink `MEMORY.md` by moving its lines, word for word, into domain indexes."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from acc_hooks.base import locks, text
from acc_hooks.notes import host_cap, index, keywords, markdown
from acc_hooks.notes.merge import merge_text
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.check_notes import layout_of
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.personal import grouping
from acc_hooks.stores.personal.grouping import Item

_LEFTOVERS_PER_INDEX = 40


@dataclass
class Plan:
    """`before` and `after` hold each file that changes. The root index comes last."""

    root: str
    before: dict[str, str] = field(default_factory=dict)
    after: dict[str, str] = field(default_factory=dict)
    moved: dict[str, int] = field(default_factory=dict)


def _belongs_in_root(note: Note) -> bool:
    kind = note.type or note.stem.replace("_", "-").partition("-")[0]
    is_general = not any(note.items(key) for key in ("paths", "commands", "repos", "keywords"))
    return note.is_index or kind == "user" or (kind == "feedback" and is_general)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _movable(layout: StoreIndexes, notes: dict[str, Note], lines: list[str]) -> list[Item]:
    """The entries that may leave the root, each with the lines that are nested under it."""
    listings = [listing for listing in layout.listings if listing.source == layout.root]
    staying = {
        x.entry.start for x in listings if x.path not in notes or _belongs_in_root(notes[x.path or ""])
    }
    starts, is_introduced = {listing.entry.start for listing in listings}, False
    for number, line in enumerate(lines):  # a list that a sentence qualifies would mean less without it
        staying.update([number] if is_introduced and number in starts else [])
        if line[:1].strip() and number not in starts and markdown.bullet(line) is None:
            is_introduced = number > min(starts, default=0) or any(map(markdown.heading, lines[1:number]))
            is_introduced &= line.rstrip().endswith(":") and not markdown.heading(line)
    items: list[Item] = []
    for _, entry, link, path in listings:
        end = entry.end
        while end < len(lines) and lines[end].strip() and _indent(lines[end]) > _indent(lines[entry.start]):
            end += 1
        numbers = list(range(entry.start, end))
        is_nested = items and entry.start in items[-1].numbers
        if (
            not path
            or is_nested
            or staying.intersection(numbers)
            or not (entry.is_row or markdown.bullet(entry.line))
        ):
            continue
        note = notes[path]
        links = {target for name in note.links if (target := layout.names.linked(name, path))}
        words = grouping.words_of(f"{link.title} {entry.hook} {note.description} {note.text('keywords')}")
        named, mentioned = (
            keywords.forms_in(f"{link.title} {note.stem}"),
            keywords.forms_in(note.body) | words.keys(),
        )
        items.append(Item(path, entry.heading, links, numbers, words, named, mentioned))
    return items


def _index_path(layout: StoreIndexes, name: str, planned: dict[str, str]) -> str:
    """Beside the root, so that the moved links stay as they are. A topic's own index is reused."""
    stem = markdown.slug(name, 40)
    limited = {domain.index for domain in layout.domains if domain.repos}
    candidates = (f"{name}-index.md" for name in text.numbered(stem))
    taken = {path.lower() for path in layout.paths if path not in layout.indexes or path in limited}
    return next(path for path in candidates if path not in planned and path not in taken)


def _moved_lines(group: list[Item], lines: list[str]) -> list[str]:
    tables = markdown.table_starts(lines)
    moved: list[str] = []
    current = None
    for item in sorted(group, key=lambda item: item.numbers[0]):
        if (table := tables.get(item.numbers[0])) != current:
            moved += ([""] if moved else []) + (lines[table : table + 2] if table is not None else [])
            current = table
        moved += [lines[number] for number in item.numbers]
    return moved


def _remaining(lines: list[str], groups: dict[str, list[Item]]) -> str:
    """The root without the moved lines, and without a topic's heading once nothing is under it."""
    gone = {number for group in groups.values() for item in group for number in item.numbers}
    for part in markdown.sections(lines, (2, 3, 4, 5, 6)):
        span = range(part.start, part.end)
        has_subsections = part.end < len(lines) and lines[part.end].count("#") > lines[part.start].count("#")
        if (
            part.title in groups
            and not has_subsections
            and all(n in gone or not lines[n].strip() for n in span[1:])
        ):
            gone.update(span)
    kept = [line for number, line in enumerate(lines) if number not in gone]
    return text.from_lines(
        [line for n, line in enumerate(kept) if line.strip() or (n and kept[n - 1].strip())]
    )


def plan(store: Store) -> Plan:
    notes = store.notes()
    layout = layout_of(store, notes)
    source = layout.indexes.get(layout.root, "")
    lines = text.to_lines(source)
    items = _movable(layout, notes, lines)
    groups = grouping.topics(items)
    if host_cap.fullness(_remaining(lines, groups) + "|\n" * (len(groups) + 3)) >= host_cap.NEARLY_FULL:
        rest = grouping.ungrouped(items, groups)
        for number, start in enumerate(range(0, len(rest), _LEFTOVERS_PER_INDEX), 1):
            groups[f"misc {number}"] = rest[start : start + _LEFTOVERS_PER_INDEX]
    result = Plan(layout.root)
    everywhere = Counter(form for item in items for form in item.mentioned)
    rows = []
    for name, group in groups.items():
        path = _index_path(layout, name, result.after)
        heading = group[0].heading if group[0].heading.lstrip("# ") == name else f"# {name}"
        result.before[path] = layout.indexes.get(path, "")
        result.after[path] = index.with_lines(
            result.before[path] or f"{heading}\n", _moved_lines(group, lines)
        )
        result.moved[path] = len(group)
        if path not in layout.listed:
            rows.append(
                index.row_for(markdown.slug(name, 40), path, grouping.keywords_for(name, group, everywhere))
            )
    if groups:
        remaining = _remaining(lines, groups).rstrip("\n") + "\n"
        result.before[layout.root] = source
        result.after[layout.root] = index.with_rows(remaining.lstrip("\n"), rows) if rows else remaining
    return result


def apply(store: Store, tidied: Plan) -> None:
    """Lines that an agent added since the plan was made are merged in."""
    with locks.writing(store.root):
        for path, after in tidied.after.items():
            store.edit(
                path, partial(merge_text, path, tidied.before[path], after, machines=("tidy", "an agent"))
            )
