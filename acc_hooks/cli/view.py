"""`acc view`."""

import os
import sys
import webbrowser
from pathlib import Path

import click

from acc_hooks.base.errors import AccError
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report
from acc_hooks.system import files, paths

_OWNER_ONLY_MODE = 0o600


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
@click.option("--store", "only", multiple=True, type=caller.StoreName(), help="Only this store. Repeatable.")
def view(target: str | None, no_open: bool, only: tuple[str, ...]) -> None:
    """Write and open one HTML page that shows all the notes."""
    from acc_hooks.view import page

    file = paths.absolute(target) if target else paths.cache("view.html")
    if file.lower().endswith(".md"):
        raise AccError(f"{paths.tilde(file)} would be a note, and the page is HTML.", "Nothing was written.")
    files.write(file, page.render(caller.here(), only), _OWNER_ONLY_MODE)
    opened = False
    if not no_open and _can_open_browser():
        opened = webbrowser.open(Path(file).as_uri())
    report(
        {"file": file, "opened": opened},
        [f"Wrote {paths.tilde(file)}. It holds your notes, so share it with care."],
    )
