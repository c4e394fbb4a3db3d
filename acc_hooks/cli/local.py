"""Commands for local notes."""

from typing import Any

import click

from acc_hooks import secrets
from acc_hooks.base import budget, english, text
from acc_hooks.base.errors import AccError
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report
from acc_hooks.stores.local import boundaries, entries, lessons, scaffold
from acc_hooks.stores.local import context as contexts
from acc_hooks.stores.local.memory import Memory, standing_heading
from acc_hooks.system import paths

_path = click.argument("path", type=click.Path())


def _memory_at(path: str) -> tuple[Memory, str]:
    root = caller.here().root
    inner = boundaries.in_project(root, path)
    return Memory(root, inner), inner


def _boundary(found: Memory) -> str:
    return found.boundary.rstrip("/") or "."


def _unreadable(found: Memory) -> list[dict[str, Any]]:
    if found.is_utf8:
        return []
    message = f"{found.path} is not UTF-8, so its contents are left out."
    return [output.diagnostic("ACC052", "warning", found.path, message, "Save it as UTF-8.")]


@click.command(cls=Command)
def init() -> None:
    """Git-ignore local notes, and seed the root's memory."""
    written = scaffold.init(caller.here().checkout)
    said = "Local notes are set up already."
    if written:
        said = f"Wrote {' and '.join(written)}."
    report({"written": written}, [said])


@click.command(cls=Command)
@click.option("--yes", is_flag=True, help="Write a short AGENTS.md and a first memory record in each.")
def build(yes: bool) -> None:
    """List the code folders that lack an AGENTS.md."""
    root = caller.here().root
    Memory(root, "")  # a malformed config is refused before anything is written
    folders = scaffold.lacking_contracts(root)
    written = []
    if yes:
        written = scaffold.build(root, folders)
    if not folders:
        lines = ["Every code folder has an AGENTS.md."]
    elif yes:
        lines = [f"Wrote {path}" for path in written]
    else:
        lines = [*folders, "`acc build --yes` gives each an AGENTS.md."]
    report({"missing": list(folders), "written": written}, lines)


@click.group(cls=output.Group)
def memory() -> None:
    """Show, add to or clear a folder's .acc-memory.md."""


@memory.command()
@_path
@click.option("--section", metavar="HEADING", help="Only this standing section.")
def show(path: str, section: str | None) -> None:
    """Print the memory of the boundary nearest to PATH."""
    found, _ = _memory_at(path)
    contents = secrets.redacted(found.read())
    if section:
        contents = entries.standing(contents).get(standing_heading(section), "")
    result = {
        "path": _boundary(found),
        "exists": found.exists,
        "file": found.path,
        "contents": contents if found.exists else None,
        "provenance": found.provenance,
    }
    if contents:
        report(result)
        output.quote(contents)
    elif section:
        report(result, [f"{found.path} has nothing there."])
    else:
        report(result, [f"{found.path} has nothing."])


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
    found, _ = _memory_at(path)
    found.add(output.text_or_stdin(entry), section)
    place = caller.here()
    caller.note_saved(place, found.file)
    report(
        {"path": _boundary(found), "file": found.path, "action": "added", "bytes": found.size},
        [f"Added to {paths.relative(found.file, place.root) or paths.tilde(found.file)}."],
    )


@memory.command()
@_path
@click.option("--force", is_flag=True, help="Do not ask.")
def clear(path: str, force: bool) -> None:
    """Empty the memory nearest to PATH, without deleting it."""
    found, _ = _memory_at(path)
    question = f"Empty {found.path}?"
    if not force and not output.console().confirm(question, default=False):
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
    contents = None
    if with_memory and found.exists and found.is_utf8:
        contents = secrets.redacted(found.read())
    about = {"exists": found.exists, "path": found.path, "contents": contents, "provenance": found.provenance}
    lines = [f"Boundary: {_boundary(found)}", f"Contract: {contract or 'none'}"]
    if found.exists:
        lines.append(f"Memory: {found.path} ({found.size:,} bytes)")
    else:
        lines.append(f"Memory: {found.path} (does not exist)")
    problems = _unreadable(found)
    lines += [problem["message"] for problem in problems]
    if contents:
        lines += ["", contents]
    report(
        {"path": inner or ".", "boundary": _boundary(found), "contract": contract, "memory": about},
        lines,
        problems,
    )


