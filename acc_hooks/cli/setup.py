"""Set-up commands."""

import os
import shlex
import sys
import time
from typing import Any

import click

from acc_hooks.base import english
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report, say
from acc_hooks.hosts import locate_store
from acc_hooks.hosts.registry import DEFAULT_HOST, HOSTS
from acc_hooks.setup import doctor as checks
from acc_hooks.setup import install as installing
from acc_hooks.setup import owners, repos
from acc_hooks.setup import uninstall as uninstalling
from acc_hooks.setup.console import Console
from acc_hooks.setup.imports import destinations, old_memories
from acc_hooks.setup.imports import write_back as writing_back
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.system import files, log, paths
from acc_hooks.user import config

_WORDS_AFTER_VERB = {"list": 0, "get": 1, "set": 2}
_RECENT_LOG_LINES = 8
_STATUS_COLUMN_CHARS = 7
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
_exclude = click.option(
    "--exclude",
    multiple=True,
    metavar="PROJECT",
    help="Leave out a project's old memories, by its name, path or repo.",
)
_HOST = click.Choice(list(HOSTS), case_sensitive=False)


def report_changes(
    console: Console, result: dict[str, Any], lines: list[str], *, refused: bool = False
) -> None:
    """Exits 1 if a step was impossible, or the remote `refused` us."""
    warnings = (output.diagnostic("setup", "warning", "", message) for message in console.warnings)
    left = [f"Still to do: {aim}." for aim in console.undone]
    outcome = {"dry_run": console.dry_run, "changes": console.changes, "undone": console.undone}
    report(result | outcome, lines + left, warnings)
    if refused or console.undone:
        raise click.exceptions.Exit(1)


@click.command(cls=Command)
@click.option("--remote", default="", metavar="URL", help="A private git remote to clone or join.")
@click.option(
    "--repos",
    multiple=True,
    metavar="PATTERN",
    help="Sync these projects' notes with the personal store, such as 'acme/*', or '*' for all. Repeatable.",
)
@click.option("--store", default="", metavar="DIR", type=click.Path(), help="The folder for the notes.")
@click.option(
    "--host", "hosts", multiple=True, type=_HOST, help="The agent to set up, by default claude. Repeatable."
)
@click.option("--no-import", is_flag=True, help="Do not copy in Claude Code's per-project memories.")
@_exclude
@click.option("--replace-hook", is_flag=True, help="Disable a hand-written hook that runs git on the store.")
@click.option(
    "--confirm-repo", is_flag=True, help="Sync the repo around the store although it holds other files."
)
@click.option("--read-only/--no-read-only", default=None, help="Recall and pull, but never push.")
@_dry_run
def install(hosts: tuple[str, ...], no_import: bool, dry_run: bool, **options: Any) -> None:
    """Set this machine up: the store, its remote, and the hooks.

    With no options it adopts your autoMemoryDirectory, or creates a store. A second run changes nothing.
    """
    if options["repos"] and not dry_run:
        caller.need_users_word()
    console = output.console(dry_run=dry_run)
    done = installing.install(
        installing.Request(hosts or (DEFAULT_HOST.name,), imports=not no_import, **options), console
    )
    if not done.remote:
        where = "with local history. `acc install --remote URL` shares them"
    elif done.failure:
        where = f"not yet in step with {done.remote}"
    else:
        where = f"synced with {done.remote}"
    lines = []
    if not console.changes and not console.undone:
        lines.append("Nothing to change.")
    if not dry_run:
        lines.append(f"Your notes are in {paths.tilde(done.store)}, {where}.")
    report_changes(console, vars(done), lines, refused=done.refused)


def _where_the_rest_stays(place: ProjectStores) -> list[str]:
    lines = []
    for store in place.memories:
        if store.may_be_shared:
            lines.append(f"The notes of the store {store.name} stay in {paths.tilde(store.root)}.")
    for waiting in WaitingStore.all_with_files():
        lines.append(
            f"The notes on {waiting.project.name}, which no remote has, stay in {paths.tilde(waiting.root)}."
        )
    if place.plans_root:
        lines.append(f"Your plans stay in {paths.tilde(place.plans_root)}.")
    return lines


