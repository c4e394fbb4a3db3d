"""What a shell command line runs, and which files it names."""

from __future__ import annotations

import os
import re
import shlex

_LONGEST = 8000
_WRAPPERS = (
    "sudo",
    "env",
    "time",
    "nohup",
    "command",
    "exec",
    "timeout",
    "xargs",
    "do",
    "then",
    "else",
    "if",
    "!",
    "{",
)
_VIEWERS = ("cat", "less", "more", "bat", "nl", "head", "tail", "sed")
_WRITERS = ("tee", "cp", "mv", "rm", "touch")


def _words(line: str) -> list[str]:
    line = line[:_LONGEST].replace("\\\n", " ")
    if "<<" in line:  # a here-document is data
        line = re.sub(
            r"""(?s)<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?(?:^|\n)\s*(?:\1(?=\n|$)|\Z)""", r"\2", line + "\n"
        )
    lexer = shlex.shlex(line, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return list(lexer)
    except ValueError:  # an open quote
        return line.split()


def _simple_commands(line: str, depth: int = 0) -> list[list[str]]:
    found: list[list[str]] = [[]]
    for word in _words(line):
        if word and not word.strip("();|&\n"):
            found.append([])
        else:
            found[-1].append(word)
    inner = [
        w[-1] for w in found if len(w) > 2 and w[0].endswith("sh") and w[-2] in ("-c", "-lc") and depth < 2
    ]
    return [w for w in found if w and not w[0].startswith("#")] + [
        w for x in inner for w in _simple_commands(x, depth + 1)
    ]


def _unwrapped(words: list[str]) -> list[str]:
    """Without `FOO=1 sudo -E timeout 30` in front."""
    while words and (
        words[0] in _WRAPPERS or "=" in words[0] or words[0][:1] == "-" or words[0][:1].isdigit()
    ):
        words = words[1:]
    return words


class CommandLine:
    """`files` are absolute. `shown` are those that were printed, and `written` those written to."""

    def __init__(self, line: str, folder: str) -> None:
        self.commands: list[str] = []
        self.files: list[str] = []
        self.shown: list[str] = []
        self.written: list[str] = []
        for words in _simple_commands(line):
            program, *arguments = _unwrapped(words) or [""]
            self.commands += {
                " ".join(w) for w in (words, [program, *arguments], [os.path.basename(program), *arguments])
            }
            if program == "cd" and arguments:
                # The host reports the folder after the command, so this step may have been taken already.
                target = os.path.join(folder, os.path.expanduser(arguments[0]))
                folder = target if os.path.isdir(target) else folder
            else:
                self._note_files(program, arguments, folder)

    def _note_files(self, program: str, arguments: list[str], folder: str) -> None:
        edits = program in _WRITERS or (program == "sed" and any(word.startswith("-i") for word in arguments))
        for before, word in zip(["", program, *arguments], [program, *arguments[:50]], strict=False):
            name = word.rpartition("=")[2].partition("::")[0] if "://" not in word else ""
            name = name.partition("*")[0].rstrip(":0123456789") if ":" in name or "*" in name else name
            file = os.path.normpath(os.path.join(folder, os.path.expanduser(name)))
            is_redirect = before in (">", ">>")
            looks_like_one = " " not in name and (
                "/" in name or (name.rpartition(".")[2].isalpha() and "." in name)
            )
            if (
                not name
                or name[0] == "-"
                or "\0" in name
                or (program in ("echo", "printf") and not is_redirect)
            ):
                continue
            if looks_like_one or (before and os.path.isfile(file)):
                self.files.append(file)
                if is_redirect or edits:
                    self.written.append(file)
                elif program in _VIEWERS:
                    self.shown.append(file)
