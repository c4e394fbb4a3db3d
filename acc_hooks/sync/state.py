"""What the last sync found. The hooks read it to decide without running git."""

import os
import time
from typing import Final, TypedDict

from acc_hooks.base import clock, text
from acc_hooks.base.errors import Problem
from acc_hooks.claims import sources
from acc_hooks.git.checkout import Checkout
from acc_hooks.system import files, list_files, paths, records

# The agent can put these right by editing a note, so it is told how.
AGENT_CAN_SETTLE = ("secret", "conflict", "markers")
# The codes of text that is held until the user decides
FROM_ELSEWHERE = "origin"
USER_NOTE = "user-note"
OLDER_COPY = "older-copy"  # a notice of something that leaves the store in step
# Files of `.git/info` that keep notes home or filtered. A store that loses its `.git` gets them back.
KEPT_RULES = ("exclude", "attributes")
_TIMES: Final = ("started_at", "synced_at", "pulled_at", "failed_at", "packed_at")
_LEFT = "left-unpushed"
_MINUTE_SECONDS = 60
_BACKOFF_STEP_SECONDS = 15
_MOST_DOUBLINGS = 10
_LONGEST_BACKOFF_SECONDS = 900
_PROBLEM_LINE_CHARS = 1000


class Audit(TypedDict, total=False):
    """The secrets that the remote has already, as of `commit` and the scan's `rules`."""

    rules: int
    commit: str
    found: dict[str, str]


class SyncState(TypedDict):
    """What the last sync found. Times are seconds since 1970."""

    status: str
    snapshot: str
    remote: str
    branch: str
    vetted: str  # the last commit that has passed the guards
    started_at: float  # of the last run that finished
    synced_at: float
    pulled_at: float  # when the last fetch began whose notes are now in the folder
    failed_at: float
    failures: int
    failure: str
    unpushed: int
    unpushed_since: float
    packed_at: float
    problems: list[Problem]
    notices: list[Problem]
    held_deletions: list[str]
    audit: Audit


def _blank() -> SyncState:
    return {
        "status": "",
        "snapshot": "",
        "remote": "",
        "branch": "",
        "vetted": "",
        "started_at": 0.0,
        "synced_at": 0.0,
        "pulled_at": 0.0,
        "failed_at": 0.0,
        "failures": 0,
        "failure": "",
        "unpushed": 0,
        "unpushed_since": 0.0,
        "packed_at": 0.0,
        "problems": [],
        "notices": [],
        "held_deletions": [],
        "audit": {},
    }


def problem(code: str, message: str, hint: str = "", path: str = "") -> Problem:
    return {"code": code, "message": message, "hint": hint, "path": path}


def folder(root: str, *parts: str) -> str:
    return paths.state("sync", paths.store_key(root), *parts)


def is_notice(found: Problem) -> bool:
    """Whether it tells of something that happened, and not of something that is still wrong."""
    return "at" in found


def _well_formed(found: list[Problem]) -> list[Problem]:
    required = problem("", "").keys()
    return [each for each in found if isinstance(each, dict) and each.keys() >= required]


def load(root: str) -> SyncState:
    state: SyncState = records.load(folder(root, "state.json"), **_blank())
    state["problems"] = _well_formed(state["problems"])
    state["notices"] = _well_formed(state["notices"])
    for key in _TIMES:
        if clock.is_future(state[key]):
            state[key] = 0.0
    return state


def save(root: str, state: SyncState) -> None:
    records.save(folder(root, "state.json"), state)


def files_fingerprint(root: str) -> str:
    return list_files.current_fingerprint(root)


def snapshot(root: str, fingerprint: str) -> str:
    """Differs once a file, a commit or a remote does."""
    git_dir = Checkout(os.path.realpath(root)).git_dir
    reflogs = ("logs/HEAD", "reftable/tables.list")  # a repo has one of them
    commits = "".join(files.stamp(os.path.join(git_dir, name)) for name in reflogs)
    remotes = files.stamp(os.path.join(git_dir, "config"))
    return " ".join([fingerprint, commits, remotes])


