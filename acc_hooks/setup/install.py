"""Set a machine up: the store, its remote, old memories, and each host's hooks and skills."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from acc_hooks.base import english
from acc_hooks.base.errors import AccError
from acc_hooks.claims import patterns, sessions
from acc_hooks.git import remotes
from acc_hooks.git.repo_folders import git_root
from acc_hooks.git.run import OLDEST_VERSION, Git
from acc_hooks.hosts import launcher, locate_store, wired
from acc_hooks.hosts.base import read_settings
from acc_hooks.hosts.clients.claude import accepted
from acc_hooks.hosts.registry import DEFAULT_HOST, HOSTS
from acc_hooks.hosts.settings_file import SettingsFile
from acc_hooks.recall import picking
from acc_hooks.setup import named_stores, owners, repair_copy, repos, wiring
from acc_hooks.setup.console import Console
from acc_hooks.setup.imports import destinations, importing, old_memories
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory.personal import PersonalStore
from acc_hooks.sync import state
from acc_hooks.sync.outcome import Outcome
from acc_hooks.sync.outgoing.public import PUBLIC
from acc_hooks.sync.sources import release, settling
from acc_hooks.system import files, paths, synced_folders
from acc_hooks.user import config

_LAUNCHER_PERMISSIONS = 0o755


@dataclass
class Request:
    hosts: Sequence[str] = (DEFAULT_HOST.name,)
    remote: str = ""
    store: str = ""
    repos: Sequence[str] = ()
    imports: bool = True
    exclude: Sequence[str] = ()
    replace_hook: bool = False
    confirm_repo: bool = False
    read_only: bool | None = None  # None leaves it as it is


@dataclass
class Installed:
    """What an install did.

    `refused` is set when the remote that was asked for turned us away. The hooks are wired even then.
    """

    store: str
    remote: str
    failure: str = ""
    refused: bool = False


def _chosen_store(request: Request, previous: str, console: Console) -> str:
    root = previous or paths.data("memory")
    if request.store:
        root = paths.absolute(request.store)
    host = DEFAULT_HOST
    named = locate_store.named_by_host()
    if host.name in request.hosts:
        if named and not accepted(named):
            ignored = f"{host.title} ignores the {host.store_setting} {named!r}"
            console.warn(f"{ignored}: it must start with / or ~/. It is replaced.")
    elif accepted(named) not in ("", root):
        message = f"{host.title}'s settings name the store {paths.tilde(previous)}, and all hosts share one."
        raise AccError(message, f"Add `--host {host.name}` to move it for all. Nothing was changed.")
    return root


def _offer_to_move(root: str, console: Console) -> str:
    """Offer to move a store out of a folder that another program syncs. Returns the store's folder."""
    program = synced_folders.syncer_of(root)
    usual = paths.data("memory")
    if not program or synced_folders.syncer_of(usual):
        return root
    danger = f"{paths.tilde(root)} is synced by {program}, which can damage a git repo."
    if console.confirm(
        f"{danger} Copy the notes to {paths.tilde(usual)}, and keep them there?", default=False
    ):
        return usual
    if git_root(root):
        console.warn(f"{danger} `acc install --store {paths.for_shell(usual)}` moves the store.")
    return root


def _old_memories(request: Request, root: str, previous: str) -> list[old_memories.OldMemory]:
    """What the host stops loading once it uses `root`."""
    memories = []
    for name in request.hosts:
        if HOSTS[name].has_old_memories():
            memories += old_memories.find(HOSTS[name].folder)
    if os.path.isdir(previous) and not paths.overlap(root, previous):
        others = [memory for memory in memories if memory.folder != previous]
        return [old_memories.OldMemory(folder=previous, name=""), *others]
    return memories


def _import_old(
    request: Request, root: str, memories: list[old_memories.OldMemory], console: Console
) -> list[str]:
    """Import the old memories, and return the folders of the stores that have got notes."""
    if request.imports:
        place = owners.current(root)
        personal = place.personal or PersonalStore(root)  # in a dry run, it may not exist
        imported = destinations.import_all(place, personal, memories, request.exclude, console, unasked=True)
        return [store.root for store, _ in imported]
    if memories:
        folders = english.plural(len(memories), "older memory folder")
        console.show(f"{folders} will not be loaded. `acc import` copies them in.")
        if not console.dry_run:
            importing.decline(memories)
    return []


