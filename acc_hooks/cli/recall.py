"""Recall commands."""

import os
import time

import click

from acc_hooks.base import english, text
from acc_hooks.base.budget import utf16_length
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report, say
from acc_hooks.guards import matching
from acc_hooks.hosts import locate_store
from acc_hooks.hosts.base import CAP
from acc_hooks.hosts.events import Event
from acc_hooks.notes import guard_levels
from acc_hooks.notes.note import Note
from acc_hooks.recall import listing, routing
from acc_hooks.recall import search as searching
from acc_hooks.recall import show as recall_show
from acc_hooks.recall.giving import delivery, ledger, sessions
from acc_hooks.stores import provenance
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import paths

_HIT_DESCRIPTION_CHARS = 100
_LISTED_DESCRIPTION_CHARS = 80
_EFFECTS = {
    guard_levels.WARN: "Would be held once (warn)",
    guard_levels.ASK: "Would be held for your approval (ask)",
    guard_levels.BLOCK: "Would be held every time (block)",
}
_store = click.option("--store", "kind", type=caller.StoreName(), help="Only this store.")


def _stores(kind: str | None) -> list[Store]:
    place = caller.here()
    found = place.named([kind] if kind else [])
    caller.note_opened(place, found)
    return found


def _held(place: ProjectStores, commands: tuple[str, ...], edited: list[str]) -> list[dict[str, str]]:
    offers = matching.holding(place, "", place.folder, edited)
    for command in commands:
        offers += matching.holding(place, command, place.folder, [])
    return [{"file": offer.file, "guard": offer.guard, "why": offer.why} for offer in offers]


@click.command(cls=Command)
@click.argument("prompt", default="")
@click.option("--path", "touched", multiple=True, type=click.Path(), help="A file that is read or edited.")
@click.option("--command", "commands", multiple=True, help="A command that runs.")
@click.option("--error", "errors", multiple=True, help="The output of a command that failed.")
def route(prompt: str, touched: tuple[str, ...], commands: tuple[str, ...], errors: tuple[str, ...]) -> None:
    """Show what the hooks would recall or hold, and why.

    This is for a fresh context, and is not recorded. For guards, a --path counts as edited.
    """
    place = caller.here()
    event = Event({"prompt": prompt})
    work = routing.Work(event.prompt, [paths.absolute(path) for path in touched], errors=errors)
    for typed in commands:
        work.add_command(typed, place.folder)
    delivered = delivery.deliver(routing.route(place, work), place, ledger.blank(), CAP)
    wording = delivery.render(delivered)
    matches = [
        {"file": d.offer.file, "kind": d.offer.kind, "why": d.offer.why, "in_full": d.in_full}
        for d in delivered
    ]
    held = _held(place, commands, [paths.absolute(path) for path in touched])
    result = {"matches": matches, "context": wording, "chars": utf16_length(wording), "held": held}
    lines = [f"{_EFFECTS[item['guard']]} by {paths.tilde(item['file'])}: {item['why']}." for item in held]
    if wording:
        report(result, [*lines, ""] if lines else [])
        output.quote(wording)
    else:
        report(result, lines or ["Nothing would be recalled."])


def _delivery_lines(session: sessions.Session) -> list[str]:
    by_agent: dict[str, list[str]] = {"": []}
    for item in session.deliveries:
        what = paths.tilde(item.path) if os.path.isabs(item.path) else item.path
        if not item.in_full:
            what += " (pointer)"
        clock = time.strftime("%H:%M", time.localtime(item.at))
        by_agent.setdefault(item.agent, []).append(f"  {clock} {item.chars:>6,}  {what}: {item.trigger}")
    lines = by_agent.pop("")
    for agent, own in by_agent.items():
        lines += [f"Subagent {agent}:", *own]
    return lines


