"""Every program that a command line would start."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from acc_hooks.shell import wrappers, writes
from acc_hooks.shell.programs import is_assignment, program_of
from acc_hooks.shell.simple import Simple, TooLong

_MOST_NESTED_SHELLS = 4
_MOST_RUNS = 3000
_PLAIN_CHARS = 2000
_SYNTAX = r"[;&|<>()`$#\n{]|^\s*(?:[!\[]|\w+=\S*\s*$)"


class Run(NamedTuple):
    """One program that a line may run. A redirection to a file has "" for its program."""

    words: list[str]
    folder: str
    variables: tuple[str, ...] = ()  # the assignments in front of it
    stdin: str = ""  # the text that is piped or redirected into it, as far as the line has that
    is_outermost: bool = False  # or else it is only a guess at what another program runs
    is_wrapper: bool = False  # of a program that we know


def _entered(folder: str, target: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(target)))


def _own_folder(words: list[str], folder: str) -> str:
    """Return the folder that a command names for itself, as in `git -C ../other push`."""
    if "-C" in words[1:4] and program_of(words[0]) in ("git", "make", "env"):
        return _entered(folder, "".join(words[words.index("-C") + 1 :][:1]))
    return folder


def _of_words(words: list[str], simple: Simple, folder: str, depth: int) -> Iterator[Run]:
    """Yield a command as it stands, and from each word on at which another may start."""
    first = next((n for n, word in enumerate(words) if not is_assignment(word)), len(words))
    positions = sorted({first, *wrappers.starts(words)} - {len(words)})
    known_at = max((n for n in positions if wrappers.runs_nothing(words[n:]) or " " in words[n]), default=0)
    for position in positions:
        own = words[position:]
        if " " in own[0] and position > first:
            yield from _of_script(own[0], folder, depth + 1)
        if any(program_of(word) in ("xargs", "parallel") for word in words[:position]):
            own = own + simple.piped
        if wrappers.reads_a_script(own):
            yield from _of_script(simple.stdin, folder, depth + 1)
            yield from (Run([script], folder) for script in simple.inputs)
        run_in = _own_folder(own, folder)
        variables = tuple(filter(is_assignment, words[:position]))
        yield Run(own, run_in, variables, simple.stdin, position == first, position < known_at)
        for action in wrappers.actions(own):
            yield from _of_words(action, simple, folder, depth)
        if program_of(own[0]) == "env":
            folder = run_in


def _of_simple(simple: Simple, folder: str, depth: int) -> Iterator[Run]:
    if simple.outputs:
        yield Run(["", *simple.outputs], folder)
    yield from _of_words(simple.words, simple, folder, depth)


def _simple_commands(script: str, folder: str) -> Iterable[Simple]:
    """Split a line that is only words by itself, since the parser takes as long to load as Python does."""
    if len(script) < _PLAIN_CHARS and not re.search(_SYNTAX, script):
        with suppress(ValueError):  # an open quote
            return [Simple(shlex.split(script), (), "", [], [], [])]
    from acc_hooks.shell import grammar

    return grammar.simple_commands(script, folder)


def _of_script(script: str, folder: str, depth: int) -> Iterator[Run]:
    visited: dict[tuple[int, ...], list[str]] = {(): [folder]}  # by scope, the current one last
    for simple in _simple_commands(script, folder) if script and depth <= _MOST_NESTED_SHELLS else []:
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
        files += (
            writes.by(run.words, run.folder, run.stdin) if program else writes.absolute(arguments, run.folder)
        )
    return files
