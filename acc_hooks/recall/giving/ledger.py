"""What each context has been given, so that nothing comes twice."""

import os
import time
import zlib
from contextlib import AbstractContextManager
from typing import Any, NotRequired, TypedDict

from acc_hooks.base import limits
from acc_hooks.system import files, paths, records

POINTER = " (pointer)"  # ends the `why` of what did not come in full
WEAK = "pointer "  # starts the key of a weak match, so that a strong one can still bring the body


class Given(TypedDict):
    path: str
    why: str  # what kind of thing it is
    chars: int
    trigger: NotRequired[str]
    at: NotRequired[float]


class QueuedTask(TypedDict):
    """What is to be given to a subagent that is about to start."""

    id: str
    type: str
    at: float
    wording: NotRequired[str]
    seen: NotRequired[dict[str, int]]
    given: NotRequired[list[Given]]


class Ledger(TypedDict):
    """What one context has been given."""

    seen: dict[str, int]  # a digest for each key
    gists: dict[str, int]  # of each note that it was given, by file
    used: int  # of the session's budget
    given: list[Given]
    tasks: list[QueuedTask]
    task_known: bool
    warned: list[str]  # the notes with `warn` that the agent has had
    # Those that are on their way to it, each with the checksums of the calls held
    warning: dict[str, list[int]]
    owed: str  # the state of the stores when the user asked for a note; "" if they have not
    failures: dict[str, int]  # of each command since it last succeeded
    late_start: str  # see session/starting/late_start.py
    has_late_start: bool
    summary: str  # as `Host.last_summary`
    nudges: int
    ticket: str  # the key that a prompt last named
    placed_prompt: str  # the id of the last one that was found in the transcript
    picked: list[str]  # the files that a model has chosen
    session: str
    agent: str  # as the user is told of it; "" for the session itself
    projects: list[str]  # the roots of those that it worked in


def blank() -> Ledger:
    return {
        "seen": {},
        "gists": {},
        "used": 0,
        "given": [],
        "tasks": [],
        "task_known": False,
        "warned": [],
        "warning": {},
        "owed": "",
        "failures": {},
        "late_start": "",
        "has_late_start": False,
        "summary": "",
        "nudges": 0,
        "ticket": "",
        "placed_prompt": "",
        "picked": [],
        "session": "",
        "agent": "",
        "projects": [],
    }


def path_of(session: str, agent: str = "") -> str:
    """A subagent shares its parent's session id, but not its context."""
    name = paths.key(session)
    if agent:
        name += f".{paths.key(agent)}"
    return paths.state("sessions", name)


def opened(session: str, agent: str = "") -> AbstractContextManager[Ledger]:
    return records.Shared(path_of(session, agent), **blank())


def read(session: str, agent: str = "") -> Ledger:
    """Read a ledger without taking its lock."""
    record: Ledger = records.load(path_of(session, agent), **blank())
    return record


def can_be_kept() -> bool:
    folder = paths.state("sessions")
    try:
        os.makedirs(folder, exist_ok=True)
        files.remove(files.stage(folder, b"{}", durable=False))
    except OSError:
        return False
    return True


def digest(file: str) -> int:
    try:
        return zlib.crc32(files.read_bytes(file, limits.COMMITTED_FILE_BYTES) or b"")
    except OSError:
        return 0


def _known_as(key: str) -> str:
    if key.startswith("/"):
        return os.path.realpath(key)
    return key


def has_seen(record: Ledger, key: str, file: str) -> bool:
    """Tell whether the context has this already. A changed file's text is due again, but no pointer to it."""
    seen = record["seen"]
    if seen.get(_known_as(file)) == digest(file):
        return True
    return key != file and key in seen


def mark(record: Ledger, key: str, file: str) -> None:
    record["seen"][_known_as(key)] = digest(file)


def note_given(record: Ledger, what: str, why: str, size: int, trigger: str = "") -> None:
    """Record a delivery for `acc why`. Nothing of a prompt may be in it."""
    record["given"].append(
        {"path": what, "why": why, "chars": size, "trigger": trigger or why, "at": time.time()}
    )


def count_warnings_as_read(session: str, agent: str) -> None:
    """Call this when the model is sure to get the held calls' results before its next call."""
    if read(session, agent)["warning"]:
        with opened(session, agent) as record:
            record["warned"] += record["warning"]
            record["warning"] = {}


def renew(session: str) -> None:
    """The context was emptied or compacted. What it was given stays on record."""
    with opened(session) as record:
        record.update(
            {"seen": {}, "used": 0, "tasks": [], "warned": [], "warning": {}, "has_late_start": False}
        )


def latest() -> dict[str, Any] | None:
    """Return when the last session was active, what it was given, and the size of that."""
    folder = paths.state("sessions")
    main = [os.path.join(folder, name) for name in files.names_in(folder) if "." not in name]
    newest = max(main, key=files.mtime, default=None)
    if newest is None:
        return None
    given = [item for item in records.load(newest, given=[])["given"] if is_whole(item)]
    return {"at": files.mtime(newest), "chars": sum(item["chars"] for item in given), "given": given}


def is_whole(item: object) -> bool:
    return isinstance(item, dict) and item.keys() >= {"path", "why", "chars"}
