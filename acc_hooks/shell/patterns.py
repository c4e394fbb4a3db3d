"""A note's `commands` entry, such as `git push --force`, and the commands that it matches.

The program must be the same. The words that follow it are subcommands, and must come first, though options may
stand among them. Options, and any words after one, may be anywhere.
"""

import os
import re
import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import takewhile

from acc_hooks.shell.arguments import Arguments, Operand
from acc_hooks.shell.programs import (
    has_other_spellings,
    is_assignment,
    program_of,
    respelled,
    without_interpreter,
)
from acc_hooks.shell.runs import Run

_WITHOUT_SUBCOMMANDS = ("make", "just", "rake", "mvn", "gradle", "rails", "rm")


def _is_glob(word: str) -> bool:
    return "*" in word or "?" in word


def _is_same(wanted: str, word: str) -> bool:
    if _is_glob(wanted):
        return fnmatchcase(word, wanted)
    if not wanted or not word:
        return wanted == word
    return os.path.normpath(os.path.expanduser(wanted)) == os.path.normpath(os.path.expanduser(word))


def _is_same_program(wanted: str, word: str, folder: str) -> bool:
    if "/" not in wanted or "=" in wanted:
        return wanted == word or _is_same(program_of(wanted), program_of(word))
    file = os.path.normpath(os.path.join(folder, os.path.expanduser(word)))
    ending = os.path.normpath(os.path.expanduser(wanted)).lstrip("/")
    if _is_glob(ending):
        return fnmatchcase(file, f"*/{ending}")
    return file.endswith(f"/{ending}")


def _is_subcommand(wanted: str, operand: Operand) -> bool:
    if _is_glob(wanted) and operand.is_value:
        return False
    is_versioned = "/" not in operand.word and program_of(operand.word) == wanted  # as in `sudo pip3`
    return is_versioned or _is_same(wanted, operand.word)


def _is_among(wanted: Operand, given: list[Operand]) -> bool:
    """Tell whether a command has an operand. An option's value counts only as that option's."""
    candidates = [each for each in given if not wanted.is_value or each.option == wanted.option]
    return any(_is_same(wanted.word, each.word) for each in candidates)


def _covers(wanted: str, word: str, folder: str) -> bool:
    """Tell whether an exception names a path, or a folder around it."""
    outer, inner = (os.path.join(folder, os.path.expanduser(each)) for each in (wanted, word))
    is_inside = f"{os.path.normpath(inner)}/".startswith(f"{os.path.normpath(outer)}/")
    return is_inside or _is_same(wanted, word)


def _after_subcommands(subcommands: list[str], operands: list[Operand]) -> list[Operand] | None:
    """The other operands; None if the subcommands do not come first."""
    waiting = list(subcommands)
    others = []
    for operand in operands:
        if waiting and _is_subcommand(waiting[0], operand):
            waiting.pop(0)
        elif waiting and not operand.option:
            return None
        else:
            others.append(operand)
    return None if waiting else others


def _words(pattern: str) -> list[str]:
    try:
        return shlex.split(pattern)
    except ValueError:
        return pattern.split()


