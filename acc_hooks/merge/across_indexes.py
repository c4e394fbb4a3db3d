"""Merge a note's line across all of a store's indexes, where one side moved it to another index.

Each index is first merged by itself. That cannot see that a line which is new in one index is the line
that left another. Indexes are given as their text by path.
"""

from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.merge.conflicts import Machines
from acc_hooks.merge.entries import merge_entry
from acc_hooks.notes.indexes import index

Indexes = dict[str, str]
# For each note, its line in each index that lists it.
Listings = dict[str, dict[str, str]]


class _Move(NamedTuple):
    note: str
    source: str
    target: str
    old_line: str


def listings(indexes: Indexes) -> Listings:
    found: Listings = {}
    for path, source in indexes.items():
        lines = text.to_lines(source)
        for entry in index.entries(lines):
            note = index.resolve(path, entry.target)
            found.setdefault(note, {}).setdefault(path, lines[entry.start])
    return found


def _moves(base: Listings, side: Listings) -> list[_Move]:
    moves = []
    for note, before in base.items():
        after = side.get(note, {})
        left = before.keys() - after.keys()
        entered = after.keys() - before.keys()
        if len(left) == len(entered) == 1:
            source = left.pop()
            moves.append(_Move(note, source, entered.pop(), before[source]))
    return moves


def _as_seen_from(line: str, source: str, target: str) -> str:
    """A line of the index `source`, with its links as the index `target` needs them."""
    changed = {}
    for link in index.targets(line):
        new_link = index.relative(target, index.resolve(source, link))
        if new_link != link:
            changed[link] = new_link
    return index.retargeted(line, changed).removesuffix("\n")


def _replace_line(indexes: Indexes, path: str, note: str, new: str | None) -> None:
    """Replace a note's entry in an index, or remove it with None."""
    lines = text.to_lines(indexes[path])
    entry = next(entry for entry in index.entries(lines) if index.resolve(path, entry.target) == note)
    if new is None:
        del lines[entry.start]
    else:
        lines[entry.start] = new
    indexes[path] = text.from_lines(lines)


def with_shared_moves(base: Indexes, first: Indexes, second: Indexes) -> Indexes:
    """The base, with each line that both sides moved to one index already there."""
    before = listings(base)
    shared = set(_moves(before, listings(first))) & set(_moves(before, listings(second)))
    result = dict(base)
    for path in {move.target for move in shared}:
        old_lines = {}
        for move in shared:
            if move.target == path:
                old_lines[move.note] = _as_seen_from(move.old_line, move.source, path)
        for entry in index.entries(text.to_lines(first[path])):
            line = old_lines.pop(index.resolve(path, entry.target), None)
            if line:
                result[path] = index.with_lines(result.get(path, ""), [line], entry.heading)
    return result


def with_moves_followed(base: Indexes, mover: Indexes, merged: Indexes, machines: Machines) -> Indexes:
    """A line that `mover` moved, and the other side reworded or moved elsewhere, stands once."""
    before = listings(base)
    moved = listings(mover)
    now = listings(merged)
    result = dict(merged)
    for move in _moves(before, moved):
        places = now.get(move.note, {})
        if move.target not in places:
            continue
        line = places[move.target]
        old = _as_seen_from(move.old_line, move.source, move.target)
        for stray in sorted(places.keys() - moved[move.note].keys()):
            line = merge_entry(old, line, _as_seen_from(places[stray], stray, move.target), machines)
            _replace_line(result, stray, move.note, None)
            _replace_line(result, move.target, move.note, line)
    return result


def with_removals_followed(base: Indexes, mover: Indexes, other: Indexes, merged: Indexes) -> Indexes:
    """A line that `mover` only moved, and the other side removed, stays removed."""
    moved = listings(mover)
    kept_by_other = listings(other)
    result = dict(merged)
    for move in _moves(listings(base), moved):
        old = _as_seen_from(move.old_line, move.source, move.target)
        is_reworded = moved[move.note][move.target] != old
        if move.note not in kept_by_other and not is_reworded and move.target in result:
            result[move.target] = index.without(result[move.target], {index.relative(move.target, move.note)})
    return result


def reworded_notes(base: Indexes, side: Indexes) -> set[str]:
    """The notes for which a side wrote a line that no index had before."""
    before = listings(base)
    found = set()
    for note, places in listings(side).items():
        old = before.get(note, {})
        for path, line in places.items():
            if line == old.get(path):
                continue
            old_wordings = [_as_seen_from(was, source, path) for source, was in old.items()]
            if line not in old_wordings:
                found.add(note)
    return found
