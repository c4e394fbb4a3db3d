"""Sync commands. `main` is `acc-sync`."""

import os
import time
from collections.abc import Iterator
from typing import Literal

import click

from acc_hooks.base import english, text
from acc_hooks.base.errors import AccError, Problem
from acc_hooks.cli import status
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report
from acc_hooks.sync import api as sync_api
from acc_hooks.sync import status as sync_status
from acc_hooks.sync.past.restore import restore_file, restore_held, restore_missing
from acc_hooks.sync.remote import OFFLINE
from acc_hooks.system import paths
from acc_hooks.user import copies

_DESCRIPTION_CHARS = 60


def _outcome_lines(outcome: sync_api.Outcome) -> Iterator[str]:
    dry = outcome.status == "dry-run"
    but = " apart from what follows" if outcome.problems else ""
    summaries = {
        "synced": f"in step with {outcome.remote}{but}",
        "local": f"no remote, so history is local{but}",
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
    yield from status.left_out_lines(outcome.left_out)
    yield from status.problem_lines(outcome.problems)


@click.command(cls=Command, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--strict", is_flag=True, help="Exit 1 unless everything was synced.")
@click.option("--dry-run", is_flag=True, help="Say what would be committed, withheld and pushed.")
@click.option("--allow-deletes", is_flag=True, help="Sync the deletions that are withheld.")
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
    report({"ok": is_ok, "repos": outcomes}, lines, status.diagnostics(problems))
    raise click.exceptions.Exit(int(strict and not is_ok))


main = sync


@click.command(cls=Command)
@click.argument("note", required=False)
@output.limit_option(30)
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
    """Bring back a deleted or earlier note, or withheld deletions.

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
        said = "No deletions are withheld."
    lines = [said]
    gone = [] if restored or revision else [file for file in copies.originals() if not os.path.lexists(file)]
    if gone:
        lines.append(
            f"`acc restore FILE` brings these back from a copy: {english.abbreviated_list(map(paths.tilde, gone))}"
        )
    report({"restored": restored, "from": revision or None}, lines)
