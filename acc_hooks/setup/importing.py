"""Copy old memories into the store, a domain for each project. The originals stay."""

from __future__ import annotations

import hashlib
import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from acc_hooks.base import encoding, english, files, limits, locks, paths, records, remotes, text
from acc_hooks.base.errors import AccError
from acc_hooks.base.project_git import ProjectGit
from acc_hooks.notes import index, secrets
from acc_hooks.notes.merge import merge_text
from acc_hooks.notes.note import Note
from acc_hooks.setup.console import Console
from acc_hooks.setup.old_memories import OldMemory
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.personal import domains


@dataclass
class Batch:
    """What is new in one old memory: each file's content by path."""

    memory: OldMemory
    new: dict[str, bytes] = field(default_factory=dict)
    domain: str = ""

    @property
    def notes(self) -> int:
        return sum(not index.has_index_name(path) for path in self.new)


def _record() -> records.Shared:
    """In the data folder and not the state folder, which people feel free to delete."""
    return records.Shared(paths.data("setup", "imports.json"), done=[], declined=[])


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _ever_committed(store: Store) -> set[tuple[str, str]]:
    """The top folder and blob of every file in the history, which knows other machines' imports too."""
    listing = ProjectGit(store.root).attempt(
        "log", "-z", "--raw", "--no-abbrev", "--no-renames", "--relative", "--format="
    )
    fields = os.fsdecode(listing.out).split("\0")
    committed = set()
    # The fields alternate: ":OLD_MODE MODE OLD_ID ID STATUS", then the path.
    for about, path in zip(fields[::2], fields[1::2], strict=False):
        _old_mode, _mode, _old_id, blob_id, *_ = about.split()
        committed.add((_top(path), blob_id))
    return committed


def _top(path: str) -> str:
    """The first folder with its slash, or "" for a file at the top."""
    folder, slash, _ = path.partition("/")
    if not slash:
        return ""
    return f"{folder}/"


def _home(layout: StoreIndexes, memory: OldMemory) -> domains.Home:
    if not memory.name:
        return domains.Home("the root", "", layout.root)
    identities = []
    if memory.identity:
        identities.append(memory.identity)
    return domains.home_for_project(layout, identities, memory.name)


def _receipt(store: Store, memory: OldMemory, path: str, data: bytes) -> str:
    return f"{paths.store_key(store.root)} {paths.key(os.path.join(memory.folder, path))} {_blob_id(data)}"


def _batch(
    layout: StoreIndexes, memory: OldMemory, done: set[str], committed: set[tuple[str, str]], console: Console
) -> Batch:
    home = _home(layout, memory)
    batch = Batch(memory, domain=home.name)
    source = Store(memory.folder)
    for path in sorted(source.all_stamps()):
        file = paths.contained(memory.folder, path)
        data = None
        if file:
            data = files.read_bytes(file, limits.COMMITTED_FILE_BYTES)
        if data is None or len(data) > limits.COMMITTED_FILE_BYTES:
            console.warn(
                f"{paths.tilde(source.file(path))} is over 10 MiB or a link to elsewhere, and is not imported."
            )
        elif data.strip() and _receipt(layout.store, memory, path, data) not in done:
            batch.new[path] = data
    known = []
    for path, data in batch.new.items():
        if (_top(home.folder + path), _blob_id(data)) in committed:
            known.append(path)
    known_notes = sum(not index.has_index_name(path) for path in known)
    # Where every note is known already, the old index could only bring back lines that were removed since.
    if known and batch.notes == known_notes:
        known = list(batch.new)
    batch.new = {path: data for path, data in batch.new.items() if path not in known}
    return batch


def _copy(
    store: Store, memory: OldMemory, folder: str, path: str, data: bytes, present: dict[bytes, str]
) -> str:
    """Returns the file's path in the store. An identical note is there already; a clashing name gets a number."""
    if data not in present:
        stem, extension = posixpath.splitext(folder + path)
        taken = {name.lower() for name in present.values()}
        for numbered in text.numbered(stem):
            name = numbered + extension
            if name.lower() not in taken and store.create(name, data):
                present[data] = name
                break
        written = files.mtime(os.path.join(memory.folder, path))
        os.utime(store.file(present[data]), (written, written))
    return present[data]


def _paths_by_content(store: Store, folder: str) -> dict[bytes, str]:
    found = {}
    for path in store.all_stamps():
        if path.startswith(folder):
            data = files.read_bytes(store.file(path), limits.COMMITTED_FILE_BYTES) or b""
            found[data] = path
    return found


def _imported_index(
    store: Store, batch: Batch, home: domains.Home, old: StoreIndexes, placed: dict[str, str]
) -> str:
    """The old index, with links to where its notes now are, and without the lines of those left behind."""
    moves = {}
    for path, target in placed.items():
        link = index.relative(home.index, target)
        if link != path:
            moves[path] = link
    forgotten = set()
    for path in old.paths - placed.keys():
        if not os.path.exists(store.file(home.folder + path)):
            forgotten.add(path)
    source = encoding.editable(batch.new.get(old.root, b""))
    source = index.retargeted(index.without(source, forgotten), moves)
    if not source and home.row:
        return f"# {home.name}\n"
    return source


