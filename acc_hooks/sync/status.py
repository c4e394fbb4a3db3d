"""The synced repos together: sync them all, and tell how each stands right now."""

import os
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from acc_hooks.base.errors import AccError, Problem
from acc_hooks.claims import patterns, setup_file
from acc_hooks.notes.indexes import index
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync import api as sync_api
from acc_hooks.sync import state
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.outcome import as_problem
from acc_hooks.sync.outgoing.gate import refuse_if_claims_are_unknown
from acc_hooks.sync.past import history
from acc_hooks.sync.repair import recovery
from acc_hooks.sync.repo import Repo, recreate_folder
from acc_hooks.sync.sources import settling
from acc_hooks.sync.state import SyncState
from acc_hooks.system import paths
from acc_hooks.user import config, copies, identity

# The last sync may have found these, but a look at the files tells whether they still hold.
_SEEN_IN_FILES = (
    "secret", "markers", "too-large", "conflict", "deletions", "nested-repo", "unreadable", "link", "filter",
    "blocked", "origin", "user-note", "config", "refused",
)  # fmt: skip
_SEEN_ON_OPENING = ("missing", "no-repo", "foreign-repo", "unsafe-directory", "other-branch")


def roots(place: ProjectStores) -> list[str]:
    if not place.synced_roots:
        raise AccError("There is no store to sync yet.", "Run `acc install`, or set `autoMemoryDirectory`.")
    return place.synced_roots


def pushed_roots(place: ProjectStores) -> list[str]:
    """List the folders of the stores that may be pushed. A waiting store only keeps a history."""
    return [store.root for store in place.synced if not store.is_for_one_project]


def setup_problems(place: ProjectStores) -> list[Problem]:
    """List what is wrong with the config and the claims."""
    found = [state.problem("config", each.message, each.hint) for each in config.problems()]
    try:
        refuse_if_claims_are_unknown(place.destinations)
    except Stopped as stopped:
        found = [each for each in found if each["message"] not in stopped.message] + [as_problem(stopped)]
    for name, entry in place.settings["stores"].items():
        for folder in patterns.missing_folders(entry["repos"]):
            message = f"The store {name} claims the folder {folder}, which does not exist here."
            found.append(
                state.problem("claim", message, f"`acc store add {name} --repos FOLDER` adds the right one.")
            )
    return found


def _sync_each(place: ProjectStores, wanted: list[str], options: sync_api.Options) -> list[sync_api.Outcome]:
    """Side by side, so that one hanging remote delays no other; in turn where ssh may ask for a passphrase."""
    if options.terminal or len(wanted) == 1:
        return [sync_api.sync(root, place.settings, options) for root in wanted]
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda root: sync_api.sync(root, place.settings, options), wanted))


def sync_all(place: ProjectStores, options: sync_api.Options) -> list[sync_api.Outcome]:
    settling.run(place)
    outcomes = _sync_each(place, roots(place), options)
    has_answers = any(setup_file.NAME in outcome.pulled for outcome in outcomes)
    if has_answers and settling.run(place):
        return _sync_each(place, roots(place), options)
    return outcomes


@dataclass
class Standing:
    kind: str
    store: str
    notes: int
    remote: str
    last_sync: float | None
    uncommitted: dict[str, str]
    unpushed: int
    failure: str
    problems: list[Problem]
    left_out: list[str] = field(default_factory=list)
    name: str = ""
    read_only: bool = False


def standing(place: ProjectStores, root: str) -> Standing:
    kind = place.kind_of(root)
    now = sync_api.preview(root, place.settings)
    last = state.load(root)
    waiting: SyncState = {
        **last,
        "unpushed": 0 if now.read_only else now.unpushed,
        "unpushed_since": now.unpushed_since,
        "remote": now.remote,
    }
    lasting = [p for p in state.problems(root, waiting) if p["code"] not in _SEEN_IN_FILES + _SEEN_ON_OPENING]
    notes = sum(not index.has_index_name(path) for path in place.synced_store(root).note_paths())
    last_sync = None
    # A sync from before the remote was set or changed says nothing about this remote.
    if last["synced_at"] and last["remote"] == now.remote:
        last_sync = last["synced_at"]
    failure = ""
    if last["status"] not in _SEEN_ON_OPENING:
        failure = last["failure"]
    return Standing(
        kind=kind,
        store=root,
        notes=notes,
        remote=now.remote,
        last_sync=last_sync,
        uncommitted=now.committed,
        unpushed=now.unpushed,
        failure=failure,
        problems=now.problems + [found for found in lasting if found not in now.problems],
        left_out=now.left_out,
        name=place.synced_store(root).name,
        read_only=now.read_only,
    )