@click.command(cls=Command)
@click.option(
    "--session", "session_id", metavar="ID", help="Another session, in any project. The id's start will do."
)
def why(session_id: str | None) -> None:
    """Show what the latest session here was given, and why.

    Each note is listed with its time, its size in characters and its trigger, subagents included.
    """
    root = caller.here().root
    session = sessions.with_id(session_id) if session_id else sessions.latest_in(root)
    if session is None:
        report({"session": None}, [f"No session is on record in {paths.tilde(root)}."])
        return
    ago = english.ago(time.time() - session.at)
    lines = [f"Session {session.id} ({ago}) was given {session.chars:,} characters."]
    lines += _delivery_lines(session)
    if session.picked:
        lines.append(f"A model picked {', '.join(map(paths.tilde, session.picked))}.")
    if any(item.kind.endswith("note") for item in session.deliveries):
        lines.append(
            "`acc edit NOTE` corrects a note, and with `--recall triggers` stops it coming by its text."
        )
    report({"session": session}, lines)


@click.command(cls=Command)
@click.argument("words", nargs=-1, required=True)
@_store
@output.limit_option(10)
def search(words: tuple[str, ...], kind: str | None, limit: int) -> None:
    """Search the stores that apply here."""
    hits = searching.search(_stores(kind), " ".join(words), limit + 1)
    if locate_store.is_run_by_agent():
        place = caller.here()
        hits = [hit for hit in hits if not place.is_withheld(hit.file)]
    lines = []
    for hit in hits[:limit]:
        standing = hit.store
        if hit.superseded:
            standing += ", superseded"
        elif hit.expired:
            standing += ", expired"
        description = text.one_line(hit.description, _HIT_DESCRIPTION_CHARS)
        lines.append(f"{paths.tilde(hit.file)} ({standing}): {description}")
        lines += [f"  {number}: {line}" for number, line in hit.lines.items()]
    report({"hits": hits[:limit]}, lines or ["Nothing matches."], truncated=len(hits) > limit)


@click.command("list", cls=Command)
@_store
@click.option("--type", "note_type", help="Only notes of this type.")
@click.option("--domain", help="Only notes in this domain.")
def list_(kind: str | None, note_type: str | None, domain: str | None) -> None:
    """List the notes that apply here, with their ages."""
    notes = []
    skipped = []
    for store in _stores(kind):
        read, reasons = store.read_all()
        notes += listing.listed(store, read)
        for path, why in reasons.items():
            skipped.append(
                output.diagnostic("ACC016", "warning", path, f"{path} is not read, because {why}.")
            )
    notes = [note for note in notes if (note_type or note.type).lower() == note.type]
    if domain:
        notes = [note for note in notes if note.domain.lower() == domain.lower()]
    rows = []
    for note in notes:
        label = note.type or "-"
        if note.superseded:
            label = "superseded"
        elif note.expired:
            label = "expired"
        elif note.guard:
            label += f", guard: {note.guard}"
        description = text.one_line(note.description, _LISTED_DESCRIPTION_CHARS)
        rows.append((note.store, note.path, label, f"{note.age_days}d", description))
    lines = output.table(rows) or ["There are no notes."]
    lines += [diagnostic["message"] for diagnostic in skipped]
    report({"notes": notes}, lines, skipped)


@click.command(cls=Command)
@click.argument("note")
@_store
def show(note: str, kind: str | None) -> None:
    """Print a note, with its age, links and backlinks.

    NOTE is its name, its file name or its path.
    """
    found = recall_show.show(_stores(kind), note)
    standing = found["store"] + (f", by {found['authors']}" if found["authors"] else "")
    if found["age_days"] is not None:
        standing += f", {english.plural(found['age_days'], 'day')} old"
        if not Note(found["path"], found["contents"]).is_instruction:
            standing += "; verify it against the code"
    if found.get("superseded"):
        standing += "; superseded"
    say(f"{paths.tilde(found['file'])} ({standing})\n")
    is_foreign = found["authors"] or found["came_with_project"]
    output.quote(
        provenance.quoted(found["contents"])
        if is_foreign and locate_store.is_run_by_agent()
        else found["contents"]
    )
    links = [path or f"{name} (not written)" for name, path in found["links"].items()]
    lines = []
    if links:
        lines.append(f"Links: {', '.join(links)}")
    if found["backlinks"]:
        lines.append(f"Backlinks: {', '.join(found['backlinks'])}")
    if lines:
        lines.insert(0, "")
    report(found, lines)