def _lines_for_unlisted(store: Store, home: domains.Home, placed: dict[str, str]) -> list[str]:
    listed = StoreIndexes(store).listed
    lines = []
    for path in dict.fromkeys(placed.values()):
        if path in listed or not store.holds_note(path):
            continue
        note = Note(path, store.text(path))
        if not secrets.find(note.source):
            lines.append(index.line_for(note.title, index.relative(home.index, note.path), note.description))
    return lines


def _apply(store: Store, batch: Batch) -> None:
    layout = StoreIndexes(store)
    memory = batch.memory
    home = _home(layout, memory)
    old = StoreIndexes(Store(memory.folder))
    present = _paths_by_content(store, home.folder)
    placed = {}
    for path, data in batch.new.items():
        if path != old.root:
            placed[path] = _copy(store, memory, home.folder, path, data, present)
    imported = _imported_index(store, batch, home, old, placed)
    store.edit(home.index, partial(_joined, home.index, imported))
    domains.add_lines(layout, home, _lines_for_unlisted(store, home, placed))


def _joined(path: str, imported: str, current: str) -> str:
    """For a note that both list, the store's line stands."""
    additions = index.without(imported, index.targets(current))
    return merge_text(path, "", current, additions, ("the store", "an import"))


def described(batch: Batch) -> str:
    memory = batch.memory
    origin = remotes.short_name(memory.identity)
    if not origin and memory.name:
        origin = "no remote"
    words = f"{english.plural(batch.notes, 'note')} from {paths.tilde(memory.project or memory.folder)}"
    return f"{words} ({origin})" if origin else words


def _listed(store: Store, batches: list[Batch], console: Console) -> None:
    console.show(
        f"Memories to import into the store {store.name}:" if store.may_be_shared else "Memories to import:"
    )
    for batch in batches:
        console.show(f"  {batch.domain}: {described(batch)}")


def named(memories: list[OldMemory], names: Sequence[str]) -> list[OldMemory]:
    """A mistyped name is refused, or the project that it was meant to keep out would be pushed."""
    if not memories:
        return []
    for name in names:
        if not any(memory.goes_by(name) for memory in memories):
            known = ", ".join(sorted({memory.name for memory in memories}))
            raise AccError(f"No project goes by {name}. They are: {known}.", "Nothing was changed.")
    return [memory for memory in memories if any(map(memory.goes_by, names))]


def _batches(store: Store, memories: list[OldMemory], receipts: list[str], console: Console) -> list[Batch]:
    """One for each memory that has something new."""
    layout = StoreIndexes(store)
    if not memories:
        return []
    committed = _ever_committed(store)
    done = set(receipts)
    batches = []
    for memory in memories:
        batch = _batch(layout, memory, done, committed, console)
        if batch.new:
            batches.append(batch)
    return batches


def _known() -> dict[str, list[str]]:
    found: dict[str, list[str]] = records.load(paths.data("setup", "imports.json"), done=[], declined=[])
    return found


def wanted(memories: list[OldMemory], excluded: list[OldMemory], *, unasked: bool) -> list[OldMemory]:
    declined = _known()["declined"] if unasked else []
    return [memory for memory in memories if memory not in excluded and memory.folder not in declined]


def news(stores: list[Store], store: Store, memory: OldMemory) -> Batch | None:
    """What an import into `store` would bring. None if that is nothing, or another store has had it all."""
    quiet = Console(lambda _: None)
    batches = [_batches(each, [memory], _known()["done"], quiet) for each in (store, *stores)]
    return batches[0][0] if all(batches) else None


def copy_all(store: Store, memory: OldMemory) -> set[str]:
    """Copy a folder in as a project's domain, whatever was imported before. Returns the paths that are now there."""
    batch = _batch(StoreIndexes(store), memory, set(), set(), Console(lambda _: None))
    with locks.writing(store.root):
        _apply(store, batch)
    return set(batch.new)


def run(
    store: Store,
    memories: list[OldMemory],
    exclude: Sequence[str],
    console: Console,
    *,
    unasked: bool = False,
) -> list[Batch]:
    """An import that is `unasked`, as part of an install, leaves out what the user has left out before."""
    memories = [m for m in memories if paths.relative(m.folder, store.root) is None]
    excluded = named(memories, exclude)
    batches = _batches(store, wanted(memories, excluded, unasked=unasked), _known()["done"], console)
    if batches:
        _listed(store, batches, console)
        if not console.confirm("Import them? They are pushed with the rest of the store.", default=True):
            console.show("Nothing was imported. `acc import --exclude PROJECT` does it later.")
            excluded = memories
            batches = []
    if not console.dry_run:
        decline(excluded)
        for batch in batches:
            with locks.writing(store.root):
                _apply(store, batch)
            with _record() as record:
                receipts = [_receipt(store, batch.memory, path, data) for path, data in batch.new.items()]
                record["done"] += receipts
    if batches:
        notes = english.plural(sum(batch.notes for batch in batches), "note")
        console.did("Imported", "import", f"{notes}. The originals stay where they are.")
    return batches


def decline(memories: list[OldMemory]) -> None:
    if memories:
        with _record() as record:
            folders = {memory.folder for memory in memories}
            record["declined"] = sorted(folders.union(record["declined"]))
