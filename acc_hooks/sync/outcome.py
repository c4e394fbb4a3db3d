"""What a sync is asked to do, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from acc_hooks.base.errors import describe
from acc_hooks.base.git import GitError
from acc_hooks.base.hints import Problem
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.state import problem


@dataclass
class Options:
    terminal: bool = False
    # What to do when most notes vanish. `keep` undoes the deletions of a rewritten remote.
    deletions: Literal["hold", "allow", "keep"] = "hold"
    network: bool = True
    allow_public: bool = False  # confirm a remote that anyone can read
    coalesce: bool = False  # leave the work to a sync that is already waiting for the lock
    subject: str = ""
    change_may_delete: bool = False  # whether the caller's own change may remove most notes
    background: bool = False  # nobody waits, so a transfer may take as long as it makes progress


@dataclass
class Outcome:
    """`status` is `synced`, `local` (no remote), `coalesced`, `dry-run`, or the code of what stopped the sync."""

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

    @property
    def ok(self) -> bool:
        return not self.failure and not self.problems


def as_problem(error: Exception) -> Problem:
    fault = describe(error)
    if isinstance(error, GitError):
        fault.hint = "The notes are safe on disk. If the repo is damaged, `acc-sync` repairs it."
    if isinstance(error, Stopped):
        return problem(error.code, fault.message, fault.hint)
    return problem("error", fault.message, fault.hint)
