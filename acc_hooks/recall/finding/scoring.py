"""How well one note's text accounts for a query, by two measures that fail in different ways."""

import math
from collections import Counter
from itertools import pairwise

from acc_hooks.notes.words.terms import is_unspaced
from acc_hooks.recall.cache.database import NoteRow
from acc_hooks.recall.finding.weighting import Vector, Weights

_USUAL_BODY_TERMS = 100
_LONG_BODY_TERMS = 2000  # a longer body has a little of everything, and counts for much less
_USUAL_HEAD_TERMS = 25
_PADDING_TERMS = 10  # so that a tiny head or body does not make each of its terms strong
_PROMPT_PADDING_TERMS = 5
_PROMPT_LENGTH_EXPONENT = 2 / 3  # below 1, since no note accounts for all of a long prompt


class Passage:
    """A prompt's terms and pairs of terms, as far as any note has them."""

    def __init__(self, terms: list[str], weights: Weights) -> None:
        # The root, because a word that one note alone has is more often an aside than its subject.
        self.weights = {term: math.sqrt(weights.of[term]) for term in terms if term in weights.of}
        length = sum(self.weights.get(term, 1) for term in set(terms))
        self.divisor = math.pow(length + _PROMPT_PADDING_TERMS, _PROMPT_LENGTH_EXPONENT)
        self.phrases: list[tuple[str, str]] = []
        for first, second in set(pairwise(terms)):
            is_one_word = is_unspaced(first) and second.startswith(first[1:])  # its pieces overlap
            if first in self.weights and second in self.weights and not is_one_word:
                self.phrases.append((first, second))


class Candidate:
    """A note's terms. Its head is its name, its description, its index line and its cues."""

    def __init__(self, note: NoteRow, weights: Weights) -> None:
        self.id = note["id"]
        self._head = Counter(f"{note['head']} {note['cues']}".split())
        self._body = Counter(note["body"].split())
        self._wording = f" {note['head']} . {note['cues']} . {note['body']} "
        self._head_strength = math.sqrt(_USUAL_HEAD_TERMS / max(len(self._head), _PADDING_TERMS))
        # A long note has most words somewhere, so it must use a word often for it to count.
        self._half_strength_count = (self._body.total() + _PADDING_TERMS) / _USUAL_BODY_TERMS
        self._body_share = (_LONG_BODY_TERMS / max(self._body.total(), _LONG_BODY_TERMS)) ** 2
        self.vector = {
            term: self._body_share * weight for term, weight in weights.of_note(self._body).items()
        }
        for term, weight in weights.of_note(self._head).items():
            self.vector[term] = self.vector.get(term, 0) + weight

    def _strength(self, term: str) -> float:
        strength = self._body_share * self._body[term] / (self._body[term] + self._half_strength_count)
        if term in self._head:
            strength += self._head_strength
        return strength

    def coverage(self, passage: Passage) -> float:
        """Measure how much of a prompt the note has. This is best on short prompts."""
        weights = passage.weights
        evidence = sorted(
            weights[term] * self._strength(term) for term in self.vector.keys() & weights.keys()
        )
        total = sum(evidence[:-1])  # without the strongest, since one shared word is mostly chance
        for first, second in passage.phrases:
            if first in self.vector and second in self.vector and f" {first} {second} " in self._wording:
                total += self._body_share * min(weights[first], weights[second])
        return total / passage.divisor

    def cosine(self, query: Vector) -> float:
        """Add the query's cosines with the head and with the body. This is best on long prompts."""
        return sum(weight * query.get(term, 0) for term, weight in self.vector.items())
