"""Shrink `MEMORY.md`, or a domain's index, by moving its lines word for word into indexes by topic."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from acc_hooks.base import text
from acc_hooks.merge.three_way import merge_text
from acc_hooks.notes import markdown
from acc_hooks.notes.indexes import host_cap, index
from acc_hooks.notes.note import Note
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.note_rules import layout_of
from acc_hooks.stores.indexes import IndexLink, StoreIndexes
from acc_hooks.stores.memory import domains
from acc_hooks.stores.tidying import arrangement, grouping, telling_words
from acc_hooks.stores.tidying.grouping import Item
from acc_hooks.system import locks

_LEFTOVERS_PER_INDEX = 40
_TOPIC_SLUG_CHARS = 40
_TABLE_HEADER_LINES = 2
_ROW_CHARS = 100
_ROUTER_OVERHEAD_LINES = 3  # what the router table takes besides its rows
_BELOW_TITLE_LEVELS = (2, 3, 4, 5, 6)


@dataclass
class Plan:
    """What a tidy would change.

    `before` and `after` hold each file that changes. An index that shrinks comes after those that it fills.
    """

    root: str
    before: dict[str, str] = field(default_factory=dict)
    after: dict[str, str] = field(default_factory=dict)
    moved: dict[str, int] = field(default_factory=dict)
    # For each index that shrinks, where its lines go
    split: dict[str, list[str]] = field(default_factory=dict)


def _belongs_in_root(note: Note) -> bool:
    kind = note.stated_type
    is_general = not any(note.items(key) for key in ("paths", "commands", "repos", "keywords"))
    return note.is_index or kind == "user" or (kind == "feedback" and is_general)


def _item(layout: StoreIndexes, listing: IndexLink, note: Note, numbers: list[int]) -> Item:
    links = set()
    for name in note.links:
        target = layout.names.linked(name, note.path)
        if target:
            links.add(target)
    title = listing.link.title
    words = telling_words.in_text(
        f"{title} {listing.entry.summary} {note.description} {note.text('keywords')}"
    )
    return Item(
        path=note.path,
        heading=listing.entry.heading,
        links=links,
        numbers=numbers,
        words=words,
        named=telling_words.all_forms(f"{title} {note.stem}"),
        mentioned=telling_words.all_forms(note.body) | words.keys(),
    )


def _movable(layout: StoreIndexes, notes: dict[str, Note], source: str, lines: list[str]) -> list[Item]:
    """The entries that may leave the index `source`, each with the lines that are nested under it."""
    listings = [listing for listing in layout.listings if listing.source == source]
    starts = {listing.entry.start for listing in listings}
    staying = arrangement.introduced(lines, starts) | arrangement.always_read(lines)
    for listing in listings:
        if (
            listing.path not in notes
            or _belongs_in_root(notes[listing.path])
            or not index.is_about(listing.entry, listing.entry.links[0])
        ):
            staying.add(listing.entry.start)
    items: list[Item] = []
    for listing in listings:
        entry = listing.entry
        numbers = list(index.with_nested_lines(entry, lines))
        is_nested = items and entry.start in items[-1].numbers
        if not listing.path or is_nested or staying.intersection(numbers):
            continue
        if entry.is_row or markdown.bullet(entry.line):
            items.append(_item(layout, listing, notes[listing.path], numbers))
    return items


def _slug(topic: str) -> str:
    return markdown.slug(grouping.without_count(topic), _TOPIC_SLUG_CHARS) or markdown.slug(topic)


def _index_path(layout: StoreIndexes, source: str, name: str, planned: dict[str, str]) -> str:
    """Beside `source`, so that the moved links stay as they are. A topic's index that it has already is reused."""
    stem = _slug(name)
    candidates = (index.resolve(source, f"{name}-index.md") for name in text.numbered(stem))
    reusable = {domain.index for domain in layout.domains if domain.source == source and not domain.repos}
    if source == layout.root:
        reusable |= layout.indexes.keys() - layout.listed.keys()
    taken = {path.lower() for path in layout.paths - reusable}
    return next(path for path in candidates if path not in planned and path.lower() not in taken)


def _moved_lines(group: list[Item], lines: list[str]) -> list[str]:
    first = [lines[number] for number in group[0].numbers]
    is_passage = markdown.heading(first[0]) is not None
    if is_passage:
        return text.to_lines("\n".join(first[1:]).strip("\n"))
    tables = markdown.table_starts(lines)
    moved: list[str] = []
    current = None
    for item in sorted(group, key=lambda item: item.numbers[0]):
        table = tables.get(item.numbers[0])
        if table != current:
            if moved:
                moved.append("")
            if table is not None:
                moved += lines[table : table + _TABLE_HEADER_LINES]
            current = table
        moved += [lines[number] for number in item.numbers]
    return moved


