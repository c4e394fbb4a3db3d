"""Where the text in a store came from, as far as hooks and commands have seen it written.

An *origin* is the name of the store that claims the project in which a line was written, or one of the three
values below. The record is kept line by line, because sessions in different projects add to one index. It holds
digests, and no text. With one store, it only says which notes have moved to a domain.
"""

from __future__ import annotations

import os
import re
import time

from acc_hooks.base import paths, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from contextlib import AbstractContextManager

    from acc_hooks.base.hints import Origins

UNCLAIMED = ""
IN_DOUBT = "?"
RELEASED = "+"  # by the user, wherever it came from
FREE = (UNCLAIMED, RELEASED)
PROBLEM_CODES = ("origin", "user-note")  # of text that is held until the user decides

# Every note has such lines, so they say nothing of where one came from.
_STOCK_LINES = (
    r"(metadata|cues|paths|keywords|commands|repos):",
    r"node_type: memory",
    r"type: .?(user|feedback|project|reference).?",
    r"(modified|verified): .?[\d:TZ.+ -]+.?",
    r"originSessionId: .?[\w-]+.?",
    r"<!-- acc:(end|allow-secret|conflict|conflict: two machines wrote this [\w .,]{55,65}) -->",
    r"\*\*On [\w.-]+:\*\*",
    r"\| Domain \| Index \| Load when \|",
    r"# Memory",
)
_STOCK_LINE = "|".join(_STOCK_LINES)
_TELLING_CHARS = 24  # such a line is known by its text alone, in whichever file it turns up
_DIGEST_BYTES = 10


def folder(root: str, *parts: str) -> str:
    """With the user's data, since people feel free to delete the state folder."""
    return paths.data("origins", paths.store_key(root), *parts)


def load(root: str) -> Origins:
    found: Origins = records.load(folder(root, "lines.json"), lines={}, files={}, moved={})
    return found


def opened(root: str) -> AbstractContextManager[Origins]:
    return records.Shared(folder(root, "lines.json"), lines={}, files={}, moved={})


def is_kept(root: str) -> bool:
    return os.path.exists(folder(root, "lines.json"))


def has_claimed_text(root: str) -> bool:
    """It stays held even once its store has been removed."""
    return bool(load(root)["lines"])


def own_lines(source: str) -> list[str]:
    """The lines that say something, each once and without the space around it."""
    found = []
    for line in dict.fromkeys(map(str.strip, source.split("\n"))):
        is_stock = re.fullmatch(_STOCK_LINE, line)
        if any(map(str.isalnum, line)) and not is_stock:
            found.append(line)
    return found


def added_lines(new: str, *earlier: str) -> list[str]:
    known = set(own_lines("\n".join(earlier)))
    return [line for line in own_lines(new) if line not in known]


def _key(path: str, line: str) -> str:
    import hashlib

    return hashlib.blake2b(
        f"{path}\0{line}".encode("utf-8", "replace"), digest_size=_DIGEST_BYTES
    ).hexdigest()


def known_here(record: Origins, path: str, line: str) -> tuple[str, float] | None:
    """A line's origin in this very file, and when that was noted."""
    entry = record["lines"].get(_key(path, line))
    return (entry[0], entry[1]) if entry else None


def origin_of(record: Origins, path: str, line: str) -> str | None:
    """None if nothing is known. A claimed line that turns up in another file is in doubt there."""
    here = known_here(record, path, line)
    if here and here[0] != UNCLAIMED:
        return here[0]
    anywhere = known_here(record, "", line)
    if anywhere:
        return RELEASED if anywhere[0] == RELEASED else IN_DOUBT
    return UNCLAIMED if here else None


def set_origin(
    record: Origins, path: str, lines: Iterable[str], origin: str, *, is_presumed: bool = False
) -> None:
    """A doubt that a sync has only presumed is dated, since the hook of whoever wrote the line may yet come."""
    is_final = origin == IN_DOUBT and not is_presumed
    for line in lines:
        entry = (origin, 0.0 if is_final else time.time())
        previous = known_here(record, path, line)
        record["lines"][_key(path, line)] = entry
        is_telling = len(line) >= _TELLING_CHARS and not line.startswith(("name:", "#"))
        if origin != UNCLAIMED and is_telling:
            record["lines"][_key("", line)] = entry
        elif previous and previous[0] == IN_DOUBT:  # that doubt is now settled
            record["lines"].pop(_key("", line), None)


def note_write(record: Origins, path: str, lines: list[str], origin: str, *, is_index: bool) -> None:
    """Someone whose origin is known has written these lines. Only the user can undo another's claim on them."""
    if origin == UNCLAIMED and (is_index or path in record["files"]):
        lines = [line for line in lines if origin_of(record, path, line) is None]
    had_free_text = any(origin_of(record, path, line) == UNCLAIMED for line in lines)
    set_origin(record, path, lines, origin)
    if origin == RELEASED:
        record["files"].pop(path, None)
    elif origin != UNCLAIMED and lines and not is_index:
        is_mixed = had_free_text or record["files"].get(path, origin) != origin
        record["files"][path] = IN_DOUBT if is_mixed else origin


def forget_free_lines(record: Origins, path: str, lines: list[str]) -> None:
    """Their note has moved, and the next one of its name has nothing to do with it."""
    for line in lines:
        if origin_of(record, path, line) == UNCLAIMED:
            del record["lines"][_key(path, line)]


def forget_unclaimed(root: str, before: float) -> None:
    """Once all is pushed, it no longer matters that a line was free to go."""
    with opened(root) as record:
        kept = {
            key: entry for key, entry in record["lines"].items() if entry[0] != UNCLAIMED or entry[1] > before
        }
        record["lines"] = kept
