"""Tell whether a client that says nothing of it is being used at a terminal. Only Linux can."""

from __future__ import annotations

import os

_MOST_ANCESTORS = 6
_PROGRAM_WORDS = 4  # a client may be a script, after `node` and its options


def _read(process: int, name: str) -> str:
    with open(f"/proc/{process}/{name}", "rb") as file:
        return os.fsdecode(file.read())


def _has_terminal(process: int) -> bool:
    streams = [os.readlink(f"/proc/{process}/fd/{descriptor}") for descriptor in (0, 1)]
    return all(stream.startswith(("/dev/pts/", "/dev/tty")) for stream in streams)


def is_interactive(program: str, headless_words: tuple[str, ...]) -> bool:
    """Whether the nearest `program` above this process has a terminal, and none of those arguments."""
    process = os.getppid()
    try:
        for _ in range(_MOST_ANCESTORS):
            words = _read(process, "cmdline").split("\0")
            names = [os.path.basename(word).removesuffix(".js") for word in words[:_PROGRAM_WORDS]]
            if program in names:
                options = {word.partition("=")[0] for word in words}
                return _has_terminal(process) and options.isdisjoint(headless_words)
            _, _, after_name = _read(process, "stat").rpartition(")")
            _state, parent, *_ = after_name.split()
            process = int(parent)
    except (OSError, ValueError):
        pass
    return False
