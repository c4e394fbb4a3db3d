"""What every command shares: the JSON envelope, safe printing, and errors as a fact plus a hint."""

import dataclasses
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

from acc_hooks.base import encoding, limits, text
from acc_hooks.base.errors import AccError, describe
from acc_hooks.hosts import locate_store
from acc_hooks.setup.console import Console
from acc_hooks.system import files, log, paths, program_name

SCHEMA_VERSION = 1
COLOURS = {"error": "red", "failed": "red", "warning": "yellow", "ok": "green", "info": "cyan"}
# `json.dumps` leaves these as they are: control characters that steer a terminal, and lone surrogates.
_UNSAFE_IN_JSON = r"[\x7f-\x9f\ud800-\udfff]"
_SENTENCE_AFTER_DASH = r"-[^\s=]*\s"


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def has_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def quote(source: str) -> None:
    """Print a note's own text, which must not be able to steer the terminal. With `--json`, nothing."""
    if not wants_json():
        click.echo(text.printable(source).removesuffix("\n"))


def say(line: str, label: str = "") -> None:
    """Print our own wording, with a coloured `label` in front. With `--json`, this prints nothing."""
    if wants_json():
        return
    shown = text.printable(program_name.with_program_name(line))
    if not label:
        click.echo(shown)
    elif os.environ.get("NO_COLOR"):
        click.echo(f"{label} {shown}")
    else:
        coloured = click.style(label, fg=COLOURS.get(label.strip()))
        click.echo(f"{coloured} {shown}")


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    from tabulate import tabulate  # slow to load, and most commands print no table

    cells = [[text.printable(str(cell)) for cell in row] for row in rows]
    return text.to_lines(tabulate(cells, tablefmt="plain", disable_numparse=True, preserve_whitespace=True))


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    raise TypeError


def envelope(
    result: Any, diagnostics: Iterable[dict[str, Any]] = (), *, truncated: bool = False, compact: bool = False
) -> str:
    context = click.get_current_context()
    _program, _, subcommand = context.command_path.partition(" ")
    whole = {
        "schema_version": SCHEMA_VERSION,
        "command": subcommand or context.command.name,
        "result": result,
        "diagnostics": list(diagnostics),
        "truncated": truncated,
    }
    layout: dict[str, Any] = {"separators": (",", ":")}
    if sys.stdout.isatty() and not compact:
        layout = {"indent": 2}
    source = json.dumps(whole, default=_plain, ensure_ascii=False, **layout)
    return re.sub(_UNSAFE_IN_JSON, lambda found: f"\\u{ord(found[0]):04x}", source)


def diagnostic(code: str, severity: str, path: str, message: str, remedy: str = "") -> dict[str, Any]:
    return {
        "code": code,
        "severity": severity,
        "path": path,
        "message": program_name.with_program_name(message),
        "remedy": program_name.with_program_name(remedy),
    }


def report(
    result: Any,
    lines: Iterable[str] = (),
    diagnostics: Iterable[dict[str, Any]] = (),
    *,
    truncated: bool = False,
) -> None:
    """The envelope with `--json`, and otherwise the lines."""
    if wants_json():
        click.echo(envelope(result, diagnostics, truncated=truncated))
        return
    shown = "\n".join(lines)
    if shown:
        say(shown)


def console(*, dry_run: bool = False) -> Console:
    def ask(question: str, default: bool) -> bool:
        try:
            return click.confirm(text.printable(question), default, err=True)
        except click.Abort as abort:
            if default or not isinstance(abort.__context__, EOFError):
                raise
            return False  # the input has ended, which declines an offer

    def choose(question: str, answers: list[str], default: str) -> str:
        spelled = {
            "y": default,
            "yes": default,
            "n": answers[-1],
            "no": answers[-1],
            **dict(zip(answers, answers, strict=True)),
        }
        prompt = f"{text.printable(question)} ({', '.join(answers)})"
        answer = click.prompt(
            prompt, default, type=click.Choice(spelled, False), show_choices=False, err=True
        )
        return spelled[answer]

    def enter(question: str) -> str:
        return str(click.prompt(text.printable(question), "", show_default=False, err=True)).strip()

    def show(line: str) -> None:
        click.echo(text.printable(program_name.with_program_name(line)), err=wants_json())

    if has_terminal():
        return Console(show, ask, dry_run, choose=choose, enter=enter)
    return Console(show, None, dry_run)


def text_or_stdin(given: str | None) -> str:
    if given not in (None, "-"):
        return str(given).strip()
    if given is None and (not sys.stdin or sys.stdin.isatty()):
        raise click.UsageError("Give the text as an argument, or on standard input.")
    data = sys.stdin.buffer.read(limits.NOTE_BYTES + 1)
    if len(data) > limits.NOTE_BYTES or encoding.is_binary(data):
        raise AccError("Standard input is not text, or is over the limit of 1 MiB.", "Nothing was written.")
    return encoding.to_text(data)


def show_error(error: Exception) -> None:
    fault = describe(error)
    if not isinstance(error, AccError):
        log.failure(click.get_current_context().command_path, error)
    if wants_json():
        report(None, diagnostics=[diagnostic("error", "error", "", fault.message, fault.hint)])
    click.echo(
        text.printable(program_name.with_program_name(f"Error: {fault.message}\n{fault.hint}".strip())),
        err=True,
    )


def _was_relayed(context: click.Context) -> bool:
    """Leave a command that changes notes to the next hook, if an agent's sandbox keeps it from the store."""
    session = locate_store.agents_session()
    if not session or context.params.get("apply") is False:
        return False
    if all(map(files.can_write_in, (paths.state(), locate_store.settings()["store.path"] or paths.data()))):
        return False
    from acc_hooks.recall.giving import ledger
    from acc_hooks.session.writes import inbox, relay

    name = context.command.name or ""
    if name not in relay.COMMANDS:
        return False
    folder, *_ = [*ledger.read(session)["projects"], os.getcwd()]  # where the session began, and hooks look
    body = context.params.get("body")
    stdin = text_or_stdin(body) if body == "-" or (name == "remember" and body is None) else ""
    relay.leave(inbox.folder_for(session, folder), [name, *context.meta["words"]], stdin)
    report(
        {"relayed": True},
        ["The sandbox keeps this from the store. A hook runs it after this call, and reports."],
    )
    return True


class Command(click.Command):
    """Takes `--json`, and turns any exception into a message and exit status 1."""

    def __init__(self, *args: Any, reports: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if reports:
            flag = click.Option(
                ["--json"], is_flag=True, expose_value=False, callback=_note_json, help="Report in JSON."
            )
            self.params.append(flag)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        instead = paths.leave_deleted_folder()
        if instead:
            click.echo(f"The working folder was deleted, so this runs in {paths.tilde(instead)}.", err=True)
        ctx.meta["words"] = list(args)
        return super().parse_args(ctx, [_kept_from_options(arg) for arg in args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return None if _was_relayed(ctx) else super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            show_error(error)
            ctx.exit(1)


def _kept_from_options(arg: str) -> str:
    """A sentence such as "-x is unsafe" is no option. A space in front says so, and is stripped later."""
    if re.match(_SENTENCE_AFTER_DASH, arg):
        return f" {arg}"
    return arg


def _note_json(context: click.Context, _: click.Parameter, value: bool) -> None:
    context.meta["json"] = value


class Group(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def limit_option(default: int, meaning: str = "The most to show.") -> Callable[[Any], Any]:
    return click.option(
        "--limit", "-n", default=default, type=click.IntRange(1), show_default=True, help=meaning
    )
