"""`acc enrich`."""

import shlex

import click

from acc_hooks.base import english
from acc_hooks.base.errors import AccError
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report
from acc_hooks.recall.cache import lookups
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.lookup import Outlines
from acc_hooks.stores.memory import enrich as enriching
from acc_hooks.sync import api as sync_api
from acc_hooks.sync.api import commit_apart
from acc_hooks.sync.repo import Repo, short_id
from acc_hooks.system import paths
from acc_hooks.upkeep import lacking_cues
from acc_hooks.user.config import Settings


def _chosen(place: ProjectStores, names: tuple[str, ...]) -> tuple[enriching.Enrichment, dict[str, str]]:
    """Choose the notes to enrich. Returns also the reason for each that is passed over and should be mentioned."""
    store = place.need_target()
    named = None
    if names:
        outlines = Outlines(store, lookups.outlines(store))
        named = list({note.path: note for note in map(outlines.note, names)}.values())
    found = lacking_cues.find(place, store, named)
    lacking = found.notes + found.without_globs
    skipped = {note.path: "it has cues" for note in named or [] if note not in lacking}
    skipped |= sync_api.staying(store.root, place.settings, [note.path for note in lacking])
    skipped |= {note.path: reason for note in lacking if (reason := enriching.obstacle(note))}
    sendable = [note for note in lacking if note.path not in skipped]
    return enriching.Enrichment(store, sendable, found.in_project, found.project_files), skipped


def _ask_model(work: enriching.Enrichment, settings: Settings) -> int:
    """Send the batches to the model, and return the number of calls."""
    console = output.console()
    batches = work.batches()
    count = sum(map(len, batches))
    plan = (
        f"Asking the model about {english.plural(count, 'note')}, in {english.plural(len(batches), 'call')}."
    )
    if count < len(work.notes):
        earlier = english.plural(len(work.notes) - count, "note")
        plan = f"Using an earlier run's proposals for {earlier}. {plan if batches else 'No call is needed.'}"
    console.show(plan)
    for number, batch in enumerate(batches, 1):
        click.echo(f"Call {number} of {len(batches)}", err=True)
        try:
            work.ask(settings, batch)
        except AccError as error:
            if number == 1:
                raise
            raise AccError(
                error.message, f"{error.hint} Running this again goes on from call {number}."
            ) from None
    return len(batches)


@click.command(cls=Command)
@click.argument("names", metavar="[NOTE]...", nargs=-1)
@click.option("--apply", is_flag=True, help="Write the cues, in one commit.")
@click.option("--again", is_flag=True, help="Ask again, in place of using an earlier run's proposals.")
@caller.store_option
def enrich(names: tuple[str, ...], apply: bool, again: bool, name_of_store: str | None) -> None:
    """Have a model write the cues that notes lack.

    Inside a project, the cues include globs for its files.
    It may also propose commands and paths that a note names, but never a guard.

    It sends the start of each note to `engine.command`, and never one that is encrypted or may not be pushed.
    Without --apply it only shows the proposals, which are kept for the next run.
    """
    place = caller.aimed_at(name_of_store)
    store = place.need_target()
    work, skipped = _chosen(place, names)
    notes = work.notes
    if again:
        work.discard()
    calls = _ask_model(work, place.settings) if notes else 0
    proposals = work.proposals()
    lines = []
    for path, proposal in proposals.items():
        lines.append(f"{path}: {'; '.join(proposal['cues'])}")
        lines += [f"  {key}: {', '.join(values)}" for key, values in proposal.items() if key != "cues"]
    for note in notes:
        if note.path not in proposals and not note.cues:
            skipped[note.path] = "the model gave no cues for it. `--again` asks once more"
    written: list[str] = []
    commit = None
    if not proposals:
        ending = "There is nothing to write." if notes else "No note needs cues."
    elif apply:
        dates = lookups.dates(store)
        with commit_apart(store.root, place.settings, "enrich") as outcome:
            outcome.raise_if_failed()
            written += work.apply(dates)
        outcome.raise_if_failed()
        commit = short_id(Repo(store.root, place.settings).head())
        skipped |= {path: "it changed meanwhile" for path in proposals if path not in written}
        ending = f"Wrote cues into {english.plural(len(written), 'note')}."
        if written:
            ending += f" `git -C {paths.tilde(store.root)} revert {commit}` undoes it."
    else:
        chosen = [f"--store={name_of_store}"] if name_of_store else []
        ending = f"`{shlex.join(['acc', 'enrich', *names, *chosen, '--apply'])}` writes these, with no further call."
    lines += [f"Skipped {path}: {reason}." for path, reason in skipped.items()]
    result = {
        "applied": bool(written),
        "commit": commit,
        "calls": calls,
        "proposals": proposals,
        "skipped": skipped,
    }
    report(result, [*lines, ending])
