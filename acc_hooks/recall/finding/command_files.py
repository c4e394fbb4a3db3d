"""Which files a shell command line names."""

import os
import re

from acc_hooks.shell import runs
from acc_hooks.shell.simple import TooLong

_MOST_ARGUMENTS = 50
_VIEWERS = ("cat", "less", "more", "bat", "nl")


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


def _folder_before(line: str, folder: str) -> str:
    """Return where a line started. The host reports the folder after it, and so after its `cd`."""
    entered = re.match(r"\s*cd\s+['\"]?([^'\"&;\n]+?)/?['\"]?\s*(?:&&|;|\n)", line)
    if entered and not os.path.isdir(os.path.join(folder, os.path.expanduser(entered[1]))):
        return folder.removesuffix(f"/{os.path.normpath(entered[1])}")
    return folder


class CommandLine:
    """The files that a command line names.

    `files` are absolute. `shown` are those that were printed whole, and `written` those that were changed.
    """

    def __init__(self, line: str, folder: str) -> None:
        self.commands: list[list[str]] = []  # the words of each
        self.shown: list[str] = []
        try:
            found = runs.in_line(line, _folder_before(line, folder))
        except TooLong:
            found = []
        self.written = list(dict.fromkeys(runs.written(found)))
        self.files = list(self.written)
        self._shows_files_whole = "|" not in line and ">" not in line.replace("2>", "")
        for run in found:
            if run.is_outermost:
                self.commands.append(run.words)
                self._add_files(run)

    def _add_files(self, run: runs.Run) -> None:
        program = os.path.basename(run.words[0])
        if program in ("echo", "printf", "cd"):
            return
        for position, word in enumerate(run.words[:_MOST_ARGUMENTS]):
            name = _file_name(word)
            file = os.path.normpath(os.path.join(run.folder, os.path.expanduser(name)))
            is_file = name and (_looks_like_path(name) or (position and os.path.isfile(file)))
            if is_file and file not in self.written:
                self.files.append(file)
                if program in _VIEWERS and self._shows_files_whole:
                    self.shown.append(file)
