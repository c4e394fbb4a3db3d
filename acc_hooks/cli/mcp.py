"""`acc mcp`."""

import importlib.util

import click

from acc_hooks.base.errors import AccError
from acc_hooks.cli.common.output import Command


@click.command(cls=Command, reports=False)
def mcp() -> None:
    """Serve search, show, remember and forget over MCP on stdio."""
    if importlib.util.find_spec("mcp") is None:
        raise AccError(
            "The MCP SDK is not installed.", "Run `./install.sh --with-mcp`, or install the extra `.[mcp]`."
        )
    from acc_hooks.cli.mcp_server import server

    server.run()
