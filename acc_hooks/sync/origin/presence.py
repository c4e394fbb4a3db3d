"""Which sessions have worked in a claimed project, and which of them may be writing to a store right now.

A shell command or the host itself can write a note without any hook seeing it. So while such a session is in a
turn, text that nobody accounts for is in doubt. Its mark on a store stays until a sync has looked at the files.
"""

from __future__ import annotations

import os
import time

from acc_hooks.base import files, paths, records
from acc_hooks.stores import origins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from acc_hooks.base.hints import Presence, SessionOrigin

_SILENT_SECONDS = 2 * 3600  # after which a turn that never ended is taken to have been cut off
_CLOCK_SLACK_SECONDS = 0.02  # a file's time comes from a coarser clock than ours
_KEPT_DAYS = 60


def _session_file(session: str) -> str:
    return paths.data("origins", "sessions", paths.key(session))


def session_record(session: str) -> SessionOrigin:
    found: SessionOrigin = records.load(_session_file(session), stores=[], project="")
    return found


def note_claims(session: str, names: list[str], project: str) -> None:
    """A session has seen work that these stores claim. It does not unsee it."""
    record = session_record(session)
    new = [name for name in names if name and name not in record["stores"]]
    if not new:
        return
    with records.Shared(_session_file(session), stores=[], project="") as shared:
        shared["stores"] = list(dict.fromkeys(shared["stores"] + new))
        shared["project"] = shared["project"] or project
    records.expire(os.path.dirname(_session_file(session)), _KEPT_DAYS)


def origin_of(session: str, claimant: str) -> str:
    """Of what a session writes now, in a project that `claimant` claims, or with "" in an unclaimed one."""
    seen = {*session_record(session)["stores"], claimant} - {origins.UNCLAIMED}
    if seen <= {claimant}:
        return claimant
    return origins.IN_DOUBT


def _mark_file(root: str, session: str) -> str:
    return origins.folder(root, "present", paths.key(session))


def _read(file: str) -> Presence:
    found: Presence = records.load(file, since=0.0, ended=0.0)
    return found


def arrive(root: str, session: str) -> None:
    file = _mark_file(root, session)
    mark = _read(file)
    if mark["since"] and not mark["ended"]:
        os.utime(file)
    else:
        records.save(file, {"since": mark["since"] or time.time() - _CLOCK_SLACK_SECONDS, "ended": 0.0})


def leave(root: str, session: str, *, is_all_seen: bool) -> None:
    """`is_all_seen` if no file has changed since a sync looked."""
    file = _mark_file(root, session)
    mark = _read(file)
    if is_all_seen:
        files.remove(file)
    elif mark["since"]:
        records.save(file, {**mark, "ended": time.time()})


def _marks(root: str) -> Iterator[tuple[str, Presence]]:
    folder = origins.folder(root, "present")
    for name in files.names_in(folder):
        if not name.startswith("."):
            yield os.path.join(folder, name), _read(os.path.join(folder, name))


def doubt_since(root: str) -> float | None:
    """From when on a change that nobody accounts for may be a claimed session's; None if no such was there."""
    return min(
        (mark["since"] for file, mark in _marks(root) if mark["since"] or os.path.exists(file)), default=None
    )


def all_seen(root: str, looked_at: float) -> None:
    """A sync has judged the files as they were at that moment."""
    for file, mark in _marks(root):
        has_ended = 0 < mark["ended"] < looked_at
        if has_ended or files.mtime(file) < looked_at - _SILENT_SECONDS:
            files.remove(file)
