"""The changes that lately came to a file from other machines, and who has seen them.

A sync uses this to tell an older copy that was saved over a file from an edit that knew better.
"""

from __future__ import annotations

import os
import time
import zlib

from acc_hooks.base import clock, files, paths, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from acc_hooks.base.hints import Arrival, Arrived

KEPT_DAYS = 7
_MOST_CHANGES = 20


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


def add(file: str, before: str, after: str) -> None:
    """`before` and `after` are the ids of git's blobs."""
    change: Arrival = {"before": before, "after": after, "at": time.time(), "seen_by": []}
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
    """Oldest first."""
    changes: list[Arrival] = records.load(_record_of(file), changes=[])["changes"]
    return [change for change in changes if clock.is_recent(change["at"], KEPT_DAYS * clock.DAY)]


def has_seen_all(file: str, reader: str) -> bool:
    return all(reader in change["seen_by"] for change in recent(file))
