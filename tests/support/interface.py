"""Print the interface of the installed acc_hooks as JSON. Given another's on standard input, look up its names."""

import ast
import importlib
import inspect
import json
import pkgutil
import sys

import click

import acc_hooks
from acc_hooks.base.config import SETTINGS
from acc_hooks.cli.main import main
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


def public_names():
    """The functions, classes, methods and constants that each module defines."""
    for found in pkgutil.walk_packages(acc_hooks.__path__, "acc_hooks."):
        module = importlib.import_module(found.name)
        for node in ast.parse(inspect.getsource(module)).body:
            if isinstance(node, ast.Assign):
                names = [
                    part.id
                    for target in node.targets
                    for part in ast.walk(target)
                    if isinstance(part, ast.Name)
                ]
            elif isinstance(node, ast.AnnAssign):
                names = [node.target.id]
            else:
                names = [node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else []
            if isinstance(node, ast.ClassDef):
                names += [
                    f"{node.name}.{part.name}" for part in node.body if isinstance(part, ast.FunctionDef)
                ]
            for name in names:
                if not name.startswith("_") and "._" not in name and name != "TYPE_CHECKING":
                    yield f"{found.name}:{name}"


def parameters(name):
    """Each as its name, whether it can be given by position, and whether it is required. None if `name` is gone."""
    module, _, inner = name.partition(":")
    try:
        value = importlib.import_module(module)
        for part in inner.split("."):
            value = getattr(value, part)
    except (ImportError, AttributeError):
        return None
    is_ours = getattr(value, "__module__", "").startswith("acc_hooks")
    if not is_ours or not (inspect.isfunction(value) or inspect.isclass(value) or inspect.ismethod(value)):
        return []
    try:
        found = inspect.signature(value).parameters.values()
    except ValueError:  # an exception class
        return []
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return [
        [p.name, p.kind < p.VAR_POSITIONAL, p.default is p.empty] for p in found if p.kind not in variadic
    ]


if __name__ == "__main__":
    given = sys.stdin.read()
    names = json.loads(given)["names"] if given else public_names()
    described = {
        "commands": list(commands(main, "acc")),
        "settings": [f"{key} = {default!r}" for key, (default, _) in SETTINGS.items()],
        "codes": list(RULES),
        "names": {name: parameters(name) for name in names},
    }
    json.dump(described, sys.stdout)
