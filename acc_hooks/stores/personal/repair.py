"""The safe mechanical repairs to a store of one-fact notes. Prose and order are left alone."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from functools import partial

from acc_hooks.base import text
from acc_hooks.notes import conflicts, index, markdown, router, secrets
from acc_hooks.notes.note import Note
from acc_hooks.stores.layout import Layout, Listing
from acc_hooks.stores.personal import check
from acc_hooks.stores.store import Store


def repair(store: Store, notes: dict[str, Note]) -> None:
    for step in (_mend_dead_lines, _drop_doubles, _add_rows, _add_lines):
        step(check.layout_of(store, notes), notes)


def _is_plain(listing: Listing) -> bool:
    """A list item that is one link and its hook, so that dropping it drops no other text."""
    item = markdown.bullet(listing.entry.line) or ""
    return "](" in listing.link.source and item.lstrip("*").startswith(listing.link.source)


def _mend_dead_lines(layout: Layout, notes: dict[str, Note]) -> None:
    orphans = defaultdict(list)
    for note in check.unindexed(layout, notes):
        orphans[posixpath.basename(note.path).lower()].append(note.path)
    moves: dict[str, dict[str, str]] = defaultdict(dict)
    gone: dict[str, set[str]] = defaultdict(set)
    kept = set()
    for listing in layout.listings:
        source, target = listing.source, listing.link.target
        if not check.is_dead(layout, listing):
            continue
        if len(moved := orphans.get(posixpath.basename(target).lower(), [])) == 1:
            moves[source][target] = index.relative(source, moved[0])
        elif _is_plain(listing) and not index.resolve(source, target).startswith(("..", "/", "~")):
            gone[source].add(target)
        else:
            kept.add((source, target))
    for source, targets in moves.items():
        layout.store.edit(source, partial(index.retargeted, moves=targets))
    for source, dead in gone.items():
        layout.store.edit(
            source, partial(index.without, unwanted={t for t in dead if (source, t) not in kept})
        )


def _drop_doubles(layout: Layout, notes: dict[str, Note]) -> None:
    surplus: dict[str, set[int]] = defaultdict(set)
    for (source, entry, _, _), earlier in check.doubled(layout):
        if (
            len(entry.links) == 1
            and (entry.is_row or markdown.bullet(entry.line))
            and entry.hook in earlier.entry.hook
        ):
            surplus[source].update(range(entry.start, entry.end))
    for source, numbers in surplus.items():
        layout.store.edit(source, partial(_without_lines, numbers, text.to_lines(layout.indexes[source])))


def _without_lines(numbers: set[int], expected: list[str], source: str) -> str:
    lines = text.to_lines(source)
    if len(lines) != len(expected):
        return source  # an agent changed it meanwhile
    return text.from_lines([line for number, line in enumerate(lines) if number not in numbers])


def _add_rows(layout: Layout, notes: dict[str, Note]) -> None:
    for path in check.unreachable(layout):
        name, parent = router.Domain(path).name, layout.home_of(path)
        row = index.row_for(name, index.relative(parent, path), [name])
        layout.store.edit(parent, partial(index.with_rows, rows=[row]))


def _add_lines(layout: Layout, notes: dict[str, Note]) -> None:
    new = defaultdict(list)
    for note in check.unindexed(layout, notes):
        if not secrets.find(note.source) and not conflicts.is_copy(note.path):
            home = layout.home_of(note.path)
            new[home].append(index.line_for(note.title, index.relative(home, note.path), note.description))
    for home, lines in new.items():
        layout.store.edit(home, partial(index.with_lines, new=lines))
