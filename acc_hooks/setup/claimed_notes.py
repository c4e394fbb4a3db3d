"""The notes that were in the personal store before a named store claimed their project."""

from __future__ import annotations

import glob
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from acc_hooks.base import claims, english, files, locks, paths
from acc_hooks.base.checkout import Checkout, is_repo
from acc_hooks.base.hints import Origins
from acc_hooks.hosts.registry import DEFAULT_HOST
from acc_hooks.notes import index, markdown
from acc_hooks.notes.note import Note
from acc_hooks.setup import importing, old_memories
from acc_hooks.setup.console import Console
from acc_hooks.stores import origins
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.personal import domains, transfer
from acc_hooks.sync import replay, undoable
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repo import Repo

_PROJECT_DEPTHS = ("", "/*", "/*/*")  # at which projects are sought in a claimed folder
_MOST_LISTED = 30


@dataclass
class Belongings:
    """`folders` are whole domains, each with its repo or "". `files` has every path, theirs included."""

    folders: dict[str, str]
    files: list[str]
    notes: list[str]
    pushed: list[str]
    remote: str


class _Claim:
    def __init__(self, patterns: list[str]) -> None:
        self.patterns = patterns
        folders = []
        for pattern in filter(claims.is_folder, patterns):
            for depth in _PROJECT_DEPTHS:
                folders += glob.glob(paths.absolute(pattern) + depth)
        self.checkouts = [Checkout(folder) for folder in folders if is_repo(folder)]

    def covers_repos(self, repos: list[str]) -> bool:
        """A note that also applies elsewhere is not the store's alone."""

        def is_claimed(repo: str) -> bool:
            is_checked_out = any(checkout.is_among(repo) for checkout in self.checkouts)
            return is_checked_out or any(claims.covers_repo(pattern, repo) for pattern in self.patterns)

        return bool(repos) and all(map(is_claimed, repos))

    def covers_name(self, name: str) -> bool:
        return any(markdown.slug(checkout.name) == markdown.slug(name) for checkout in self.checkouts)

    def covers_session(self, session: str) -> bool:
        folder = old_memories.folder_of_session(DEFAULT_HOST.folder, session)
        return bool(folder) and claims.covers(self.patterns, Checkout(folder))


def _claimed_folders(layout: StoreIndexes, claim: _Claim) -> dict[str, str]:
    found = {}
    for domain in layout.domains:
        is_by_name = not domain.repos and claim.covers_name(domain.name)
        if domain.folder and (claim.covers_repos(domain.repos) or is_by_name):
            found[domain.folder] = next(iter(domain.repos), "")
    return found


def _is_claimed(note: Note, layout: StoreIndexes, claim: _Claim) -> bool:
    listing_indexes = [listing.source for listing in layout.listed.get(note.path, [])]
    return (
        claim.covers_repos(note.items("repos"))
        or any(claim.covers_repos(layout.repos_of_index(source)) for source in listing_indexes)
        or claim.covers_session(note.text("originsessionid"))
    )


def _remote_of(place: ProjectStores) -> Remote:
    repo = Repo(place.need_personal().root, place.settings)
    return Remote(repo, repo.branch())


def find(place: ProjectStores, name: str) -> Belongings:
    store = place.need_personal()
    layout = StoreIndexes(store)
    claim = _Claim(place.settings["stores"][name]["repos"])
    folders = _claimed_folders(layout, claim)
    found = {path for path in store.all_stamps() if path.startswith(tuple(folders))}
    for path, note in store.notes().items():
        if path not in layout.indexes and _is_claimed(note, layout, claim):
            found.add(path)
    notes = sorted(path for path in found if store.holds_note(path) and path not in layout.indexes)
    remote = _remote_of(place)
    repo = remote.repo
    newest_known = repo.git.commit_id(remote.tracking_ref) or repo.git.commit_id(remote.synced_ref)
    on_remote = repo.tree(newest_known)
    pushed = [path for path in notes if repo.prefix + path in on_remote]
    return Belongings(folders, sorted(found), notes, pushed, remote.url)


def _hold_back_index_lines(record: Origins, layout: StoreIndexes, path: str) -> None:
    for source, entry, _, _ in layout.listed.get(path, []):
        entry_lines = layout.indexes[source].split("\n")[entry.start : entry.end]
        own = _unreleased(record, source, origins.own_lines("\n".join(entry_lines)))
        origins.set_origin(record, source, own, origins.IN_DOUBT)


def _unreleased(record: Origins, path: str, lines: list[str]) -> list[str]:
    return [line for line in lines if origins.origin_of(record, path, line) != origins.RELEASED]


