"""Rank notes against a text, and decide whether any is worth the agent's attention.

BM25 finds the candidates. Its scores grow with the length of a prompt, so they cannot say when to stay
silent. Each candidate is scored again by how much of the prompt it accounts for, and is delivered only
if it stands clear of the notes behind it.
"""

from __future__ import annotations

import math
from itertools import pairwise

from acc_hooks.notes.terms import is_cjk, terms, words_in
from acc_hooks.recall.offers import from_catalog
from acc_hooks.stores.offers import Offer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.hints import NoteRow
    from acc_hooks.recall.database import Catalog
    from acc_hooks.stores.locate import ProjectStores

# What is offered. A note's lead is its score less a share of the best score that is left out.
PLAUSIBLE = 0.15  # the lead that the best note needs for anything to be offered
SURE = 0.27  # the lead that a note needs to come in full, and not as a pointer
_MOST_OFFERS = 3
_CROWD_SHARE = 0.5
_RUNNER_UP_SHARE = 0.6  # of the best score, to be offered
_SURE_SHARE = 0.8  # of the best score, to come in full
_UNTYPED_CAUTION_FACTOR = 1.2  # raises both leads for text that nobody typed

# What is searched for.
_CANDIDATES = 12
_SEARCHED_TERMS = 32
_MOST_MATCHES = 2000  # notes, summed over the searched terms after the first

# A term's weight. A small store is scored as if it had this many more notes, none of which has the term.
_UNSEEN_NOTES = 50
_SMOOTHING_NOTES = 0.5  # added to a term's frequency, as in BM25
_EVERYDAY_SHARE = 0.7
_UNTYPED_EVERYDAY_SHARE = 0.3
_NUMBER_OR_LETTER_SHARE = 0.5

# A term's strength in a note. It takes about this many repeats to reach a half in a body of the usual length.
_HALF_STRENGTH_REPEATS = 2.5
_USUAL_BODY_TERMS = 100
_BODY_PADDING_SHARE = 0.1  # of the usual length, so that a tiny body does not make every term strong
_HEAD_STRENGTH = 0.6

# A note's score is its evidence over the prompt's length.
_STRONGEST_TERM_DISCOUNT = 0.5  # one shared word is often chance
_PHRASE_SHARE = 0.6
_LENGTH_PER_TERM = 0.3  # beside the term's weight
_LENGTH_PADDING = 3  # keeps a prompt of two or three words, such as "go ahead", from matching by chance
_LENGTH_EXPONENT = 0.6

# A long prompt is also scored in passages that overlap by half.
_PASSAGE_TERMS = 60
_LONG_PROMPT_TERMS = 3 * _PASSAGE_TERMS
_PASSAGE_DISCOUNT = 0.7

# The words that an offer quotes as its reason.
_MOST_SHARED_WORDS = 4
_SHARED_WORD_CHARS = 24


class Weights:
    """How much each term of a text says, from 0 to 1. `of` holds only the terms that some note has."""

    def __init__(self, catalog: Catalog, wanted: list[str], everyday_share: float = _EVERYDAY_SHARE) -> None:
        self._frequencies = catalog.frequencies(set(wanted))
        count = catalog.meta("count") or 0
        size = count + _UNSEEN_NOTES + 1
        everyday = f" {catalog.meta('everyday')} "
        rarest = math.log(size / (1 + _SMOOTHING_NOTES))
        self.of: dict[str, float] = {}
        for term, notes in self._frequencies.items():
            weight = math.log(size / (notes + _SMOOTHING_NOTES)) / rarest
            if f" {term} " in everyday:
                weight *= everyday_share
            elif term.isdigit() or len(term) == 1:
                weight *= _NUMBER_OR_LETTER_SHARE
            self.of[term] = weight

    def searched(self) -> list[str]:
        """The most telling terms. In a large store the common ones cost the most time, and add nothing."""
        telling = sorted(self.of, key=lambda term: (-self.of[term], term))[:_SEARCHED_TERMS]
        matches = 0
        for number, term in enumerate(telling[1:], 1):
            matches += self._frequencies[term]
            if matches > _MOST_MATCHES:
                return telling[:number]
        return telling


