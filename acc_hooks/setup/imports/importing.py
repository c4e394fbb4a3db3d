"""Copy old memories into the store, a domain for each project. The originals stay."""

import hashlib
import os
import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from acc_hooks import secrets
from acc_hooks.base import encoding, english, limits, text
from acc_hooks.base.errors import AccError
from acc_hooks.git import remotes
from acc_hooks.git.project import ProjectGit
from acc_hooks.hosts import locate_store
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.notes.note import Note
from acc_hooks.setup.console import Console
from acc_hooks.setup.imports import old_files
from acc_hooks.setup.imports.old_files import as_imported, is_about_user, without_date
from acc_hooks.setup.imports.old_memories import OldMemory
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks import note_rules
from acc_hooks.stores.folder import is_note_path
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.memory import domains, moving
from acc_hooks.system import files, locks, paths, records
from acc_hooks.user import config

GENERAL_HEADING = "## General"  # in a per-project index, over the notes that apply everywhere


def _is_note(path: str) -> bool:
    return is_note_path(path) and not index.has_index_name(path)


@dataclass
class Batch:
    """What is new in one old memory: each file's content by path."""

    memory: OldMemory
    new: dict[str, bytes] = field(default_factory=dict)
    domain: str = ""

    @property
    def notes(self) -> int:
        return sum(map(_is_note, self.new))


def _record() -> records.Shared:
    """Open the record of imports. It is in the data folder, since people feel free to delete the state folder."""
    return records.Shared(paths.data("setup", "imports.json"), done=[], declined=[])


def _blob_id(data: bytes, algorithm: str = "sha1") -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class _History:
    """What a store has ever had. It knows other machines' imports too."""

    def __init__(self, store: Store | None = None) -> None:
        self._blobs: set[tuple[str, str]] = set()  # each after its top folder
        self._versions: dict[str, set[str]] = {}  # the blobs of each path
        if store is None:
            return
        self._git = ProjectGit(store.root)
        listing = self._git.attempt(
            "log", "-z", "--raw", "--no-abbrev", "--no-renames", "--relative", "--format="
        )
        fields = os.fsdecode(listing.out).split("\0")
        # The fields alternate: ":OLD_MODE MODE OLD_ID ID STATUS", then the path.
        for about, path in zip(fields[::2], fields[1::2], strict=False):
            _old_mode, _mode, _old_id, blob_id, *_ = about.split()
            self._blobs.add((_top(path), blob_id))
            self._versions.setdefault(path, set()).add(blob_id)

    def has(self, path: str, data: bytes) -> bool:
        if any((_top(path), _blob_id(data, algorithm)) in self._blobs for algorithm in ("sha1", "sha256")):
            return True
        versions = (
            self._git.attempt("cat-file", "blob", blob_id).out for blob_id in self._versions.get(path, ())
        )
        return any(without_date(version) == without_date(data) for version in versions)


def _top(path: str) -> str:
    """The first folder with its slash, or "" for a file at the top."""
    folder, slash, _ = path.partition("/")
    if not slash:
        return ""
    return f"{folder}/"


def _home(layout: StoreIndexes, memory: OldMemory) -> domains.Home:
    is_of_no_project = not memory.identity and (memory.project or memory.name == "home")
    if not memory.name or is_of_no_project:
        return domains.Home("the root", "", layout.root)
    identities = []
    if memory.identity:
        identities.append(memory.identity)
    return domains.home_for_project(layout, identities, memory.name)


def _receipt(store: Store, folder: str, path: str, data: bytes) -> str:
    return f"{paths.store_key(store.root)} {paths.key(os.path.join(folder, path))} {_blob_id(data)}"


def count_as_imported(stores: Sequence[Store], folder: str, contents: dict[str, bytes]) -> None:
    with _record() as record:
        for store in stores:
            record["done"] += [_receipt(store, folder, path, data) for path, data in contents.items()]