def repos(place: ProjectStores, *, terminal: bool = False) -> list[Repo]:
    """Those that can be used. If none can, the first one's trouble is raised."""
    found = []
    errors = []
    for root in roots(place):
        try:
            recreate_folder(root)
            repo = Repo(root, place.settings, terminal=terminal)
            repo.refuse_if_foreign()
            found.append(repo)
        except AccError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return found


def _copied(name: str) -> list[str]:
    """The files by this name of which a copy is kept."""
    originals = copies.originals()
    by_path = [file for file in originals if paths.is_same(file, paths.absolute(name))]
    if by_path or name.startswith(("/", "~")):
        return by_path
    spellings = (f"/{name}".lower(), f"/{name}.md".lower())
    return [file for file in originals if file.lower().endswith(spellings)]


def files_called(place: ProjectStores, name: str, revision: str = "") -> list[str]:
    """Each file that has gone by this name, in a store's history or among the copies."""
    usable = repos(place) if place.synced_roots else []
    by_file = [
        repo
        for repo in usable
        if name.startswith(("/", "~")) and paths.relative(paths.absolute(name), repo.root)
    ]
    found = []
    for repo in by_file or usable:
        path = history.find(
            repo, name, revision if revision and not revision.startswith(copies.PREFIX) else "HEAD"
        )
        is_namesake = path and by_file and not paths.is_same(repo.worktree_path(path), paths.absolute(name))
        if path and not is_namesake:
            found.append(repo.worktree_path(path))
    copied = [file for file in _copied(name) if file not in found]
    found += filter(place.syncs, copied)
    found = found or copied  # a store's note goes before a file of an inbox or a project
    if not found:
        where = f"at {revision}" if revision else "in the history"
        hint = "`acc log` shows what there has been."
        for aside in filter(os.path.isdir, (repo.private_path(recovery.SET_ASIDE) for repo in usable)):
            hint += f" Older history was set aside in {paths.tilde(aside)}."
        raise AccError(f"There is no note called {name} {where}.", hint)
    return found


def file_called(place: ProjectStores, name: str, revision: str = "") -> str:
    found = files_called(place, name, revision)
    if revision.startswith(copies.PREFIX):
        found = [file for file in found if any(copy.name == revision for copy in copies.of(file))] or found
    if len(found) > 1:
        raise AccError(f"Several notes go by {name}: {', '.join(map(paths.tilde, found))}.", "Give its path.")
    return found[0]


def _copy_events(place: ProjectStores, file: str) -> list[dict[str, Any]]:
    store = place.holder_of(file)
    path = (paths.relative(file, store.root) if store else None) or paths.tilde(file)
    machine = identity.machine(place.settings)
    events = [
        history.NoteEvent(
            int(copy.time), machine, "kept", path, "A copy of what no commit has", copy.name, machine
        )
        for copy in copies.of(file)
    ]
    return [{**vars(event), "store": store.name if store else ""} for event in events]


def activity(place: ProjectStores, name: str, most: int, only: Collection[str] = ()) -> list[dict[str, Any]]:
    """List the events of all the repos or of one note, newest first. By default, of the stores that apply here."""
    found = []
    named = files_called(place, name) if name else []
    wanted = [store.root for store in place.named(only)]
    for file in named:
        found += _copy_events(place, file)
    for repo in repos(place):
        logged = [paths.relative(file, repo.top) for file in named if paths.relative(file, repo.root)]
        if not name and repo.root in wanted:
            logged = [""]
        for path in logged:
            for event in history.events(repo, path or "", most):
                found.append({**vars(event), "store": place.synced_store(repo.root).name})
    return sorted(found, key=lambda event: -event["time"])[:most]
