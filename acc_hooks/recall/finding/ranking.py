"""Rank notes against a text, and decide whether any is worth the agent's attention.

BM25 finds the candidates. Its scores grow with the length of a prompt, so they cannot say when to stay silent.
Each candidate is scored again, and is offered by its *lead*: how far it is ahead of the notes that merely share the
project's vocabulary.
"""

import math

from acc_hooks.notes.words.terms import is_cjk, terms, words_in
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.finding.offers import from_catalog
from acc_hooks.recall.finding.scoring import Candidate, Passage
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import Offer

# A note's lead is its score, less this share of the fourth best score.
_CROWD_SHARE = 0.7
_CROWD_PLACE = 4

# What is offered
PLAUSIBLE = 0.16  # the lead that a pointer needs
SURE = 0.3  # the lead that a whole note needs
_MOST_OFFERS = 2  # a third is nearly always off topic
_RUNNER_UP_SHARE = 0.6  # of the best lead
_FEWEST_WORDS_FOR_A_BODY = 2  # an everyday word counts as a half
# "Why is kafka lagging?" has no second word to offer. One name in a note's head is then worth a pointer.
_SHORT_QUESTION_TERMS = 3
_MOST_NOTES_PER_NAME = 2
_UNTYPED_CAUTION_FACTOR = 1.1  # raises both leads for text that nobody typed

# What is searched for
_CANDIDATES = 12
_SEARCHED_TERMS = 96
_MOST_MATCHES = 2000  # notes, summed over the searched terms after the first

# A term's weight. A small store is scored as if it had this many more notes, none of which has the term.
_UNSEEN_NOTES = 50
_SMOOTHING_NOTES = 0.5  # added to a term's frequency, as in BM25
_EVERYDAY_SHARE = 0.7
_TYPED_EVERYDAY_SHARE = 0.55
_UNTYPED_EVERYDAY_SHARE = 0.07
_NUMBER_OR_LETTER_SHARE = 0.5

# One part of a long prompt may be all that matters. Of many parts, some match by chance, so each counts for less.
_PASSAGE_TERMS = 60
_PASSAGE_SHARE = 0.4

# The words that an offer quotes as its reason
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
        self.everyday: set[str] = set()
        for term, notes in self._frequencies.items():
            weight = math.log(size / (notes + _SMOOTHING_NOTES)) / rarest
            if f" {term} " in everyday:
                weight *= everyday_share
                self.everyday.add(term)
            elif term.isdigit() or len(term) == 1:
                weight *= _NUMBER_OR_LETTER_SHARE
            self.of[term] = weight

    def is_a_name(self, term: str) -> bool:
        """Whether it is so rare, here and in general, that it stands for one thing."""
        is_rare_here = 0 < self._frequencies.get(term, 0) <= _MOST_NOTES_PER_NAME
        return is_rare_here and term not in self.everyday and term.isascii() and term.isalpha()

    def searched(self) -> list[str]:
        """The most telling terms. In a large store the common ones cost the most time, and add nothing."""
        telling = sorted(self.of, key=lambda term: (-self.of[term], term))[:_SEARCHED_TERMS]
        matches = 0
        for number, term in enumerate(telling[1:], 1):
            matches += self._frequencies[term]
            if matches > _MOST_MATCHES:
                return telling[:number]
        return telling


def _parts(source: str, wanted: list[str]) -> list[list[str]]:
    """Cut a long text into its first and last lines, where the request is, and stretches that overlap by half."""
    if len(wanted) <= _PASSAGE_TERMS:
        return []
    lines = source.strip().split("\n")
    found = [terms(lines[0])[:_PASSAGE_TERMS], terms(lines[-1])[-_PASSAGE_TERMS:]]
    step = _PASSAGE_TERMS // 2
    if len(wanted) > _PASSAGE_TERMS + step:
        found += [wanted[start : start + _PASSAGE_TERMS] for start in range(0, len(wanted) - step, step)]
    return found