def _hold_back(place: ProjectStores, found: Belongings) -> None:
    """What has not been pushed yet stays on this machine, in whichever commit it is."""
    store = place.need_personal()
    layout = StoreIndexes(store)
    remote = _remote_of(place)
    repo = remote.repo
    last_synced = repo.tree(repo.git.commit_id(remote.synced_ref))
    with origins.opened(store.root) as record:
        for path in found.files:
            earlier = repo.read_text(repo.prefix + path, last_synced.get(repo.prefix + path))
            added = origins.added_lines(store.text(path), earlier)
            if earlier and not added:
                continue
            lines = _unreleased(record, path, added or [path])  # a file without lines is held by its name
            origins.note_write(record, path, lines, origins.IN_DOUBT, is_index=path in layout.indexes)
            if not earlier:
                _hold_back_index_lines(record, layout, path)


def _hold_back_earlier_versions(place: ProjectStores, name: str, found: Belongings) -> None:
    """Unpushed commits also have what has been reworded or forgotten since."""
    store = place.need_personal()
    layout = StoreIndexes(store)
    claim = _Claim(place.settings["stores"][name]["repos"])
    remote = _remote_of(place)
    repo = remote.repo
    synced_commit = repo.git.commit_id(remote.synced_ref)
    last_synced = repo.tree(synced_commit)
    versions = []
    for commit in replay.between(repo, synced_commit, repo.head()) if repo.head() else []:
        for path, (_, blob) in commit.changes.items():
            source = repo.read_text(path, blob)
            earlier = repo.read_text(path, last_synced.get(path))
            versions.append((Note(repo.in_store(path), source), origins.added_lines(source, earlier)))
    claimed = set(found.files)
    for note, _ in versions:
        if note.path.startswith(tuple(found.folders)) or _is_claimed(note, layout, claim):
            claimed.add(note.path)
    with origins.opened(store.root) as record:
        for note, lines in versions:
            for line in lines:
                linked = {index.resolve(note.path, link.target) for link in index.links_in(line)}
                is_claimed = note.path in claimed or (note.is_index and linked & claimed)
                if is_claimed and origins.origin_of(record, note.path, line) != origins.RELEASED:
                    origins.set_origin(record, note.path, [line], origins.IN_DOUBT)


def _move_folder(store: Store, folder: str, identity: str, target: Store) -> None:
    layout = StoreIndexes(store)
    name = os.path.basename(folder.rstrip("/"))
    before = Store(store.file(folder)).all_stamps()
    copied = importing.copy_all(target, old_memories.OldMemory(store.file(folder), name, identity=identity))
    with locks.writing(store.root):
        for path, stamp in Store(store.file(folder)).all_stamps().items():
            if path in copied and before.get(path) == stamp:
                transfer.unlist(layout, folder + path)
                files.remove(store.file(folder + path))
        for inner, _, _ in os.walk(store.file(folder), topdown=False):
            with suppress(OSError):
                os.rmdir(inner)


def _move(store: Store, found: Belongings, target: Store) -> None:
    for folder, identity in found.folders.items():
        _move_folder(store, folder, identity, target)
    for path in found.notes:
        if not path.startswith(tuple(found.folders)) and os.path.exists(store.file(path)):
            home = domains.like(StoreIndexes(target), StoreIndexes(store), Note(path, store.text(path)))
            transfer.move_note(store, path, target, home)
    with origins.opened(store.root) as record:
        for path in found.files:
            if not os.path.exists(store.file(path)):
                record["files"].pop(path, None)


def _purge_advice(store: Store, pushed: list[str], remote: str) -> str:
    return (
        f"{english.plural(len(pushed), 'note')} had been pushed to {remote} before, and moving does not take "
        "that out of its history. To purge it: sync every machine and close its agents, replace that repo with an "
        f"empty one, and delete {paths.tilde(os.path.join(store.root, '.git'))} on every machine. "
        "The next sync starts a new history."
    )


def offer(place: ProjectStores, name: str, console: Console, *, move: bool | None) -> Belongings:
    """With `move` as None, a user at a terminal is asked."""
    store = place.need_personal().for_user()
    found = find(place, name)
    _hold_back(place, found)
    _hold_back_earlier_versions(place, name, found)
    if not found.notes:
        return found
    console.show(
        f"The personal store has {english.plural(len(found.notes), 'note')} of the projects that {name} claims:"
    )
    for path in found.notes[:_MOST_LISTED]:
        console.show(f"  {path}")
    if len(found.notes) > _MOST_LISTED:
        console.show(f"  and {len(found.notes) - _MOST_LISTED} more, which `--json` lists")
    if move is None:
        move = console.ask is not None and console.confirm(f"Move them to {name}?", default=True)
    if move:
        target = place.memory_named(name).for_user()
        undoable.moving_out(place, store, partial(_move, store, found, target))
        console.did("Moved", "move", f"{english.plural(len(found.notes), 'note')} to the store {name}.")
    else:
        console.show(f"`acc store add {name} --move` moves them. Until then, those not yet pushed are held.")
    if found.pushed:
        console.warn(_purge_advice(store, found.pushed, found.remote))
    return found
