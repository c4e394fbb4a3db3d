"""What a program may run in its turn.

Any program may: `rtk git push` is taken to push. So each later word may start a command, unless the program is known
to take only text, or the word is known for a name or a value.
"""

import re
from collections.abc import Iterator

from acc_hooks.shell.programs import KNOWN, is_assignment, is_script, program_of

_MOST_WORDS_BEFORE = 24
_RUN_NOTHING = (
    KNOWN["reading"] | KNOWN["not running"] | KNOWN["removing"] | KNOWN["rewriting"] | KNOWN["copying"]
)
_FIND_ACTIONS = ("-exec", "-execdir", "-ok")
# After these options, a program only looks at the command or the script.
_ONLY_LOOKING = {
    "command": ("-v", "-V"),
    "sudo": ("-l", "--list"),
    "node": ("--check",),
    "bash": ("-n",),
    "sh": ("-n",),
}


def found_by(arguments: list[str]) -> list[str]:
    """Return wildcards for what `find` would find."""
    names = re.findall(r"(?<!-not\0)(?<!!\0)-i?name\0([^\0]+)", "\0".join(arguments))
    start = arguments[0].rstrip("/") if arguments and not arguments[0].startswith("-") else "."
    return [f"{start}/**/{name}" for name in names] or [start]


def _in_find(arguments: list[str]) -> Iterator[list[str]]:
    for position, word in enumerate(arguments):
        if word in _FIND_ACTIONS:
            rest = arguments[position + 1 :]
            end = next((n for n, later in enumerate(rest) if later in (";", "+")), len(rest))
            yield [
                each for later in rest[:end] for each in (found_by(arguments) if later == "{}" else [later])
            ]


def _only_looks(words: list[str]) -> bool:
    """Tell whether a program is given code that is no shell's, or is told not to run what it is given."""
    program = program_of(words[0])
    has_code = program in KNOWN["interpreters"] and any(
        re.fullmatch(r"-\w*[ce]|-p|-r|-", word) for word in words[1:3]
    )
    return has_code or any(word in _ONLY_LOOKING.get(program, ()) for word in words[1:2])


def runs_nothing(words: list[str]) -> bool:
    return program_of(words[0]) in _RUN_NOTHING or _only_looks(words)


def starts(words: list[str]) -> Iterator[int]:
    """Yield the positions at which a further command may start. One word with spaces in it is a script."""
    is_running = True
    after_script = False
    for position, word in enumerate(words[:_MOST_WORDS_BEFORE]):
        before = words[position - 1] if position else ""
        may_be_value = before.startswith("-") and before != "--" and "=" not in before
        is_prose = before in KNOWN["prose options"] and " " in word
        if not is_running or word.startswith("-") or is_assignment(word) or is_prose:
            is_running = is_running or word in KNOWN["running"]
            continue
        is_an_argument = after_script and position == len(words) - 1  # as in `./lint.sh bin/x.sh`
        if position and not is_an_argument:
            yield position
        if may_be_value and not runs_nothing(words[position:]):
            continue
        if runs_nothing(words[position:]) or word in KNOWN["naming"] or program_of(word) == "find":
            return
        is_running = program_of(word) not in KNOWN["with subcommands"]
        after_script = after_script or is_script(word)


def actions(words: list[str]) -> list[list[str]]:
    """Return the commands that `find` runs."""
    return list(filter(None, _in_find(words[1:]))) if program_of(words[0]) == "find" else []


def reads_a_script(words: list[str]) -> bool:
    """Tell whether a command runs its standard input, as a shell or `ssh HOST` does."""
    operands = [word for word in words[1:] if not word.startswith("-")]
    if program_of(words[0]) == "ssh":
        return len(operands) == 1
    return (
        program_of(words[0]) in KNOWN["shells"] and (not operands or "-s" in words) and not _only_looks(words)
    )
