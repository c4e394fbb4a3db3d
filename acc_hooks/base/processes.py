"""Start background work that outlives a hook, and end a child that overstays."""

from __future__ import annotations

import os
import sys

from acc_hooks.base import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen

# Set for a model that we call, so that its session does not set off our hooks.
HOOKS_OFF = "ACC_HOOKS_OFF"
WORKER = "acc_hooks.session.worker"


def detach(module: str, *arguments: str) -> None:
    """Run one of our modules in a session of its own. The hosts kill async hooks, but not this."""
    if os.fork():
        return
    try:
        os.setsid()
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(null, descriptor)
        os.closerange(3, 256)
        os.chdir(os.path.dirname(paths.PACKAGE))  # so that -m finds this same copy of the package
        os.execv(sys.executable, [sys.executable, "-E", "-m", module, *arguments])
    finally:
        os._exit(1)


def finish(process: Popen[bytes], stdin: bytes | None, seconds: float | None) -> tuple[bytes, bytes] | None:
    """The output of a child; None if it ran out of time, in which case its process group is ended."""
    import subprocess

    try:
        return process.communicate(stdin, seconds)
    except subprocess.TimeoutExpired:
        _end_group(process)
        return None
    except BaseException:
        _end_group(process)
        raise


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
