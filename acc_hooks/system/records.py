"""Small JSON files of our own. A missing or corrupt one reads as empty."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from acc_hooks.system import files, posix

_LOCK_WAIT_SECONDS = 2.0


def _parse(data: bytes | None, shape: dict[str, Any]) -> dict[str, Any]:
    try:
        found = json.loads(data or b"{}")
    except (ValueError, RecursionError):
        found = {}
    record: dict[str, Any] = found if isinstance(found, dict) else {}
    for name, default in shape.items():
        value = record.get(name)
        is_whole_number = isinstance(default, float) and isinstance(value, int)
        if isinstance(value, type(default)) or is_whole_number:
            continue
        record[name] = default
        if isinstance(default, dict | list):
            record[name] = default.copy()
    return record


def load(path: str, /, **shape: Any) -> Any:
    """The record at `path`. A key of `shape` that is absent or of another type gets its default."""
    try:
        return _parse(files.read_bytes(path), shape)
    except (OSError, ValueError):  # the latter for a name that no file can have
        return _parse(None, shape)


def save(path: str, record: Mapping[str, object], *, durable: bool = False) -> None:
    files.write(path, json.dumps(record), 0o600, durable=durable)


class Shared:
    """Locks a record that parallel hooks change, as in `with Shared(path) as record:`.

    Where the state folder cannot be written, the record lasts only for the block.
    """

    def __init__(self, path: str, /, **shape: Any) -> None:
        self._path = path
        self._shape = shape
        self._lock: int | None = None
        self.has_failed = False  # whether a change could not be saved

    def __enter__(self) -> Any:
        try:
            self._lock = posix.lock_folder(os.path.dirname(self._path), _LOCK_WAIT_SECONDS)
        except OSError:
            pass
        self._record = load(self._path, **self._shape)
        self._before = json.dumps(self._record)
        return self._record

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None and json.dumps(self._record) != self._before:
                save(self._path, self._record)
        except OSError:
            self.has_failed = True
        finally:
            if self._lock is not None:
                os.close(self._lock)


def keep(path: str, record: Mapping[str, object]) -> None:
    """Save a record that only spares work, and so can be done without."""
    with suppress(OSError):
        save(path, record)


def cached(path: str, basis: Sequence[object], work_out: Callable[[], Any]) -> Any:
    """Return a value that is worked out again only when its `basis` changes. Both have to survive JSON."""
    record = load(path, basis=[])
    if record["basis"] != basis or "value" not in record:
        record = {"basis": basis, "value": work_out()}
        keep(path, record)
    return record["value"]
