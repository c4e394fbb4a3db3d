"""The `acc` command."""

from __future__ import annotations

import click

from acc_hooks import __version__
from acc_hooks.cli import check, graph, local, output, personal, plans, recall, setup, sync

SECTIONS: dict[str, list[click.Command]] = {
    "Set-up": [setup.install, setup.uninstall, setup.import_, setup.config_, setup.doctor],
    "Sync": [sync.sync, sync.status, sync.log, sync.restore],
    "Recall": [recall.route, recall.search, recall.list_, recall.show, recall.view, recall.mcp],
    "Personal store": [personal.remember, personal.forget, personal.tidy, personal.stale, personal.verify],
    "Team graph": [graph.node],
    "Local notes": [local.init, local.build, local.memory, local.context, local.inspect, local.engine],
    "Plans": [plans.plan],
    "All stores": [check.check],
}


class _Sectioned(output.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{found.name:<9}", found.get_short_help_str(66)) for found in commands])


@click.group(
    "acc",
    cls=_Sectioned,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="acc-hooks")
def main() -> None:
    """One memory for coding agents across checkouts and machines, in Markdown and git."""
