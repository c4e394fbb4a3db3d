"""Add, change and remove a named store."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from acc_hooks.base import config, paths, remotes
from acc_hooks.base.errors import AccError
from acc_hooks.base.hints import StoreEntry
from acc_hooks.setup import repos
from acc_hooks.setup.console import Console
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.registry import KINDS
from acc_hooks.sync import api as sync_api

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


def _pattern(typed: str) -> str:
    """A folder is kept from the home folder on, so that the config can be shared between machines."""
    typed = typed.strip()
    if typed.startswith(("/", "~", "./", "../")) or typed in (".", ".."):
        return paths.tilde(paths.absolute(typed))
    if not remotes.identity(typed) or " " in typed:
        raise AccError(
            f"{typed!r} names no repo, host or folder.", "Write it as 'acme/*', git.acme.invalid or ~/work."
        )
    return remotes.without_credentials(typed)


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


def _entry(request: Request, old: StoreEntry | None) -> StoreEntry:
    entry: StoreEntry = old.copy() if old else {"path": "", "repos": [], "read_only": False, "trusted": False}
    root = paths.absolute(request.folder or entry["path"] or paths.data("stores", request.name))
    if old and paths.absolute(old["path"]) != root:
        hint = f"`acc store remove {request.name}` leaves its files, which you can then move."
        raise AccError(f"The store {request.name} is in {old['path']}.", hint)
    entry["path"] = paths.tilde(root)
    entry["repos"] = list(dict.fromkeys([*entry["repos"], *map(_pattern, request.repos)]))
    if request.read_only is not None:
        entry["read_only"] = request.read_only
    if request.trusted is not None:
        entry["trusted"] = request.trusted
    return entry


def add(place: ProjectStores, request: Request, console: Console) -> sync_api.Outcome:
    """Or change the store of that name. Whatever can be refused is refused before the first change."""
    name = request.name
    if not re.fullmatch(_NAME, name) or name in KINDS:
        hint = f"Use a short word in lower case, such as `work`, other than {', '.join(KINDS)}."
        raise AccError(f"{name!r} cannot name a store.", hint)
    place.need_personal()
    problem = config.problem_with_stores()
    if problem:
        raise AccError(problem, "Correct that first. Nothing was changed.")
    old = place.settings["stores"].get(name)
    entry = _entry(request, old)
    root = paths.absolute(entry["path"])
    url = repos.remote_url(request.remote) if request.remote else ""
    _refuse_overlap(place, name, root)
    refuse_shared_remote(place, root, url)

    repo = repos.prepare(root, console)
    if repo is None or repo.is_foreign():
        message = f"{paths.tilde(root)} is part of a repo that holds other things, and we never push there."
        raise AccError(message, "Name a folder of its own with `--dir`. Nothing was changed.")
    if url:
        warning = f"Whoever can read {remotes.without_credentials(url)} can read this store's notes."
        repos.connect(root, repo, url, console, "" if entry["read_only"] else warning)
    if entry != old:
        try:
            config.store_entry(name, entry)
        except OSError as error:
            raise config.to_add_by_hand(error, {"stores": {name: entry}}) from None
        console.did("Changed" if old else "Added", "add", f"the store {name}.")
    outcome = repos.sync_now(root, console)
    if not outcome.failure and not entry["read_only"] and repos.start_index(root):
        outcome = repos.sync_now(root, console)
    return outcome


def remove(place: ProjectStores, name: str) -> StoreEntry:
    """The files stay."""
    entry = place.settings["stores"].get(name)
    if entry is None:
        raise AccError(f"There is no store called {name}.", "`acc store list` shows them.")
    config.store_entry(name, None)
    return entry


def describe_scope(entry: StoreEntry) -> str:
    if not entry["repos"]:
        return "applies everywhere"
    return f"claims {', '.join(entry['repos'])}"
