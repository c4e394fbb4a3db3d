"""Near-duplicates: texts that share most of their terms."""

import re
from collections.abc import Iterable

from acc_hooks.notes.note import Note
from acc_hooks.notes.words import keywords
from acc_hooks.notes.words.overlap import NEAR_DUPLICATE, overlap
from acc_hooks.notes.words.terms import terms

_FEWEST_TERMS = 3  # below this, only equal texts count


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
