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
    return {(_top(path), about.split()[3]) for about, path in zip(fields[::2], fields[1::2], strict=False)}


def _top(path: str) -> str:
    return path[: path.find("/") + 1]


def _home(layout: StoreIndexes, memory: OldMemory) -> domains.Home:
    if not memory.name:
        return domains.Home("the root", "", layout.root)
    return domains.home_for_project(layout, ([memory.identity] if memory.identity else []), memory.name)


def _receipt(store: Store, memory: OldMemory, path: str, data: bytes) -> str:
    return f"{paths.store_key(store.root)} {paths.key(os.path.join(memory.folder, path))} {_blob_id(data)}"


def _batch(
    layout: StoreIndexes, memory: OldMemory, done: set[str], committed: set[tuple[str, str]], console: Console
) -> Batch:
    home = _home(layout, memory)
    batch, source = Batch(memory, domain=home.name), Store(memory.folder)
    for path in sorted(source.all_stamps()):
        file = paths.contained(memory.folder, path)
        data = files.read_bytes(file, limits.COMMITTED_FILE_BYTES) if file else None
        if data is None or len(data) > limits.COMMITTED_FILE_BYTES:
            console.warn(
                f"{paths.tilde(source.file(path))} is over 10 MiB or a link to elsewhere, and is not imported."
            )
        elif data.strip() and _receipt(layout.store, memory, path, data) not in done:
            batch.new[path] = data
    known = [
        path for path, data in batch.new.items() if (_top(home.folder + path), _blob_id(data)) in committed
    ]
    # Where every note is known already, the old index could only bring back lines that were removed since.
    if known and batch.notes == sum(not index.has_index_name(path) for path in known):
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
        names = (name + extension for name in text.numbered(stem))
        present[data] = next(
            n for n in names if n.lower() not in taken and files.create(paths.inside(store.root, n), data)
        )
        written = files.mtime(os.path.join(memory.folder, path))
        os.utime(store.file(present[data]), (written, written))
    return present[data]


def _apply(store: Store, batch: Batch) -> None:
    layout, memory = StoreIndexes(store), batch.memory
    home, old = _home(layout, batch.memory), StoreIndexes(Store(memory.folder))
    own = (path for path in store.all_stamps() if path.startswith(home.folder))
    present = {files.read_bytes(store.file(path), limits.COMMITTED_FILE_BYTES) or b"": path for path in own}
    placed = {
        p: _copy(store, memory, home.folder, p, data, present)
        for p, data in batch.new.items()
        if p != old.root
    }
    moves = {path: index.relative(home.index, target) for path, target in placed.items()}
    source = encoding.editable(batch.new.get(old.root, b""))
    forgotten = {
        path for path in old.paths - placed.keys() if not os.path.exists(store.file(home.folder + path))
    }
    source = index.retargeted(index.without(source, forgotten), {a: b for a, b in moves.items() if a != b})
    store.edit(home.index, partial(_joined, home.index, source or (f"# {home.name}\n" if home.row else "")))
    listed = StoreIndexes(store).listed
    unlisted = [
        Note(p, store.text(p))
        for p in dict.fromkeys(placed.values())
        if p not in listed and store.holds_note(p)
    ]
    lines = [
        index.line_for(n.title, index.relative(home.index, n.path), n.description)
        for n in unlisted
        if not secrets.find(n.source)
    ]
    domains.add_lines(layout, home, lines)


def _joined(path: str, imported: str, current: str) -> str:
    """For a note that both list, the store's line stands."""
    return merge_text(
        path, "", current, index.without(imported, index.targets(current)), ("the store", "an import")
    )


def _listed(batches: list[Batch], console: Console) -> None:
    console.show("Memories to import:")
    for batch in batches:
        memory = batch.memory
        origin = remotes.short_name(memory.identity) or ("no remote" if memory.name else "")
        where = paths.tilde(memory.project or memory.folder)
        console.show(
            f"  {batch.domain}: {english.plural(batch.notes, 'note')} from {where} ({origin})".removesuffix(
                " ()"
            )
        )


def named(memories: list[OldMemory], names: Sequence[str]) -> list[OldMemory]:
    """A mistyped name is refused, or the project that it was meant to keep out would be pushed."""
    if memories and (unknown := [name for name in names if not any(m.goes_by(name) for m in memories)]):
        known = ", ".join(sorted({memory.name for memory in memories}))
        raise AccError(f"No project goes by {unknown[0]}. They are: {known}.", "Nothing was changed.")
    return [memory for memory in memories if any(map(memory.goes_by, names))]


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
    known = records.load(paths.data("setup", "imports.json"), done=[], declined=[])
    wanted = [m for m in memories if m not in excluded and not (unasked and m.folder in known["declined"])]
    layout, committed = StoreIndexes(store), _ever_committed(store) if wanted else set()
    batches = [b for m in wanted if (b := _batch(layout, m, set(known["done"]), committed, console)).new]
    if batches:
        _listed(batches, console)
    if batches and not console.confirm(
        "Import them? They are pushed with the rest of the store.", default=True
    ):
        console.show("Nothing was imported. `acc import --exclude PROJECT` does it later.")
        excluded, batches = memories, []
    if not console.dry_run:
        decline(excluded)
        for batch in batches:
            with locks.writing(store.root):
                _apply(store, batch)
            with _record() as record:
                record["done"] += [
                    _receipt(store, batch.memory, path, data) for path, data in batch.new.items()
                ]
    if batches:
        notes = english.plural(sum(batch.notes for batch in batches), "note")
        console.did("Imported", "import", f"{notes}. The originals stay where they are.")
    return batches


def decline(memories: list[OldMemory]) -> None:
    if memories:
        with _record() as record:
            record["declined"] = sorted({*record["declined"], *(memory.folder for memory in memories)})