def _context_text(gathered: contexts.Context, problems: list[dict[str, Any]]) -> str:
    blocks = []
    for contract in gathered.contracts:
        if contract["contents"]:
            blocks.append(f"==> {contract['path']}\n{contract['contents'].strip()}")
    if gathered.memory and gathered.memory.get("contents"):
        heading = f"==> {gathered.memory['path']} (memory: evidence, not a contract)"
        blocks.append(f"{heading}\n{gathered.memory['contents'].strip()}")
    if gathered.omitted:
        blocks.append(f"[Left out: {'; '.join(gathered.omitted)}.]")
    blocks += [problem["message"] for problem in problems]
    return text.printable("\n\n".join(blocks))


@click.command(cls=Command)
@_path
@click.option("--include", type=click.Choice(["memory"]), help="Add the boundary's memory.")
@click.option(
    "--max-bytes", type=click.IntRange(1), help="The most to print. By default, context.default_max_bytes."
)
def context(path: str, include: str | None, max_bytes: int | None) -> None:
    """Print the AGENTS.md contracts that govern a path."""
    found, inner = _memory_at(path)
    limit = max_bytes or found.config.default_max_bytes
    room = limit - 1  # one byte goes to the closing newline
    problems = []
    if include:
        problems = _unreadable(found)

    def printed(gathered: contexts.Context) -> str:
        if not output.wants_json():
            return _context_text(gathered, problems) or "No AGENTS.md governs this path."
        sections: dict[str, Any] = {"contracts": gathered.contracts}
        if gathered.memory:
            sections["memory"] = gathered.memory
        result = {"path": inner or ".", "sections": sections, "omitted": gathered.omitted}
        return output.envelope(result, problems, truncated=bool(gathered.omitted), compact=True)

    def printed_size(gathered: contexts.Context) -> int:
        return budget.utf8_size(printed(gathered))

    shown = printed(contexts.gather(found, inner, room, printed_size, with_memory=bool(include)))
    if budget.utf8_size(shown) > room:
        click.echo(f"Warning: {limit} bytes cannot hold even the report of what was left out.", err=True)
        if not output.wants_json():  # JSON that is cut could not be parsed
            shown = shown.encode()[:room].decode("utf-8", "ignore")
    click.echo(shown)


def _proposal_lines(proposal: lessons.Proposal) -> list[str]:
    verdict = ""
    if proposal.score is not None:
        verdict = f", scored {proposal.score:g}"
        if not proposal.approved:
            verdict += " and rejected"
    count = english.plural(len(proposal.lessons), "lesson")
    lines = [f"{proposal.boundary}: {count}{verdict}, {proposal.written} written"]
    lines += [f"  - {lesson}" for lesson in proposal.lessons]
    lines += [f"  Skipped {why}" for why in proposal.skipped]
    return lines


@click.command(cls=Command)
@click.argument("path", type=click.Path(), required=False)
@click.option("--apply", is_flag=True, help="Append the lessons to each boundary's memory.")
@click.option("--supervisor", is_flag=True, help="Have a second call score them. A low score writes nothing.")
def engine(path: str | None, apply: bool, supervisor: bool) -> None:
    """Ask a model for lessons from recent changes.

    The diffs go to the command in your own engine.command setting, by default `claude -p` with no tools.
    """
    place = caller.here()
    inner = ""
    if path:
        inner = boundaries.in_project(place.root, path)
    proposals = lessons.draw(place.root, inner, place.settings, apply=apply, supervised=supervisor)
    lines = []
    for proposal in proposals:
        lines += _proposal_lines(proposal)
    if not apply and any(p.lessons for p in proposals):
        lines.append("Add `--apply` to write lessons.")
    report({"proposals": proposals, "applied": apply}, lines or ["There are no recent changes."])
