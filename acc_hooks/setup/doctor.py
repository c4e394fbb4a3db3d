"""Check the set-up as a hook would meet it, and give the fix for each problem."""

import json
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from acc_hooks import __version__
from acc_hooks.base import english
from acc_hooks.base.errors import AccError, describe
from acc_hooks.git.run import OLDEST_VERSION, Git
from acc_hooks.guards import guard_faults
from acc_hooks.hosts import launcher, wired
from acc_hooks.hosts.base import Host
from acc_hooks.hosts.registry import DEFAULT_HOST, HOSTS
from acc_hooks.hosts.settings_file import SettingsFile
from acc_hooks.recall import picking
from acc_hooks.recall.cache import health
from acc_hooks.session.runner import PROBE
from acc_hooks.session.starting.start import setup_problems
from acc_hooks.setup import rival_hooks, wiring
from acc_hooks.setup.uninstall import wired_hosts
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync import state
from acc_hooks.sync import status as sync_status
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.outgoing import public
from acc_hooks.sync.remote import OFFLINE, Remote
from acc_hooks.sync.repo import Repo
from acc_hooks.system import paths, processes, program_name, synced_folders

OK = "ok"
WARNING = "warning"
FAILED = "failed"
_PROBE_SECONDS = 15
_FAILURES_OF_THE_REMOTE = ("credentials", "remote", public.PUBLIC)


@dataclass
class Check:
    status: str
    message: str
    fix: str = ""


def _tools() -> Iterator[Check]:
    version = Git("/").version()
    shown = f"git {'.'.join(map(str, version))}"
    if version >= OLDEST_VERSION:
        yield Check(OK, shown)
    else:
        yield Check(FAILED, f"{shown} is too old.", "Install git 2.34 or newer.")
    options = [option for (option,) in sqlite3.connect(":memory:").execute("PRAGMA compile_options")]
    if "ENABLE_FTS5" not in options:
        yield Check(
            FAILED, "This Python's SQLite has no FTS5, which recall needs.", "Install with another Python."
        )
    if not shutil.which(program_name.name()):
        fix = f"Add {paths.tilde(paths.bin_folder())} to your PATH."
        yield Check(WARNING, f"{program_name.name()} is not on the PATH, so agents cannot run it.", fix)


def _folders() -> Iterator[Check]:
    for found in state.folder_problems():
        yield Check(FAILED, found["message"], found["hint"])


def _set_up(place: ProjectStores) -> Iterator[Check]:
    for root in place.synced_roots:
        program = synced_folders.syncer_of(root)
        if program:
            message = f"{paths.tilde(root)} is also synced by {program}, which can damage a git repo."
            yield Check(WARNING, message, "Move it out of that folder. `acc install` offers to.")
    for found in sync_status.setup_problems(place):
        yield Check(FAILED if found["code"] == "config" else WARNING, found["message"], found["hint"])


def _answers(line: str, event: str) -> bool:
    payload = json.dumps({"hook_event_name": event, "cwd": os.getcwd(), PROBE: True})
    done = processes.run(["/bin/sh", "-c", line], payload, _PROBE_SECONDS)
    return done is not None and done.out == json.dumps({PROBE: __version__})


def _our_hooks(host: Host, settings: SettingsFile) -> Iterator[Check]:
    again = f"Run `acc install{launcher.host_option(host.name)}`."
    shown = paths.tilde(settings.file)
    lines = {event: line for event, line in settings.ours().items() if event in host.events}
    missing = [event for event in host.events if event not in lines]
    if missing:
        yield Check(FAILED, f"{shown} lacks our hooks for {', '.join(missing)}.", again)
    elif wired.is_outdated(host):
        yield Check(
            WARNING,
            f"{shown} differs from what this version wires, so guards or long indexes may not work.",
            again,
        )
    silent = [event for event, line in lines.items() if not _answers(line, event)]
    if silent:
        yield Check(
            FAILED,
            f"{host.title}'s hooks for {', '.join(silent)} do not answer, or are another version's.",
            again,
        )
    elif lines:
        yield Check(OK, f"{host.title}: {english.plural(len(lines), 'hook')} in {shown} fired and answered")
    if settings.values.get("disableAllHooks"):
        yield Check(FAILED, f"{shown} sets disableAllHooks.", "Remove that key.")
    for obstacle in host.obstacles():
        yield Check(FAILED, obstacle, "Change that setting, or ask whoever manages this machine to.")
    for file in wired.stale_companions(host):
        yield Check(FAILED, f"{paths.tilde(file)} is missing, or is another version's.", again)


