"""Every program that a command line would start."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from acc_hooks.base import limits
from acc_hooks.shell import syntax, wrappers

_MOST_NESTED_SHELLS = 4
_MOST_WRAPPERS = 20
_FOLDER_OPTIONS = {"git": "-C", "make": "-C", "env": "-C"}


class Run(NamedTuple):
    words: list[str]
    folder: str


def _entered(folder: str, target: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(target)))


def _own_folder(words: list[str], folder: str) -> str:
    """As in `git -C ../other push`."""
    option = _FOLDER_OPTIONS.get(wrappers.program_of(words[0]))
    if words[1:2] == [option] and words[2:]:
        return _entered(folder, words[2])
    return folder


def _of_simple(simple: syntax.Simple, folder: str, depth: int) -> Iterator[Run]:
    """The command as it stands, and with each part of `FOO=1 sudo uv run` taken off in turn."""
    words = simple.words
    for _ in range(_MOST_WRAPPERS):
        if not words:
            return
        folder = _own_folder(words, folder)
        yield Run(words, folder)
        script = wrappers.script_of(words, simple.stdin)
        if script and depth < _MOST_NESTED_SHELLS:
            yield from _of_script(script, folder, depth + 1)
        words = wrappers.wrapped(words)


def _of_script(script: str, folder: str, depth: int) -> Iterator[Run]:
    folders: dict[tuple[int, ...], str] = {(): folder}
    for simple in syntax.simple_commands(script):
        scope = simple.scope
        while scope not in folders:
            scope = scope[:-1]
        yield from _of_simple(simple, folders[scope], depth)
        if simple.words[:1] in (["cd"], ["pushd"]) and simple.words[1:]:
            folders[simple.scope] = _entered(folders[scope], simple.words[-1])


def in_line(line: str, folder: str) -> list[Run]:
    return list(_of_script(line[: limits.COMMAND_CHARS], folder, 0))
