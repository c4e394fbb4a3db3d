"""Move a note, or lines of an index, to another folder or another store.

The copy is made before the original goes, so a crash leaves two and never none. No two locks are held at once.
"""

from __future__ import annotations

import os
import posixpath
from functools import partial

from acc_hooks.base import encoding, files, locks, paths, text
from acc_hooks.notes import index, index_lines
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.personal import domains


def copy_in(store: Store, folder: str, name: str, data: bytes) -> str:
    """Returns the path. An identical file is there already; a clashing name gets a number."""
    stem, extension = posixpath.splitext(folder + name)
    taken = {path.lower() for path in store.all_stamps()}
    for numbered in text.numbered(stem):
        path = numbered + extension
        if files.read_bytes(paths.inside(store.root, path)) == data:
            return path
        if path.lower() not in taken and store.create(path, data):
            return path
    raise AssertionError  # the numbers never run out


def entry_lines(layout: StoreIndexes, path: str, home: domains.Home, new_path: str) -> list[str]:
    """What the indexes say of a note, for `home`'s index."""
    lines: list[str] = []
    target = index.relative(home.index, new_path)
    for source, entry, link, _ in layout.listed.get(path, []):
        if index.is_only_about(entry, link) and not lines:
            lines = index_lines.carried(layout.indexes[source], entry, source, home.index, target)
    return lines


def list_in(store: Store, home: domains.Home, path: str, lines: list[str]) -> None:
    """With `lines`, they replace the note's entry. Without, it gets one if it has none. The caller holds the lock."""
    layout = StoreIndexes(store)
    if lines:
        store.edit(home.index, partial(index_lines.without_entry, target=index.relative(home.index, path)))
    elif path in layout.listed or not store.holds_note(path):
        return
    else:
        note = Note(path, store.text(path))
        lines = [index.line_for(note.title, index.relative(home.index, path), note.description)]
    if home.index in layout.listed:
        home = domains.Home(home.name, home.folder, home.index)
    domains.add_lines(layout, home, lines)


def unlist(layout: StoreIndexes, path: str) -> None:
    """The caller holds the lock."""
    for source, entry, link, _ in layout.listed.get(path, []):
        if index.is_only_about(entry, link):
            layout.store.edit(source, partial(index_lines.without_entry, target=link.target))
        else:
            layout.store.edit(source, partial(index.without, unwanted={link.target}))


def _replaced(data: bytes, earlier: str) -> str:
    """A fragment was appended to the place that the note had left."""
    source = encoding.editable(data)
    is_whole = source.startswith(("---", earlier))
    if is_whole:
        return source
    return text.from_lines([*text.to_lines(earlier), *text.to_lines(source)])


def move_note(
    source: Store,
    path: str,
    target: Store,
    home: domains.Home,
    replaces: str = "",
    *,
    with_lines: bool = True,
) -> str:
    """Returns its new path, which is `replaces` if that names an earlier copy. Without its lines, it gets a new one."""
    file = source.file(path)
    while True:
        data = files.read_bytes(file) or b""
        with locks.writing(target.root):
            if replaces:
                target.edit(replaces, partial(_replaced, data))
            new_path = replaces or copy_in(target, home.folder, posixpath.basename(path), data)
            saved_at = files.mtime(file)
            os.utime(target.file(new_path), (saved_at, saved_at))
            if posixpath.dirname(new_path) != posixpath.dirname(path) and source.root == target.root:
                target.edit(new_path, partial(index_lines.rebased, old_path=path, new_path=new_path))
            lines = entry_lines(StoreIndexes(source), path, home, new_path) if with_lines else []
            list_in(target, home, new_path, lines)
        with locks.writing(source.root):
            if files.read_bytes(file) in (data, None):
                if with_lines:
                    unlist(StoreIndexes(source), path)
                files.remove(file)
                return new_path
        replaces = new_path  # it was written to meanwhile
