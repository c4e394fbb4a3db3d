"""Rank notes against a text, and decide whether any is worth the agent's attention.

BM25 finds the candidates. Its scores grow with the length of a prompt, so they cannot say when to stay
silent. Each candidate is scored again by how much of the prompt it accounts for, and is delivered only
if it stands clear of the notes behind it.
"""

from __future__ import annotations

import math

from acc_hooks.notes.terms import is_cjk, terms, words_in
from acc_hooks.recall.offers import from_catalog
from acc_hooks.stores.offers import Offer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.hints import NoteRow
    from acc_hooks.recall.database import Catalog
    from acc_hooks.stores.locate import ProjectStores

PLAUSIBLE = 0.15
SURE = 0.27
_RUNNER_UP_SHARE = 0.6
_CANDIDATES = 12
_SEARCHED_TERMS = 32
# A small store is scored as if it had this many more notes, none of which has the term.
_UNSEEN_NOTES = 50
_PASSAGE_TERMS = 60
_PASSAGE_DISCOUNT = 0.7


class Weights:
    """How much each term of a text says, from 0 to 1. `of` holds only the terms that some note has."""

    def __init__(self, catalog: Catalog, wanted: list[str], everyday_share: float = 0.7) -> None:
        self._frequencies = catalog.frequencies(set(wanted))
        count = catalog.meta("count") or 0
        size, everyday = count + _UNSEEN_NOTES + 1, f" {catalog.meta('everyday')} "
        self.of = {
            term: math.log(size / (notes + 0.5))
            / math.log(size / 1.5)
            * (everyday_share if f" {term} " in everyday else 0.5 if term.isdigit() or len(term) == 1 else 1)
            for term, notes in self._frequencies.items()
        }

    def searched(self) -> list[str]:
        """The most telling terms. In a large store the common ones cost the most time, and add nothing."""
        telling = sorted(self.of, key=lambda term: (-self.of[term], term))[:_SEARCHED_TERMS]
        reach = 0
        for number, term in enumerate(telling):
            if number and (reach := reach + self._frequencies[term]) > 2000:
                return telling[:number]
        return telling


class _Candidate:
    def __init__(self, note: NoteRow) -> None:
        self.id = note["id"]
        self._head, self._body = f" {note['head']} ", f" {note['body']} "
        self._saturation = 2.5 * math.sqrt(self._body.count(" ") / 100 + 0.1)
        self._strengths: dict[str, float] = {}

    def strength(self, term: str) -> float:
        """Repeats in the body count less and less. The name, description and index line count most."""
        if term not in self._strengths:
            count = self._body.count(f" {term} ")
            self._strengths[term] = count / (count + self._saturation) + 0.6 * (f" {term} " in self._head)
        return self._strengths[term]

    def score(self, passage: list[str], weight: dict[str, float]) -> float:
        distinct = set(passage)
        evidence = [weight[term] * self.strength(term) for term in distinct if term in weight]
        phrases = sum(
            min(weight[first], weight[second])
            for first, second in set(zip(passage, passage[1:], strict=False))  # noqa: RUF007
            if first in weight and second in weight and self.strength(first) and self.strength(second)
            # Overlapping CJK pairs are one word, not a phrase.
            if not (first[-1] == second[0] and is_cjk(first))
            and (f" {first} {second} " in self._body or f" {first} {second} " in self._head)
        )
        # One shared word is often chance, so the strongest counts half.
        total = sum(evidence) - 0.5 * max(evidence, default=0) + 0.6 * phrases
        # The constant keeps a prompt of two or three words, such as "go ahead", from matching by chance.
        return total / math.pow(sum(weight.get(term, 1) + 0.3 for term in distinct) + 3, 0.6)


def _passages(wanted: list[str]) -> list[list[str]]:
    """A very long prompt may have one part that matters."""
    if len(wanted) <= 3 * _PASSAGE_TERMS:
        return []
    return [wanted[start : start + _PASSAGE_TERMS] for start in range(0, len(wanted), _PASSAGE_TERMS // 2)]


def _shared_words(source: str, candidate: _Candidate, weight: dict[str, float]) -> str:
    """The prompt's own words that count most for this note."""
    strongest = {
        word[:24]: max((weight[t] * candidate.strength(t) for t in terms(word) if t in weight), default=0)
        for word in dict.fromkeys(words_in(source))
    }
    return ", ".join(
        sorted((word for word in strongest if strongest[word]), key=lambda word: -strongest[word])[:4]
    )


def by_text(
    catalog: Catalog, place: ProjectStores, source: str, what: str, *, typed: bool = True
) -> list[Offer]:
    """`what` names the source. Text that nobody `typed` is full of stock words, and has a higher bar."""
    wanted = terms(source)
    weights, caution = (Weights(catalog, wanted), 1.0) if typed else (Weights(catalog, wanted, 0.3), 1.2)
    candidates = [
        _Candidate(note) for note in catalog.best(weights.searched(), _CANDIDATES, place.matches_repos)
    ]
    passages = _passages(wanted)
    scored = [
        (
            max(
                [c.score(wanted, weights.of), *(_PASSAGE_DISCOUNT * c.score(p, weights.of) for p in passages)]
            ),
            c,
        )
        for c in candidates
    ]
    scored.sort(key=lambda pair: -pair[0])
    crowd = 0.5 * scored[3][0] if len(scored) > 3 else 0
    if not scored or scored[0][0] - crowd < PLAUSIBLE * caution:
        return []
    return [
        from_catalog(
            catalog,
            candidate.id,
            f"it matches {what} ({_shared_words(source, candidate, weights.of)})",
            score,
            sure=score - crowd >= SURE * caution and score >= 0.8 * scored[0][0],
        )
        for score, candidate in scored[:3]
        if score >= _RUNNER_UP_SHARE * scored[0][0]
    ]
