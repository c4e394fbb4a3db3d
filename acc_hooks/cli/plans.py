"""Commands for the plans repo."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import click

from acc_hooks import secrets
from acc_hooks.base.errors import AccError
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import report
from acc_hooks.cli.setup import report_changes
from acc_hooks.notes.note import Note
from acc_hooks.setup import owners, repos
from acc_hooks.stores.base import Store
from acc_hooks.stores.folder import Skipped
from acc_hooks.stores.plans import keys, listing, trackers, write
from acc_hooks.stores.plans.tickets import Ticket
from acc_hooks.system import paths


@contextmanager
def _writing(wanted: list[str]) -> Iterator[Store]:
    """The plans, with the source of these tickets recorded. A sync in between could clear the first record."""
    place = caller.here()
    store = place.need_plans()
    existing = write.paths_by_key(store)
    written = [existing.get(key) or keys.path_of(key) for key in map(keys.checked, wanted)]
    place.record_writes(store, written)
    yield store
    place.record_writes(store, written)


@click.group(cls=output.Group)
def plan() -> None:
    """Tickets as files, in a repo that is synced like memory."""


@plan.command()
@click.option("--remote", default="", metavar="URL", help="A private git remote to clone or join.")
@click.option(
    "--dir",
    "folder",
    default="",
    metavar="DIR",
    type=click.Path(),
    help="By default, beside the personal store.",
)
def init(remote: str, folder: str) -> None:
    """Create, clone or adopt the plans repo."""
    console = output.console()
    root = owners.add_plans(caller.here().personal_root, folder, remote, console)
    outcome = repos.sync_now(root, console)
    report_changes(
        console, {"path": root, "remote": outcome.remote}, [f"Your plans are in {paths.tilde(root)}."]
    )


@plan.command()
@click.argument("key")
@click.option("--summary", default="", help="One line. By default, the key.")
@click.option(
    "--type", "kind", default="task", show_default=True, help="Any word, such as story, bug or epic."
)
@click.option("--epic", default="", metavar="KEY", help="The epic that it belongs to.")
def new(key: str, summary: str, kind: str, epic: str) -> None:
    """Create a ticket from the template, and print its path."""
    with _writing([key]) as store:
        path = write.new(
            store, key, {"summary": summary or key.upper(), "type": kind, "status": "todo", "epic": epic}
        )
    report({"key": key.upper(), "path": path, "file": store.file(path)}, [store.file(path)])


@plan.command("list")
@click.option("--board", default="", help="Only this board.")
@click.option("--status", default="", help="Only this status.")
@click.option("--epic", default="", metavar="KEY", help="Only this epic's tickets.")
@click.option("--ready", is_flag=True, help="Leave out what is done or blocked.")
def list_(**filters: Any) -> None:
    """List tickets, one short line each."""
    rows = listing.rows(caller.here().need_plans(), **filters)
    cells = []
    for row in rows:
        fields = [row[name] or "-" for name in ("key", "status", "type", "priority", "epic")]
        cells.append([*fields, f"{row['done']}/{row['total']}", row["summary"]])
    report({"tickets": rows}, output.table(cells) or ["There are no such tickets."])


@plan.command()
@click.argument("key")
@click.option(
    "--section", "headings", multiple=True, metavar="HEADING", help="Only sections whose title starts so."
)
def show(key: str, headings: tuple[str, ...]) -> None:
    """Print a ticket, or some of its sections."""
    store = caller.here().need_plans()
    path = write.need_ticket(store, key)
    try:
        ticket = Ticket(Note(path, secrets.redacted(store.source(path))))
    except Skipped as reason:
        raise AccError(f"{path} is not read, because {reason}.") from None
    contents = ticket.note.source
    if headings:
        contents = ticket.sections_starting(headings)
    report(
        {
            "key": ticket.key,
            "path": path,
            "file": store.file(path),
            "fields": ticket.note.values,
            "contents": contents,
        }
    )
    output.quote(contents)


@plan.command("set")
@click.argument("key")
@click.argument("pairs", nargs=-1, required=True, metavar="FIELD=VALUE...")
def set_(key: str, pairs: tuple[str, ...]) -> None:
    """Edit frontmatter fields. An empty value removes one."""
    if not all("=" in pair for pair in pairs):
        raise click.UsageError("Give each field as FIELD=VALUE.")
    typed = dict(pair.split("=", 1) for pair in pairs)
    with _writing([key]) as store:
        path, changed = write.set_fields(store, key, typed)
    said = f"Updated {path}." if changed else f"No change to {path}."
    report({"key": key.upper(), "path": path, "changed": changed}, [said])


@plan.command("import")
@click.argument("source", metavar="FILE|-", type=click.File("rb"))
@click.option("--board", default="", help="The key prefix for GitHub issues. By default, the repo's name.")
def import_(source: BinaryIO, board: str) -> None:
    """Create and refresh tickets from a tracker's JSON.

    It takes a Jira issue search, or the output of `gh issue list --json`. A written plan is never touched.
    """
    caller.here().need_plans()
    issues, warning = trackers.parse(source.read(), board)
    with _writing([issue.key for issue in issues]) as store:
        done = trackers.merge_into(store, issues)
    counts = f"Created {len(done.created)}, updated {len(done.updated)}, unchanged {len(done.unchanged)}."
    warnings = [output.diagnostic("partial", "warning", "", warning)] if warning else []
    report(done, filter(None, [counts, warning]), warnings, truncated=bool(warning))
