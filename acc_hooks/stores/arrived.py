"""The changes that lately came to a file from other machines, and who has seen them.

A sync uses this to tell an older copy that was saved over a file from an edit that knew better.
"""

import os
import time
import zlib
from contextlib import AbstractContextManager
from typing import TypedDict

from acc_hooks.base import clock
from acc_hooks.system import files, paths, records

KEPT_DAYS = 7
_MOST_CHANGES = 20


class Arrival(TypedDict):
    """One change to a file that another machine made."""

    before: str
    after: str  # "" if the file was deleted or moved
    moved_to: str
    at: float
    seen_by: list[str]  # the sessions that have had the file since


class Arrived(TypedDict):
    changes: list[Arrival]
    informed: int  # the checksum of the last content whose writer knew of them all


def folder(*parts: str) -> str:
    return paths.state("arrived", *parts)


def _record_of(file: str) -> str:
    return folder(paths.store_key(file))


def _opened(file: str) -> AbstractContextManager[Arrived]:
    return records.Shared(_record_of(file), changes=[], informed=0)


def _checksum(file: str) -> int:
    return zlib.crc32(files.read_bytes(file) or b"")


def has_any(file: str) -> bool:
    return os.path.exists(_record_of(file))


def add(file: str, before: str, after: str, moved_to: str) -> None:
    """Record that a sync changed a file. `before` and `after` are the ids of git's blobs."""
    change: Arrival = {
        "before": before,
        "after": after,
        "moved_to": moved_to,
        "at": time.time(),
        "seen_by": [],
    }
    with _opened(file) as record:
        record["changes"] = [*record["changes"], change][-_MOST_CHANGES:]
        record["informed"] = _checksum(file)


def is_informed(file: str) -> bool:
    """Whether something has arrived, and the file is as someone left it who knew of that."""
    return has_any(file) and records.load(_record_of(file), informed=0)["informed"] == _checksum(file)


def mark_informed(file: str) -> None:
    if has_any(file):
        with _opened(file) as record:
            record["informed"] = _checksum(file)


def mark_seen(file: str, reader: str) -> None:
    if has_any(file):
        with _opened(file) as record:
            for change in record["changes"]:
                change["seen_by"] = sorted({*change["seen_by"], reader})


def recent(file: str) -> list[Arrival]:
    """List a file's recent arrivals, oldest first."""
    changes: list[Arrival] = records.load(_record_of(file), changes=[])["changes"]
    return [change for change in changes if clock.is_recent(change["at"], KEPT_DAYS * clock.DAY)]


def has_seen_all(file: str, reader: str) -> bool:
    return all(reader in change["seen_by"] for change in recent(file))
