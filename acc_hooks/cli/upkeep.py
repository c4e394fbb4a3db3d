"""Commands that look after a store as a whole."""

import difflib
import shlex
from contextlib import ExitStack

import click

from acc_hooks import secrets
from acc_hooks.base import english, text
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report
from acc_hooks.hosts import locate_store
from acc_hooks.notes.frontmatter import split_list
from acc_hooks.notes.indexes import host_cap
from acc_hooks.stores import lookup
from acc_hooks.stores import verify as verifying
from acc_hooks.stores.tidying import tidy as tidying
from acc_hooks.sync.api import commit_apart
from acc_hooks.sync.past import undoable
from acc_hooks.sync.repo import Repo, short_id
from acc_hooks.system import paths
from acc_hooks.upkeep import expired, reminder, review, staleness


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


def _item_lines(items: list[review.Item], most: int) -> list[str]:
    lines = []
    for kind, (heading, remedy, _) in review.KINDS.items():
        own = [item for item in items if item.kind == kind]
        if not own:
            continue
        lines.append(f"{heading} ({len(own)})")
        if kind != "cues":
            lines += [
                f"  {' and '.join(item.paths)}: {item.detail}".removesuffix(": ") for item in own[:most]
            ]
        if kind != "cues" and own[most:]:
            lines.append(f"  and {len(own) - most} more")
        lines.append(f"  → {remedy}")
    return lines


@click.command(cls=Command)
@click.argument("domain", default="")
@click.option("--apply", is_flag=True, help="Split the indexes and unlist expired notes, in one commit.")
@output.limit_option(10, "The most of each kind.")
@caller.store_option
def tidy(domain: str, apply: bool, limit: int, name_of_store: str | None) -> None:
    """Find notes that clash, repeat or are out of date.

    It deletes no note. `/acc tidy` has the agent check each finding against the code. MEMORY.md and each index
    that is nearly full are split by topic, or only the index of DOMAIN. Without --apply that is shown as a diff.
    """
    place = caller.aimed_at(name_of_store)
    store = place.need_target()
    commit = None
    unlisted = []
    if apply:
        with undoable.tidying(place):
            unlisted = expired.unlist(store)
            plan = tidying.plan(store, domain)
            tidying.apply(store, plan)
        commit = short_id(Repo(store.root, place.settings).head())
    else:
        plan = tidying.plan(store, domain)
    withheld = place.withheld_in(store) if locate_store.is_run_by_agent() else set()
    items = [item for item in review.items(place, store) if withheld.isdisjoint(item.paths)]
    reminder.mark_done()
    diff = [
        line for path, after in plan.after.items() for line in _redacted_diff(path, plan.before[path], after)
    ]
    lines = _item_lines(items, limit) + ([] if apply else diff)
    for source in plan.split:
        lines += _split_lines(plan, source)
    is_applied = apply and bool(plan.after or unlisted)
    if is_applied:
        lines.append(f"Committed. `git -C {paths.tilde(store.root)} revert {commit}` undoes it.")
    elif plan.after:
        again = filter(None, ["acc", "tidy", domain, name_of_store and f"--store={name_of_store}", "--apply"])
        lines.append(f"`{shlex.join(again)}` does this.")
    elif apply or domain or any(item.kind == "index" for item in items):
        lines.append(f"Nothing in {plan.root} forms a topic to move.")
    result = {
        "applied": is_applied,
        "commit": commit if is_applied else None,
        "moved": plan.moved,
        "diff": text.from_lines(diff),
        "findings": items,
    }
    report(result, lines or ["Nothing needs tidying."])


@click.command(cls=Command)
@output.limit_option(20)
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
@click.argument("names", metavar="NOTE...", nargs=-1, required=True)
def verify(names: tuple[str, ...]) -> None:
    """Stamp notes as checked against the code today."""
    place = caller.here()
    by_file = [
        store
        for store in place.memories
        for name in names
        if paths.relative(paths.absolute(name), store.root)
    ]
    notes = [lookup.find(place.routed + by_file, name) for name in names]
    stamped = []
    lines = []
    with ExitStack() as stack:
        for root in sorted({found.store.root for found in notes if found.store.is_synced}):
            stack.enter_context(commit_apart(root, place.settings, "verify"))
        for found in notes:
            key, value = verifying.verify(found.store, found.note)
            stamped.append({"path": found.path, "file": found.file, key: value})
            lines.append(f"Stamped {found.path} with {key}: {value}.")
    report({**stamped[0], "notes": stamped}, lines)
