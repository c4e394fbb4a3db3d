"""Near-duplicates: texts that share most of their terms."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable

from acc_hooks.notes import keywords
from acc_hooks.notes.note import Note
from acc_hooks.notes.terms import terms

NEAR = 0.7
_FEWEST_TERMS = 3  # below this, only equal texts count
_HASH_ROUNDS = [(0x9E3779B1 * (2 * n + 1)) & 0xFFFFFFFF for n in range(12)]
_RIVALS_PER_ROUND = 3


def overlap(first: set[str], second: set[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def _content(note: Note) -> set[str]:
    found = set(terms(note.body or note.description))
    return found if len(found) >= _FEWEST_TERMS else {f"{note.description}\n{note.body}"}


def nearest(note: Note, others: Iterable[Note]) -> Note | None:
    """The note that already says what `note` says, in its body or in its description."""
    own = _content(note)
    scores = [
        (max(overlap(own, _content(other)), overlap(own, set(terms(other.description)))), other.path, other)
        for other in others
        if other.path != note.path and not other.is_index
    ]
    best = max(scores, default=None, key=lambda scored: scored[:2])
    return best[2] if best and best[0] >= NEAR else None


def pairs(notes: Iterable[Note]) -> dict[str, str]:
    """For each note that repeats an earlier one, that one's path.

    Comparing all pairs would be quadratic. This is MinHash: a note meets only the last few notes that
    share its three lowest term hashes, under each of twelve hash functions.
    """
    buckets: dict[tuple[int, ...], list[str]] = {}
    contents: dict[str, set[str]] = {}
    found = {}
    for note in notes:
        own = contents[note.path] = _content(note)
        hashes = [zlib.crc32(term.encode("utf-8", "replace")) for term in own]
        rivals: set[str] = set()
        for factor in _HASH_ROUNDS:
            bucket = buckets.setdefault((factor, *sorted([h * factor & 0xFFFFFFFF for h in hashes])[:3]), [])
            rivals.update(bucket[-_RIVALS_PER_ROUND:])
            bucket.append(note.path)
        if twin := next((path for path in sorted(rivals) if overlap(own, contents[path]) >= NEAR), None):
            found[note.path] = twin
    return found


def normalised(source: str) -> list[str]:
    """Equal for two texts that differ only in case, punctuation, word endings and articles. Code is exact."""
    tokens = re.findall(r"`[^`]*`|(?<!\w)[-+]\w+|\w+[+#]*|[<>=!]+", source)
    plain = (keywords.base_form(token.lower()) if token.isalpha() else token for token in tokens)
    return [token for token in plain if token not in ("the", "a", "an")]


def negates(source: str) -> bool:
    return bool(re.search(r"(?i)\b(not|no|never|cannot|without|avoid)\b|n't\b", source))
