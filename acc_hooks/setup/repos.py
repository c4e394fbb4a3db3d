"""Create, clone, join or adopt a synced repo. The personal store and the plans repo share this."""

from __future__ import annotations

import os
import re
from collections import Counter
from functools import partial

from acc_hooks.base import config, english, files, paths, remotes
from acc_hooks.base.errors import AccError
from acc_hooks.notes import index
from acc_hooks.setup import wiring
from acc_hooks.setup.console import Console
from acc_hooks.stores.base import Store
from acc_hooks.sync import api as sync_api
from acc_hooks.sync import remote
from acc_hooks.sync import repo as repos
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.remote import OFFLINE
from acc_hooks.sync.repo import Repo


def remote_url(typed: str) -> str:
    """A local path is made absolute, since git would resolve it from the store."""
    if typed.startswith(("-", "ext::")) or not typed.strip():
        raise AccError(f"{typed!r} is not a remote's URL.", "Nothing was changed.")
    if re.match(r"[^/]+:", typed):  # as in `https://host/notes` or `git@host:notes`
        return typed
    return paths.absolute(typed)


def _opened(root: str) -> Repo | None:
    try:
        return Repo(root, config.load())
    except Stopped as stopped:
        if stopped.code in ("missing", "no-repo"):
            return None
        raise


def _is_empty_in_foreign_repo(repo: Repo) -> bool:
    return bool(repo.prefix) and not files.names_in(repo.root) and repo.is_foreign()


def prepare(root: str, console: Console, *, confirmed: bool = False) -> Repo | None:
    """The repo, made if need be. None in a dry run that would make it."""
    if os.path.islink(root) and not os.path.exists(root):
        message = f"{paths.tilde(root)} is a link to {os.readlink(root)}, which does not exist."
        raise AccError(message, "Mount or create that, or name another folder. Nothing was changed.")
    holds_home = paths.relative(paths.home(), root) is not None
    is_not_a_folder = os.path.lexists(root) and not os.path.isdir(root)
    if holds_home or is_not_a_folder:
        raise AccError(
            f"{paths.tilde(root)} cannot be a store.", "Name a folder of its own. Nothing was changed."
        )
    if not console.dry_run:
        repos.recreate_folder(root)
    repo = _opened(root)
    if repo is None or _is_empty_in_foreign_repo(repo):
        console.do(partial(repos.create, root), "Created", "create", f"a git repo in {paths.tilde(root)}.")
        if console.dry_run:
            return None
        return Repo(root, config.load())
    question = f"{paths.tilde(root)} is in the repo {paths.tilde(repo.top)}, which holds other things. Sync that repo?"
    if repo.is_foreign() and (confirmed or console.confirm(question, default=False)):
        confirm = partial(config.store, "store.confirmed_repo", paths.tilde(repo.top))
        console.do(
            confirm, "Confirmed", "confirm", f"that {paths.tilde(repo.top)} may be rebased and pushed."
        )
        repo.settings["store.confirmed_repo"] = paths.tilde(repo.top)
    return repo


def remote_of(root: str) -> str:
    repo = _opened(root)
    if repo is None or repo.is_foreign():
        return ""
    name = remote.Remote(repo, repo.branch()).name
    return repo.config.get(f"remote.{name}.url", "")


def shown_remote_of(root: str) -> str:
    try:
        return remotes.without_credentials(remote_of(root))
    except AccError:  # `acc status` says what is wrong with the repo
        return ""


def _counts_by_folder(notes: list[str]) -> str:
    """For example "python/ (3), top level (1)"."""
    counts: Counter[str] = Counter()
    for path in notes:
        folder, slash, _ = path.partition("/")
        if slash:
            counts[f"{folder}/"] += 1
        else:
            counts["top level"] += 1
    return ", ".join(f"{folder} ({count})" for folder, count in sorted(counts.items()))


