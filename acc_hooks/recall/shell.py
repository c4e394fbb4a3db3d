"""Which files a shell command line names. Every tool call asks, so this only splits words, and parses nothing."""

from __future__ import annotations

import os
import re
import shlex
from itertools import pairwise

from acc_hooks.shell import wrappers, writes

_LINE_CHARS = 8000
_MOST_ARGUMENTS = 50
_MOST_NESTED_SHELLS = 2
_KEYWORDS = ("do", "then", "else", "elif", "if", "while", "until", "!", "{")
_VIEWERS = ("cat", "less", "more", "bat", "nl")
_REDIRECTS = (">", ">>", ">|", "&>", "&>>")


def _words(line: str) -> list[str]:
    lines = line[:_LINE_CHARS].replace("\\\n", " ").split("\n")
    line = "\n".join(part for part in lines if not part.lstrip().startswith("#"))
    # The lexer drops quotes, after which the argument in `cut -d "|"` would pass for a pipe.
    for quoted in ('"|"', "'|'", '">"', "'>'", '">>"', "'>>'"):
        line = line.replace(quoted, "x")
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


def _simple_commands(line: str, depth: int = 0) -> list[list[str]]:
    if not line:
        return []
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
        for words in commands:
            for form in _unwrappings(words):
                nested += _simple_commands(wrappers.script_of(form, ""), depth + 1)
    return commands + nested


def _unwrappings(words: list[str]) -> list[list[str]]:
    """The command as it stands, and with each part of `FOO=1 sudo -u app uv run` taken off in turn."""
    found = []
    while words:
        found.append(words)
        words = words[1:] if words[0] in _KEYWORDS else wrappers.wrapped(words)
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
        self.innermost: list[list[str]] = []  # the words of each command, without what only wraps it
        self.files: list[str] = []
        self.shown: list[str] = []
        self.written: list[str] = []
        for words in _simple_commands(line):
            forms = _unwrappings(words)
            program, *arguments = forms[-1]
            self.innermost.append(forms[-1])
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
        name = os.path.basename(program)
        outputs = [word for before, word in pairwise(arguments) if before in _REDIRECTS]
        ends = [position for position, word in enumerate(arguments) if not word.strip("<>&|")]
        own = arguments[: min(ends, default=len(arguments))]
        if ends and own and own[-1].isdigit():  # the descriptor in `2>`
            own.pop()
        written = writes.absolute(outputs, folder) + writes.by([program, *own], folder)
        self.written += written
        self.files += written
        if name in ("echo", "printf"):
            return
        for before, word in pairwise(["", program, *arguments]):
            named = _file_name(word)
            file = os.path.normpath(os.path.join(folder, os.path.expanduser(named)))
            if (
                not named
                or file in written
                or not (_looks_like_path(named) or (before and os.path.isfile(file)))
            ):
                continue
            self.files.append(file)
            if name in _VIEWERS and is_whole:
                self.shown.append(file)