class Pattern:
    """One entry. `exceptions` are the note's entries that start with `!`, without that sign."""

    def __init__(self, source: str, exceptions: Iterable[str] = ()) -> None:
        self._source = source
        self._exceptions = list(map(Pattern, exceptions))
        words = _words(source.replace("$HOME", "~")) or [""]
        self._variables = set()
        while words[1:] and is_assignment(words[0]):
            self._variables.add(words.pop(0))
        self._program, *arguments = respelled(without_interpreter(words))
        self._has_subcommands = program_of(self._program) not in _WITHOUT_SUBCOMMANDS
        leading = takewhile(lambda word: self._has_subcommands and not word.startswith("-"), arguments)
        self._subcommands = list(leading)
        self._wanted = Arguments([self._program, *arguments])
        self._operands = self._wanted.operands[len(self._subcommands) :]

    def _other_operands(self, run: Run, given: Arguments) -> list[Operand] | None:
        """Return a command's operands beside its subcommands, or None if those, its program or its options differ."""
        if not _is_same_program(self._program, respelled(run.words)[0], run.folder):
            return None
        has_options = all(
            any(_is_same(option, other) for other in given.options) for option in self._wanted.options
        )
        if not has_options or not self._variables.issubset(run.variables):
            return None
        return _after_subcommands(self._subcommands, given.operands)

    def _matches_by_words(self, run: Run, given: Arguments) -> bool:
        others = self._other_operands(run, given)
        return others is not None and all(_is_among(wanted, others) for wanted in self._operands)

    def _matches_as_glob(self, run: Run) -> bool:
        """Match the whole command and its input, where a `*` may also stand for several words."""
        line = " ".join(" ".join([os.path.basename(run.words[0]), *run.words[1:], run.stdin]).split())
        source = self._source
        if re.search(r"[A-Z]{3}", source):  # as in SQL, where case means nothing
            line, source = line.lower(), source.lower()
        return _is_glob(source) and (
            fnmatchcase(f"{line} ", source) or fnmatchcase(f"{line} ", f"{source} *")
        )

    def _matches_as_prefix(self, run: Run) -> bool:
        line = " ".join([os.path.basename(run.words[0]), *run.words[1:]])
        following = line[len(self._source) : len(self._source) + 1]
        word_goes_on = following.isalnum() or following in ("_", "-")  # `make` is not `makedepend`
        return line.startswith(self._source) and not word_goes_on

    def _is_exempt(self, run: Run, given: Arguments) -> bool:
        """Tell whether the exceptions cover all of a call: `!rm -rf dist` does not exempt `rm -rf dist src`."""
        if self._has_subcommands:
            return any(
                each._matches_by_words(run, given) or each._matches_as_glob(run) for each in self._exceptions
            )
        fitting = [each for each in self._exceptions if each._other_operands(run, given) is not None]
        if any(each._matches_by_words(run, given) for each in fitting if not each._wanted.paths):
            return True
        named = [word for each in fitting for word in each._wanted.paths]
        covered = [any(_covers(word, path, run.folder) for word in named) for path in given.paths]
        return bool(covered) and all(covered)

    def matches(self, run: Run, *, loosely: bool = False) -> bool:
        """Tell whether a command fits. A guard's must also do something.

        `loosely`, the last word may start a longer one: `rails db` fits `rails db:drop`.
        """
        if not run.words[0]:
            return False
        given = Arguments(respelled(run.words))
        fits = self._matches_by_words(run, given) or self._matches_as_glob(run)
        if loosely:
            return (fits or self._matches_as_prefix(run)) and not self._is_exempt(run, given)
        return fits and given.idle_options <= self._wanted.options and not self._is_exempt(run, given)

    def needles(self) -> list[str]:
        """Text that every matching command line has, apart from quotes and letter case."""
        found = ["-"] if self._wanted.options else []  # an option may be spelled in several ways
        operands = [each.word for each in self._wanted.operands if not each.word.startswith("~")]
        for word in (program_of(self._program), *operands):
            before_class, _, _ = os.path.basename(word).partition("[")
            found += [] if has_other_spellings(word) else re.findall(r"[\w-]+", before_class.lower())
        return found


# What people write in place of a command, and why it cannot match.
_MISTAKES = (
    (r"^(?:$|[-#!>]|\$ |[A-Z]{3,}(?: |$))", "does not start with a program"),
    (r"""^[^'"]*(?:[|;<]|&&| >| &$)""", "is more than one simple command"),
    (r"(?<!\S)(?:\.\.\.|…)$", "has a placeholder, where `*` would match anything"),
    (r"^\^|\\[sb]| \.\*[\w-]", "is a regular expression, and not a command or a glob"),
    (r"""^[^'"]*\{\S*,""", "has braces, where it needs an entry for each command"),
    (r"^Bash\(|^git \w+:\*$", "is a permission rule, and not a command or a glob"),
    (r"(?<!\S)[—–]\w", "has a dash in place of hyphens"),
)


def fault(pattern: str) -> str:
    """Why a pattern can match no command; "" if it can."""
    try:
        shlex.split(pattern)
    except ValueError:
        return "has an open quote"
    if re.search(r"(?<!\S)<[\w-]+>(?!\S)", pattern):
        return "has a placeholder, where `*` would match anything"
    return next((reason for mistake, reason in _MISTAKES if re.search(mistake, pattern)), "")
