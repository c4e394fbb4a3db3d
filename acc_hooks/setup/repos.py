"""Create, clone, join or adopt a synced repo. The personal store and the plans repo share this."""

import os
import re
from functools import partial

from acc_hooks.base import english
from acc_hooks.base.errors import AccError
from acc_hooks.git import remotes
from acc_hooks.hosts import locate_store
from acc_hooks.notes.indexes import index
from acc_hooks.setup.console import Console
from acc_hooks.sync import api as sync_api
from acc_hooks.sync import remote
from acc_hooks.sync import repo as repos
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.outgoing.public import PUBLIC
from acc_hooks.sync.remote import OFFLINE
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.state import FROM_ELSEWHERE
from acc_hooks.system import files, paths
from acc_hooks.user import config


def remote_url(typed: str) -> str:
    """Make a local remote's path absolute, since git would resolve it from the store."""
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
        repos.refuse_second_syncer(root)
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


def _refuse_another_remote(repo: Repo, url: str) -> None:
    """A folder that has synced with one repo must not hand its notes to another."""
    current = remote.Remote(repo, repo.branch()).url
    if not current or not remote.last_pushed(repo) or remotes.identity(current) == remotes.identity(url):
        return
    raise AccError(
        f"{paths.tilde(repo.root)} has the notes of {current}, "
        f"which must not go to {remotes.without_credentials(url)}.",
        "Another remote needs a store with another name, or for plans another `--dir`. "
        "If that repo has only moved, run "
        f"`git -C {paths.for_shell(repo.root)} remote set-url origin URL`. Nothing was changed.",
    )


def connect(repo: Repo | None, url: str, console: Console, warning: str) -> None:
    """Set a repo's remote. `warning` says what that will get, and is "" if it gets nothing."""
    name = ""
    if repo:
        name = remote.Remote(repo, repo.branch()).name
        repo.refuse_if_foreign()
        if repo.config.get(f"remote.{name}.url") == url:
            return
    if warning:
        console.show(warning)
    if repo and not console.dry_run:
        action = "set-url" if name else "add"
        repo.git.output("remote", action, "--", name or "origin", url)
    console.did("Set", "set", f"the remote {name or 'origin'} to {remotes.without_credentials(url)}.")


def prepare_own(root: str, url: str, console: Console, pushed: str) -> None:
    """Make or adopt a repo that holds nothing else. `pushed` names what `url` will get, and is "" for nothing."""
    repo = prepare(root, console)
    if repo is None or repo.is_foreign():
        message = f"{paths.tilde(root)} is part of a repo that holds other things, and we never push there."
        raise AccError(message, "Name a folder of its own with `--dir`. Nothing was changed.")
    if url:
        _refuse_another_remote(repo, url)
        connect(
            repo,
            url,
            console,
            pushed and f"Whoever can read {remotes.without_credentials(url)} can read {pushed}.",
        )


def sync_now(root: str, console: Console, *, is_last: bool = True) -> sync_api.Outcome:
    """What is held for the user's answer is reported only by the last sync, since a step between may settle it."""
    options = sync_api.Options(terminal=console.ask is not None)
    outcome = sync_api.sync(root, locate_store.settings(), options)
    question = f"Anyone can read {outcome.remote} without a login. Push your notes there all the same?"
    if outcome.status == PUBLIC and is_last and console.confirm(question, default=False):
        options.allow_public = True
        outcome = sync_api.sync(root, locate_store.settings(), options)
    if outcome.pulled or outcome.pushed:
        pulled = english.plural(len(outcome.pulled), "file")
        moved = f"{pulled} pulled, {english.plural(outcome.pushed, 'commit')} pushed"
        console.show(f"Synced with {outcome.remote}: {moved}.")
    problems = [each for each in outcome.problems if is_last or each["code"] not in (FROM_ELSEWHERE, PUBLIC)]
    reported = [f"{problem['message']} {problem['hint']}".strip() for problem in problems]
    if outcome.status == remote.OFFLINE:
        reported.append(f"{outcome.failure} Notes are committed here, and the hooks keep trying.")
    for message in reported:
        if message not in console.warnings:
            console.warn(message)
    return outcome


def store_in_clone(root: str, *, was_named: bool) -> str:
    """Find the notes in a fresh clone: at its top, or in the `memory/` folder of a repo kept for them."""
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


def init_plans(personal_root: str, folder: str, url: str, console: Console) -> str:
    """Make the plans repo, by default beside the personal store or the repo that holds it."""
    if url:
        url = remote_url(url)
    beside = _top_of_personal_store(personal_root)
    default = os.path.join(os.path.dirname(beside), "plans")
    root = paths.absolute(folder or config.load()["plans.path"] or default)
    if personal_root and paths.overlap(root, beside):
        raise AccError(
            f"{paths.tilde(root)} overlaps the personal store.", "Name a folder of its own with `--dir`."
        )
    prepare_own(root, url, console, "your plans")
    if config.load()["plans.path"] != paths.tilde(root):
        config.store("plans.path", paths.tilde(root))
    return root


def was_refused(url: str, outcome: sync_api.Outcome) -> bool:
    """Whether the remote that was just asked for turned us away. One that cannot be reached may yet answer."""
    return bool(url and outcome.failure and outcome.status != OFFLINE)


def start_index(root: str) -> bool:
    """Whether the store had no main index, in any letter case, and so got one."""
    if any(name.lower() == index.ROOT.lower() for name in files.names_in(root)):
        return False
    files.create(os.path.join(root, index.ROOT), index.EMPTY)
    return True
