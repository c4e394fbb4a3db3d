"""Changes that remove or move notes. Each gets a commit of its own, so that it can be undone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from acc_hooks.base.checkout import git_root
from acc_hooks.base.errors import AccError
from acc_hooks.base.hints import Settings
from acc_hooks.notes import secrets
from acc_hooks.stores import check, lookup
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.personal import tidy, write
from acc_hooks.sync import api as sync_api
from acc_hooks.sync.repo import Repo, short_id


@dataclass
class Forgotten:
    path: str
    linked_from: list[str]
    indexes: list[str] = field(default_factory=list)
    restorable: bool = False


def _with_commit(place: ProjectStores, store: Store, subject: str, change: Callable[[], None]) -> bool:
    """Where nothing can be committed, the user still means the change, and it is made all the same."""
    try:
        undoably(store.root, place.settings, subject, change)
    except AccError:
        change()
        return False
    return True


def forget(place: ProjectStores, name: str) -> Forgotten:
    store = place.need_personal()
    found = lookup.find([store], name)
    note = found.linked.notes.get(found.path)
    if note and note.is_index:
        raise AccError(f"{found.path} is an index, not a note.", "Nothing was changed.")
    linked_from = [other.path for other in found.linked.backlinks(found.path) if not other.is_index]
    result = Forgotten(found.path, linked_from)

    def change() -> None:
        result.indexes.extend(write.forget(store, found.path))

    if _with_commit(place, store, "forget", change):
        holds_secret = note and secrets.find(note.source)  # and so was never committed
        result.restorable = not holds_secret
    return result


def fix(place: ProjectStores, store: Store) -> list[str]:
    """The checker's repairs. A project's own stores are left for its team to commit."""
    if not (place.syncs(store.root) and git_root(store.root)):
        return check.fix(place, store)
    fixed: list[str] = []
    _with_commit(place, store, "check --fix", lambda: fixed.extend(check.fix(place, store)))
    return fixed


def tidy_now(place: ProjectStores, domain: str = "") -> tuple[tidy.Plan, str]:
    """Plan and apply under the sync lock, so that no line arrives in between. Returns the plan and the commit."""
    store = place.need_personal()
    plans = []

    def change() -> None:
        plans.append(tidy.plan(store, domain))
        tidy.apply(store, plans[0])

    commit = undoably(store.root, place.settings, "tidy", change)
    return plans[0], commit


def apply_tidy(place: ProjectStores, plan: tidy.Plan) -> str:
    """Returns the commit."""
    store = place.need_personal()
    return undoably(store.root, place.settings, "tidy", lambda: tidy.apply(store, plan))


def undoably(root: str, settings: Settings, subject: str, change: Callable[[], None]) -> str:
    """Commit what is pending, make the change, and commit that by itself. Returns the last commit."""
    outcome = sync_api.sync(root, settings, sync_api.Options(network=False, subject=subject), change)
    if outcome.failure:
        hint = ""
        if outcome.problems:
            hint = outcome.problems[0]["hint"]
        raise AccError(outcome.failure, hint)
    return short_id(Repo(root, settings).head())
