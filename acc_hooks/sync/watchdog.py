"""Watch one fetch or push, and decide how long to wait for it."""

import os
import re
import time

from acc_hooks.base import limits
from acc_hooks.git.run import TIMED_OUT, Result
from acc_hooks.sync.repo import Repo
from acc_hooks.system import files

LONGEST_SECONDS = 3600
_PROGRESS = re.compile(
    r"(?:remote: )?(?:(?:Enumerating|Counting|Compressing|Writing|Receiving|Unpacking) objects|Resolving deltas"
    r"|Checking connectivity|Delta compression|Total \d)[^\r\n]*[\r\n]*"
)
_TRACE = re.compile(r"(?m)^.*\d\d:\d\d:\d\d\.\d+ \S+\.c:\d+ +(?!.*packet:).*\n?")
_ASKS_FOR_CREDENTIALS = re.compile(r"run_command: .* get'?\n")
_WRITTEN = re.compile(r"Writing objects:[^\r\n]*?, ([\d.]+) (KiB|MiB|GiB)")
_UNITS = {"KiB": limits.KIB, "MiB": limits.MIB, "GiB": 1024 * limits.MIB}
# What git has written may still lie in the system's buffers, and drains without a word.
_BUFFERED_BYTES = 8 * limits.MIB
_SLOWEST_BYTES_A_SECOND = 20_000


class Transfer:
    """A network call that gets `seconds` in all. A `patient` one gets them anew whenever it makes progress."""

    def __init__(self, repo: Repo, seconds: float, *, patient: bool) -> None:
        self.has_moved = False
        self.asked_for_credentials = False
        self._repo = repo
        self._seconds = seconds
        self._patient = patient
        self._began = self._moved_at = time.monotonic()
        self._progress = 0
        # Git shows no progress while it fetches a few large files, but it can copy what it gets to a file.
        self._received = repo.private_path(f"{files.TEMP_PREFIX}received")

    def run(self, *args: str, env: dict[str, str]) -> Result:
        """Run the call, and return its messages without the progress and the trace."""
        env = {**env, "GIT_TRACE": "1"}
        if os.path.isdir(self._repo.private_path()):
            env["GIT_TRACE_PACKFILE"] = self._received
        try:
            done = self._repo.git.attempt(
                *args, env=env, deadline=self._began, keep_waiting=self._keep_waiting
            )
        finally:
            files.remove(self._received)
        if done is TIMED_OUT:
            return done
        return done._replace(err=_PROGRESS.sub("", _TRACE.sub("", done.err)))

    def _keep_waiting(self, messages: bytes) -> bool:
        now = time.monotonic()
        said = messages.decode("utf-8", "replace")
        self.asked_for_credentials = bool(_ASKS_FOR_CREDENTIALS.search(said))
        progress = len(_PROGRESS.findall(said))
        if os.path.exists(self._received):
            progress += os.path.getsize(self._received)
        if progress > self._progress:
            self._progress = progress
            self._moved_at = now
            self.has_moved = True
        if not self._patient:
            return now - self._began < self._seconds
        sizes = [float(size) * _UNITS[unit] for size, unit in _WRITTEN.findall(said)]
        written_bytes = max(sizes, default=0)
        draining_seconds = min(written_bytes, _BUFFERED_BYTES) / _SLOWEST_BYTES_A_SECOND
        moved_recently = now - self._moved_at < self._seconds + draining_seconds
        return moved_recently and now - self._began < LONGEST_SECONDS
