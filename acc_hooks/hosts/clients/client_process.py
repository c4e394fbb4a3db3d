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


def _nearest(program: str) -> psutil.Process | None:
    for process in psutil.Process().parents()[:_MOST_ANCESTORS]:
        words = process.cmdline()
        names = [os.path.basename(word).removesuffix(".js") for word in words[:_PROGRAM_WORDS]]
        is_our_launcher = "--host" in words
        if program in names and not is_our_launcher:
            return process
    return None


def options_of(program: str) -> set[str] | None:
    """Return the arguments of the nearest `program` above this process, without their values; None if there is none."""
    try:
        process = _nearest(program)
        return {word.partition("=")[0] for word in process.cmdline()} if process else None
    except (OSError, psutil.Error):
        return None


def is_interactive(program: str, headless_words: tuple[str, ...]) -> bool | None:
    """Tell whether that program has a terminal, and none of those arguments; None if there is none."""
    options = options_of(program)
    try:
        process = _nearest(program)
        if process is None or options is None:
            return None
        return _has_terminal(process) and options.isdisjoint(headless_words)
    except (OSError, psutil.Error):
        return None
