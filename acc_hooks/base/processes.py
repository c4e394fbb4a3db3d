"""Start background work that outlives a hook, and end a child that overstays."""

from __future__ import annotations

import os
import sys

from acc_hooks.base import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from subprocess import Popen

# Set for a model that we call, so that its session does not set off our hooks.
HOOKS_OFF = "ACC_HOOKS_OFF"
WORKER = "acc_hooks.session.worker"
_PATIENCE_SECONDS = 0.5


def search_path() -> str:
    """The PATH without its relative folders, in which a project could put a `git` of its own."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    return os.pathsep.join(folders) or os.defpath


def detach(module: str, *arguments: str) -> None:
    """Run one of our modules in a session of its own. The hosts kill async hooks, but not this."""
    if os.fork():
        return
    try:
        os.setsid()
        if os.fork():
            return  # a host that times a hook out also ends its descendants, and an orphan is none
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(null, descriptor)
        os.closerange(3, 256)
        os.chdir(os.path.dirname(paths.PACKAGE))  # so that -m finds this same copy of the package
        os.execv(sys.executable, [sys.executable, "-E", "-m", module, *arguments])
    finally:
        os._exit(1)


def finish(
    process: Popen[bytes],
    stdin: bytes | None,
    seconds: float | None,
    keep_waiting: Callable[[bytes], bool] | None = None,
) -> tuple[bytes, bytes] | None:
    """The output of a child; None if it ran out of time, in which case its process group is ended.

    Once the time is up, the child gets more for as long as `keep_waiting` says so of its standard error.
    """
    import subprocess

    try:
        while True:
            try:
                return process.communicate(stdin, seconds)
            except subprocess.TimeoutExpired as overdue:
                if keep_waiting is None or not keep_waiting(overdue.stderr or b""):
                    break
            stdin = None
            seconds = _PATIENCE_SECONDS
    except BaseException:
        _end_group(process)
        raise
    _end_group(process)
    return None


def _end_group(process: Popen[bytes]) -> None:
    import signal
    import subprocess

    # TERM comes first because git removes its lock files on it.
    for ending in (signal.SIGTERM, signal.SIGKILL):
        try:
            os.killpg(process.pid, ending)
        except (ProcessLookupError, PermissionError):
            process.send_signal(ending)  # it shares our group, to keep the terminal
        try:
            process.wait(0.5)
        except subprocess.TimeoutExpired:
            pass
