"""Move a note, or lines of an index, to another folder or another store.

The copy is made before the original goes, so a crash leaves two and never none. No two locks are held at once.
"""

import os
import posixpath
from contextlib import suppress
from functools import partial

from acc_hooks.base import encoding, text
from acc_hooks.claims import sources
from acc_hooks.claims.sources import Sources
from acc_hooks.merge.three_way import merge_text
from acc_hooks.notes import relinking
from acc_hooks.notes.indexes import index, index_lines, router
from acc_hooks.notes.note import Note
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.memory import domains
from acc_hooks.system import files, locks, paths
from acc_hooks.user import user_files


def copy_in(store: Store, folder: str, name: str, data: bytes) -> str:
    """Copy a file unless it is there already, and return its path. A clashing name gets a number."""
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
    """Give a note an entry, or replace its entry with `lines`. The caller holds the lock."""
    layout = StoreIndexes(store)
    if lines:
        store.edit(home.index, partial(index_lines.without_entry, target=index.relative(home.index, path)))
    elif path in layout.listed or not store.holds_note(path):
        return
    else:
        lines = protection.index_lines(store, [Note(path, store.text(path))], home.index)
    if home.index in layout.listed:
        home = domains.Home(home.name, home.folder, home.index)
    domains.add_lines(layout, home, lines)


def unlist(layout: StoreIndexes, path: str) -> None:
    """Remove a note's entries. The caller holds the lock."""
    for source, entry, link, _ in layout.listed.get(path, []):
        if index.is_only_about(entry, link):
            layout.edit(source, partial(index_lines.without_entry, target=link.target))
        else:
            layout.edit(source, partial(index.without, unwanted={link.target}))


def _replaced(data: bytes, earlier: str) -> str:
    """A fragment was appended to the place that the note had left."""
    source = encoding.to_text(data)
    is_whole = source.startswith(("---", earlier))
    if is_whole:
        return source
    return text.from_lines([*text.to_lines(earlier), *text.to_lines(source)])


def _carry_evidence(source: Store, target: Store, moved: dict[str, str]) -> None:
    """Where a file's text was learned goes with it. What the user allowed holds only within one store."""
    known = sources.load(source.root)

    def arrive(record: Sources) -> None:
        for old, new in moved.items():
            sources.add(record, new, known["learned_in"].get(old, []))
            if source.root == target.root:
                sources.allow(record, new, known["allowed"].get(old, []))

    def leave(record: Sources) -> None:
        for old in moved:
            sources.forget(record, old)

    if not known["learned_in"].keys().isdisjoint(moved):
        sources.change(target.root, arrive)
        sources.change(source.root, leave)


def _copy_attachments(source: Store, path: str, target: Store, new_path: str) -> None:
    """Bring along the images and the like that a note links to, where they keep their place beside it."""
    for linked in relinking.targets(source.text(path), path):
        copy = index.resolve(new_path, index.relative(path, linked))
        is_attachment = source.has(linked) and not source.holds_note(linked) and not copy.startswith(".")
        if is_attachment and not protection.lost_by(source, target, {linked: copy}):
            data = files.read_bytes(source.file(linked))
            if data is not None:
                target.create(copy, data)


def move_note(source: Store, path: str, target: Store, home: domains.Home, replaces: str = "") -> str:
    """Move a note, and return its new path. That is `replaces`, if this names an earlier copy."""
    file = source.file(path)
    protection.refuse_to_weaken(source, target, {path: replaces or home.folder + posixpath.basename(path)})
    listing = dict.fromkeys((each.source for each in StoreIndexes(source).listed.get(path, [])), home.index)
    may_carry_lines = not protection.lost_by(source, target, listing)
    while True:
        data = files.read_bytes(file) or b""
        with locks.writing(target.root):
            if replaces:
                target.edit(replaces, partial(_replaced, data))
            new_path = replaces or copy_in(target, home.folder, posixpath.basename(path), data)
            if paths.is_same(target.file(new_path), file):
                return path  # it is there already, and is its own only copy
            _carry_evidence(source, target, {path: new_path})
            saved_at = files.mtime(file)
            os.utime(target.file(new_path), (saved_at, saved_at))
            if source.root == target.root:
                target.edit(
                    new_path, partial(relinking.rebased, old_path=path, new_path=new_path, exists=source.has)
                )
            else:
                _copy_attachments(source, path, target, new_path)
            lines = entry_lines(StoreIndexes(source), path, home, new_path) if may_carry_lines else []
            list_in(target, home, new_path, lines)
        with locks.writing(source.root):
            if files.read_bytes(file) in (data, None):
                unlist(StoreIndexes(source), path)
                user_files.remove(file, moved_to=target.file(new_path))
                return new_path
        replaces = new_path  # it was written to meanwhile


