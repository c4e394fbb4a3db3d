"""Every program that a command line would start."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from acc_hooks.shell import wrappers, writes
from acc_hooks.shell.simple import Simple, TooLong

_MOST_NESTED_SHELLS = 4
_MOST_WRAPPERS = 20
_MOST_RUNS = 1000
_PLAIN_CHARS = 2000
_SYNTAX = r"[;&|<>()`$#\n]|^\s*(?:[!{\[]|\w+=\S*\s*$)"
_FOLDER_OPTIONS = {"git": "-C", "make": "-C", "env": "-C"}


class Run(NamedTuple):
    """One program that a line runs.

    `variables` are the assignments in front of it. A redirection to a file has "" for its program.
    """

    words: list[str]
    folder: str
    variables: tuple[str, ...] = ()

    @property
    def is_wrapper(self) -> bool:
        """Whether it only starts another program, which is then a run of its own."""
        return bool(wrappers.wrapped(self.words) or wrappers.script_of(self.words, ""))


def _entered(folder: str, target: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(target)))


def _own_folder(words: list[str], folder: str) -> str:
    """Return the folder that a command names for itself, as in `git -C ../other push`."""
    option = _FOLDER_OPTIONS.get(wrappers.program_of(words[0]))
    if words[1:2] == [option] and words[2:]:
        return _entered(folder, words[2])
    return folder


def _of_simple(simple: Simple, folder: str, depth: int) -> Iterator[Run]:
    """The command as it stands, and with each part of `FOO=1 sudo uv run` taken off in turn."""
    if simple.outputs:
        yield Run(["", *simple.outputs], folder)
    words = simple.words
    if words and wrappers.is_shell(words[0]) and not words[1:]:
        words = [*words, *simple.inputs]  # `bash < script`
    variables: tuple[str, ...] = ()
    for _ in range(_MOST_WRAPPERS):
        if not words:
            return
        folder = _own_folder(words, folder)
        yield Run(words, folder, variables)
        script = wrappers.script_of(words, simple.stdin)
        if script and depth < _MOST_NESTED_SHELLS:
            yield from _of_script(script, folder, depth + 1)
        if wrappers.is_assignment(words[0]):
            variables = (*variables, words[0])
        words = wrappers.wrapped(words)


def _simple_commands(script: str) -> Iterable[Simple]:
    """Split a line that is only words by itself, since the parser takes as long to load as Python does."""
    if len(script) < _PLAIN_CHARS and not re.search(_SYNTAX, script):
        with suppress(ValueError):  # an open quote
            return [Simple(shlex.split(script), (), "", [], [])]
    from acc_hooks.shell import grammar

    return grammar.simple_commands(script)


def _of_script(script: str, folder: str, depth: int) -> Iterator[Run]:
    visited: dict[tuple[int, ...], list[str]] = {(): [folder]}  # by scope, the current one last
    for simple in _simple_commands(script):
        scope = simple.scope
        while scope not in visited:
            scope = scope[:-1]
        folders = visited[scope]
        yield from _of_simple(simple, folders[-1], depth)
        if simple.words in (["cd", "-"], ["popd"]):
            visited[simple.scope] = folders[:-1] or folders
        elif simple.words[:1] in (["cd"], ["pushd"]) and simple.words[1:]:
            visited[simple.scope] = [*folders, _entered(folders[-1], simple.words[-1])]


def in_line(line: str, folder: str) -> list[Run]:
    """List the programs that a command line runs. Raises TooLong."""
    found = list(islice(_of_script(line, folder, 0), _MOST_RUNS + 1))
    if len(found) > _MOST_RUNS:
        raise TooLong
    return found


def written(found: list[Run]) -> list[str]:
    """The files and folders that some runs would change, by their absolute paths."""
    files = []
    for run in found:
        program, *arguments = run.words
        files += writes.by(run.words, run.folder) if program else writes.absolute(arguments, run.folder)
    return files
