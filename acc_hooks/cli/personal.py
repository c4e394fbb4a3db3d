"""Commands for the personal store."""

from __future__ import annotations

import difflib
import shlex
from typing import Any

import click

from acc_hooks.base import english, paths, text
from acc_hooks.cli import output
from acc_hooks.cli.output import Command, report
from acc_hooks.notes import host_cap, secrets
from acc_hooks.notes.frontmatter import split_list
from acc_hooks.notes.note import TYPES
from acc_hooks.recall import staleness
from acc_hooks.stores import lookup
from acc_hooks.stores import verify as verifying
from acc_hooks.stores.personal import tidy as tidying
from acc_hooks.stores.personal import write
from acc_hooks.sync import undoable


def as_list(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """An option may be repeated, or hold a comma-separated list."""
    return split_list(",".join(values))


@click.command(cls=Command)
@click.argument("body", metavar="[TEXT]", required=False)
@click.option("--name", default="", help="Its name. By default, the first words.")
@click.option("--description", default="", help="A short summary. By default, the first sentence.")
@click.option("--type", type=click.Choice(TYPES, case_sensitive=False), default="project", show_default=True)
@click.option("--domain", default="", help="A topic or project to file it under, made if need be.")
@click.option(
    "--paths",
    multiple=True,
    callback=as_list,
    metavar="GLOBS",
    help="Deliver it when such a file is touched.",
)
@click.option(
    "--keywords", multiple=True, callback=as_list, metavar="WORDS", help="Deliver it when a prompt has one."
)
@click.option("--force", is_flag=True, help="Write it even if another note says nearly the same.")
def remember(body: str | None, force: bool, **fields: Any) -> None:
    """Write one note and its index line.

    Without TEXT it reads standard input. The note is synced at the next stop, or by acc-sync.
    """
    place = output.here()
    path, index = write.remember(place, write.Draft(output.text_or_stdin(body), **fields), force=force)
    file = place.need_personal().file(path)
    report(
        {"path": path, "file": file, "index": index},
        [f"Wrote {paths.tilde(file)}, and listed it in {index}."],
    )


@click.command(cls=Command)
@click.argument("note")
def forget(note: str) -> None:
    """Remove a note and its index lines."""
    gone = undoable.forget(output.here(), note)
    if gone.indexes:
        lines = [f"Removed {gone.path} and its line in {', '.join(gone.indexes)}."]
    else:
        lines = [f"Removed {gone.path}."]
    if gone.linked_from:
        lines.append(f"These notes still link to it: {', '.join(gone.linked_from)}.")
    if gone.restorable:
        lines.append(f"`acc restore {gone.path}` brings it back.")
    report(gone, lines)


def _redacted_diff(path: str, before: str, after: str) -> list[str]:
    diff = difflib.unified_diff(
        text.to_lines(before), text.to_lines(after), f"a/{path}", f"b/{path}", lineterm=""
    )
    return [secrets.redacted(line) for line in diff]


def _split_lines(plan: tidying.Plan, source: str) -> list[str]:
    lines_before = len(text.to_lines(plan.before[source]))
    lines_after = len(text.to_lines(plan.after[source]))
    filled = plan.split[source]
    entries = english.plural(sum(plan.moved[path] for path in filled), "entry", "entries")
    moved = f"{entries} in {english.plural(len(filled), 'domain')}"
    lines = [f"{source}: {lines_before} lines become {lines_after}, with {moved}."]
    if host_cap.fullness(plan.after[source]) > 1:
        lines.append("It is still over the host's cap. What is left is prose, or notes that always apply.")
    return lines


@click.command(cls=Command)
@click.argument("domain", default="")
@click.option("--apply", is_flag=True, help="Make the change, in one commit.")
def tidy(domain: str, apply: bool) -> None:
    """Shrink long indexes by moving their lines into indexes by topic.

    It splits MEMORY.md and each domain's index that is nearly full, or only the index of DOMAIN. User notes and
    general feedback stay where they are. Without --apply it only shows the diff.
    """
    place = output.here()
    commit = None
    if apply:
        plan, commit = undoable.tidy_now(place, domain)
    else:
        plan = tidying.plan(place.need_personal(), domain)
    if not plan.after:
        report(
            {"applied": False, "moved": {}, "diff": ""}, [f"Nothing in {plan.root} forms a topic to move."]
        )
        return
    diff = []
    for path, after in plan.after.items():
        diff += _redacted_diff(path, plan.before[path], after)
    lines = []
    for source in plan.split:
        lines += _split_lines(plan, source)
    undo = f"Committed. `git -C {paths.tilde(place.personal_root)} revert {commit}` undoes it."
    result = {"applied": apply, "commit": commit, "moved": plan.moved, "diff": text.from_lines(diff)}
    if apply:
        report(result, [*lines, undo])
    else:
        again = shlex.join(filter(None, ["acc", "tidy", domain, "--apply"]))
        report(result, [*diff, "", *lines, f"`{again}` does this."])


@click.command(cls=Command)
@click.option(
    "--limit", "-n", default=20, type=click.IntRange(1), show_default=True, help="The most to show."
)
def stale(limit: int) -> None:
    """List the notes most in need of a look, and why.

    Run it inside a project to have the files that notes cite checked too.
    """
    found = staleness.stale(output.here())
    lines = [f"{paths.tilde(note.file)}: {'; '.join(note.reasons)}" for note in found[:limit]]
    if len(found) > limit:
        lines.append(f"and {len(found) - limit} more")
    if found:
        lines.append("Check each against the code, then `acc verify NOTE` or `acc forget NOTE`.")
    else:
        lines.append("No note looks stale.")
    report({"notes": found[:limit]}, lines, truncated=len(found) > limit)


@click.command(cls=Command)
@click.argument("note")
def verify(note: str) -> None:
    """Stamp a note as checked against the code today."""
    found = lookup.find(output.here().routed, note)
    key, value = verifying.verify(found.store, found.note)
    report(
        {"path": found.path, "file": found.file, key: value}, [f"Stamped {found.path} with {key}: {value}."]
    )
