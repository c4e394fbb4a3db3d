"""Recall commands."""

from __future__ import annotations

import importlib.util
import os
import sys
import webbrowser
from pathlib import Path

import click

from acc_hooks.base import english, files, paths, text
from acc_hooks.base.budget import utf16_length
from acc_hooks.base.errors import AccError
from acc_hooks.cli import output
from acc_hooks.cli.output import Command, report, say
from acc_hooks.hosts.base import CAP
from acc_hooks.hosts.events import Event
from acc_hooks.recall import delivery, ledger, listing, routing
from acc_hooks.recall import search as searching
from acc_hooks.recall import show as recall_show
from acc_hooks.stores.base import Store
from acc_hooks.stores.registry import KINDS

_HIT_DESCRIPTION_CHARS = 100
_LISTED_DESCRIPTION_CHARS = 80
_OWNER_ONLY_MODE = 0o600
_store = click.option("--store", "kind", type=click.Choice(list(KINDS)), help="Only this store.")


def _stores(kind: str | None) -> list[Store]:
    return [store for store in output.here().stores() if kind in (None, store.kind)]


@click.command(cls=Command)
@click.argument("prompt", default="")
@click.option("--path", "touched", multiple=True, type=click.Path(), help="A file that is read or edited.")
@click.option("--command", "commands", multiple=True, help="A command that runs.")
@click.option("--error", "errors", multiple=True, help="The output of a command that failed.")
def route(prompt: str, touched: tuple[str, ...], commands: tuple[str, ...], errors: tuple[str, ...]) -> None:
    """Show what the hooks would inject, and why.

    This is for a fresh context, and counts as no delivery.
    """
    place = output.here()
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
    result = {"matches": matches, "context": wording, "chars": utf16_length(wording)}
    if wording:
        report(result)
        output.quote(wording)
    else:
        report(result, ["Nothing would be injected."])


@click.command(cls=Command)
@click.argument("words", nargs=-1, required=True)
@_store
@click.option(
    "--limit", "-n", default=10, type=click.IntRange(1), show_default=True, help="The most to show."
)
def search(words: tuple[str, ...], kind: str | None, limit: int) -> None:
    """Search every store."""
    hits = searching.search(_stores(kind), " ".join(words), limit + 1)
    lines = []
    for hit in hits[:limit]:
        standing = hit.store
        if hit.superseded:
            standing += ", superseded"
        description = text.one_line(hit.description, _HIT_DESCRIPTION_CHARS)
        lines.append(f"{paths.tilde(hit.file)} ({standing}): {description}")
        lines += [f"  {number}: {line}" for number, line in hit.lines.items()]
    report({"hits": hits[:limit]}, lines or ["Nothing matches."], truncated=len(hits) > limit)


@click.command("list", cls=Command)
@_store
@click.option("--type", "note_type", help="Only notes of this type.")
@click.option("--domain", help="Only notes in this domain.")
def list_(kind: str | None, note_type: str | None, domain: str | None) -> None:
    """List the notes of every store, with their ages."""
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
    standing = found["store"]
    if found["age_days"] is not None:
        standing += f", {english.plural(found['age_days'], 'day')} old; verify it against the code"
    if found.get("superseded"):
        standing += "; superseded"
    say(f"{paths.tilde(found['file'])} ({standing})\n")
    output.quote(found["contents"])
    links = [path or f"{name} (not written)" for name, path in found["links"].items()]
    lines = []
    if links:
        lines.append(f"Links: {', '.join(links)}")
    if found["backlinks"]:
        lines.append(f"Backlinks: {', '.join(found['backlinks'])}")
    if lines:
        lines.insert(0, "")
    report(found, lines)


def _can_open_browser() -> bool:
    if os.environ.get("BROWSER"):
        return True
    has_screen = sys.platform == "darwin" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(has_screen) and output.has_terminal()


@click.command(cls=Command)
@click.option(
    "--output", "target", metavar="FILE", type=click.Path(dir_okay=False), help="Where to write the page."
)
@click.option("--no-open", is_flag=True, help="Do not open a browser. Without a terminal, none is opened.")
def view(target: str | None, no_open: bool) -> None:
    """Write and open one HTML page that shows all the notes."""
    from acc_hooks.view import page

    file = paths.absolute(target) if target else paths.cache("view.html")
    if file.lower().endswith(".md"):
        raise AccError(f"{paths.tilde(file)} would be a note, and the page is HTML.", "Nothing was written.")
    files.write(file, page.render(output.here()), _OWNER_ONLY_MODE)
    opened = False
    if not no_open and _can_open_browser():
        opened = webbrowser.open(Path(file).as_uri())
    report(
        {"file": file, "opened": opened},
        [f"Wrote {paths.tilde(file)}. It holds your notes, so share it with care."],
    )


@click.command(cls=Command, reports=False)
def mcp() -> None:
    """Serve search, show, remember and forget over MCP on stdio."""
    if importlib.util.find_spec("mcp") is None:
        raise AccError(
            "The MCP SDK is not installed.", "Run `./install.sh --with-mcp`, or install the extra `.[mcp]`."
        )
    from acc_hooks.cli.mcp_server import server

    server.run()
