"""Changes that remove or move notes. Each gets a commit of its own, so that it can be undone."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from acc_hooks.base import files, paths
from acc_hooks.base.checkout import git_root
from acc_hooks.base.errors import AccError
from acc_hooks.base.hints import Problem, Settings
from acc_hooks.notes import index, secrets
from acc_hooks.notes.note import Note
from acc_hooks.stores import check, lookup, origins
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.personal import edit as editing
from acc_hooks.stores.personal import tidy, write
from acc_hooks.stores.personal.domains import Home
from acc_hooks.stores.personal.edit import Edited
from acc_hooks.sync import api as sync_api
from acc_hooks.sync.repo import Repo, short_id


@dataclass
class Forgotten:
    path: str
    linked_from: list[str]
    indexes: list[str] = field(default_factory=list)
    restorable: bool = False
    copy: str = ""  # of a note whose text was held, and so is in no commit


def _holds(place: ProjectStores, store: Store) -> list[Problem]:
    if store.writer is None and not origins.is_kept(store.root):
        return []
    problems = sync_api.preview(store.root, place.settings).problems
    return [problem for problem in problems if problem["code"] in origins.PROBLEM_CODES]


def _refuse_to_move_held_text(place: ProjectStores, store: Store, is_moved: Callable[[str], bool]) -> None:
    """In another file, it would not be known again."""
    for problem in _holds(place, store):
        if is_moved(problem["path"]):
            raise AccError(problem["message"], f"Settle that first. {problem['hint']}")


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
    store = place.need_target().for_user()
    outlines = lookup.Outlines(store, outline(store))
    path = outlines.path_of(name)
    holds_secret = bool(secrets.find(store.text(path)))  # and so was never committed
    result = Forgotten(path, outlines.linking_to(path))
    if any(problem["path"] == path for problem in _holds(place, store)):
        result.copy = paths.data("forgotten", f"{int(time.time())}-{os.path.basename(path)}")
        files.write(result.copy, files.read_bytes(store.file(path)) or b"", 0o600)

    def change() -> None:
        result.indexes.extend(
            write.forget(store, path, outlines.by_path, outlines.indexes + result.linked_from)
        )

    if _with_commit(place, store, "forget", change):
        result.restorable = not holds_secret and not result.copy
    return result


def edit(place: ProjectStores, outlines: lookup.Outlines, old: Note, new: Note, home: Home | None) -> Edited:
    store = place.need_target()
    if home:
        _refuse_to_move_held_text(place, store, lambda path: path == old.path or index.has_index_name(path))
    results: list[Edited] = []

    def change() -> None:
        if not results:  # it is called again if the commit after it fails
            results.append(editing.apply(store, outlines, old, new, home))

    _with_commit(place, store, "edit", change)
    return results[0]


def fix(place: ProjectStores, store: Store) -> list[str]:
    """The checker's repairs. A project's own stores are left for its team to commit."""
    if not (place.syncs(store.root) and git_root(store.root)):
        return check.fix(place, store)
    fixed: list[str] = []
    store = store.for_user()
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
    store = place.need_target().for_user()
    _refuse_to_move_held_text(place, store, lambda _: True)
    plans = []

    def change() -> None:
        plans.append(tidy.plan(store, domain))
        tidy.apply(store, plans[0])

    commit = undoably(store.root, place.settings, "tidy", change)
    return plans[0], commit


def apply_tidy(place: ProjectStores, plan: tidy.Plan) -> str:
    """Returns the commit."""
    store = place.need_target().for_user()
    return undoably(store.root, place.settings, "tidy", lambda: tidy.apply(store, plan))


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
