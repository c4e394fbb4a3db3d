"""Commands that look after the personal store as a whole."""

import difflib
import shlex

import click

from acc_hooks import secrets
from acc_hooks.base import english, text
from acc_hooks.cli.common import caller
from acc_hooks.cli.common.output import Command, report
from acc_hooks.notes.frontmatter import split_list
from acc_hooks.notes.indexes import host_cap
from acc_hooks.recall import staleness
from acc_hooks.stores import lookup
from acc_hooks.stores import verify as verifying
from acc_hooks.stores.tidying import tidy as tidying
from acc_hooks.sync.past import undoable
from acc_hooks.system import paths


def as_list(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """Parse an option that may be repeated, or hold a comma-separated list."""
    return split_list(",".join(values))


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
@caller.store_option
def tidy(domain: str, apply: bool, name_of_store: str | None) -> None:
    """Shrink long indexes by moving their lines into indexes by topic.

    It splits MEMORY.md and each domain's index that is nearly full, or only the index of DOMAIN. User notes and
    general feedback stay where they are. Without --apply it only shows the diff.
    """
    place = caller.aimed_at(name_of_store)
    commit = None
    if apply:
        plan, commit = undoable.tidy_now(place, domain)
    else:
        plan = tidying.plan(place.need_target(), domain)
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
    undo = f"Committed. `git -C {paths.tilde(place.need_target().root)} revert {commit}` undoes it."
    result = {"applied": apply, "commit": commit, "moved": plan.moved, "diff": text.from_lines(diff)}
    if apply:
        report(result, [*lines, undo])
    else:
        again = shlex.join(
            filter(None, ["acc", "tidy", domain, name_of_store and f"--store={name_of_store}", "--apply"])
        )
        report(result, [*diff, "", *lines, f"`{again}` does this."])


@click.command(cls=Command)
@click.option(
    "--limit", "-n", default=20, type=click.IntRange(1), show_default=True, help="The most to show."
)
def stale(limit: int) -> None:
    """List the notes most in need of a look, and why.

    Run it inside a project to have the files that notes cite checked too.
    """
    found = staleness.stale(caller.here())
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
    place = caller.here()
    by_file = [store for store in place.memories if paths.relative(paths.absolute(note), store.root)]
    found = lookup.find(place.routed + by_file, note)
    key, value = verifying.verify(found.store, found.note)
    report(
        {"path": found.path, "file": found.file, key: value}, [f"Stamped {found.path} with {key}: {value}."]
    )
