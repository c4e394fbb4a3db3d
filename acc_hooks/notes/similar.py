"""Near-duplicates: texts that share most of their terms."""

import re
import zlib
from collections.abc import Iterable

from acc_hooks.notes.note import Note
from acc_hooks.notes.words import keywords
from acc_hooks.notes.words.overlap import NEAR_DUPLICATE, overlap
from acc_hooks.notes.words.terms import terms

_FEWEST_TERMS = 3  # below this, only equal texts count
_HASH_MASK = 0xFFFFFFFF
_HASH_MULTIPLIER = 0x9E3779B1  # Knuth's, for 32 bits
_ROUNDS = 12
_HASH_FACTORS = [(_HASH_MULTIPLIER * (2 * n + 1)) & _HASH_MASK for n in range(_ROUNDS)]  # all odd
_HASHES_PER_BUCKET = 3
_RIVALS_PER_ROUND = 3


def _content(note: Note) -> set[str]:
    found = set(terms(note.body or note.description))
    if len(found) >= _FEWEST_TERMS:
        return found
    return {f"{note.description}\n{note.body}"}


def nearest(note: Note, others: Iterable[Note]) -> Note | None:
    """The note that already says what `note` says, in its body or in its description."""
    own = _content(note)
    best = None
    best_rank = (0.0, "")
    for other in others:
        if other.path == note.path or other.is_index:
            continue
        with_body = overlap(own, _content(other))
        with_description = overlap(own, set(terms(other.description)))
        score = max(with_body, with_description)
        rank = (score, other.path)
        if score >= NEAR_DUPLICATE and rank > best_rank:
            best = other
            best_rank = rank
    return best


def pairs(notes: Iterable[Note]) -> dict[str, str]:
    """Map each note that repeats an earlier one to that one's path.

    Comparing all pairs would be quadratic. This is MinHash: a note meets only the last few notes that share its three
    lowest term hashes, under each of twelve hash functions.
    """
    buckets: dict[tuple[int, ...], list[str]] = {}
    contents: dict[str, set[str]] = {}
    found = {}
    for note in notes:
        own = _content(note)
        contents[note.path] = own
        hashes = [zlib.crc32(term.encode("utf-8", "replace")) for term in own]
        rivals: set[str] = set()
        for factor in _HASH_FACTORS:
            mixed = sorted([value * factor & _HASH_MASK for value in hashes])
            bucket = buckets.setdefault((factor, *mixed[:_HASHES_PER_BUCKET]), [])
            rivals.update(bucket[-_RIVALS_PER_ROUND:])
            bucket.append(note.path)
        twin = next((path for path in sorted(rivals) if overlap(own, contents[path]) >= NEAR_DUPLICATE), None)
        if twin:
            found[note.path] = twin
    return found


def normalised(source: str) -> list[str]:
    """Equal for two texts that differ only in case, punctuation, word endings and articles. Code is exact."""
    tokens = re.findall(r"`[^`]*`|(?<!\w)[-+]\w+|\w+[+#]*|[<>=!]+", source)
    return [token for token in map(_plain, tokens) if token not in ("the", "a", "an")]


def _plain(token: str) -> str:
    if token.isalpha():
        return keywords.base_form(token.lower())
    return token


def negates(source: str) -> bool:
    return bool(re.search(r"(?i)\b(not|no|never|cannot|without|avoid)\b|n't\b", source))
