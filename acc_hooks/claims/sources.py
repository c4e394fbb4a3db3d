"""The record of which projects have written to each file of a store since it was last pushed.

It names projects and passes no verdict, so that a later claim or answer applies to what is still here.
"""

import os
import time
from collections.abc import Callable, Iterable
from typing import TypedDict

from acc_hooks.git.checkout import Checkout
from acc_hooks.system import files, paths, records

UNKNOWN = "!"  # in place of a label, where the evidence is lost
ABOUT_THE_USER = "about the user"  # a reason for holding a note, beside the destinations of its projects


class Sources(TypedDict):
    """Where a store's unpushed changes were learned. Each dict is by a file's path in the store."""

    began_at: float  # 0 in a record that is missing or damaged
    is_in_doubt: bool  # whether an earlier record was lost, and no sync has dealt with that yet
    looked_at: float  # when the transcripts were last read
    learned_in: dict[str, list[str]]  # the labels of projects
    allowed: dict[str, list[str]]  # the reasons for holding it that the user has waived
    shown: dict[str, str]  # its digest when `acc release` last showed it
    formerly: dict[str, list[str]]  # the labels of text that is gone from the file, and is kept in a copy


def file_of(root: str) -> str:
    """Return the record's path. It is in the data folder, since people feel free to delete the state folder."""
    return paths.data("sources", paths.store_key(root))


def _witness(root: str) -> str:
    """A file in the store's repo that says that there has been a record, so that its loss is noticed."""
    return os.path.join(Checkout(os.path.realpath(root)).git_dir or os.devnull, "acc", "has-sources")


def _blank() -> Sources:
    return {
        "began_at": 0.0,
        "is_in_doubt": False,
        "looked_at": 0.0,
        "learned_in": {},
        "allowed": {},
        "shown": {},
        "formerly": {},
    }


def _is_whole(record: Sources) -> bool:
    lists = [*record["learned_in"].values(), *record["allowed"].values(), *record["formerly"].values()]
    has_lists = all(isinstance(each, list) and all(isinstance(item, str) for item in each) for each in lists)
    return bool(record["began_at"]) and has_lists


def load(root: str) -> Sources:
    record: Sources = records.load(file_of(root), **_blank())
    return record if _is_whole(record) else _blank()


def has_been_kept(root: str) -> bool:
    return os.path.lexists(file_of(root)) or os.path.exists(_witness(root))


def change(root: str, edit: Callable[[Sources], object]) -> Sources:
    """Edit the record, and return it. One that is lost, or cannot be saved, comes back in doubt."""
    shared = records.Shared(file_of(root), **_blank())
    with shared as record:
        if not _is_whole(record):
            record.update(_blank(), began_at=time.time(), is_in_doubt=has_been_kept(root))
        edit(record)
    found: Sources = record
    try:
        if shared.has_failed:
            found["is_in_doubt"] = True
            files.remove(file_of(root))  # it lacks this change, and removing works even on a full disk
        elif os.path.isdir(os.path.dirname(_witness(root))) and not os.path.exists(_witness(root)):
            files.write(_witness(root), "")
    except OSError:
        pass  # a sync will find that the record cannot be written
    return found


def add(record: Sources, path: str, labels: Iterable[str]) -> None:
    merged = list(dict.fromkeys([*record["learned_in"].get(path, []), *labels]))
    if merged:
        record["learned_in"][path] = merged


def allow(record: Sources, path: str, reasons: Iterable[str]) -> None:
    """The user has said that the file may sync in spite of these."""
    merged = sorted({*record["allowed"].get(path, []), *reasons})
    if merged:
        record["allowed"][path] = merged


def forget(record: Sources, path: str) -> None:
    """Set aside a deleted file's sources. If its text comes back from a copy, it must be withheld again."""
    labels = record["learned_in"].pop(path, [])
    if labels:
        record["formerly"][path] = sorted({*record["formerly"].get(path, []), *labels})
    record["allowed"].pop(path, None)
    record["shown"].pop(path, None)


def follow(record: Sources, old: str, new: str) -> None:
    """Carry a file's sources along when it moves within its store."""
    add(record, new, record["learned_in"].get(old, []))
    allow(record, new, record["allowed"].get(old, []))
    forget(record, old)


def revive(record: Sources, path: str) -> None:
    """Give a file its former sources when it comes back from a copy."""
    add(record, path, record["formerly"].get(path, []))
