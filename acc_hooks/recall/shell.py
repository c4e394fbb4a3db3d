"""What a shell command line runs, and which files it names."""

from __future__ import annotations

import os
import re
import shlex

_LONGEST = 8000
# What may stand in front of the command that matters.
_WRAPPERS = "sudo env time nohup exec timeout xargs npx bunx uvx do then else if ! {".split()
_TWO_WORD_WRAPPERS = ("run", "exec", "-m", "-u")
_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "bundle", "pnpm", "python", "python3")
_VIEWERS = ("cat", "less", "more", "bat", "nl")
_WRITERS = ("tee", "mv", "rm", "touch")


def _words(line: str) -> list[str]:
    lines = line[:_LONGEST].replace("\\\n", " ").split("\n")
    line = (
        "\n".join(part for part in lines if not part.lstrip().startswith("#"))
        .replace('"|"', "x")
        .replace("'|'", "x")
    )
    if "<<" in line:  # a here-document is data
        line = re.sub(r"""(?s)<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?\n\s*(?:\1(?=\n)|\Z)""", r"\2", line + "\n")
    lexer = shlex.shlex(line, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return list(lexer)
    except ValueError:  # an open quote, most often an apostrophe in a comment
        return re.findall(r"[^\s;|&]+|[\n;|&]", line)


def _simple_commands(line: str, depth: int = 0) -> list[list[str]]:
    found: list[list[str]] = [[]]
    for word in _words(line):
        if word and not word.strip("();|&\n"):
            found.append([])
        else:
            found[-1].append(word)
    for words in found[:] if depth < 2 else ():
        if len(words) > 2 and words[0].endswith("sh") and words[-2] in ("-c", "-lc"):
            found += _simple_commands(words[-1], depth + 1)
    return [words for words in found if words]


def _unwrappings(words: list[str]) -> list[list[str]]:
    """The command as it stands, and with each part of `FOO=1 sudo -u app uv run` taken off in turn."""
    found = [words]
    while len(words) > 1:
        first = os.path.basename(words[0])
        if first == "-u" or (first in _RUNNERS and words[1] in _TWO_WORD_WRAPPERS):
            words = words[2:]
        elif first in _WRAPPERS or "=" in words[0] or first[:1] == "-" or first[:1].isdigit():
            words = words[1:]
        else:
            break
        if words:
            found.append(words)
    return found


def _file_name(word: str) -> str:
    """The part of an argument that could name a file."""
    name = "" if "://" in word else word.rpartition("=")[2].partition("::")[0].partition("*")[0]
    name = name.rstrip(":0123456789") if ":" in name else name
    return "" if name.startswith("-") or "\0" in name else name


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
            self.commands += {" ".join(form) for form in (*forms, [os.path.basename(program), *arguments])}
            if program == "cd" and arguments:
                # The host reports the folder after the command, so this step may have been taken already.
                target = os.path.join(folder, os.path.expanduser(arguments[0]))
                folder = target if os.path.isdir(target) else folder
            else:
                self._note_files(
                    program, arguments[:50], folder, is_whole="|" not in line and ">" not in arguments
                )

    def _note_files(self, program: str, arguments: list[str], folder: str, *, is_whole: bool) -> None:
        edits = program in _WRITERS or (program == "sed" and any(word.startswith("-i") for word in arguments))
        for before, word in zip(["", program, *arguments], [program, *arguments], strict=False):
            name, is_redirect = _file_name(word), before in (">", ">>")
            if not name or (program in ("echo", "printf") and not is_redirect):
                continue
            file = os.path.normpath(os.path.join(folder, os.path.expanduser(name)))
            has_extension = "." in name and name.rpartition(".")[2].isalpha()
            if (" " not in name and ("/" in name or has_extension)) or (before and os.path.isfile(file)):
                self.files.append(file)
                if is_redirect or edits or (program == "cp" and [word] == arguments[-1:]):
                    self.written.append(file)
                elif program in _VIEWERS and is_whole:
                    self.shown.append(file)
