"""Read the record of held text in format 2, which has a digest for each line. What it holds stays held."""

import hashlib
import os
import shutil
from collections.abc import Mapping

from acc_hooks.notes.note import Note
from acc_hooks.system import files, paths, records

_FREE = ("", "+")  # from an unclaimed project, or released by the user
_DIGEST_BYTES = 10


def _folder(root: str, *parts: str) -> str:
    return paths.data("origins", paths.store_key(root), *parts)


def is_there(root: str) -> bool:
    return os.path.isdir(_folder(root))


def retire(root: str) -> None:
    shutil.rmtree(_folder(root), ignore_errors=True)


def _digest(path: str, line: str) -> str:
    raw = f"{path}\0{line}".encode("utf-8", "replace")
    return hashlib.blake2b(raw, digest_size=_DIGEST_BYTES).hexdigest()


def _doubt_since(root: str) -> float:
    """When the earliest turn in a claimed project began that no sync had looked after."""
    marks = [_folder(root, "present", name) for name in files.names_in(_folder(root, "present"))]
    return min((float(records.load(mark, since=0.0)["since"]) for mark in marks), default=float("inf"))


def held(root: str, unpushed: Mapping[str, tuple[str, str | None]], own_store: str) -> list[str]:
    """The paths that the record holds, given each file's text and the one that the remote has."""
    record = records.load(_folder(root, "lines.json"), lines={}, files={})
    accepted = (*_FREE, own_store)
    doubt_since = _doubt_since(root)
    found = []
    for path, (source, earlier) in unpushed.items():
        added = set(map(str.strip, source.split("\n"))) - set(map(str.strip, (earlier or "").split("\n")))
        digests = [_digest(where, line) for line in added | {path} for where in (path, "")]
        origins = [record["lines"][digest][0] for digest in digests if digest in record["lines"]]
        session = paths.key(Note(path, source).text("originsessionid"))
        if not origins:
            origins = records.load(paths.data("origins", "sessions", session), stores=[])["stores"]
        is_unaccounted = not origins and files.change_time(os.path.join(root, path)) >= doubt_since
        origins.append(record["files"].get(path, ""))
        if is_unaccounted or any(origin not in accepted for origin in origins):
            found.append(path)
    return found
