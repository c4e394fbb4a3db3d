"""`acc status`, which is also what a bare `acc` shows."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

import click

from acc_hooks.base import english
from acc_hooks.base.errors import Problem
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report
from acc_hooks.guards import guard_faults
from acc_hooks.hosts import launcher, wired
from acc_hooks.hosts.registry import HOSTS
from acc_hooks.recall.cache import health
from acc_hooks.recall.giving import ledger
from acc_hooks.session.starting import cut_indexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import answers
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.sync import state
from acc_hooks.sync import status as sync_status
from acc_hooks.sync.status import Standing
from acc_hooks.system import paths
from acc_hooks.upkeep import reminder


def diagnostics(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [output.diagnostic(p["code"], "error", p["path"], p["message"], p["hint"]) for p in problems]


def problem_lines(problems: list[Problem]) -> Iterator[str]:
    for problem in problems:
        yield f"  Problem: {problem['message']}"
        if problem["hint"]:
            yield f"    {problem['hint']}"


def left_out_lines(left_out: list[str]) -> Iterator[str]:
    if left_out:
        yield f"  Only on this machine, as ignored or an editor's: {english.abbreviated_list(left_out)}"


def _standing_lines(found: Standing) -> Iterator[str]:
    yield f"{found.name.capitalize()} store: {paths.tilde(found.store)} ({english.plural(found.notes, 'note')})"
    yield f"  Remote: {found.remote or 'none, so history is local'}"
    if found.last_sync:
        yield f"  Last sync: {english.ago(time.time() - found.last_sync)}"
    else:
        yield "  Last sync: never"
    if found.uncommitted:
        yield f"  Not committed yet: {english.abbreviated_list(found.uncommitted)}"
    if found.read_only:
        yield f"  Read-only: nothing is pushed. Only on this machine: {english.plural(found.unpushed, 'commit')}."
    if found.unpushed and not found.read_only:
        yield f"  Unpushed: {english.plural(found.unpushed, 'commit')}. {found.failure or 'No sync has run since.'}"
    elif found.failure and not found.problems:
        yield f"  The last attempt failed: {found.failure}"
    yield from left_out_lines(found.left_out)
    yield from problem_lines(found.problems)


def _destination_lines(place: ProjectStores) -> Iterator[str]:
    """Say where this project's notes go, if that is not the usual place."""
    store = place.lessons
    if store is None or store is place.personal or place.project is None:
        return
    if not store.is_for_one_project:
        yield f"What agents learn here goes to the {store.name} store."
    elif not store.note_paths():
        remedy = answers.remedy(place.destinations, place.project)
        yield f"Agents' notes on {place.project.name} stay on this machine. {remedy}"


def _other_problems(place: ProjectStores, known: list[Problem]) -> dict[str, list[Problem]]:
    """Find what is wrong beside the `known` problems of sync, by heading."""
    said = {each["message"] for each in known}
    found = {"Set-up": [each for each in sync_status.setup_problems(place) if each["message"] not in said]}
    reported = {each["path"] for each in known} - {""}
    for store in place.routed:
        in_recall = [each for each in health.problems(place, store) if each["path"] not in reported]
        found[f"Recall from the {store.name} store"] = in_recall
    found["Guards"] = [each for store in place.routed for each in guard_faults.problems(store)]
    found["Indexes"] = cut_indexes.problems(place)
    return {heading: problems for heading, problems in found.items() if problems}


def _next_step(place: ProjectStores, stores: list[Standing], problems: list[Problem]) -> str:
    """Choose the one thing that is most worth doing; "" if there is none."""
    wired_hosts = [host for host in HOSTS.values() if host.is_wired]
    if not place.personal or not wired_hosts or not launcher.is_present():
        return "`acc install` sets this machine up."
    for host in filter(wired.is_outdated, wired_hosts):
        return f"`acc install{launcher.host_option(host.name)}` gives {host.title} the hooks of this release."
    for problem in problems:
        if not state.is_notice(problem):
            return "Mend the first problem above."
    for waiting in WaitingStore.all_with_files():
        return f"Say where the notes on {waiting.project.name} go, as shown above."
    if not stores[0].remote:
        return "`acc install --remote URL` shares your notes between machines."
    if any(each.failure for each in stores):
        return "`acc doctor` tries the remote again, and says what to change."
    if any(each.remote and not each.read_only and (each.unpushed or each.uncommitted) for each in stores):
        return "`acc-sync` pushes what is waiting. So does the end of an agent's next turn."
    return reminder.advice(place.lessons or place.personal)


@click.command(cls=Command)
def status() -> None:
    """Show each store, what is waiting, and the next step."""
    place = caller.here()
    stores = [sync_status.standing(place, root) for root in sync_status.pushed_roots(place)]
    lines = [line for found in stores for line in _standing_lines(found)] or ["There is no store yet."]
    waiting = WaitingStore.all_with_files()
    lines += [answers.waiting_line(place.destinations, store) for store in waiting]
    lines += _destination_lines(place)
    problems = [problem for found in stores for problem in found.problems]
    for heading, others in _other_problems(place, problems).items():
        lines += [f"{heading}:", *problem_lines(others)]
        problems += others
    session = ledger.latest()
    if session:
        ago = english.ago(time.time() - session["at"])
        lines.append(
            f"The last session ({ago}) was given {session['chars']:,} characters. `acc why` lists them."
        )
    next_step = _next_step(place, stores, problems)
    if next_step:
        lines.append(f"Next: {next_step}")
    local = [
        {"project": each.project.name, "path": each.root, "notes": answers.note_count(each)}
        for each in waiting
    ]
    result = {"repos": stores, "waiting": local, "last_session": session, "next_step": next_step or None}
    report(result, lines, diagnostics(problems))