def joined_index(path: str, incoming: str, current: str) -> str:
    """An index with the text of another added. For a note that both list, the `current` line stands."""
    listed = index.targets(current)
    for target in listed & index.targets(incoming):
        incoming = index_lines.without_entry(incoming, target)
    return merge_text(path, "", current, index.without(incoming, listed), ("the store", "an import"))


def _copy_folder(
    folder: Store, contents: dict[str, bytes], target: Store, home: domains.Home
) -> dict[str, str]:
    """Copy a domain's files, and return the path of each in `target`. The caller holds the lock."""
    own_index = router.root_index(contents)
    placed = {}
    for path, data in contents.items():
        if path != own_index:
            placed[path] = copy_in(target, home.folder, path, data)
            saved_at = files.mtime(folder.file(path))
            os.utime(target.file(placed[path]), (saved_at, saved_at))
    links = {path: index.relative(home.index, new) for path, new in placed.items()}
    renamed = {path: link for path, link in links.items() if link != path}
    incoming = index.retargeted(encoding.to_text(contents.get(own_index, b"")), renamed)
    incoming = incoming.removeprefix(index.EMPTY).lstrip("\n")
    title = "" if incoming.startswith("# ") else f"# {home.name}\n\n"
    target.edit(
        home.index,
        lambda current: joined_index(home.index, incoming, current) if current else title + incoming,
    )
    layout = StoreIndexes(target)
    notes = [Note(path, target.text(path)) for path in placed.values() if target.holds_note(path)]
    unlisted = [note for note in notes if note.path not in layout.listed and not note.is_index]
    domains.add_lines(layout, home, protection.index_lines(target, unlisted, home.index))
    return placed | {own_index: home.index}


def move_folder(source: Store, prefix: str, target: Store, home: domains.Home) -> list[str]:
    """Move a domain's folder, or with the prefix "" a whole store, to `home`. Returns the paths that went.

    A file stays where it is if the move would cost it an ignore rule or a filter.
    """
    folder = Store(source.file(prefix))
    regular = [path for path in folder.all_stamps() if not os.path.islink(folder.file(path))]
    protected = protection.lost_by(source, target, {prefix + path: home.folder + path for path in regular})
    contents = {
        path: files.read_bytes(folder.file(path)) or b"" for path in regular if prefix + path not in protected
    }
    staying = folder.all_stamps().keys() - contents.keys()
    own_index = router.root_index(contents)
    if staying and own_index in contents:  # it stays too, for the lines of those files
        shared = index_lines.without_notes(encoding.to_text(contents[own_index]), own_index, staying)
        contents[own_index] = encoding.encode_like(contents[own_index], shared)
    with locks.writing(target.root):
        placed = _copy_folder(folder, contents, target, home)
        _carry_evidence(source, target, {prefix + path: new for path, new in placed.items()})
    with locks.writing(source.root):
        layout = StoreIndexes(source)
        # A file that was written to meanwhile stays for the next move.
        gone = [
            prefix + path for path, data in contents.items() if files.read_bytes(folder.file(path)) == data
        ]
        for path in gone:
            unlist(layout, path)
        for path in gone:
            user_files.remove(source.file(path), moved_to=target.file(placed[path.removeprefix(prefix)]))
            for parent in paths.parents(path):
                with suppress(OSError):
                    os.rmdir(source.file(parent))
    return gone


def relink(store: Store, linking: list[str], old: Note, new: Note) -> None:
    """Point the links of these files from one note to another. The caller holds the lock."""
    for path in linking:
        store.edit(
            path, partial(relinking.following, path=path, old=(old.path, old.name), new=(new.path, new.name))
        )


def drop_lines(layout: StoreIndexes, path: str, *, with_prose: bool = False) -> None:
    """Remove a note's own lines, and leave what is nested under them. The caller holds the lock."""
    for source, _, link, _ in layout.listed.get(path, []):
        layout.edit(source, partial(index.without, unwanted={link.target}, with_prose=with_prose))