@click.command(cls=Command)
@click.option("--host", "hosts", multiple=True, type=_HOST, help="Only this agent. Repeatable.")
@click.option(
    "--write-back",
    is_flag=True,
    help="Copy the notes to Claude Code's per-project folders, and have it use those.",
)
@_dry_run
def uninstall(hosts: tuple[str, ...], write_back: bool, dry_run: bool) -> None:
    """Remove the hooks, skills and links. The notes stay."""
    if write_back and hosts and DEFAULT_HOST.name not in hosts:
        raise click.UsageError(f"--write-back is for --host {DEFAULT_HOST.name}.")
    if not dry_run:
        caller.need_users_word()
    console = output.console(dry_run=dry_run)
    place = caller.here()
    program = shlex.quote(os.path.realpath(sys.argv[0]))  # now, while the link that ran us is still there
    if write_back:
        writing_back.run(place, console)
    uninstalling.uninstall(hosts, console)
    lines = []
    if not console.changes and not console.undone:
        lines.append("Nothing to remove.")
    if place.personal_root:
        lines.append(f"Your notes stay in {paths.tilde(place.personal_root)}.")
    is_still_used = locate_store.named_by_host() and not write_back
    if is_still_used and (not hosts or DEFAULT_HOST.name in hosts):
        lines.append(
            f"autoMemoryDirectory is left as it is, so {DEFAULT_HOST.title} still loads MEMORY.md, but no project's "
            f"own index. To give those back to it, run: {program} uninstall --write-back"
        )
    lines += _where_the_rest_stays(place)
    report_changes(console, {"store": place.personal_root}, lines)


@click.command("import", cls=Command)
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path())
@_exclude
@click.option("--store", "name_of_store", metavar="NAME", help="For the projects that no store claims.")
@_dry_run
def import_(folder: str | None, exclude: tuple[str, ...], name_of_store: str | None, dry_run: bool) -> None:
    """Copy per-project memories into the store.

    DIR is a Claude Code config folder, by default yours, or one folder of notes. Each project becomes a
    domain, in the store that claims it or the personal one. The originals stay, and nothing is imported twice.
    """
    console = output.console(dry_run=dry_run)
    place = caller.here()
    default = place.memory_named(name_of_store) if name_of_store else place.need_personal()
    if name_of_store and not dry_run:
        caller.need_users_word()
    memories = old_memories.find(paths.absolute(folder or DEFAULT_HOST.folder))
    imported = destinations.import_all(
        place, default, memories, exclude, console, is_chosen=bool(name_of_store)
    )
    projects = []
    for store, batches in imported:
        if not dry_run:
            repos.sync_now(store.root, console)
        projects += [
            {"domain": b.domain, "from": b.memory.folder, "notes": b.notes, "store": store.name}
            for b in batches
        ]
    if any(store.is_for_one_project for store, _ in imported) and not dry_run:
        owners.report_waiting(place.personal_root, console)
    lines = []
    if not projects:
        lines.append("There is nothing new to import.")
    report_changes(console, {"projects": projects}, lines)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:g}"
    return str(value)


def _complete_config(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [word for word in (*_WORDS_AFTER_VERB, *config.SETTINGS) if word.startswith(typed)]


def _without_verb(words: tuple[str, ...]) -> tuple[str, ...]:
    """Drop the optional verb. The number of words tells which is meant."""
    if words and words[0] in _WORDS_AFTER_VERB:
        if len(words) - 1 == _WORDS_AFTER_VERB[words[0]]:
            return words[1:]
    elif len(words) in _WORDS_AFTER_VERB.values():
        return words
    raise click.UsageError("Use `list`, `get KEY` or `set KEY VALUE`.")


def _current_settings() -> dict[str, object]:
    values, problems = config.read()
    for problem in problems:
        click.echo(f"Warning: {problem.message}", err=True)
    return {key: value for key, value in values.items() if key in config.SETTINGS}


@click.command("config", cls=Command)
@click.argument(
    "words", nargs=-1, metavar="[list | get KEY | set KEY VALUE]", shell_complete=_complete_config
)
def config_(words: tuple[str, ...]) -> None:
    """List, get or set your settings."""
    match _without_verb(words):
        case (given, text):
            key = config.known(given)
            if key == "plans.claim":
                caller.need_users_word()
            value = config.store(key, text)
            report({key: value}, [f"{key} = {_shown(value)}"])
        case (given,):
            key = config.known(given)
            value = _current_settings()[key]
            report({key: value}, [_shown(value)])
        case _:
            values = _current_settings()
            rows = []
            for key, current in values.items():
                _default, meaning = config.SETTINGS[key]
                rows.append((f"{key} = {_shown(current)}", f"# {meaning}"))
            report(values, output.table(rows))


@click.command(cls=Command)
def doctor() -> None:
    """Check git, the settings, the hooks and the remote."""
    found = checks.examine(caller.here())
    for check in found:
        said = check.message
        if check.fix:
            said += f"\n        Fix: {check.fix}"
        say(said, check.status.ljust(_STATUS_COLUMN_CHARS))
    recent = log.tail(_RECENT_LOG_LINES)
    lines = []
    has_failed = any(check.status == checks.FAILED for check in found)
    if recent and has_failed:
        lines = [f"\nThe latest in {paths.tilde(log.path())}:", *(f"  {line}" for line in recent)]
    elif recent:
        ago = english.ago(time.time() - files.mtime(log.path()))
        lines = [f"\nPast failures are in {paths.tilde(log.path())}, the latest from {ago}."]
    report({"checks": found, "log": recent}, lines)
    raise click.exceptions.Exit(int(has_failed))
