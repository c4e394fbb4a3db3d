"""What the hooks know of a session: the projects that it has worked in, and what its user has been asked."""

import os
from contextlib import AbstractContextManager
from typing import TypedDict

from acc_hooks.system import paths, records

KEPT_DAYS = 60
LEDGER_DAYS = 14  # for the record of what a session was given


class SessionRecord(TypedDict):
    is_seen: bool  # so that a session outside any project has a record too
    projects: list[str]  # the labels of those that it has worked in
    sent: dict[str, str]  # where each note now is, by the agent and the file that it wrote
    sought: list[str]  # the notes that it has looked for at their old paths
    asked: dict[str, str]  # the call that the user was last asked about, by the file that it writes
    commands: list[str]  # those of ours that the user is being asked about
    inboxes: list[str]  # the folders in which it may have left notes


def _folder() -> str:
    return paths.data("sessions")


def _file(session: str) -> str:
    return os.path.join(_folder(), paths.key(session))


def _blank() -> SessionRecord:
    return {
        "is_seen": False,
        "projects": [],
        "sent": {},
        "sought": [],
        "asked": {},
        "commands": [],
        "inboxes": [],
    }


def read(session: str) -> SessionRecord:
    record: SessionRecord = records.load(_file(session), **_blank())
    return record


def is_known(session: str) -> bool:
    return os.path.exists(_file(session))


def opened(session: str) -> AbstractContextManager[SessionRecord]:
    return records.Shared(_file(session), **_blank())


def with_projects(session: str, labels: list[str]) -> list[str]:
    """Record that a session has worked in these projects. Returns all that it has worked in."""
    known = read(session)["projects"]
    if set(labels) <= set(known) and is_known(session):
        return known
    with opened(session) as record:
        record["projects"] = list(dict.fromkeys(record["projects"] + labels))
        record["is_seen"] = True
    return record["projects"]


def begin() -> None:
    os.makedirs(_folder(), exist_ok=True)


def are_seen() -> bool:
    """Whether our hooks are installed here, or have been. A store with `acc-sync` alone asks no questions."""
    return os.path.isdir(_folder()) or os.path.exists(paths.launcher())


def note_asked(session: str, command: str) -> None:
    """Record that the user is being asked about a command of ours. If it runs, they have said yes."""
    with opened(session) as record:
        record["commands"].append(command)
