"""Changes that remove or move notes. Each gets a commit of its own, so that it can be undone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from acc_hooks.base import paths
from acc_hooks.base.checkout import git_root
from acc_hooks.base.errors import AccError
from acc_hooks.base.hints import Settings
from acc_hooks.claims import sources
from acc_hooks.notes import secrets
from acc_hooks.notes.note import Note
from acc_hooks.stores import check, lookup
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.personal import edit as editing
from acc_hooks.stores.personal import filing, tidy, write
from acc_hooks.stores.personal.domains import Home
from acc_hooks.stores.personal.edit import Edited
from acc_hooks.sync import api as sync_api
from acc_hooks.sync import purge, replay
from acc_hooks.sync.gate import Gate
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repo import Repo, short_id
from acc_hooks.sync.sources import release

_PURGE_ATTEMPTS = 5


@dataclass
class Forgotten:
    path: str
    linked_from: list[str]
    indexes: list[str] = field(default_factory=list)
    restorable: bool = False
    copy: str = ""  # of a note whose text was held, and so is in no commit


def _is_held(place: ProjectStores, store: Store, path: str) -> bool:
    """Whether a file has text that is in no commit until the user decides."""
    if not sources.load(store.root)["learned_in"].get(path) and not store.may_be_shared:
        return False
    return any(item.store.root == store.root and item.path == path for item in release.held(place))


def _with_commit(place: ProjectStores, store: Store, subject: str, change: Callable[[], None]) -> bool:
    """Where nothing can be committed, the user still means the change, and it is made all the same."""
    try:
        undoably(store.root, place.settings, subject, change)
    except AccError:
        change()
        return False
    return True


def forget(
    place: ProjectStores, name: str, outline: Callable[[Store], list[lookup.Outline]] = lookup.outlines
) -> Forgotten:
    store = place.need_target()
    outlines = lookup.Outlines(store, outline(store))
    path = outlines.path_of(name)
    holds_secret = bool(secrets.find(store.text(path)))  # and so was never committed
    result = Forgotten(path, outlines.linking_to(path))
    if _is_held(place, store, path):
        result.copy = purge.keep_copy(store.file(path))

    def change() -> None:
        result.indexes.extend(
            write.forget(store, path, outlines.by_path, outlines.indexes + result.linked_from)
        )
        if path in sources.load(store.root)["learned_in"]:
            sources.change(store.root, lambda record: sources.forget(record, path))

    if _with_commit(place, store, "forget", change):
        result.restorable = not holds_secret and not result.copy
    return result


def forget_all(place: ProjectStores, store: Store, wanted: list[str]) -> None:
    """Files that the user has named, however many they are."""

    def change() -> None:
        for path in wanted:
            if filing.committed_text(store, path) != store.text(path):
                purge.keep_copy(store.file(path))
            write.forget(store, path)

    options = sync_api.Options(network=False, subject="forget", change_may_delete=True)
    outcome = sync_api.sync(store.root, place.settings, options, change)
    if outcome.failure:
        raise AccError(outcome.failure)


def edit(place: ProjectStores, outlines: lookup.Outlines, old: Note, new: Note, home: Home | None) -> Edited:
    store = place.need_target()
    results: list[Edited] = []

    def change() -> None:
        if not results:  # it is called again if the commit after it fails
            results.append(editing.apply(store, outlines, old, new, home))
            if new.source != old.source and not place.has_users_word:
                place.record_writes(store, [results[0].path])

    _with_commit(place, store, "edit", change)
    return results[0]


def fix(place: ProjectStores, store: Store) -> list[str]:
    """The checker's repairs. A project's own stores are left for its team to commit."""
    if not (place.syncs(store.root) and git_root(store.root)):
        return check.fix(place, store)
    fixed: list[str] = []
    harms = []

    def change() -> None:
        try:
            fixed.extend(check.fix(place, store))
        except check.Harmful as harm:  # which is no failure of the sync
            harms.append(harm)

    _with_commit(place, store, "check --fix", change)
    if harms:
        raise harms[0]
    return fixed


def tidy_now(place: ProjectStores, domain: str = "") -> tuple[tidy.Plan, str]:
    """Plan and apply under the sync lock, so that no line arrives in between. Returns the plan and the commit."""
    store = place.need_target()
    for item in release.held(place):
        if (
            item.store.root == store.root and item.is_index
        ):  # in another index, its lines would not be known again
            raise AccError(f"{paths.tilde(item.file)} is held.", "Settle that first, with `acc release`.")
    plans = []

    def change() -> None:
        plans.append(tidy.plan(store, domain))
        tidy.apply(store, plans[0])

    commit = undoably(store.root, place.settings, "tidy", change)
    return plans[0], commit


def moving_out(place: ProjectStores, store: Store, change: Callable[[], None]) -> None:
    """A change that takes notes to another store, so that their going is no mass deletion."""
    options = sync_api.Options(network=False, subject="move", change_may_delete=True)
    if sync_api.sync(store.root, place.settings, options, change).failure:
        change()  # it can be made twice


def undoably(root: str, settings: Settings, subject: str, change: Callable[[], None]) -> str:
    """Commit what is pending, make the change, and commit that by itself. Returns the last commit."""
    outcome = sync_api.sync(root, settings, sync_api.Options(network=False, subject=subject), change)
    if outcome.failure:
        hint = ""
        if outcome.problems:
            hint = outcome.problems[0]["hint"]
        raise AccError(outcome.failure, hint)
    return short_id(Repo(root, settings).head())


def _sync_or_refuse(root: str, settings: Settings, *, terminal: bool) -> None:
    outcome = sync_api.sync(root, settings, sync_api.Options(terminal=terminal))
    if outcome.failure:
        raise AccError(
            outcome.failure, "The remote has to be in step for a purge. Run the command again once it is."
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
