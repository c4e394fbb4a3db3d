"""`acc forget --purge`."""

import os

from acc_hooks.base import english
from acc_hooks.base.errors import AccError
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import report
from acc_hooks.hosts import locate_store
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.lookup import Outlines, outlines
from acc_hooks.sync.past import history, undoable
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repo import Repo


def _paths_named(store: Store, repo: Repo, name: str) -> set[str]:
    """Return the paths in the repo that a name stands for, on disk or only in the history."""
    if name.endswith("/"):
        ever = {*history.every_path(repo), *(repo.prefix + path for path in store.all_stamps())}
        return {path for path in ever if path.startswith(repo.prefix + name)}
    present = Outlines(store, outlines(store))
    if present.has(name):
        return {repo.prefix + present.path_of(name)}
    return set(filter(None, [history.find(repo, name)]))


def _find(place: ProjectStores, stores: list[Store], names: tuple[str, ...]) -> tuple[Store, Repo, set[str]]:
    holders = []
    for store in stores:
        repo = Repo(store.root, place.settings, terminal=output.has_terminal())
        found = [_paths_named(store, repo, name) for name in names]
        if all(found):
            holders.append((store, repo, set().union(*found)))
    if not holders:
        raise AccError(f"No store has had {', '.join(names)}.", "`acc log` shows what there has been.")
    if len(holders) > 1:
        both = " and ".join(store.name for store, _, _ in holders)
        raise AccError(f"The stores {both} have had {', '.join(names)}.", "Choose one with `--store`.")
    return holders[0]


def purge(place: ProjectStores, names: tuple[str, ...], *, is_aimed: bool, is_confirmed: bool) -> None:
    caller.need_users_word()
    stores = (
        [place.need_target()]
        if is_aimed
        else [store for store in place.memories if not store.is_for_one_project]
    )
    store, repo, wanted = _find(place, stores, names)
    url = Remote(repo, repo.branch()).url
    if not url or store.is_read_only:
        why = "is read-only" if url else "has no remote"
        raise AccError(
            f"The {store.name} store {why}, so nothing was purged.", "`acc forget NOTE` removes a note."
        )
    listed = english.abbreviated_list(sorted(map(repo.in_store, wanted)))
    question = f"Rewrite the history of {url} without {listed}?"
    is_confirmed = is_confirmed or locate_store.is_run_by_agent()  # its user has been asked
    if not is_confirmed and not output.console().confirm(question, default=False):
        raise AccError(f"Nothing was purged from {url}.", "`--yes` rewrites its history without asking.")
    present = [repo.in_store(path) for path in sorted(wanted) if os.path.lexists(repo.worktree_path(path))]
    undoable.forget_all(place, store, present)
    purged = undoable.purge_remote(repo.reopened(), wanted)
    lines = [f"Removed {english.abbreviated_list(present)}."] if present else []
    if purged:
        lines += [
            f"Purged {english.abbreviated_list(purged)} from the history of {url}.",
            "Other machines follow at their next sync.",
            "Each machine keeps the old history in its `.git`, and the server may until it cleans up.",
        ]
    else:
        lines.append(f"The history of {url} does not have {listed}.")
    report({"removed": present, "purged": purged, "remote": url, "store": store.name}, lines)
