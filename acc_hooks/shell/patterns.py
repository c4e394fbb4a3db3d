"""A note's `commands` entry, such as `git push --force`, and the commands that it matches.

The program must be the same. The words that follow it are subcommands, and must come first, though options may
stand among them. Options, and any words after one, may be anywhere.
"""

import os
import re
import shlex
from fnmatch import fnmatchcase
from typing import NamedTuple

from acc_hooks.shell.wrappers import is_assignment, program_of, respelled, without_interpreter

_CLUSTER = re.compile(r"-[A-Za-z]{1,5}")  # `-rf`, but not `-auto-approve`
_WITHOUT_SUBCOMMANDS = ("make", "just", "rake", "mvn", "gradle", "gradlew", "rm")
_WITHOUT_VALUE = ("--no-pager", "--paginate", "--bare", "--no-optional-locks", "--")
# Other spellings of the options that rules are most often about.
_SYNONYMS = {
    "git": {"--force": "-f"},
    "git commit": {"--no-verify": "-n"},
    "terraform": {"--auto-approve": "-auto-approve"},
    "rm": {"--force": "-f", "--recursive": "-r", "-R": "-r"},
}


class _Operand(NamedTuple):
    word: str
    may_be_value: bool  # of the option before it


class _Arguments:
    def __init__(self, program: str, arguments: list[str], subcommands: list[str]) -> None:
        self.options: set[str] = set()
        self.operands: list[_Operand] = []
        self._synonyms = _SYNONYMS.get(program, {}) | _SYNONYMS.get(" ".join([program, *subcommands[:1]]), {})
        follows_option = False
        are_options_over = False
        for word in arguments:
            if are_options_over or not word.startswith("-") or word == "-":
                self.operands.append(_Operand(word, follows_option))
                follows_option = False
                if (program, *subcommands[:1]) == ("git", "push") and word.startswith("+"):
                    self._add("--force")
                continue
            option, equals, value = word.partition("=")
            self._add(option)
            if equals:
                self.operands.append(_Operand(value, may_be_value=True))
            follows_option = not equals and word not in _WITHOUT_VALUE
            are_options_over = word == "--"

    def _add(self, option: str) -> None:
        spelled = [option]
        if _CLUSTER.fullmatch(option):
            spelled = [f"-{letter}" for letter in option[1:]]
        self.options.update(self._synonyms.get(each, each) for each in spelled)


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


def _after_subcommands(subcommands: list[str], operands: list[_Operand]) -> list[_Operand] | None:
    """The other operands; None if the subcommands do not come first."""
    waiting = list(subcommands)
    others = []
    for operand in operands:
        if waiting and _is_same(waiting[0], operand.word):
            waiting.pop(0)
        elif waiting and not operand.may_be_value:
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
    def __init__(self, source: str) -> None:
        self._source = source
        words = _words(source) or [""]
        self._variables = set()
        while words[1:] and is_assignment(words[0]):
            self._variables.add(words.pop(0))
        self._program, *arguments = respelled(without_interpreter(words))
        name = program_of(self._program)
        self._subcommands = []
        while arguments and not arguments[0].startswith("-") and name not in _WITHOUT_SUBCOMMANDS:
            self._subcommands.append(arguments.pop(0))
        self._rest = _Arguments(name, arguments, self._subcommands)

    def _matches_words(self, words: list[str], folder: str) -> bool:
        first, *arguments = respelled(words)
        if not _is_same_program(self._program, first, folder):
            return False
        given = _Arguments(program_of(first), arguments, self._subcommands)
        others = _after_subcommands(self._subcommands, given.operands)
        if others is None:
            return False
        for option in self._rest.options:
            if not any(_is_same(option, other) for other in given.options):
                return False
        return all(any(_is_same(word, other.word) for other in others) for word, _ in self._rest.operands)

    def _matches_as_glob(self, line: str) -> bool:
        """A `*` may also stand for several words."""
        source = self._source
        return (
            fnmatchcase(line, source) or fnmatchcase(f"{line} ", source) or fnmatchcase(line, f"{source} *")
        )

    def _matches_as_prefix(self, line: str) -> bool:
        following = line[len(self._source) : len(self._source) + 1]
        word_goes_on = following.isalnum() or following in ("_", "-")  # `make` is not `makedepend`
        return line.startswith(self._source) and not word_goes_on

    def matches(
        self, words: list[str], folder: str, variables: tuple[str, ...] = (), *, loosely: bool = False
    ) -> bool:
        """Tell whether a command fits.

        `loosely`, the last word may start a longer one: `rails db` fits `rails db:drop`.
        """
        if not words[0]:
            return False
        if self._variables.issubset(variables) and self._matches_words(words, folder):
            return True
        lines = (" ".join(words), " ".join([os.path.basename(words[0]), *words[1:]]))
        if _is_glob(self._source):
            return any(map(self._matches_as_glob, lines))
        return loosely and any(map(self._matches_as_prefix, lines))

    def needles(self) -> list[str]:
        """Text that every matching command line has, apart from quotes."""
        found = []
        operands = [operand.word for operand in self._rest.operands if not operand.word.startswith("~")]
        long_options = [option for option in self._rest.options if option.startswith("--")]
        if self._rest.options:
            found.append("-")  # a short one may be spelled in several ways
        subcommands = [word for word in self._subcommands if word != "install"]  # which may be `i`
        for word in (program_of(self._program), *subcommands, *operands, *sorted(long_options)):
            before_class, _, _ = os.path.basename(word).partition("[")
            found += re.findall(r"[\w-]+", before_class)
        return found


# What people write in place of a command, and why it cannot match.
_MISTAKES = (
    (r"^(?:[-#]|\$ |[A-Z]{3,}(?: |$))", "does not start with a program"),
    (r"""^[^'"]*(?:[|;<]|&&| >| &$)""", "is more than one simple command"),
    (r"(?<!\S)(?:\.\.\.|…)$", "has a placeholder, where `*` would match anything"),
    (r"^\^|\\[sb]| \.\*\w", "is a regular expression, and not a command or a glob"),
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
