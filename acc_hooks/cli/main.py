"""The `acc` command. A command's module is loaded only when that command is run or listed."""

import importlib

import click

from acc_hooks import __version__

# The sections of `acc --help`. Each command is its name, with its module and its function there.
_SECTIONS = {
    "Everyday": {
        "install": "setup.install",
        "status": "sync.status",
        "remember": "notes.remember",
        "search": "recall.search",
        "why": "recall.why",
        "edit": "notes.edit",
        "forget": "notes.forget",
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
    "Sync": {
        "sync": "sync.sync",
        "log": "sync.log",
        "restore": "sync.restore",
        "release": "stores.release",
    },
    "Recall": {
        "route": "recall.route",
        "list": "recall.list_",
        "show": "recall.show",
    },
    "Upkeep": {
        "check": "check.check",
        "enrich": "enrich.enrich",
        "tidy": "upkeep.tidy",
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
    command: click.Command = getattr(importlib.import_module(f"acc_hooks.cli.{module}"), function)
    return command


def sections() -> dict[str, list[click.Command]]:
    return {title: [_load(name) for name in section] for title, section in _SECTIONS.items()}


class _Sectioned(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_ADDRESSES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _ADDRESSES:
            return None
        try:
            return _load(cmd_name)
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"This Python lacks `{error.name}`. Install acc-hooks with another."
            ) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in sections().items():
            rows = [
                (f"{each.name:<{_NAME_COLUMNS}}", each.get_short_help_str(_HELP_COLUMNS)) for each in commands
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group("acc", cls=_Sectioned, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="acc-hooks")
def main() -> None:
    """One memory for coding agents across checkouts and machines, in Markdown and git."""