class _Candidate:
    def __init__(self, note: NoteRow) -> None:
        self.id = note["id"]
        self._head = f" {note['head']} "
        self._body = f" {note['body']} "
        relative_length = self._body.count(" ") / _USUAL_BODY_TERMS + _BODY_PADDING_SHARE
        self._saturation = _HALF_STRENGTH_REPEATS * math.sqrt(relative_length)
        self._strengths: dict[str, float] = {}

    def strength(self, term: str) -> float:
        """Repeats in the body count less and less. The name, description and index line count most."""
        if term not in self._strengths:
            count = self._body.count(f" {term} ")
            strength = count / (count + self._saturation)
            if f" {term} " in self._head:
                strength += _HEAD_STRENGTH
            self._strengths[term] = strength
        return self._strengths[term]

    def _phrase_weights(self, passage: list[str], weight: dict[str, float]) -> list[float]:
        """For each two terms that are neighbours in both the passage and the note, the lighter one's weight."""
        found = []
        for first, second in set(pairwise(passage)):
            if first not in weight or second not in weight:
                continue
            if not self.strength(first) or not self.strength(second):
                continue
            if first[-1] == second[0] and is_cjk(first):
                continue  # overlapping CJK pairs are one word, not a phrase
            phrase = f" {first} {second} "
            if phrase in self._body or phrase in self._head:
                found.append(min(weight[first], weight[second]))
        return found

    def score(self, passage: list[str], weight: dict[str, float]) -> float:
        distinct = set(passage)
        evidence = [weight[term] * self.strength(term) for term in distinct if term in weight]
        total = sum(evidence) - _STRONGEST_TERM_DISCOUNT * max(evidence, default=0)
        total += _PHRASE_SHARE * sum(self._phrase_weights(passage, weight))
        length = sum(weight.get(term, 1) + _LENGTH_PER_TERM for term in distinct)
        return total / math.pow(length + _LENGTH_PADDING, _LENGTH_EXPONENT)


def _passages(wanted: list[str]) -> list[list[str]]:
    """A very long prompt may have one part that matters."""
    if len(wanted) <= _LONG_PROMPT_TERMS:
        return []
    starts = range(0, len(wanted), _PASSAGE_TERMS // 2)
    return [wanted[start : start + _PASSAGE_TERMS] for start in starts]


def _scores(
    candidates: list[_Candidate], wanted: list[str], weight: dict[str, float]
) -> dict[_Candidate, float]:
    """Each one's score for the whole text, or for a passage if that is higher."""
    passages = _passages(wanted)
    scores = {}
    for candidate in candidates:
        best = candidate.score(wanted, weight)
        for passage in passages:
            best = max(best, _PASSAGE_DISCOUNT * candidate.score(passage, weight))
        scores[candidate] = best
    return scores


def _shared_words(source: str, candidate: _Candidate, weight: dict[str, float]) -> str:
    """The prompt's own words that count most for this note."""
    worth = {}
    for word in dict.fromkeys(words_in(source)):
        evidence = [weight[term] * candidate.strength(term) for term in terms(word) if term in weight]
        worth[word[:_SHARED_WORD_CHARS]] = max(evidence, default=0)
    shared = [word for word in worth if worth[word]]
    shared.sort(key=lambda word: -worth[word])
    return ", ".join(shared[:_MOST_SHARED_WORDS])


def by_text(
    catalog: Catalog, place: ProjectStores, source: str, what: str, *, typed: bool = True
) -> list[Offer]:
    """`what` names the source. Text that nobody `typed` is full of stock words, and has a higher bar."""
    wanted = terms(source)
    if typed:
        weights = Weights(catalog, wanted)
        caution = 1.0
    else:
        weights = Weights(catalog, wanted, _UNTYPED_EVERYDAY_SHARE)
        caution = _UNTYPED_CAUTION_FACTOR
    notes = catalog.best(weights.searched(), _CANDIDATES, place.matches_repos)
    if not notes:
        return []
    scores = _scores([_Candidate(note) for note in notes], wanted, weights.of)
    ranked = sorted(scores, key=lambda candidate: -scores[candidate])
    best = scores[ranked[0]]
    crowd = 0.0
    if len(ranked) > _MOST_OFFERS:
        best_left_out = ranked[_MOST_OFFERS]
        crowd = _CROWD_SHARE * scores[best_left_out]
    if best - crowd < PLAUSIBLE * caution:
        return []

    offers = []
    for candidate in ranked[:_MOST_OFFERS]:
        score = scores[candidate]
        if score >= _RUNNER_UP_SHARE * best:
            why = f"it matches {what} ({_shared_words(source, candidate, weights.of)})"
            sure = score - crowd >= SURE * caution and score >= _SURE_SHARE * best
            offers.append(from_catalog(catalog, candidate.id, why, score, sure=sure))
    return offers