def _leads(candidates: list[Candidate], passage: Passage) -> dict[Candidate, float]:
    scores = {candidate: candidate.score(passage) for candidate in candidates}
    crowd = 0.0
    if len(scores) >= _CROWD_PLACE:
        crowd = _CROWD_SHARE * sorted(scores.values())[-_CROWD_PLACE]
    return {candidate: score - crowd for candidate, score in scores.items()}


class Ranking:
    """The notes that match a text. `leads` has the best first."""

    def __init__(self, catalog: Catalog, place: ProjectStores, source: str, *, typed: bool = True) -> None:
        """Text that nobody `typed` is full of stock words, and has a higher bar."""
        self._catalog = catalog
        self._source = source
        self._caution = 1.0 if typed else _UNTYPED_CAUTION_FACTOR
        wanted = terms(source)
        weights = Weights(catalog, wanted, _TYPED_EVERYDAY_SHARE if typed else _UNTYPED_EVERYDAY_SHARE)
        # The root, because a word that one note alone has is more often an aside than its subject.
        self._weight = {term: math.sqrt(weight) for term, weight in weights.of.items()}
        candidates = [
            Candidate(note) for note in catalog.best(weights.searched(), _CANDIDATES, place.matches_repos)
        ]
        leads = _leads(candidates, Passage(wanted, self._weight))
        for part in _parts(source, wanted):
            for candidate, lead in _leads(candidates, Passage(part, self._weight)).items():
                leads[candidate] = max(leads[candidate], _PASSAGE_SHARE * lead)
        self._everyday = weights.everyday
        self._names: set[str] = set()
        if typed and len(set(wanted)) <= _SHORT_QUESTION_TERMS:
            self._names = set(filter(weights.is_a_name, wanted))
        self.leads = dict(sorted(leads.items(), key=lambda item: -item[1]))

    def shared_words(self, candidate: Candidate) -> list[str]:
        """The text's own words that the note has, those that count most first. Forms of one word count once."""
        worth: dict[str, float] = {}
        counted: set[str] = set()
        for word in dict.fromkeys(words_in(self._source)):
            shared = {term for term in terms(word) if term in self._weight and candidate.strength(term)}
            if shared - counted:
                worth[word[:_SHARED_WORD_CHARS]] = max(
                    self._weight[t] * candidate.strength(t) for t in shared
                )
            counted |= shared
        return sorted(worth, key=lambda word: -worth[word])

    def offer(self, candidate: Candidate, lead: float, what: str) -> Offer:
        """Make the offer for a ranked note. `what` names the text."""
        words = self.shared_words(candidate)
        everyday = [word for word in words if self._everyday.issuperset(terms(word))]
        # Chinese and Japanese put no space between words.
        has_enough_words = len(words) - len(everyday) / 2 >= _FEWEST_WORDS_FOR_A_BODY or any(
            map(is_cjk, words)
        )
        sure = has_enough_words and lead >= SURE * self._caution
        offer = from_catalog(self._catalog, candidate.id, f"it matches {what}", lead, sure=sure)
        offer.why += f" ({', '.join(words[:_MOST_SHARED_WORDS])})"
        return offer

    def offers(self, what: str) -> list[Offer]:
        best = max(self.leads.values(), default=0)
        if best < PLAUSIBLE:
            named = [candidate for candidate in self.leads if candidate.is_headed_by(self._names)]
            return [self.offer(candidate, best, what) for candidate in named[:1]]
        needed = max(PLAUSIBLE * self._caution, _RUNNER_UP_SHARE * best)
        leading = list(self.leads.items())[:_MOST_OFFERS]
        return [self.offer(candidate, lead, what) for candidate, lead in leading if lead >= needed]


def by_text(
    catalog: Catalog, place: ProjectStores, source: str, what: str, *, typed: bool = True
) -> list[Offer]:
    """Rank a store's notes for a text. `what` names the source."""
    return Ranking(catalog, place, source, typed=typed).offers(what)
