"""How well one note accounts for a text.

The score is the evidence that the note has for the text's terms, over the text's length. The constants were chosen
together on the sets in docs/benchmarks.md, and then rounded.
"""

import math
from itertools import pairwise

from acc_hooks.notes.words.terms import is_cjk
from acc_hooks.recall.cache.database import NoteRow

# A term's strength in a body is a half at this many repeats per hundred terms. So a long note, which has most
# words somewhere, must use a word often for it to count.
_HALF_STRENGTH_REPEATS = 1.3
_USUAL_BODY_TERMS = 100
_BODY_PADDING_TERMS = 10  # so that a tiny body does not make every term strong
_LONG_BODY_TERMS = 600  # a longer body has a little of everything, and counts for less in proportion
# What a term adds by being in the name, description or index line, or in the cues, where these are of usual length.
_HEAD_STRENGTH = 0.6
_CUE_STRENGTH = 0.9
_USUAL_HEAD_TERMS = 25
_FEWEST_HEAD_TERMS = 10  # a shorter head counts as this long

_STRONGEST_TERM_DISCOUNT = 0.9  # one shared word is mostly chance
_PHRASE_STRENGTH = 0.9  # of two terms in a row
_NOTE_LENGTH_EXPONENT = 0.1  # a long note has phrases by chance, too
_NOTE_PADDING_TERMS = 50

_TEXT_PADDING_TERMS = 5  # keeps a prompt of two or three words, such as "go ahead", from matching by chance
_TEXT_LENGTH_EXPONENT = 2 / 3  # below 1, since no note accounts for all of a long prompt
_UNKNOWN_TERM_WEIGHT = 1  # of a term that no note has


class Passage:
    """Some terms of a text, in order. `weight` has those that any note has."""

    def __init__(self, terms: list[str], weight: dict[str, float]) -> None:
        distinct = set(terms)
        self.weights = {term: weight[term] for term in distinct if term in weight}
        length = sum(weight.get(term, _UNKNOWN_TERM_WEIGHT) for term in distinct)
        self.divisor = math.pow(length + _TEXT_PADDING_TERMS, _TEXT_LENGTH_EXPONENT)
        self.phrases: list[tuple[str, str]] = []
        for first, second in set(pairwise(terms)):
            is_one_word = first[-1] == second[0] and is_cjk(first)  # CJK pairs overlap
            if first in weight and second in weight and not is_one_word:
                self.phrases.append((first, second))


class Candidate:
    def __init__(self, note: NoteRow) -> None:
        self.id = note["id"]
        self.path = note["path"]
        self._head = set(note["head"].split())
        self._cues = set(note["cues"].split())
        self._body = f" {note['body']} "
        self._summary = f" {note['head']} . {note['cues']} "
        body_terms = note["body"].count(" ") + 1
        self._saturation = _HALF_STRENGTH_REPEATS * (body_terms + _BODY_PADDING_TERMS) / _USUAL_BODY_TERMS
        self._body_factor = min(_LONG_BODY_TERMS / body_terms, 1)
        head_terms = max(len(self._head | self._cues), _FEWEST_HEAD_TERMS)
        self._head_factor = math.sqrt(_USUAL_HEAD_TERMS / head_terms)  # each word of a long head says less
        relative_length = (body_terms + _NOTE_PADDING_TERMS) / _USUAL_BODY_TERMS
        self._divisor = math.pow(relative_length, _NOTE_LENGTH_EXPONENT)
        self._strengths: dict[str, float] = {}

    def strength(self, term: str) -> float:
        if term not in self._strengths:
            count = self._body.count(f" {term} ")
            strength = self._body_factor * count / (count + self._saturation)
            if term in self._cues:
                strength += _CUE_STRENGTH * self._head_factor
            elif term in self._head:
                strength += _HEAD_STRENGTH * self._head_factor
            self._strengths[term] = strength
        return self._strengths[term]

    def is_headed_by(self, terms: set[str]) -> bool:
        """Whether its name, description or index line has any of them."""
        return not self._head.isdisjoint(terms)

    def _phrase_strength(self, first: str, second: str) -> float:
        if not self.strength(first) or not self.strength(second):
            return 0
        phrase = f" {first} {second} "
        if phrase in self._summary:
            return _PHRASE_STRENGTH
        if phrase in self._body:
            return _PHRASE_STRENGTH * self._body_factor
        return 0

    def score(self, passage: Passage) -> float:
        weights = passage.weights
        evidence = [weight * self.strength(term) for term, weight in weights.items()]
        total = sum(evidence) - _STRONGEST_TERM_DISCOUNT * max(evidence, default=0)
        for first, second in passage.phrases:
            total += self._phrase_strength(first, second) * min(weights[first], weights[second])
        return total / self._divisor / passage.divisor
