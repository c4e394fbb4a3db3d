"""Add, change and remove a named store."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from acc_hooks.base.errors import AccError
from acc_hooks.claims import patterns, setup_file
from acc_hooks.claims.destinations import UNDECIDED, Destinations
from acc_hooks.claims.setup_file import SetupFile
from acc_hooks.git import remotes
from acc_hooks.setup import repos
from acc_hooks.setup.console import Console
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.registry import KINDS
from acc_hooks.system import locks, paths
from acc_hooks.user import config
from acc_hooks.user.config import StoreEntry

_NAME = r"[a-z0-9][a-z0-9_-]{0,39}"


@dataclass
class Request:
    """None leaves a switch as it is."""

    name: str
    remote: str = ""
    repos: Sequence[str] = ()
    folder: str = ""
    read_only: bool | None = None
    trusted: bool | None = None


def _refuse_overlap(place: ProjectStores, name: str, root: str) -> None:
    for other in place.synced:
        if other.name != name and paths.overlap(root, other.root):
            message = f"{paths.tilde(root)} overlaps the {other.name} store."
            raise AccError(message, "Name a folder of its own with `--dir`. Nothing was changed.")


def refuse_shared_remote(place: ProjectStores, root: str, url: str) -> None:
    """Each of the two stores would pull all that the other pushes."""
    for other in place.synced:
        if other.root == root or not other.exists:
            continue
        if url and remotes.identity(repos.shown_remote_of(other.root)) == remotes.identity(url):
            message = f"{remotes.without_credentials(url)} is the remote of the {other.name} store."
            raise AccError(message, "Each store needs a repo of its own. Nothing was changed.")


def _shared_claims(place: ProjectStores, name: str, url: str) -> list[str]:
    """Those that the store has on the user's other machines, unless the name stands for another repo there."""
    shared = place.destinations.shared
    known = [remotes.identity(each) for each in shared.values(name, setup_file.REMOTE)]
    if url and known and not remotes.is_among([remotes.identity(url)], known):
        return []
    return shared.values(name, setup_file.REPOS)


def _entry(request: Request, old: StoreEntry | None, shared_claims: list[str]) -> StoreEntry:
    entry: StoreEntry = old.copy() if old else {"path": "", "repos": [], "read_only": False, "trusted": False}
    root = paths.absolute(request.folder or entry["path"] or paths.data("stores", request.name))
    if old and paths.absolute(old["path"]) != root:
        hint = f"A further store needs another name. To move this one, first run `acc store remove {request.name}`."
        raise AccError(f"The store {request.name} is in {old['path']}.", hint)
    entry["path"] = paths.tilde(root)
    inherited = entry["repos"] if old else shared_claims
    entry["repos"] = list(dict.fromkeys([*inherited, *patterns.all_typed(request.repos)]))
    if request.read_only is not None:
        entry["read_only"] = request.read_only
    if request.trusted is not None:
        entry["trusted"] = request.trusted
    return entry


def add(place: ProjectStores, request: Request, console: Console) -> str:
    """Add a store or change it, and return its folder. Whatever can be refused is refused before the first change."""
    name = request.name
    if not re.fullmatch(_NAME, name) or name in (*KINDS, UNDECIDED):
        hint = f"Use a short word in lower case, such as `work`, other than {', '.join(KINDS)}."
        raise AccError(f"{name!r} cannot name a store.", hint)
    place.need_personal()
    problem = config.problem_with_stores()
    if problem:
        raise AccError(problem, "Correct that first. Nothing was changed.")
    old = place.settings["stores"].get(name)
    url = repos.remote_url(request.remote) if request.remote else ""
    entry = _entry(request, old, _shared_claims(place, name, url))
    root = paths.absolute(entry["path"])
    _refuse_overlap(place, name, root)
    refuse_shared_remote(place, root, url)

    repos.prepare_own(root, url, console, "" if entry["read_only"] else "this store's notes")
    if entry != old:
        try:
            config.store_entry(name, entry)
        except OSError as error:
            raise config.to_add_by_hand(error, {"stores": {name: entry}}) from None
        console.did("Changed" if old else "Added", "add", f"the store {name}.")
    for folder in patterns.missing_folders(entry["repos"]):
        console.warn(f"The folder {folder} does not exist here, so that claim matches nothing.")
    with locks.writing(place.personal_root):
        SetupFile(place.personal_root).drop(name, setup_file.REMOVED)
    outcome = repos.sync_now(root, console, is_last=False)
    if not outcome.failure and not entry["read_only"]:
        repos.start_index(root)
    return root


def remove(place: ProjectStores, name: str) -> StoreEntry:
    """End a store and its claims. The files stay, and so does the store on each machine that has it too."""
    claims = place.destinations.claims.get(name, [])
    entry = place.settings["stores"].get(name)
    if entry is None and not claims and name not in place.destinations.shared.named_stores:
        raise AccError(f"There is no store called {name}.", "`acc store list` shows them.")
    if entry:
        config.store_entry(name, None)
    if place.personal:
        with locks.writing(place.personal_root):
            shared = SetupFile(place.personal_root)
            shared.add(name, setup_file.REMOVED, claims)
            shared.drop(name, setup_file.REPOS)
            shared.drop(name, setup_file.REMOTE)
    Destinations(config.load(), place.personal_root).remember_claims(without=name)
    return entry or {"path": "", "repos": claims, "read_only": False, "trusted": False}


def describe_scope(entry: StoreEntry) -> str:
    if not entry["repos"]:
        return "applies everywhere"
    return f"claims {', '.join(entry['repos'])}"
