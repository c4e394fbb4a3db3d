"""A project's `.acc/config/config.yaml`. It comes with the clone, so it never names a command."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import yaml

from acc_hooks.base import encoding, files, limits, paths
from acc_hooks.base.config import TRUTH
from acc_hooks.base.errors import AccError
from acc_hooks.notes.frontmatter import yaml_problem

PATH = ".acc/config/config.yaml"


@dataclass
class ProjectConfig:
    warn_bytes: int
    timestamp_format: str
    default_max_bytes: int
    supervised: bool
    threshold: int


def _malformed(why: str) -> AccError:
    return AccError(f"{PATH} is malformed: {why}.", "Correct or delete it. Nothing was changed.")


def _value(tree: Any, key: str, default: str) -> str:
    names = key.split(".")
    for depth, name in enumerate(names):
        if not tree:
            return default
        if not isinstance(tree, dict):
            raise _malformed(f"{'.'.join(names[:depth]) or 'the file'} must be a mapping")
        lowered = {str(found).lower(): value for found, value in tree.items()}
        if (dotted := ".".join(names[depth:])) in lowered:
            return str(lowered[dotted]).strip().lower() or default
        tree = lowered.get(name)
    return default


def _number(tree: Any, key: str, default: int, most: int = 10**12) -> int:
    word = _value(tree, key, str(default)).replace("_", "")
    if not (word.isascii() and word.isdigit() and len(word) < 14 and int(word) <= most):
        raise _malformed(f"{key} must be a whole number{' up to 100' * (most == 100)}, not {word!r}")
    return int(word)


def _choice(tree: Any, key: str, choices: list[str], default: str) -> str:
    if (word := _value(tree, key, default)) not in choices:
        raise _malformed(f"{key} must be {' or '.join(choices[:1] + choices[-1:])}, not {word!r}")
    return word


def load(root: str) -> ProjectConfig:
    data = files.read_bytes(paths.inside(root, PATH), limits.NOTE_BYTES) or b""
    if len(data) > limits.NOTE_BYTES:
        raise _malformed("it is over 1 MiB")
    if problem := yaml_problem(source := encoding.readable(data)):
        raise _malformed(f"line {problem[0] + 1}: {problem[1]}")
    try:
        tree = yaml.load(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:
        raise _malformed("it must be one YAML mapping") from None
    return ProjectConfig(
        _number(tree, "memory.warn_bytes", 65536),
        _choice(tree, "memory.timestamp_format", ["rfc3339", "date"], "rfc3339"),
        _number(tree, "context.default_max_bytes", 65536),
        TRUTH[
            _choice(tree, "engine.supervisor.enabled", ["true", "yes", "on", "no", "off", "false"], "false")
        ],
        _number(tree, "engine.supervisor.threshold", 85, 100),
    )
