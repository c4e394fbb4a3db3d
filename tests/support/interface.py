"""Print the interface of the installed acc_hooks as JSON."""

import json
import sys

import click

from acc_hooks.cli.main import main

try:
    from acc_hooks.stores.checks.findings import RULES
    from acc_hooks.user.config import SETTINGS
except ImportError:  # an earlier release
    from acc_hooks.base.config import SETTINGS
    from acc_hooks.stores.findings import RULES


def commands(command, path):
    """Each command and option, with each choice."""
    yield path
    for parameter in command.params:
        for spelling in parameter.opts if isinstance(parameter, click.Option) else ():
            yield f"{path} {spelling}"
            yield from (f"{path} {spelling} {choice}" for choice in getattr(parameter.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


if __name__ == "__main__":
    described = {
        "commands": list(commands(main, "acc")),
        "settings": [f"{key} = {default!r}" for key, (default, _) in SETTINGS.items()],
        "codes": list(RULES),
    }
    json.dump(described, sys.stdout)