def imported_from(stores: Sequence[Store], folder: str) -> list[str]:
    """The files that one of the stores has taken in, and that have not changed since."""
    done = set(_known()["done"])
    found = []
    for path, data in old_files.read(folder, lambda _: None).items():
        if any(_receipt(store, folder, path, data) in done for store in stores):
            found.append(path)
    return found


def _batch(
    layout: StoreIndexes, memory: OldMemory, done: set[str], history: _History, console: Console
) -> Batch:
    home = _home(layout, memory)
    batch = Batch(memory, domain=home.name)
    for path, data in old_files.read(memory.folder, console.warn).items():
        if data.strip() and _receipt(layout.store, memory.folder, path, data) not in done:
            batch.new[path] = data
    known = []
    for path, data in batch.new.items():
        if history.has(home.folder + path, data) or (is_about_user(path, data) and history.has(path, data)):
            known.append(path)
    known_notes = sum(map(_is_note, known))
    # Where every note is known already, the old index could only bring back lines that were removed since.
    if known and batch.notes == known_notes:
        known = list(batch.new)
    batch.new = {path: data for path, data in batch.new.items() if path not in known}
    return batch


def _copy(
    store: Store, memory: OldMemory, folder: str, path: str, data: bytes, present: dict[bytes, str]
) -> str:
    """Copy a file unless it is there already, and return its path. A clashing name gets a number."""
    content = without_date(data)
    if content not in present:
        written = os.path.getmtime(os.path.join(memory.folder, path))
        stem, extension = posixpath.splitext(folder + path)
        taken = {name.lower() for name in present.values()}
        for numbered in text.numbered(stem):
            name = numbered + extension
            if name.lower() not in taken and store.create(
                name, as_imported(path, data, written, memory.labels)
            ):
                present[content] = name
                break
        os.utime(store.file(present[content]), (written, written))
    return present[content]


def _paths_by_content(store: Store, is_wanted: Callable[[str], bool]) -> dict[bytes, str]:
    found = {}
    for path in filter(is_wanted, store.all_stamps()):
        data = files.read_bytes(store.file(path), limits.COMMITTED_FILE_BYTES) or b""
        found[without_date(data)] = path
    return found


def _without_store_lines(store: Store, source: str) -> str:
    """Drop the lines in which `acc uninstall --write-back` listed notes by their place in a store."""
    named = [paths.absolute(entry["path"]) for entry in config.load()["stores"].values()]
    roots = (store.root, paths.data(), locate_store.personal_root(config.load()) or store.root, *named)
    kept = source
    for target in index.targets(source):
        if os.path.isabs(target) and any(paths.relative(target, root) for root in roots):
            kept = index_lines.without_entry(kept, target)
    if kept != source:
        kept = re.sub(rf"(?m)^{GENERAL_HEADING}\n+(?=#|\Z)", "", kept)
    return kept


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
    source = encoding.to_text(batch.new.get(old.root, b""))
    source = index.retargeted(index.without(_without_store_lines(store, source), forgotten), moves)
    if not source and home.row:
        return f"# {home.name}\n"
    return source


def _lines_for_unlisted(store: Store, home: domains.Home, placed: dict[str, str]) -> list[str]:
    lists = [
        path for path in placed.values() if store.holds_note(path) and index.is_index(path, store.text(path))
    ]
    layout = StoreIndexes(store, also=lists)
    unwanted = {*layout.listed, *layout.indexes, *note_rules.ignored_among(store, list(placed.values()))}
    notes = []
    for path in dict.fromkeys(placed.values()):
        if path in unwanted or not store.holds_note(path) or layout.is_archived(path):
            continue
        note = Note(path, store.text(path))
        if not secrets.find(note.source):
            notes.append(note)
    return protection.index_lines(store, notes, home.index)


