"""Tell from a client's process whether it is interactive, for those whose payloads do not say."""

import os

import psutil

_MOST_ANCESTORS = 6
_PROGRAM_WORDS = 4  # a client may be a script, after `node` and its options


def _has_terminal(process: psutil.Process) -> bool:
    """Tell whether a process talks to a terminal. Outside Linux, its controlling terminal has to do."""
    if not os.path.isdir("/proc/self/fd"):
        return bool(process.terminal())
    streams = [os.readlink(f"/proc/{process.pid}/fd/{descriptor}") for descriptor in (0, 1)]
    return all(stream.startswith(("/dev/pts/", "/dev/tty")) for stream in streams)


def is_interactive(program: str, headless_words: tuple[str, ...]) -> bool | None:
    """Whether the nearest `program` above this process has a terminal, and none of those arguments.

    None if no such program is found.
    """
    try:
        for process in psutil.Process().parents()[:_MOST_ANCESTORS]:
            words = process.cmdline()
            names = [os.path.basename(word).removesuffix(".js") for word in words[:_PROGRAM_WORDS]]
            is_our_launcher = "--host" in words
            if program in names and not is_our_launcher:
                options = {word.partition("=")[0] for word in words}
                return _has_terminal(process) and options.isdisjoint(headless_words)
    except (OSError, psutil.Error):
        pass
    return None