def connect(root: str, repo: Repo | None, url: str, console: Console, warning: str | None = None) -> None:
    """`warning` says what the remote will get. It is "" for one that gets nothing."""
    name = ""
    if repo:
        name = remote.Remote(repo, repo.branch()).name
        repo.refuse_if_foreign()
        if repo.config.get(f"remote.{name}.url") == url:
            return
    shown = remotes.without_credentials(url)
    if warning is None:
        warning = f"Keep {shown} private: everything that your agents learn is pushed there."
    if warning:
        console.show(warning)
    notes = [path for path in Store(root).note_paths() if not index.has_index_name(path)]
    if notes and warning:
        console.show(f"To be pushed: {_counts_by_folder(notes)}.")
        if not console.confirm(f"Push {english.plural(len(notes), 'note')} to {shown}?", default=True):
            raise AccError("The remote was not set.", "Nothing was pushed.")
    if repo and not console.dry_run:
        action = "set-url" if name else "add"
        repo.git.output("remote", action, "--", name or "origin", url)
    console.did("Set", "set", f"the remote {name or 'origin'} to {shown}.")


def sync_now(root: str, console: Console) -> sync_api.Outcome:
    outcome = sync_api.sync(root, config.load(), sync_api.Options(terminal=console.ask is not None))
    if outcome.pulled or outcome.pushed:
        pulled = english.plural(len(outcome.pulled), "file")
        moved = f"{pulled} pulled, {english.plural(outcome.pushed, 'commit')} pushed"
        console.show(f"Synced with {outcome.remote}: {moved}.")
    reported = [f"{problem['message']} {problem['hint']}".strip() for problem in outcome.problems]
    if outcome.status == remote.OFFLINE:
        reported.append(f"{outcome.failure} Notes are committed here, and the hooks keep trying.")
    for message in reported:
        if message not in console.warnings:
            console.warn(message)
    return outcome


def store_in_clone(root: str, *, was_named: bool) -> str:
    """Where the notes are in a fresh clone: its top, or the `memory/` folder of a repo kept for them."""
    inner = os.path.join(root, "memory")
    if os.path.exists(os.path.join(root, index.ROOT)) or not os.path.isfile(os.path.join(inner, index.ROOT)):
        return root
    if Repo(inner, config.load()).is_foreign():
        return root
    parent, name = os.path.split(root)
    names_inner_folder = was_named and name == "memory"
    if not names_inner_folder or files.names_in(parent) != [name] or parent == paths.home():
        return inner
    # Settings shared with another machine name `repo/memory`, so the clone belongs one level up.
    moved = f"{parent}{files.TEMP_PREFIX}clone"
    os.rename(root, moved)
    os.replace(moved, parent)
    return root


def _top_of_personal_store(personal_root: str) -> str:
    """The store's folder, or its repo's if that is kept for the notes."""
    if not personal_root:
        return paths.data("memory")
    personal = _opened(personal_root)
    if personal and not personal.is_foreign():
        return personal.top
    return personal_root


def init_plans(personal_root: str, folder: str, url: str, console: Console) -> tuple[str, sync_api.Outcome]:
    """By default beside the personal store, or beside the repo that holds it."""
    if url:
        url = remote_url(url)
    beside = _top_of_personal_store(personal_root)
    default = os.path.join(os.path.dirname(beside), "plans")
    root = paths.absolute(folder or config.load()["plans.path"] or default)
    if personal_root and paths.overlap(root, beside):
        raise AccError(
            f"{paths.tilde(root)} overlaps the personal store.", "Name a folder of its own with `--dir`."
        )
    repo = prepare(root, console)
    if repo is None or repo.is_foreign():
        message = f"{paths.tilde(root)} is part of a repo that holds other things, and we never push there."
        raise AccError(message, "Name a folder of its own with `--dir`. Nothing was changed.")
    if url:
        connect(root, repo, url, console)
    if config.load()["plans.path"] != paths.tilde(root):
        config.store("plans.path", paths.tilde(root))
    wiring.follow_stores(personal_root, console)
    return root, sync_now(root, console)


def was_refused(url: str, outcome: sync_api.Outcome) -> bool:
    """Whether the remote that was just asked for turned us away. One that cannot be reached may yet answer."""
    return bool(url and outcome.failure and outcome.status != OFFLINE)


def start_index(root: str) -> bool:
    """Whether the store had no main index, in any letter case, and so got one."""
    if any(name.lower() == index.ROOT.lower() for name in files.names_in(root)):
        return False
    files.create(os.path.join(root, index.ROOT), index.EMPTY)
    return True
