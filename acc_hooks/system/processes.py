"""Start background work that outlives a hook, and end a child that overstays."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from acc_hooks.base import encoding
from acc_hooks.system import paths, posix

if TYPE_CHECKING:
    from subprocess import Popen

# Set for a model that we call, so that its session does not set off our hooks.
HOOKS_OFF = "ACC_HOOKS_OFF"
WORKER = "acc_hooks.session.worker"
_DEPENDENCIES = (
    "filelock",
    "platformdirs",
    "psutil",
    "snowballstemmer",
    "tree_sitter",
    "tree_sitter_bash",
    "tree_sitter_json",
    "wcmatch.glob",
    "yaml",
)
_PATIENCE_SECONDS = 0.5


def search_path() -> str:
    """The PATH without its relative folders, in which a project could put a `git` of its own."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    return os.pathsep.join(folders) or os.defpath


def detach(module: str, *arguments: str) -> None:
    """Run one of our modules in a session of its own. The hosts kill async hooks, but not this."""

    def become_module() -> None:
        os.chdir(os.path.dirname(paths.PACKAGE))  # so that -m finds this same copy of the package
        os.execv(sys.executable, [sys.executable, "-E", "-m", module, *arguments])

    posix.run_orphaned(become_module)


def has_dependencies() -> bool:
    """A quick look, which loads none of them."""
    from importlib.util import find_spec

    return all(find_spec(name.partition(".")[0]) for name in ("click", "git", *_DEPENDENCIES))


def load_dependencies() -> None:
    """Import every library, which raises if the install is broken."""
    import importlib

    for name in (WORKER, *_DEPENDENCIES):
        importlib.import_module(name)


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


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def run(
    words: list[str], stdin: str, seconds: float, folder: str | None = None, **variables: str
) -> Finished | None:
    """Run a program with further `variables`. Returns None if it ran out of time, and has been ended."""
    from subprocess import PIPE, Popen

    env = {**os.environ, **variables}
    process = Popen(words, cwd=folder, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True)
    output = finish(process, stdin.encode("utf-8", "replace"), seconds)
    return Finished(process.returncode, *map(encoding.to_text, output)) if output else None


def _end_group(process: Popen[bytes]) -> None:
    import subprocess

    # It is asked first, because git then removes its lock files.
    for by_force, end_alone in ((False, process.terminate), (True, process.kill)):
        if not posix.end_group(process.pid, by_force=by_force):
            end_alone()  # it shares our group, to keep the terminal
        try:
            process.wait(0.5)
        except subprocess.TimeoutExpired:
            pass
