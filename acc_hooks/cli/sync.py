"""Sync commands. `main` is `acc-sync`."""

import os
import time
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import click

from acc_hooks.base import english, text
from acc_hooks.base.errors import AccError, Problem
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report
from acc_hooks.recall.cache import health
from acc_hooks.recall.giving import ledger
from acc_hooks.session.starting import cut_indexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import answers
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.sync import api as sync_api
from acc_hooks.sync import status as sync_status
from acc_hooks.sync.past.restore import restore_file, restore_held, restore_missing
from acc_hooks.sync.remote import OFFLINE
from acc_hooks.system import paths
from acc_hooks.user import copies

_MOST_LISTED = 8
_DESCRIPTION_CHARS = 60


def _diagnostics(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [output.diagnostic(p["code"], "error", p["path"], p["message"], p["hint"]) for p in problems]


def _problem_lines(problems: list[Problem]) -> Iterator[str]:
    for problem in problems:
        yield f"  Problem: {problem['message']}"
        if problem["hint"]:
            yield f"    {problem['hint']}"


def _left_out_lines(left_out: list[str]) -> Iterator[str]:
    if left_out:
        yield f"  Only on this machine, as ignored or an editor's: {english.abbreviated_list(left_out)}"


def _outcome_lines(outcome: sync_api.Outcome) -> Iterator[str]:
    dry = outcome.status == "dry-run"
    held = " apart from what follows" if outcome.problems else ""
    summaries = {
        "synced": f"in step with {outcome.remote}{held}",
        "local": f"no remote, so history is local{held}",
        "dry-run": "a dry run, without the network",
        OFFLINE: f"offline. {outcome.failure}",
    }
    yield f"{paths.tilde(outcome.store)}: {summaries.get(outcome.status, 'not synced')}"
    if outcome.committed:
        changes = english.abbreviated_list(f"{path} ({action})" for path, action in outcome.committed.items())
        label = "Would commit" if dry else "Committed"
        yield f"  {label}: {changes}"
    if outcome.pulled:
        gone = {path for path in outcome.pulled if not os.path.lexists(os.path.join(outcome.store, path))}
        arrivals = (f"{path} (deleted)" if path in gone else path for path in outcome.pulled)
        yield f"  Pulled: {english.abbreviated_list(arrivals)}"
    if outcome.pushed:
        yield f"  Pushed: {english.plural(outcome.pushed, 'commit')}"
    if outcome.unpushed:
        label = "Would push" if dry else "Not pushed yet, but safe here"
        if outcome.read_only:
            label = "Read-only, so kept on this machine"
        yield f"  {label}: {english.plural(outcome.unpushed, 'commit')}"
    yield from _left_out_lines(outcome.left_out)
    yield from _problem_lines(outcome.problems)


@click.command(cls=Command, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--strict", is_flag=True, help="Exit 1 unless everything was synced.")
@click.option("--dry-run", is_flag=True, help="Say what would be committed, held and pushed.")
@click.option("--allow-deletes", is_flag=True, help="Sync the deletions that are being held.")
@click.option("--allow-public", is_flag=True, help="Push to a remote that anyone can read, from now on.")
def sync(strict: bool, dry_run: bool, allow_deletes: bool, allow_public: bool) -> None:
    """Commit, rebase and push now. The same as acc-sync.

    It exits 0 whatever happens, unless given --strict.
    """
    try:
        place = caller.here()
        if dry_run:
            outcomes = [
                sync_api.preview(root, place.settings, allow_deletes=allow_deletes)
                for root in sync_status.roots(place)
            ]
        else:
            deletes: Literal["allow", "hold"] = "allow" if allow_deletes else "hold"
            if allow_public:
                caller.need_users_word()
            options = sync_api.Options(output.has_terminal(), deletes, allow_public=allow_public)
            outcomes = sync_status.sync_all(place, options)
    except (AccError, OSError) as error:
        output.show_error(error)
        raise click.exceptions.Exit(int(strict)) from None
    outcomes = [outcome for outcome in outcomes if outcome.store in sync_status.pushed_roots(place)]
    is_ok = all(outcome.ok for outcome in outcomes)
    lines: list[str] = []
    problems: list[Problem] = []
    for outcome in outcomes:
        lines += _outcome_lines(outcome)
        problems += outcome.problems
    report({"ok": is_ok, "repos": outcomes}, lines, _diagnostics(problems))
    raise click.exceptions.Exit(int(strict and not is_ok))


main = sync


def _standing_lines(found: sync_status.Standing) -> Iterator[str]:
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
    elif not found.uncommitted and not found.problems:
        yield "  Nothing in it is waiting."
    yield from _left_out_lines(found.left_out)
    yield from _problem_lines(found.problems)


def _destination_lines(place: ProjectStores, waiting: list[WaitingStore]) -> list[str]:
    """The notes that stay on this machine, and where those of this project go if that is not the usual place."""
    lines = [answers.waiting_line(place.destinations, store) for store in waiting]
    store = place.lessons
    if store is None or store is place.personal or place.project is None:
        return lines
    if not store.is_for_one_project:
        lines.append(f"What agents learn here goes to the {store.name} store.")
    elif not store.note_paths():
        remedy = answers.remedy(place.destinations, place.project)
        lines.append(f"Notes on {place.project.name} stay on this machine. {remedy}")
    return lines


def _paths_with_problems(stores: list[sync_status.Standing], root: str) -> set[str]:
    named: set[str] = set()
    for found in stores:
        if found.store == root:
            named.update(problem["path"] for problem in found.problems if problem["path"])
    return named


@click.command(cls=Command)
def status() -> None:
    """Show each store, its remote, and what is waiting and why."""
    place = caller.here()
    stores = [sync_status.standing(place, root) for root in sync_status.pushed_roots(place)]
    lines: list[str] = []
    troubles: list[Problem] = []
    for found in stores:
        lines += _standing_lines(found)
        troubles += found.problems
    if not stores:
        lines.append("There is no store yet. Run `acc install`.")
    waiting = WaitingStore.all_with_files()
    lines += _destination_lines(place, waiting)
    of_setup = [each for each in sync_status.setup_problems(place) if each not in troubles]
    if of_setup:
        lines += ["Set-up:", *_problem_lines(of_setup)]
        troubles += of_setup
    for store in place.routed:
        reported = _paths_with_problems(stores, store.root)
        in_recall = [trouble for trouble in health.problems(place, store) if trouble["path"] not in reported]
        if in_recall:
            lines.append(f"Recall from the {store.name} store:")
            lines += _problem_lines(in_recall)
            troubles += in_recall
    too_long = cut_indexes.problems(place)
    if too_long:
        lines.append("Indexes:")
        lines += _problem_lines(too_long)
        troubles += too_long
    session = None
    latest = ledger.latest()
    if latest:
        when, given = latest
        session = {"at": when, "chars": sum(item["chars"] for item in given), "given": given}
        lines.append(
            f"Last session ({english.ago(time.time() - when)}) was given {session['chars']:,} characters:"
        )
        rows = [
            (
                f"  {item['chars']:>6,}",
                paths.tilde(item["path"]) if os.path.isabs(item["path"]) else item["path"],
                item["why"],
            )
            for item in given[-_MOST_LISTED:]
        ]
        lines += output.table(rows)
        if len(given) > len(rows):
            lines.append(f"  and {len(given) - len(rows)} earlier")
    local = [
        {"project": each.project.name, "path": each.root, "notes": answers.note_count(each)}
        for each in waiting
    ]
    report({"repos": stores, "waiting": local, "last_session": session}, lines, _diagnostics(troubles))


@click.command(cls=Command)
@click.argument("note", required=False)
@click.option(
    "--limit", "-n", default=30, type=click.IntRange(1), show_default=True, help="The most to show."
)
@click.option("--store", "kinds", multiple=True, type=caller.StoreName(), help="Only this store. Repeatable.")
def log(note: str | None, limit: int, kinds: tuple[str, ...]) -> None:
    """Show what was learned, changed and forgotten, and where."""
    place = caller.here()
    events = sync_status.activity(place, note or "", limit + 1, kinds)
    rows = []
    for event in events[:limit]:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(event["time"]))
        description = text.one_line(event["description"], _DESCRIPTION_CHARS)
        who = event["machine"]
        path = event["path"]
        if event["store"] in place.settings["stores"]:
            path = f"{event['store']}:{path}"
            who = who if event["author"] == who else f"{event['author']} on {who}"
        rows.append((when, event["revision"], who, event["action"], path, description))
    report(
        {"events": events[:limit]},
        output.table(rows) or ["No note has been committed yet."],
        truncated=len(events) > limit,
    )


@click.command(cls=Command)
@click.argument("note", required=False)
@click.option(
    "--from", "revision", default="", metavar="REV", help="The revision to take it from. See `acc log NOTE`."
)
def restore(note: str | None, revision: str) -> None:
    """Bring back a deleted or earlier note, or held deletions.

    A note comes back with its index line, from a commit or from the copy that was kept when we replaced or
    deleted it. What it replaces is saved first, so this can be undone too.
    With --from and no NOTE, every note of that revision that is missing now comes back.
    """
    place = caller.here()
    if note:
        file = sync_status.file_called(place, note, revision)
        revision = restore_file(place, file, revision)
        store = place.holder_of(file)
        restored = [(paths.relative(file, store.root) if store else None) or paths.tilde(file)]
    elif revision:
        holders = [repo for repo in sync_status.repos(place) if repo.git.commit_id(revision)]
        if not holders:
            raise AccError(f"There is no revision {revision}.", "`acc log` lists them.")
        restored = restore_missing(holders[0], revision)
    else:
        restored = []
        for repo in sync_status.repos(place, terminal=output.has_terminal()):
            restored += restore_held(repo)
    if restored and revision:
        said = f"Restored {english.abbreviated_list(restored)} from {revision}."
    elif restored:
        said = f"Restored {english.abbreviated_list(restored)}."
    elif revision:
        said = "No note is missing."
    else:
        said = "No deletions are held."
    lines = [said]
    gone = [] if restored or revision else [file for file in copies.originals() if not os.path.lexists(file)]
    if gone:
        lines.append(
            f"`acc restore FILE` brings these back from a copy: {english.abbreviated_list(map(paths.tilde, gone))}"
        )
    report({"restored": restored, "from": revision or None}, lines)