def backing_off(state: SyncState) -> bool:
    """Tell whether to pause. The first failure is retried at once, and each further one doubles the pause."""
    if state["failures"] <= 1:
        return False
    doublings = min(state["failures"] - 1, _MOST_DOUBLINGS)
    pause = min(_BACKOFF_STEP_SECONDS * 2**doublings, _LONGEST_BACKOFF_SECONDS)
    return clock.is_recent(state["failed_at"], pause)


def failed_recently(state: SyncState) -> bool:
    return bool(state["failures"]) and clock.is_recent(state["failed_at"], _LONGEST_BACKOFF_SECONDS)


def is_due(root: str, fetch_minutes: float, *, last_chance: bool = False) -> bool:
    """Whether a sync has anything to do. A session's `last_chance` to push ignores the back-off."""
    state = load(root)
    if state["snapshot"] != snapshot(root, files_fingerprint(root)):
        return True
    holds_text = any(found["code"] in (FROM_ELSEWHERE, USER_NOTE) for found in state["problems"])
    changed_at = max(files.mtime(sources.file_of(root)), files.mtime(paths.config_file()))
    if holds_text and changed_at > files.mtime(folder(root, "state.json")):
        return True  # the user may have decided
    must_push_now = last_chance and state["unpushed"]
    if backing_off(state) and not must_push_now:
        return False
    if state["failures"]:
        return True
    if not state["remote"]:
        return not clock.is_recent(state["started_at"], clock.DAY)  # so that records expire
    pulled_recently = clock.is_recent(state["pulled_at"], fetch_minutes * _MINUTE_SECONDS)
    return bool(state["unpushed"]) or not pulled_recently


def mark_left_unpushed(root: str) -> None:
    """Record that a session has ended before its notes were pushed."""
    with records.Shared(folder(root, _LEFT), at=0.0) as record:
        record["at"] = time.time()


def problems(root: str, state: SyncState) -> list[Problem]:
    """Everything to report. Being offline is no problem until notes have waited for a day, or past a session's end."""
    found: list[Problem] = [*state["problems"], *state["notices"]]
    if not state["unpushed"] or not state["remote"]:
        return found
    left_at = files.mtime(folder(root, _LEFT))
    how_long = ""
    if not clock.is_recent(state["unpushed_since"], clock.DAY):
        how_long = "for over a day"
    elif left_at > state["synced_at"] and not clock.is_future(left_at):
        how_long = "since an earlier session"
    if how_long:
        message = (
            f"Notes in {paths.tilde(root)} have been waiting {how_long} to be pushed. {state['failure']}"
        )
        found.append(
            problem("unpushed", message.strip(), "They are committed here. Run `acc-sync` once online.")
        )
    return found


def folder_problems() -> list[Problem]:
    """A sync that fails for this reason has nowhere to say so."""
    if files.can_write_in(paths.state("sync")):
        return []
    message = f"{paths.tilde(paths.state())} cannot be written, so notes may not be synced."
    return [problem("state", message, "Make it writable for your user.")]


def untold(root: str, found: list[Problem]) -> list[Problem]:
    """The problems that the user has not been shown yet; they now count as shown."""
    path = folder(root, "told.json")
    if not found and not os.path.exists(path):
        return []
    keys = [f"{p['code']} {p['path']}" for p in found]
    with records.Shared(path, told=[]) as record:
        new = [p for p, key in zip(found, keys, strict=True) if key not in record["told"]]
        record["told"] = keys
    return new


def as_lines(found: list[Problem], most: int = 5) -> list[str]:
    lines = [text.one_line(f"{p['message']} {p['hint']}", _PROBLEM_LINE_CHARS) for p in found[:most]]
    if len(found) > most:
        lines.append(f"`acc status` lists {len(found) - most} more.")
    return lines