def _remaining(lines: list[str], groups: dict[str, list[Item]]) -> str:
    """The index without the moved lines, and without a topic's heading once nothing is under it."""
    gone: set[int] = set()
    for item in chain.from_iterable(groups.values()):
        gone.update(item.numbers)
    for part in markdown.sections(lines, _BELOW_TITLE_LEVELS):
        has_subsections = part.end < len(lines) and lines[part.end].count("#") > lines[part.start].count("#")
        if part.title not in groups or has_subsections:
            continue
        body = range(part.start + 1, part.end)
        if all(number in gone or not lines[number].strip() for number in body):
            gone.update(range(part.start, part.end))
    kept = [line for number, line in enumerate(lines) if number not in gone]
    return text.from_lines(_without_spare_blanks(kept))


def _without_spare_blanks(lines: list[str]) -> list[str]:
    """Drop blank lines, except after a line of text."""
    kept = []
    previous = ""
    for line in lines:
        if line.strip() or previous.strip():
            kept.append(line)
        previous = line
    return kept


def _fullness(lines: list[str], groups: dict[str, list[Item]]) -> float:
    router_stand_in = f"|{'-' * _ROW_CHARS}|\n" * (len(groups) + _ROUTER_OVERHEAD_LINES)
    return host_cap.fullness(_remaining(lines, groups) + router_stand_in)


def _passage_groups(items: list[Item], lines: list[str]) -> dict[str, list[Item]]:
    """A passage moves whole or not at all. Its first entry carries all of its lines."""
    topics = grouping.topics(items)
    is_too_long = _fullness(lines, {}) > 1
    groups = {}
    for passage in arrangement.passages(lines):
        name = passage.heading.lstrip("# ")
        members = [item for item in items if item.numbers[0] in passage.numbers]
        movable = set(chain.from_iterable(item.numbers for item in members))
        if passage.entry_starts <= movable and (name in topics or is_too_long) and name not in groups:
            carrier = replace(members[0], heading=passage.heading, numbers=list(passage.numbers))
            groups[name] = [carrier, *members[1:]]
    return groups


def _groups(items: list[Item], lines: list[str]) -> dict[str, list[Item]]:
    """Group entries by topic. No keyword leads to the rest, so only what the host would cut off is moved."""
    whole = _passage_groups(items, lines)
    in_passages = set(chain.from_iterable(passage.numbers for passage in arrangement.passages(lines)))
    items = [item for item in items if item.numbers[0] not in in_passages]
    groups = grouping.topics(items) | whole
    if _fullness(lines, groups) > 1:  # a broad keyword is better than none
        groups = grouping.topics(items, naming_share=0) | whole
    rest = grouping.ungrouped(items, groups)
    number = 0
    while rest and _fullness(lines, groups) > 1:
        number += 1
        groups[f"More notes ({number})"] = rest[:_LEFTOVERS_PER_INDEX]
        del rest[:_LEFTOVERS_PER_INDEX]
    return groups


def _split(result: Plan, layout: StoreIndexes, notes: dict[str, Note], source: str) -> None:
    """Add the split of one index to a plan."""
    lines = text.to_lines(layout.indexes.get(source, ""))
    items = _movable(layout, notes, source, lines)
    groups = _groups(items, lines)
    if not groups:
        return
    everywhere = grouping.mentions_in(items)
    rows = []
    for name, group in groups.items():
        path = _index_path(layout, source, name, result.after)
        heading = group[0].heading
        if heading.lstrip("# ") != name:
            heading = f"# {name}"
        result.before[path] = layout.indexes.get(path, "")
        result.after[path] = index.with_lines(
            result.before[path] or f"{heading}\n", _moved_lines(group, lines)
        )
        result.moved[path] = len(group)
        result.split.setdefault(source, []).append(path)
        if path not in layout.listed:
            load_when = grouping.keywords_for(name, group, everywhere)
            domain = _slug(name)
            rows.append(index.row_for(domain, index.relative(source, path), load_when))
    remaining = _remaining(lines, groups).rstrip("\n") + "\n"
    if rows:
        remaining = index.with_rows(remaining.lstrip("\n"), rows)
    result.before[source] = layout.indexes[source]
    result.after[source] = remaining


def _nearly_full(layout: StoreIndexes) -> list[str]:
    """List the root's domains whose indexes are nearly full. One further down has a single topic already."""
    own = {domain.index for domain in layout.domains if domain.source in ("", layout.root)}
    return [path for path in sorted(own) if host_cap.fullness(layout.indexes[path]) >= host_cap.NEARLY_FULL]


def plan(store: Store, domain: str = "") -> Plan:
    """Plan the split of one domain's index, or else of the root and each domain's that is nearly full."""
    notes = store.notes()
    layout = layout_of(store, notes)
    if domain:
        sources = [domains.existing(layout, domain).index]
    else:
        sources = [layout.root, *_nearly_full(layout)]
    result = Plan(sources[0])
    for source in sources:
        # An index that gains lines is left for the next run.
        if source not in result.after and layout.is_certain(source):
            _split(result, layout, notes, source)
    return result


def apply(store: Store, tidied: Plan) -> None:
    """Lines that an agent added since the plan was made are merged in."""
    for source, filled in tidied.split.items():
        for path in filled:
            protection.refuse_to_weaken(store, store, {source: path})
    with locks.writing(store.root):
        for path, after in tidied.after.items():
            store.edit(
                path, partial(merge_text, path, tidied.before[path], after, machines=("tidy", "an agent"))
            )