def _rival_hooks(settings: SettingsFile, root: str) -> Iterator[Check]:
    for event, _, handler in rival_hooks.find(settings, root):
        warning = rival_hooks.warning(settings, event, handler)
        yield Check(WARNING, warning, "Run `acc install --replace-hook`.")


def _host(host: Host, place: ProjectStores) -> Iterator[Check]:
    settings = SettingsFile(host)
    yield from _our_hooks(host, settings)
    if place.personal_root:
        yield from _rival_hooks(settings, place.personal_root)
        if host.is_wired and wiring.close_stores(settings):  # nothing is saved
            message = f"{paths.tilde(settings.file)} opens a store to {host.title} in every project."
            yield Check(FAILED, message, f"Run `acc install{launcher.host_option(host.name)}`.")
    if host.install_notice:
        yield Check(OK, host.install_notice)
    memory = host.native_memory(place.folder)
    if memory:
        for problem in setup_problems(place, memory):
            if problem["code"] != "missing":
                yield Check(WARNING, problem["message"], problem["hint"])


def _repo(place: ProjectStores, root: str) -> Iterator[Check]:
    repo = Repo(root, place.settings)
    repo.refuse_if_foreign()
    standing = sync_status.standing(place, root)
    yield Check(OK, f"{standing.name} store {paths.tilde(root)}: {english.plural(standing.notes, 'note')}")
    if not os.access(root, os.W_OK):
        yield Check(FAILED, f"{paths.tilde(root)} is read-only.", "Make it writable for your user.")
    for problem in standing.problems:
        if problem["code"] not in _FAILURES_OF_THE_REMOTE:  # those are tried afresh below
            status = WARNING if state.is_notice(problem) else FAILED
            yield Check(status, problem["message"], problem["hint"])
    remote = Remote(repo, repo.branch())
    if not remote.url:
        how = place.synced_store(root).setup_command
        adding = f"{how} --remote URL" if how else f"git -C {paths.tilde(root)} remote add origin URL"
        yield Check(OK, f"no remote, so history is local; `{adding}` adds one")
        return
    try:
        remote.branches()
        if not standing.read_only:
            public.refuse_unless_confirmed(repo, remote.url)
        yield Check(OK, f"{remote.url} answers without a terminal")
    except Stopped as stopped:
        hint = stopped.hint
        if stopped.code == OFFLINE:
            moving = f"git -C {paths.for_shell(root)} remote set-url origin URL"
            hint = f"Check the network, or run `{moving}` if the repo has moved. Notes stay committed here."
        yield Check(FAILED, stopped.message, hint)


def _recall(place: ProjectStores, store: Store) -> Iterator[Check]:
    found = health.problems(place, store)
    for problem in found:
        status = FAILED if problem["code"] == health.FAILS else WARNING
        yield Check(status, problem["message"], problem["hint"])
    for problem in guard_faults.problems(store):
        yield Check(FAILED, problem["message"], problem["hint"])
    if not found:
        yield Check(OK, f"recall from the {store.name} store works")


def _picking(place: ProjectStores) -> Iterator[Check]:
    if place.settings["recall.ask_model"] and picking.trouble():
        fix = "Set `engine.command` to a command that works, or run `acc config set recall.ask_model false`."
        yield Check(WARNING, picking.trouble(), fix)


def examine(place: ProjectStores) -> list[Check]:
    steps: list[Callable[[], Iterator[Check]]] = [
        _tools,
        _folders,
        partial(_set_up, place),
        partial(_picking, place),
    ]
    host_names = wired_hosts() or [DEFAULT_HOST.name]
    steps += [partial(_host, HOSTS[name], place) for name in host_names]
    steps += [partial(_repo, place, root) for root in sync_status.pushed_roots(place)]
    steps += [partial(_recall, place, store) for store in place.routed]
    checks = []
    if not place.personal_root:
        checks.append(Check(FAILED, "There is no personal store yet.", "Run `acc install`."))
    for step in steps:
        try:
            checks.extend(step())
        except (AccError, OSError) as error:
            described = describe(error)
            checks.append(Check(FAILED, described.message, described.hint))
    return list({check.message: check for check in checks}.values())