def _settle_owners(request: Request, root: str, console: Console) -> list[str]:
    """Apply the answers on owners, and return the folders of the other stores that need a sync."""
    if not console.dry_run:
        owners.adopt(root, console)
    owners.answer_personal(root, patterns.all_typed(request.repos), console)
    if console.dry_run:
        return []
    settling.share_setup(owners.current(root))
    changed = owners.offer_shared_stores(root, console) + owners.ask(root, console)
    return changed + owners.move_answered(root, console)


def _write_launcher() -> None:
    repair_copy.renew()
    files.write(paths.launcher(), launcher.script(), _LAUNCHER_PERMISSIONS)


def _point_hooks_here(root: str, console: Console, *, is_default: bool) -> None:
    """Write the launcher, and the default store for hosts whose own settings name none."""
    if files.read_text(paths.launcher()) != launcher.script() or not launcher.is_present():
        console.do(_write_launcher, "Wrote", "write", f"the hooks' launcher {paths.tilde(paths.launcher())}.")
    elif not repair_copy.is_current():
        console.attempt(
            repair_copy.renew, "Renewed", "renew", f"the copy for repairs in {paths.tilde(paths.spare())}."
        )
    if is_default and config.load()["store.path"] != paths.tilde(root):
        aim = f'set `path = "{paths.tilde(root)}"` under `[store]` in {paths.tilde(paths.config_file())}'
        console.tried(partial(config.store, "store.path", paths.tilde(root)), aim)


def _wire_hosts(request: Request, root: str, console: Console) -> None:
    for name, host in HOSTS.items():
        if name in request.hosts:
            wiring.wire(host, root, console, replace_hook=request.replace_hook)
        elif not console.dry_run and wired.is_outdated(host):
            console.warn(f"{host.title} lacks newer hooks. `acc install --host {name}` adds them.")
    for host in wiring.others_found(request.hosts):
        console.show(
            f"{host.title} is on this machine too. `acc install --host {host.name}` gives it the same memory."
        )


def _offer_picking(root: str, console: Console) -> None:
    """Ask once, at a terminal. Either answer is written to the config, so that it is not asked again."""
    if console.ask is None or console.dry_run or "ask_model" in files.read_text(paths.config_file()).lower():
        return
    tokens = picking.tokens_per_prompt(owners.current(root))
    question = (
        "Let a small model of your agent's own pick notes for each prompt? It finds far more of them than words do, "
        f"and costs about {tokens:,} input tokens a prompt with Claude Code, and 10,000 more with other agents."
    )
    is_wanted = console.confirm(question, default=False)
    console.tried(partial(config.store, "recall.ask_model", is_wanted), "set recall.ask_model")


def _check_prerequisites(request: Request, console: Console) -> None:
    """Reading a settings file or the config raises if it is damaged."""
    for name in request.hosts:
        SettingsFile(HOSTS[name])
    config.read()
    for problem in state.folder_problems():
        console.warn(problem["message"])
        console.undone.append(f"make {paths.tilde(paths.state())} writable")
    if Git("/").version() < OLDEST_VERSION:
        console.warn("git is older than 2.34, and syncing may fail.")


def _is_usual_profile() -> bool:
    return paths.relative(DEFAULT_HOST.folder, DEFAULT_HOST.usual_folder) == ""


def _is_another_profiles(request: Request, root: str, previous: str) -> bool:
    """Whether the store that was in use stays in use, by the host under another config folder."""
    if not previous or paths.overlap(root, previous) or DEFAULT_HOST.name not in request.hosts:
        return False
    if not accepted(locate_store.named_by_host()):
        return True
    usual = os.path.join(DEFAULT_HOST.usual_folder, DEFAULT_HOST.file_name)
    return (
        not _is_usual_profile() and accepted(read_settings(usual).get(DEFAULT_HOST.store_setting)) == previous
    )


def _predecessor(request: Request, root: str, previous: str, console: Console) -> str:
    """The store whose notes and remote `root` takes over; "" for none."""
    if not _is_another_profiles(request, root, previous):
        return previous
    console.show(f"{paths.tilde(previous)} is the store of another config folder. Nothing is copied from it.")
    return ""


def _is_default_profile(previous: str) -> bool:
    """A second install under another config folder must not take the default over."""
    return _is_usual_profile() or config.load()["store.path"] in (
        "",
        paths.tilde(previous) if previous else "",
    )


