"""Changes that remove or move notes. Each gets a commit of its own, so that it can be undone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from acc_hooks.base.errors import AccError
from acc_hooks.claims import sources
from acc_hooks.git.repo_folders import git_root
from acc_hooks.notes.note import Note
from acc_hooks.stores import lookup
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks import check
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import absorbing, write
from acc_hooks.stores.memory import edit as editing
from acc_hooks.stores.memory.domains import Home
from acc_hooks.stores.memory.edit import Edited
from acc_hooks.sync import api as sync_api
from acc_hooks.sync.api import commit_apart
from acc_hooks.sync.outgoing.gate import Gate
from acc_hooks.sync.past import purge, replay, restore
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.sources import release
from acc_hooks.system import files, paths
from acc_hooks.user.config import Settings

_PURGE_ATTEMPTS = 5


@dataclass
class Forgotten:
    path: str
    linked_from: list[str]
    indexes: list[str] = field(default_factory=list)
    restorable: bool = False
    copy: str = ""  # of a note whose text was in no commit


def forget(place: ProjectStores, outlines: lookup.Outlines, wanted: list[str]) -> list[Forgotten]:
    """Remove notes of the target store, in one commit."""
    store = place.need_target()
    results = [
        Forgotten(path, [other for other in outlines.linking_to(path) if other not in wanted])
        for path in wanted
    ]
    for path in wanted:
        place.refuse_to_weaken_guard(Note(path, store.text(path)), None)
    contents = []
    with commit_apart(store.root, place.settings, "forget", may_delete=len(wanted) > 1):
        for result in results:
            file = store.file(result.path)
            contents.append(
                os.fsencode(os.readlink(file)) if os.path.islink(file) else files.read_bytes(file)
            )
            result.indexes, still_listing = write.forget(store, result.path, outlines.by_path)
            result.linked_from += still_listing
            if result.path in sources.load(store.root)["learned_in"]:
                sources.change(store.root, partial(sources.forget, path=result.path))
    for result, data in zip(results, contents, strict=True):
        last = restore.previous_version(place, store.file(result.path))
        result.restorable = last is not None and last.data == data
        if last and last.copy:
            result.copy = last.copy.file
    return results


def forget_all(place: ProjectStores, store: Store, wanted: list[str]) -> None:
    """Files that the user has named, however many they are."""
    with commit_apart(store.root, place.settings, "forget", may_delete=True) as outcome:
        outcome.raise_if_failed()
        for path in wanted:
            write.forget(store, path)
    outcome.raise_if_failed()


def edit(
    place: ProjectStores,
    outlines: lookup.Outlines,
    old: Note,
    new: Note,
    home: Home | None,
    absorbed: list[Note],
) -> Edited:
    store = place.need_target()
    for note in (old, *absorbed):
        folder = home.folder if home else old.path.removesuffix(os.path.basename(old.path))
        may_lose_its_scope = folder and not note.path.startswith(folder)
        place.refuse_to_weaken_guard(note, None if may_lose_its_scope else new)
    with commit_apart(store.root, place.settings, "merge" if absorbed else "edit", may_delete=bool(absorbed)):
        absorbing.carry_sources(store, old, absorbed)
        edited = editing.apply(store, outlines, old, new, home)
        absorbing.retire(store, outlines, Note(edited.path, new.source), absorbed)
        if new.source != old.source and not place.has_users_word:
            place.record_writes(store, [edited.path])
    return edited


def fix(place: ProjectStores, store: Store) -> list[str]:
    """The checker's repairs. A project's own stores are left for its team to commit."""
    if not (place.syncs(store.root) and git_root(store.root)):
        return check.fix(place, store)
    with commit_apart(store.root, place.settings, "check --fix"):
        return check.fix(place, store)


@contextmanager
def tidying(place: ProjectStores) -> Iterator[None]:
    """Run a block under the sync lock, so that no index line arrives between a plan and its writing."""
    store = place.need_target()
    for item in release.withheld(place):
        if item.store.root == store.root and item.is_index:  # elsewhere, its lines would not be known again
            raise AccError(f"{paths.tilde(item.file)} is withheld.", "Settle that first, with `acc release`.")
    with commit_apart(store.root, place.settings, "tidy") as outcome:
        outcome.raise_if_failed()
        yield
    outcome.raise_if_failed()


def _sync_or_refuse(root: str, settings: Settings, *, terminal: bool) -> None:
    outcome = sync_api.sync(root, settings, sync_api.Options(terminal=terminal))
    if outcome.failure:
        raise AccError(
            outcome.failure,
            "It is forgotten here, and not purged yet. Run the command again once the remote is in step.",
        )


def purge_remote(repo: Repo, wanted: set[str]) -> list[str]:
    """Rewrite the remote without these files, which are forgotten already. Returns every name that they had there."""
    for _ in range(_PURGE_ATTEMPTS):
        _sync_or_refuse(repo.root, repo.settings, terminal=repo.git.terminal)
        with sync_api.locked(repo):
            remote = Remote(repo, repo.branch())
            tip = remote.fetch()
            commits = replay.between(repo, "", tip)
            if not wanted.isdisjoint(repo.tree(tip)):
                raise AccError("Another machine has changed the note meanwhile.", "Run the command again.")
            names = purge.with_other_names(repo, wanted, commits) - repo.tree(tip).keys()
            if not any(names & commit.changes.keys() for commit in commits):
                return []
            cleaned = purge.marked(repo, purge.without(repo, names, "", commits), tip, names)
            is_done = Gate(repo).push_purged(remote, tip, cleaned)
        if is_done:
            _sync_or_refuse(repo.root, repo.settings, terminal=repo.git.terminal)
            return sorted(map(repo.in_store, names))
    raise AccError("Other machines kept pushing first, so nothing was purged.", "Run the command again.")
