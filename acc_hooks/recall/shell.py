"""What a shell command line runs, and which files it names."""

from __future__ import annotations

import os
import re
import shlex
from itertools import pairwise

_LINE_CHARS = 8000
_MOST_ARGUMENTS = 50
_MOST_NESTED_SHELLS = 2
# What may stand in front of the command that matters.
_WRAPPERS = "sudo env time nohup exec timeout xargs npx bunx uvx do then else if ! {".split()
_TWO_WORD_WRAPPERS = ("run", "exec", "-m", "-u")
_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "bundle", "pnpm", "python", "python3")
_VIEWERS = ("cat", "less", "more", "bat", "nl")
_WRITERS = ("tee", "mv", "rm", "touch")


def _words(line: str) -> list[str]:
    lines = line[:_LINE_CHARS].replace("\\\n", " ").split("\n")
    line = "\n".join(part for part in lines if not part.lstrip().startswith("#"))
    # The lexer drops quotes, after which the argument in `cut -d "|"` would pass for a pipe.
    line = line.replace('"|"', "x").replace("'|'", "x")
    if "<<" in line:  # a here-document is data
        line = re.sub(r"""(?s)<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?\n\s*(?:\1(?=\n)|\Z)""", r"\2", line + "\n")
    lexer = shlex.shlex(line, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError:  # an open quote, most often an apostrophe in a comment
        return re.findall(r"[^\s;|&]+|[\n;|&]", line)


def _runs_a_script(words: list[str]) -> bool:
    """As in `bash -c "make test"`, where the script is the last word."""
    program, *arguments = words
    return program.endswith("sh") and len(arguments) > 1 and arguments[-2] in ("-c", "-lc")


def _simple_commands(line: str, depth: int = 0) -> list[list[str]]:
    found: list[list[str]] = [[]]
    for word in _words(line):
        is_separator = word and not word.strip("();|&\n")
        if is_separator:
            found.append([])
        else:
            found[-1].append(word)
    commands = [words for words in found if words]
    nested = []
    if depth < _MOST_NESTED_SHELLS:
        for words in filter(_runs_a_script, commands):
            nested += _simple_commands(words[-1], depth + 1)
    return commands + nested


def _unwrappings(words: list[str]) -> list[list[str]]:
    """The command as it stands, and with each part of `FOO=1 sudo -u app uv run` taken off in turn."""
    found = [words]
    while len(words) > 1:
        first = os.path.basename(words[0])
        is_assignment = "=" in words[0]
        is_option_or_number = first.startswith("-") or first[:1].isdigit()
        if first == "-u" or (first in _RUNNERS and words[1] in _TWO_WORD_WRAPPERS):
            words = words[2:]
        elif first in _WRAPPERS or is_assignment or is_option_or_number:
            words = words[1:]
        else:
            break
        if words:
            found.append(words)
    return found


def _file_name(word: str) -> str:
    """The part of an argument that could name a file."""
    if "://" in word:
        return ""
    _, _, name = word.rpartition("=")  # --config=app.toml
    name, _, _ = name.partition("::")  # test_app.py::test_start
    name, _, _ = name.partition("*")  # src/*.py
    if ":" in name:
        name = name.rstrip(":0123456789")  # app.py:12:4
    if name.startswith("-") or "\0" in name:
        return ""
    return name


def _looks_like_path(name: str) -> bool:
    _, dot, extension = name.rpartition(".")
    has_extension = bool(dot) and extension.isalpha()
    return " " not in name and ("/" in name or has_extension)


class CommandLine:
    """`files` are absolute. `shown` are those that were printed whole, and `written` those that were changed."""

    def __init__(self, line: str, folder: str) -> None:
        self.commands: list[str] = []
        self.files: list[str] = []
        self.shown: list[str] = []
        self.written: list[str] = []
        for words in _simple_commands(line):
            forms = _unwrappings(words)
            program, *arguments = forms[-1]
            forms.append([os.path.basename(program), *arguments])
            self.commands += {" ".join(form) for form in forms}
            if program == "cd" and arguments:
                # The host reports the folder after the command, so this step may have been taken already.
                target = os.path.join(folder, os.path.expanduser(arguments[0]))
                if os.path.isdir(target):
                    folder = target
            else:
                is_whole = "|" not in line and ">" not in arguments
                self._note_files(program, arguments[:_MOST_ARGUMENTS], folder, is_whole=is_whole)

    def _note_files(self, program: str, arguments: list[str], folder: str, *, is_whole: bool) -> None:
        edits_in_place = program == "sed" and any(word.startswith("-i") for word in arguments)
        edits = program in _WRITERS or edits_in_place
        only_prints = program in ("echo", "printf")
        for before, word in pairwise(["", program, *arguments]):
            name = _file_name(word)
            is_redirect = before in (">", ">>")
            if not name or (only_prints and not is_redirect):
                continue
            file = os.path.normpath(os.path.join(folder, os.path.expanduser(name)))
            is_file = _looks_like_path(name) or (before and os.path.isfile(file))
            if not is_file:
                continue
            self.files.append(file)
            is_copy_target = program == "cp" and arguments and word == arguments[-1]
            if is_redirect or edits or is_copy_target:
                self.written.append(file)
            elif program in _VIEWERS and is_whole:
                self.shown.append(file)