def _apply(store: Store, batch: Batch) -> list[str]:
    """Write a batch, and return the paths that have text of the old memory now."""
    layout = StoreIndexes(store)
    memory = batch.memory
    home = _home(layout, memory)
    old = StoreIndexes(old_files.AsRead(memory.folder))
    present = _paths_by_content(store, lambda path: path.startswith(home.folder))
    general = old_files.movable_to_root(batch.new) if home.folder else []
    placed = {}
    for path, data in batch.new.items():
        if path != old.root and path not in general:
            placed[path] = _copy(store, memory, home.folder, path, data, present)
    in_root = _copy_to_root(store, batch, old, general)
    imported = _imported_index(store, batch, home, old, placed | in_root)
    for path in in_root.values():
        imported = index_lines.without_entry(imported, index.relative(home.index, path))
    store.edit(home.index, partial(moving.joined_index, home.index, imported))
    domains.add_lines(layout, home, _lines_for_unlisted(store, home, placed))
    return [*placed.values(), *in_root.values(), home.index]


def _copy_to_root(store: Store, batch: Batch, old: StoreIndexes, wanted: list[str]) -> dict[str, str]:
    """Copy notes into the root with their index lines, and return where each is now."""
    if not wanted:
        return {}
    root = domains.Home("Memory", "", StoreIndexes(store).root)
    present = _paths_by_content(store, lambda path: "/" not in path)
    store.edit(root.index, lambda source: source or index.EMPTY)
    placed = {}
    for path in wanted:
        placed[path] = _copy(store, batch.memory, "", path, batch.new[path], present)
        if placed[path] not in StoreIndexes(store).listed and not secrets.find(store.text(placed[path])):
            moving.list_in(store, root, placed[path], moving.entry_lines(old, path, root, placed[path]))
    return placed


def described(batch: Batch) -> str:
    memory = batch.memory
    origin = "" if remotes.is_of_folder(memory.identity) else remotes.short_name(memory.identity)
    if not origin and memory.name:
        origin = "no remote"
    words = f"{english.plural(batch.notes, 'note')} from {paths.tilde(memory.project or memory.folder)}"
    return f"{words} ({origin})" if origin else words


def _listed(store: Store, batches: list[Batch], console: Console) -> None:
    if store.is_for_one_project:
        console.show(f"Memories to keep on this machine: {'; '.join(map(described, batches))}")
        return
    console.show(
        f"Memories to import into the store {store.name}:" if store.may_be_shared else "Memories to import:"
    )
    for batch in batches:
        console.show(f"  {batch.domain}: {described(batch)}")


def named(memories: list[OldMemory], names: Sequence[str]) -> list[OldMemory]:
    """Find old memories by name. A mistyped one is refused, or a project that was to be left out would be pushed."""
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
    history = _History(store)
    done = set(receipts)
    batches = []
    for memory in memories:
        batch = _batch(layout, memory, done, history, console)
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


def run(
    store: Store, memories: list[OldMemory], console: Console, record: Callable[[OldMemory, list[str]], None]
) -> list[Batch]:
    """Import old memories. `record` gets the paths that each has written to, before a sync can meet them."""
    batches = _batches(store, memories, _known()["done"], console)
    if not batches:
        return []
    _listed(store, batches, console)
    before = sum(map(_is_note, store.all_stamps()))
    for batch in [] if console.dry_run else batches:
        with locks.writing(store.root):
            record(batch.memory, _apply(store, batch))
        count_as_imported([store], batch.memory.folder, batch.new)
    count = sum(batch.notes for batch in batches)
    if not console.dry_run:
        count = sum(map(_is_note, store.all_stamps())) - before  # without those that were there twice
    console.did("Imported", "import", f"{english.plural(count, 'note')}. The originals stay where they are.")
    for finding in note_rules.cut_indexes(StoreIndexes(store)):
        console.warn(f"{finding.path} is too long. {finding.message} {finding.rule.remedy}")
    return batches


def decline(memories: list[OldMemory]) -> None:
    if memories:
        with _record() as record:
            folders = {memory.folder for memory in memories}
            record["declined"] = sorted(folders.union(record["declined"]))
