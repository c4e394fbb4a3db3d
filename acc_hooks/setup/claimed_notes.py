"""The notes that were in the personal store before a named store claimed their project."""

import glob
import os
import shlex
from dataclasses import dataclass

from acc_hooks.base import english
from acc_hooks.claims import patterns, sources
from acc_hooks.claims.project import of_label
from acc_hooks.claims.sources import Sources
from acc_hooks.git.checkout import Checkout
from acc_hooks.git.repo_folders import is_repo
from acc_hooks.notes import markdown
from acc_hooks.notes.note import Note
from acc_hooks.setup.console import Console
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import domains, moving
from acc_hooks.sync.api import commit_apart
from acc_hooks.sync.remote import Remote, last_pushed
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.sources import check
from acc_hooks.system import paths

_PROJECT_DEPTHS = ("", "/*", "/*/*")  # at which projects are sought in a claimed folder
_MOST_LISTED = 30


@dataclass
class Belongings:
    """The personal notes that a new claim covers.

    `folders` are whole domains, each with its repo or "". `files` has every path, theirs included.
    """

    folders: dict[str, str]
    files: list[str]
    notes: list[str]
    pushed: list[str]
    remote: str


class _Claim:
    def __init__(self, place: ProjectStores, name: str) -> None:
        self.destinations = place.destinations
        self.name = name
        folders = []
        for pattern in filter(patterns.is_folder, self.destinations.claims[name]):
            for depth in _PROJECT_DEPTHS:
                folders += glob.glob(paths.absolute(pattern) + depth)
        self.checkouts = [Checkout(folder) for folder in folders if is_repo(folder)]

    def covers(self, labels: list[str]) -> bool:
        """A note that was also learned elsewhere, or applies there, is not the store's alone."""

        def is_claimed(label: str) -> bool:
            project = of_label(label)
            is_checked_out = any(checkout.is_among(project.name) for checkout in self.checkouts)
            return is_checked_out or self.name in self.destinations.claimants(project)

        return bool(labels) and all(map(is_claimed, labels))

    def covers_name(self, name: str) -> bool:
        return any(markdown.slug(checkout.name) == markdown.slug(name) for checkout in self.checkouts)


def find(place: ProjectStores, name: str) -> Belongings:
    store = place.need_personal()
    layout = StoreIndexes(store)
    claim = _Claim(place, name)
    claimed = set()
    for path, note in store.notes().items():
        is_movable = path not in layout.indexes and not note.is_about_the_user
        if is_movable and claim.covers(check.labels_in(note, place.destinations, lambda: layout)):
            claimed.add(path)
    folders = {}
    for domain in layout.domains:
        own = [path for path in layout.paths - layout.indexes.keys() if path.startswith(domain.folder)]
        is_by_notes = domain.repos and own and claimed.issuperset(own)
        is_by_name = not domain.repos and claim.covers_name(domain.name)
        if domain.folder and (
            is_by_notes or is_by_name or claim.covers(list(map(check.label_of_repo, domain.repos)))
        ):
            folders[domain.folder] = next(iter(domain.repos), "")
    claimed.update(path for path in store.all_stamps() if path.startswith(tuple(folders)))
    notes = sorted(path for path in claimed if store.holds_note(path) and path not in layout.indexes)
    repo = Repo(store.root, place.settings)
    on_remote = repo.tree(last_pushed(repo))
    pushed = [path for path in notes if repo.prefix + path in on_remote]
    return Belongings(folders, sorted(claimed), notes, pushed, Remote(repo, repo.branch()).url)


def _move(store: Store, found: Belongings, target: Store) -> None:
    for folder, identity in found.folders.items():
        name = os.path.basename(folder.rstrip("/"))
        home = domains.home_for_project(StoreIndexes(target), [identity] if identity else [], name)
        if os.path.isdir(store.file(folder)):
            moving.move_folder(store, folder, target, home)
    for path in found.notes:
        if not path.startswith(tuple(found.folders)) and os.path.exists(store.file(path)):
            home = domains.like(StoreIndexes(target), StoreIndexes(store), Note(path, store.text(path)))
            if not protection.lost_by(store, target, {path: home.folder + os.path.basename(path)}):
                moving.move_note(store, path, target, home)


def _purge_advice(found: Belongings) -> str:
    single = [path for path in found.pushed if not path.startswith(tuple(found.folders))]
    folders = [folder for folder in found.folders if any(path.startswith(folder) for path in found.pushed)]
    command = " ".join(["acc forget --purge --store personal", *map(shlex.quote, folders + single)])
    return (
        f"{english.plural(len(found.pushed), 'note')} had been pushed to {found.remote} before, and moving does not "
        f"take that out of its history. This does: `{command}`"
    )


def offer(place: ProjectStores, name: str, console: Console, *, move: bool | None) -> Belongings:
    """Move the notes that a new claim covers. With `move` as None, a user at a terminal is asked."""
    store = place.need_personal()
    found = find(place, name)
    if not found.notes:
        return found

    def mark(record: Sources) -> None:
        for path in found.files:
            sources.add(record, path, [place.destinations.label_for_store(name)])

    sources.change(store.root, mark)
    count = english.plural(len(found.notes), "note")
    console.show(f"The personal store has {count} of the projects that {name} claims:")
    for path in found.notes[:_MOST_LISTED]:
        console.show(f"  {path}")
    if len(found.notes) > _MOST_LISTED:
        console.show(f"  and {len(found.notes) - _MOST_LISTED} more, which `--json` lists")
    if move is None:
        move = console.ask is not None and console.confirm(f"Move them to {name}?", default=True)
    if not move:
        console.show(
            f"`acc store add {name} --move` moves them. Until then, those not yet pushed are withheld."
        )
        return found
    with commit_apart(store.root, place.settings, "move", may_delete=True):
        _move(store, found, place.memory_named(name))
    left = [path for path in found.notes if os.path.lexists(store.file(path))]
    console.did(
        "Moved", "move", f"{english.plural(len(found.notes) - len(left), 'note')} to the store {name}."
    )
    if left:
        console.warn(
            f"These stay, since a rule or a link protects them only here: {english.abbreviated_list(left)}."
        )
    if found.pushed:
        console.warn(_purge_advice(found))
    return found
