"""The `acc` command. A command's module is loaded only when that command is run or listed."""

import importlib
import os
from collections.abc import Iterable

import click

from acc_hooks import __version__
from acc_hooks.system import paths

_EVERYDAY = "Everyday"
# Each command is its name, with its module and its function there.
_SECTIONS = {
    _EVERYDAY: {
        "install": "setup.install",
        "status": "status.status",
        "remember": "notes.remember",
        "search": "recall.search",
        "why": "recall.why",
        "edit": "notes.edit",
        "forget": "notes.forget",
        "restore": "sync.restore",
        "tidy": "upkeep.tidy",
        "view": "view.view",
        "store": "stores.store",
        "doctor": "setup.doctor",
    },
    "Set-up": {
        "import": "setup.import_",
        "config": "setup.config_",
        "mcp": "mcp.mcp",
        "uninstall": "setup.uninstall",
    },
    "Sync": {"sync": "sync.sync", "log": "sync.log", "release": "stores.release"},
    "Recall": {"route": "recall.route", "list": "recall.list_", "show": "recall.show"},
    "Upkeep": {
        "check": "check.check",
        "enrich": "enrich.enrich",
        "stale": "upkeep.stale",
        "verify": "upkeep.verify",
    },
    "Team graph": {"node": "graph.node"},
    "Local notes": {
        "init": "local.init",
        "build": "local.build",
        "memory": "local.memory",
        "context": "local.context",
        "inspect": "local.inspect",
        "engine": "local.engine",
    },
    "Plans": {"plan": "plans.plan"},
}
_ADDRESSES = {name: address for section in _SECTIONS.values() for name, address in section.items()}
_NAME_COLUMNS = 9
_HELP_COLUMNS = 66


def _load(name: str) -> click.Command:
    module, _, function = _ADDRESSES[name].partition(".")
    try:
        command: click.Command = getattr(importlib.import_module(f"acc_hooks.cli.{module}"), function)
    except ModuleNotFoundError as error:
        raise click.ClickException(
            f"This Python lacks `{error.name}`. Install acc-hooks with another."
        ) from None
    return command


def sections(titles: Iterable[str] = _SECTIONS) -> dict[str, list[click.Command]]:
    return {title: [_load(name) for name in _SECTIONS[title]] for title in titles}


def _sections_in_use() -> list[str]:
    """List the everyday commands' section, and those of the stores that are in use here."""
    from acc_hooks.hosts import locate_store
    from acc_hooks.stores.local.boundaries import MEMORY

    paths.leave_deleted_folder()
    place = locate_store.place_at(os.getcwd())
    in_use = {
        _EVERYDAY: True,
        "Team graph": place.graph,
        "Local notes": os.path.exists(os.path.join(place.checkout.lasting_root, MEMORY)),
        "Plans": place.plans,
    }
    return [title for title, is_used in in_use.items() if is_used]


class _Sectioned(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_ADDRESSES)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["all"] = "--all" in args  # now, since `--help` is served before the other options
        return super().parse_args(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _ADDRESSES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in sections(_SECTIONS if ctx.meta.get("all") else _sections_in_use()).items():
            rows = [
                (f"{each.name:<{_NAME_COLUMNS}}", each.get_short_help_str(_HELP_COLUMNS)) for each in commands
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(
    "acc",
    cls=_Sectioned,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="acc-hooks")
@click.option("--all", "lists_all", is_flag=True, help="List every command, and exit.")
@click.pass_context
def main(context: click.Context, lists_all: bool) -> None:
    """One memory for coding agents across checkouts and machines, in Markdown and git.

    With no command, it shows the status and the next step.
    """
    if lists_all:
        click.echo(context.get_help())
        context.exit()
    if context.invoked_subcommand is None:
        status = _load("status")
        status.invoke(status.make_context("status", [], context))
