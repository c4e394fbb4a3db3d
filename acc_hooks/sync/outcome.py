"""What a sync is asked to do, and what came of it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from acc_hooks.base.errors import AccError, Problem, describe
from acc_hooks.git.run import GitError
from acc_hooks.sync.errors import Refused, Stopped
from acc_hooks.sync.state import OLDER_COPY, problem

# What to do when most notes vanish, here or on the remote. `keep` undoes the deletions of a rewritten remote.
Deletions = Literal["hold", "allow", "keep"]
NO_SPACE = "No space left on device|Disk quota exceeded|out of diskspace"


@dataclass
class Options:
    terminal: bool = False
    deletions: Deletions = "hold"
    network: bool = True
    allow_public: bool = False  # confirm a remote that anyone can read
    coalesce: bool = False  # leave the work to a sync that is already waiting for the lock
    background: bool = False  # nobody waits, so a transfer may take as long as it makes progress


@dataclass
class Outcome:
    """How a sync ended.

    `status` is `synced`, `local` (no remote), `coalesced`, `dry-run`, or the code of what stopped the sync.
    """

    store: str
    status: str = "synced"
    remote: str = ""
    committed: dict[str, str] = field(default_factory=dict)
    pulled: list[str] = field(default_factory=list)
    pushed: int = 0
    unpushed: int = 0
    unpushed_since: float = 0
    failure: str = ""
    problems: list[Problem] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # Markdown files that are ignored, or litter
    read_only: bool = False

    def raise_if_failed(self) -> None:
        if self.failure:
            raise AccError(self.failure, self.problems[0]["hint"] if self.problems else "")

    @property
    def ok(self) -> bool:
        return not self.failure and all(found["code"] == OLDER_COPY for found in self.problems)


def as_problem(error: Exception) -> Problem:
    fault = describe(error)
    if re.search(NO_SPACE, fault.message) and not isinstance(error, Refused):
        return problem(
            "error",
            f"A disk is full: {fault.message}",
            "Free some disk space, then run `acc-sync`. No note was lost.",
        )
    if isinstance(error, GitError):
        fault.hint = "The notes are safe on disk. If the repo is damaged, `acc-sync` repairs it."
    if isinstance(error, Stopped):
        return problem(error.code, fault.message, fault.hint)
    return problem("error", fault.message, fault.hint)
