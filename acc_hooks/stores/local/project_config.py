"""A project's `.acc/config/config.yaml`. It comes with the clone, so it never names a command."""

from dataclasses import dataclass
from typing import Any

import yaml

from acc_hooks.base import encoding, limits
from acc_hooks.base.errors import AccError
from acc_hooks.notes.frontmatter import yaml_problem
from acc_hooks.system import files, paths
from acc_hooks.user.config import TRUTH

PATH = ".acc/config/config.yaml"
_DEFAULT_BYTES = 65536
_DEFAULT_THRESHOLD = 85
_TOP_SCORE = 100
_LARGEST_NUMBER = 10**12
_MOST_DIGITS = len(str(_LARGEST_NUMBER))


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
    """Read a key that is nested, dotted or both: `memory: {warn_bytes: 9}` is `memory.warn_bytes: 9`."""
    names = key.split(".")
    for depth, name in enumerate(names):
        if not tree:
            return default
        if not isinstance(tree, dict):
            raise _malformed(f"{'.'.join(names[:depth]) or 'the file'} must be a mapping")
        lowered = {str(found).lower(): value for found, value in tree.items()}
        dotted = ".".join(names[depth:])
        if dotted in lowered:
            return str(lowered[dotted]).strip().lower() or default
        tree = lowered.get(name)
    return default


def _number(tree: Any, key: str, default: int, most: int = _LARGEST_NUMBER) -> int:
    word = _value(tree, key, str(default)).replace("_", "")
    is_number = word.isascii() and word.isdigit() and len(word) <= _MOST_DIGITS
    if is_number and int(word) <= most:
        return int(word)
    if most == _TOP_SCORE:
        raise _malformed(f"{key} must be a whole number up to {most}, not {word!r}")
    raise _malformed(f"{key} must be a whole number, not {word!r}")


def _choice(tree: Any, key: str, choices: list[str], default: str) -> str:
    word = _value(tree, key, default)
    if word not in choices:
        raise _malformed(f"{key} must be {choices[0]} or {choices[-1]}, not {word!r}")
    return word


def _flag(tree: Any, key: str) -> bool:
    word = _choice(tree, key, ["true", "yes", "on", "no", "off", "false"], "false")
    return TRUTH[word]


def load(root: str) -> ProjectConfig:
    data = files.read_bytes(paths.inside(root, PATH), limits.NOTE_BYTES) or b""
    if len(data) > limits.NOTE_BYTES:
        raise _malformed("it is over 1 MiB")
    source = encoding.to_text(data)
    problem = yaml_problem(source)
    if problem:
        line_index, why = problem
        raise _malformed(f"line {line_index + 1}: {why}")
    try:
        tree = yaml.load(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:
        raise _malformed("it must be one YAML mapping") from None
    return ProjectConfig(
        warn_bytes=_number(tree, "memory.warn_bytes", _DEFAULT_BYTES),
        timestamp_format=_choice(tree, "memory.timestamp_format", ["rfc3339", "date"], "rfc3339"),
        default_max_bytes=_number(tree, "context.default_max_bytes", _DEFAULT_BYTES),
        supervised=_flag(tree, "engine.supervisor.enabled"),
        threshold=_number(tree, "engine.supervisor.threshold", _DEFAULT_THRESHOLD, _TOP_SCORE),
    )
