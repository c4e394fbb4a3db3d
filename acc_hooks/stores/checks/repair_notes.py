"""The safe mechanical repairs to a store of one-fact notes. Prose and order are left alone."""

import os
import posixpath
from collections import defaultdict
from functools import partial

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.git.checkout import Checkout
from acc_hooks.merge import conflicts
from acc_hooks.notes import markdown
from acc_hooks.notes.indexes import host_cap, index, index_lines, router
from acc_hooks.notes.note import Note
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks import note_rules
from acc_hooks.stores.indexes import IndexLink, StoreIndexes
from acc_hooks.stores.memory import domains
from acc_hooks.system import paths

_OVERFLOW = "MEMORY-more.md"
_OVERFLOW_LINE = index.line_for("More notes", _OVERFLOW, "those for which this index has no room")


def repair(store: Store, notes: dict[str, Note], checkout: Checkout | None, project: str = "") -> None:
    """Make the safe fixes. A folder that was started for this `checkout` gets its `repo:` row."""
    if checkout:
        project = checkout.root
        home = domains.started_for(note_rules.layout_of(store, notes), checkout)
        if home:
            store.edit(home.index, lambda source: source or f"# {home.name}\n")
            domains.add_lines(StoreIndexes(store), home, [])
    _mend_dead_lines(note_rules.layout_of(store, notes), notes, project)
    for step in (_drop_doubles, _add_rows, _add_lines):
        step(note_rules.layout_of(store, notes), notes)


def _is_plain(listing: IndexLink) -> bool:
    """One line that is one link and its hook, so that dropping it drops no other text."""
    entry = listing.entry
    source = listing.link.source
    item = markdown.bullet(entry.line) or ""
    is_alone = entry.end == entry.start + 1 and item.count("](") == 1 and "://" not in item
    return is_alone and "](" in source and item.lstrip("*").startswith(source)


def _is_in_store(layout: StoreIndexes, path: str) -> bool:
    """A link into a folder that the store does not have may be meant for a project's file."""
    return os.path.isdir(paths.contained(layout.store.root, posixpath.dirname(path)) or "")


def _follow(layout: StoreIndexes, listing: IndexLink, path: str) -> bool:
    """Take a line to the index of the domain that its note was moved to. False if it is to stay where it is."""
    source, entry, link, _ = listing
    home = layout.home_of(path)
    has_changed_domain = home not in (source, layout.home_of(index.resolve(source, link.target)))
    is_safe = not protection.lost_by(layout.store, layout.store, {source: home})
    if not has_changed_domain or not index.is_only_about(entry, link) or not is_safe:
        return False
    lines = index_lines.carried(layout.indexes[source], entry, source, home, index.relative(home, path))
    _list(layout, home, lines)
    layout.edit(source, partial(index_lines.without_entry, target=link.target))
    return True


def _mend_dead_lines(layout: StoreIndexes, notes: dict[str, Note], project: str) -> None:
    orphans = defaultdict(list)
    for note in note_rules.unindexed(layout, notes):
        orphans[posixpath.basename(note.path).lower()].append(note.path)
    moves: dict[str, dict[str, str]] = defaultdict(dict)
    gone: dict[str, set[str]] = defaultdict(set)
    kept = set()
    for listing in layout.listings:
        source = listing.source
        target = listing.link.target
        if not layout.is_certain(source) or not note_rules.is_dead(layout, listing, project):
            continue
        moved = orphans.get(posixpath.basename(target).lower(), [])
        if len(moved) == 1:
            if not _follow(layout, listing, moved[0]):
                moves[source][target] = index.relative(source, moved[0])
        elif _is_plain(listing) and _is_in_store(layout, index.resolve(source, target)):
            gone[source].add(target)
        else:
            kept.add((source, target))
    for source, targets in moves.items():
        layout.edit(source, partial(index.retargeted, moves=targets))
    for source, dead in gone.items():
        unwanted = {target for target in dead if (source, target) not in kept}
        layout.edit(source, partial(index.without, unwanted=unwanted))


def _drop_doubles(layout: StoreIndexes, notes: dict[str, Note]) -> None:
    surplus: dict[str, set[int]] = defaultdict(set)
    for listing, earlier in note_rules.doubled(layout):
        entry = listing.entry
        is_same = entry.line.strip() == earlier.entry.line.strip()
        adds_nothing = _is_plain(listing) and entry.summary in earlier.entry.summary
        if is_same or adds_nothing:
            surplus[listing.source].update(range(entry.start, entry.end))
    for source, numbers in surplus.items():
        layout.edit(source, partial(_without_lines, numbers, text.to_lines(layout.indexes[source])))


def _without_lines(numbers: set[int], expected: list[str], source: str) -> str:
    lines = text.to_lines(source)
    if len(lines) != len(expected):
        return source  # an agent changed it meanwhile
    return text.from_lines([line for number, line in enumerate(lines) if number not in numbers])


def _add_rows(layout: StoreIndexes, notes: dict[str, Note]) -> None:
    for path in note_rules.unreachable(layout):
        name = router.Domain(path).name
        parent = layout.home_of(path)
        row = index.row_for(name, index.relative(parent, path), [name])
        layout.store.edit(parent, partial(index.with_rows, rows=[row]))


def _add_lines(layout: StoreIndexes, notes: dict[str, Note]) -> None:
    new = defaultdict(list)
    for note in note_rules.unindexed(layout, notes):
        if not secrets.find(note.source) and not conflicts.is_copy(note.path):
            new[layout.home_of(note.path)].append(note)
    for home, unlisted in new.items():
        _list(layout, home, protection.index_lines(layout.store, unlisted, home))


def _list(layout: StoreIndexes, home: str, lines: list[str]) -> None:
    """Lines that would take an index past the cap go in a further one beside it."""
    store = layout.store
    if not store.holds_memories or host_cap.fullness(index.with_lines(store.text(home), lines)) <= 1:
        store.edit(home, partial(index.with_lines, new=lines))
        return
    overflow = index.resolve(home, _OVERFLOW)
    if protection.lost_by(store, store, {home: overflow}):
        return  # the notes stay unlisted, and `acc check` says so
    store.edit(overflow, lambda source: index.with_lines(source or "# More notes\n", lines))
    linked = index.with_lines(store.text(home), [_OVERFLOW_LINE])
    has_room = host_cap.fullness(linked) <= 1 or host_cap.fullness(store.text(home)) > 1
    if has_room and _OVERFLOW not in index.targets(store.text(home)):
        store.edit(home, partial(index.with_lines, new=[_OVERFLOW_LINE]))
