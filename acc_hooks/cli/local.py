"""Commands for local notes."""

from __future__ import annotations

from typing import Any

import click

from acc_hooks.base import budget, english, text
from acc_hooks.base.errors import AccError
from acc_hooks.cli import output
from acc_hooks.cli.output import Command, report
from acc_hooks.notes import secrets
from acc_hooks.stores.local import boundaries, entries, lessons, scaffold
from acc_hooks.stores.local import context as contexts
from acc_hooks.stores.local.memory import Memory, standing_heading

_path = click.argument("path", type=click.Path())


def _memory_at(path: str) -> tuple[Memory, str]:
    root = output.here().root
    inner = boundaries.in_project(root, path)
    return Memory(root, inner), inner


def _boundary(found: Memory) -> str:
    return found.boundary.rstrip("/") or "."


def _unreadable(found: Memory) -> list[dict[str, Any]]:
    message = f"{found.path} is not UTF-8, so its contents are left out."
    return (
        []
        if found.is_utf8
        else [output.diagnostic("ACC052", "warning", found.path, message, "Save it as UTF-8.")]
    )


@click.command(cls=Command)
def init() -> None:
    """Git-ignore local notes, and seed the root's memory."""
    written = scaffold.init(output.here().checkout)
    report(
        {"written": written},
        [f"Wrote {' and '.join(written)}." if written else "Local notes are set up already."],
    )


@click.command(cls=Command)
@click.option("--yes", is_flag=True, help="Write a short AGENTS.md and a first memory record in each.")
def build(yes: bool) -> None:
    """List the code folders that lack an AGENTS.md."""
    root = output.here().root
    Memory(root, "")  # a malformed config is refused before anything is written
    folders = scaffold.lacking_contracts(root)
    written = scaffold.build(root, folders) if yes else []
    lines = (
        [f"Wrote {path}" for path in written]
        if yes
        else [*folders, "`acc build --yes` gives each an AGENTS.md."]
    )
    report(
        {"missing": list(folders), "written": written},
        lines if folders else ["Every code folder has an AGENTS.md."],
    )


@click.group(cls=output.Group)
def memory() -> None:
    """Show, add to or clear a folder's .acc-memory.md."""


@memory.command()
@_path
@click.option("--section", metavar="HEADING", help="Only this standing section.")
def show(path: str, section: str | None) -> None:
    """Print the memory of the boundary nearest to PATH."""
    found = _memory_at(path)[0]
    contents = secrets.redacted(found.read())
    contents = entries.standing(contents).get(standing_heading(section), "") if section else contents
    result = {
        "path": _boundary(found),
        "exists": found.exists,
        "file": found.path,
        "contents": contents if found.exists else None,
    }
    report(
        {**result, "provenance": found.provenance},
        [] if contents else [f"{found.path} has nothing{' there' * bool(section)}."],
    )
    if contents:
        output.quote(contents)


@memory.command()
@_path
@click.argument("entry", metavar="[TEXT]", required=False)
@click.option(
    "--section",
    default="",
    metavar="HEADING",
    help=f"Add a bullet under one of: {', '.join(entries.STANDING)}.",
)
def add(path: str, entry: str | None, section: str) -> None:
    """Append an entry to the memory nearest to PATH.

    Without TEXT it reads standard input.
    """
    found = _memory_at(path)[0]
    found.add(output.text_or_stdin(entry), section)
    report(
        {"path": _boundary(found), "file": found.path, "action": "added", "bytes": found.size},
        [f"Added to {found.path}."],
    )


@memory.command()
@_path
@click.option("--force", is_flag=True, help="Do not ask.")
def clear(path: str, force: bool) -> None:
    """Empty the memory nearest to PATH, without deleting it."""
    found = _memory_at(path)[0]
    if not force and not output.console().confirm(
        f"Empty {found.path}? Git has no copy of it.", default=False
    ):
        raise AccError(f"{found.path} was not cleared.", "Add `--force` to clear it without being asked.")
    found.clear()
    said = f"Emptied {found.path}." if found.exists else f"{found.path} does not exist."
    report({"path": _boundary(found), "file": found.path, "action": "cleared", "bytes": 0}, [said])