def _refuse_mixing(root: str, previous: str, url: str) -> None:
    place = ProjectStores(paths.home(), previous or root, config.load())
    for store in place.memories:
        if store.may_be_shared and paths.overlap(root, store.root):
            raise AccError(f"{paths.tilde(root)} overlaps the {store.name} store.", "Nothing was changed.")
    named_stores.refuse_shared_remote(place, place.personal_root, url)
    is_moving = previous and not paths.overlap(root, previous)
    if is_moving and any(item.store.root == previous for item in release.withheld(place)):
        hint = "Settle that with `acc release` first. Nothing was changed."
        raise AccError(
            f"{paths.tilde(previous)} has text that is withheld, which a move would let through.", hint
        )


def _set_read_only(request: Request, console: Console) -> None:
    if request.read_only in (None, config.load()["store.read_only"]):
        return
    what = f"the store {'read-only' if request.read_only else 'push again'}, under every config folder."
    try:
        console.do(partial(config.store, "store.read_only", request.read_only), "Made", "make", what)
    except OSError as error:  # going on could push from a machine that must not
        raise config.to_add_by_hand(error, {"store": {"read_only": request.read_only}}) from None


def _warning(request: Request, url: str) -> str:
    if request.read_only or config.load()["store.read_only"]:
        return ""
    return f"Keep {remotes.without_credentials(url)} private: it gets what your agents learn in your own projects."


def _requested_url(request: Request) -> str:
    if not request.remote:
        return ""
    return repos.remote_url(request.remote)


def _last_sync(root: str, changed: list[str], first: Outcome, console: Console, *, is_new: bool) -> Outcome:
    """Sync the other stores that have `changed`, and the personal one unless its `first` sync failed."""
    for other in dict.fromkeys(changed):
        if other != root:
            repos.sync_now(other, console)
    outcome = first
    if not first.failure or first.status == PUBLIC:
        if is_new:
            repos.start_index(root)
        outcome = repos.sync_now(root, console)
    owners.adopt(root, console)  # for a remote that was empty, this records that there was nothing
    owners.report_waiting(root, console)
    return outcome


def install(request: Request, console: Console) -> Installed:
    """Whatever can be refused is refused before the first change. A second run changes nothing."""
    _check_prerequisites(request, console)
    url = _requested_url(request)
    previous = locate_store.personal_root(config.load())
    root = _chosen_store(request, previous, console)
    is_default = _is_default_profile(previous) and not _is_another_profiles(request, root, previous)
    previous = _predecessor(request, root, previous, console)
    chosen = root
    root = _offer_to_move(chosen, console)
    if root != chosen and os.path.isdir(chosen):
        previous = chosen
    _refuse_mixing(root, previous, url)
    memories = _old_memories(request, root, previous)
    importing.named(memories, request.exclude)  # refuses a mistyped name
    patterns.all_typed(request.repos)  # likewise
    is_new = not files.names_in(root)
    if is_new and previous and not url:  # a store that moves keeps its remote
        url = repos.remote_of(previous)
    repo = repos.prepare(root, console, confirmed=request.confirm_repo)
    _set_read_only(request, console)
    if url:
        repos.connect(repo, url, console, _warning(request, url))
    outcome = None
    if not console.dry_run:
        # The other machines' notes come first, so that an import finds their domains.
        console.tried(sessions.begin, f"make {paths.tilde(paths.data())} writable")
        outcome = repos.sync_now(root, console, is_last=False)
    is_new = is_new and not (repo and repo.prefix)
    if is_new and outcome and outcome.pulled:
        root = repos.store_in_clone(root, was_named=root != paths.data("memory"))
    changed = []
    if not (repo and repo.is_foreign()):
        changed = _settle_owners(request, root, console) + _import_old(request, root, memories, console)
    _point_hooks_here(root, console, is_default=is_default)
    _wire_hosts(request, root, console)
    wiring.point_checkouts(owners.current(root), console)
    if outcome is None:
        return Installed(store=root, remote=remotes.without_credentials(url))
    outcome = _last_sync(root, changed, outcome, console, is_new=is_new)
    _offer_picking(root, console)
    refused = repos.was_refused(url, outcome)
    return Installed(store=root, remote=outcome.remote, failure=outcome.failure, refused=refused)