@click.command(cls=Command)
@_path
@click.option("--with-memory", is_flag=True, help="Include the memory's contents.")
def inspect(path: str, with_memory: bool) -> None:
    """Report a path's boundary, its contract and its memory."""
    found, inner = _memory_at(path)
    contract = next(iter(boundaries.contracts(found.root, inner)), None)
    contents = secrets.redacted(found.read()) if with_memory and found.exists and found.is_utf8 else None
    about = {"exists": found.exists, "path": found.path, "contents": contents, "provenance": found.provenance}
    lines = [f"Boundary: {_boundary(found)}", f"Contract: {contract or 'none'}"]
    lines.append(f"Memory: {found.path} ({f'{found.size:,} bytes' if found.exists else 'does not exist'})")
    problems = _unreadable(found)
    lines += [problem["message"] for problem in problems] + (["", contents or ""] if contents else [])
    report(
        {"path": inner or ".", "boundary": _boundary(found), "contract": contract, "memory": about},
        lines,
        problems,
    )


def _context_text(gathered: contexts.Context, problems: list[dict[str, Any]]) -> str:
    blocks = [
        f"==> {contract['path']}\n{contract['contents'].strip()}"
        for contract in gathered.contracts
        if contract["contents"]
    ]
    if gathered.memory and gathered.memory.get("contents"):
        blocks.append(
            f"==> {gathered.memory['path']} (memory: evidence, not a contract)\n{gathered.memory['contents'].strip()}"
        )
    if gathered.omitted:
        blocks.append(f"[Left out: {'; '.join(gathered.omitted)}.]")
    return text.printable("\n\n".join(blocks + [problem["message"] for problem in problems]))


@click.command(cls=Command)
@_path
@click.option("--include", type=click.Choice(["memory"]), help="Add the boundary's memory.")
@click.option(
    "--max-bytes", type=click.IntRange(1), help="The most to print. By default, context.default_max_bytes."
)
def context(path: str, include: str | None, max_bytes: int | None) -> None:
    """Print the AGENTS.md contracts that govern a path."""
    found, inner = _memory_at(path)
    limit, problems = max_bytes or found.config.default_max_bytes, _unreadable(found) if include else []

    def printed(gathered: contexts.Context) -> str:
        if not output.wants_json():
            return _context_text(gathered, problems) or "No AGENTS.md governs this path."
        sections = {
            "contracts": gathered.contracts,
            **({"memory": gathered.memory} if gathered.memory else {}),
        }
        result = {"path": inner or ".", "sections": sections, "omitted": gathered.omitted}
        return output.envelope(result, problems, truncated=bool(gathered.omitted), compact=True)

    shown = printed(
        contexts.gather(
            found, inner, limit - 1, lambda c: budget.utf8_size(printed(c)), with_memory=bool(include)
        )
    )
    if budget.utf8_size(shown) >= limit:
        click.echo(f"Warning: {limit} bytes cannot hold even the report of what was left out.", err=True)
        shown = shown if output.wants_json() else shown.encode()[: limit - 1].decode("utf-8", "ignore")
    click.echo(shown)


@click.command(cls=Command)
@click.argument("path", type=click.Path(), required=False)
@click.option("--apply", is_flag=True, help="Append the lessons to each boundary's memory.")
@click.option("--supervisor", is_flag=True, help="Have a second call score them. A low score writes nothing.")
def engine(path: str | None, apply: bool, supervisor: bool) -> None:
    """Ask a model for lessons from recent changes.

    The diffs go to the command in your own engine.command setting, by default `claude -p` with no tools.
    """
    place = output.here()
    inner = boundaries.in_project(place.root, path) if path else ""
    proposals = lessons.draw(place.root, inner, place.settings, apply=apply, supervised=supervisor)
    lines = []
    for proposal in proposals:
        verdict = (
            ""
            if proposal.score is None
            else f", scored {proposal.score:g}{' and rejected' * (not proposal.approved)}"
        )
        lines.append(
            f"{proposal.boundary}: {english.plural(len(proposal.lessons), 'lesson')}{verdict}, "
            f"{proposal.written} written"
        )
        lines += [
            *(f"  - {lesson}" for lesson in proposal.lessons),
            *(f"  Skipped {why}" for why in proposal.skipped),
        ]
    if not apply and any(p.lessons for p in proposals):
        lines.append("Add `--apply` to write lessons.")
    report({"proposals": proposals, "applied": apply}, lines or ["There are no recent changes."])
