"""Rank a store's notes for a turn, and decide whether any is worth the agent's attention.

BM25 and the touched files find the candidates. A logistic model turns each one's evidence into the chance that it is
needed. `benchmarks/fit.py` fits its weights.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from acc_hooks.notes.words.terms import is_unspaced, terms, words_in
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.finding import by_file, turn
from acc_hooks.recall.finding.offers import from_catalog
from acc_hooks.recall.finding.scoring import Candidate, Passage
from acc_hooks.recall.finding.turn import Turn
from acc_hooks.recall.finding.weighting import Weights, is_bare_number
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import Offer
from acc_hooks.system import data_files

WEIGHTS_FILE = "recall/finding/weights.tsv"
_MODEL = {name: float(weight) for name, weight in data_files.table(WEIGHTS_FILE)}
_POINTER_CHANCE = 0.235
# A long prompt starts long work, in which a pointer costs little and a miss costs much.
_LONG_PROMPT_TERMS = 60
_LONG_PROMPT_POINTER_CHANCE = 0.15
_BODY_CHANCE = 0.5
_MOST_OFFERS = 2  # a third is nearly always off topic
_CANDIDATES = 12
# Many notes share a few words with any prompt. The fourth best score stands for those, and is partly taken off.
_CROWD_PLACE = 4
_CROWD_SHARE = 0.7


class Evidence(NamedTuple):
    coverage: float  # of the prompt, ahead of the crowd
    cosine: float  # with the prompt and the paths, ahead of the crowd
    request: float  # the root of the cosine with the prompt's first or last line
    cues: float  # by the globs that cover the files
    citations: float  # of the files

    def chance(self) -> float:
        odds = _MODEL["base"] + sum(_MODEL[name] * value for name, value in self._asdict().items())
        return 1 / (1 + math.exp(-odds))


def _ahead_of_crowd(scores: list[float]) -> list[float]:
    crowd = sorted([0.0] * _CROWD_PLACE + scores)[-_CROWD_PLACE]
    return [score - _CROWD_SHARE * crowd for score in scores]


class Ranking:
    """The `evidence` for each candidate. `touched` are paths from the project's root."""

    def __init__(
        self, catalog: Catalog, place: ProjectStores, asked: Turn, touched: Sequence[str] = ()
    ) -> None:
        self._catalog = catalog
        prompt = [term for term in asked["terms"] if not is_bare_number(term)]
        self._is_long = len(prompt) >= _LONG_PROMPT_TERMS
        self._path_terms = {path: terms(by_file.telling_part(path)) for path in touched}
        query = prompt + [
            term for each in self._path_terms.values() for term in each if not is_bare_number(term)
        ]
        self.weights = weights = Weights(catalog, query)
        self._cued = by_file.claims(by_file.cued(catalog, place, touched))
        self._cited = by_file.claims({path: by_file.citing(catalog, place, path) for path in touched})
        notes = {
            note["id"]: note for note in catalog.best(weights.searched(), _CANDIDATES, place.matches_repos)
        }
        for claims in (self._cued, self._cited):
            strongest = sorted(claims, key=lambda note_id: -claims[note_id].weight)[:_CANDIDATES]
            notes |= {note_id: catalog.note(note_id) for note_id in strongest}
        candidates = [Candidate(note, weights) for note in notes.values()]
        passage = Passage(prompt, weights)
        whole = weights.of_query(query)
        ends = [weights.of_query(end) for end in asked["ends"]]
        coverages = _ahead_of_crowd([candidate.coverage(passage) for candidate in candidates])
        cosines = _ahead_of_crowd([candidate.cosine(whole) for candidate in candidates])
        self.evidence: dict[Candidate, Evidence] = {}
        for candidate, coverage, cosine in zip(candidates, coverages, cosines, strict=True):
            self.evidence[candidate] = Evidence(
                coverage=coverage,
                cosine=cosine,
                request=math.sqrt(max(map(candidate.cosine, ends), default=0)),
                cues=self._cued.get(candidate.id, by_file.NO_CLAIM).weight,
                citations=self._cited.get(candidate.id, by_file.NO_CLAIM).weight,
            )

    def _shared_words(self, candidate: Candidate, source: str) -> list[str]:
        """List the text's own words that the note has, the weightiest first. Forms of one word count once."""
        worth: dict[str, float] = {}
        counted: set[str] = set()
        for word in dict.fromkeys(words_in(source)):
            shared = candidate.vector.keys() & terms(word)
            if shared - counted:
                worth[word] = max(candidate.vector[term] for term in shared)
            counted |= shared
        return sorted(worth, key=lambda word: -worth[word])

    def _are_enough(self, words: list[str]) -> bool:
        """Tell whether shared words can bring a body. That takes two, and an everyday word counts as a half."""
        everyday = [word for word in words if self.weights.everyday.issuperset(terms(word))]
        return len(words) - len(everyday) / 2 >= 2 or any(map(is_unspaced, words))

    def _best(self, candidates: list[Candidate], least: float) -> dict[Candidate, float]:
        chances = {candidate: self.evidence[candidate].chance() for candidate in candidates}
        best = sorted(chances, key=lambda candidate: -chances[candidate])[:_MOST_OFFERS]
        return {candidate: chances[candidate] for candidate in best if chances[candidate] >= least}

    def for_text(self, source: str, what: str) -> list[Offer]:
        """Offer the best notes for the text whose terms were ranked. `what` names it."""
        least = _LONG_PROMPT_POINTER_CHANCE if self._is_long else _POINTER_CHANCE
        offers: list[Offer] = []
        for candidate, chance in self._best(list(self.evidence), least).items():
            words = self._shared_words(candidate, source)
            if len(words) > len(offers):  # one shared word earns no second place
                sure = chance >= _BODY_CHANCE and self._are_enough(words)
                offers.append(
                    from_catalog(self._catalog, candidate.id, f"it matches {what}", chance, sure=sure)
                )
                offers[-1].why += f" ({', '.join(word[:24] for word in words[:4])})"
        return offers

    def _reason(self, candidate: Candidate, new: list[str]) -> str:
        for claims, wording in ((self._cued, "its cue `{}` covers {}"), (self._cited, "it cites {}")):
            claim = claims.get(candidate.id, by_file.NO_CLAIM)
            for path in claim.labels.keys() & new:
                return wording.format(claim.labels[path], path)
        for path in new:
            if not candidate.vector.keys().isdisjoint(self._path_terms[path]):
                return f"it matches the words in {path}"
        return ""

    def for_files(self, new: list[str]) -> list[Offer]:
        """Offer the best of the notes that the `new` files speak for. The others have had their chance."""
        reasons = {candidate: self._reason(candidate, new) for candidate in self.evidence}
        best = self._best([candidate for candidate, reason in reasons.items() if reason], _POINTER_CHANCE)
        return [
            from_catalog(self._catalog, candidate.id, reasons[candidate], chance, sure=chance >= _BODY_CHANCE)
            for candidate, chance in best.items()
        ]


def by_output(catalog: Catalog, place: ProjectStores, output: str, what: str) -> list[Offer]:
    """Offer the one note that surely matches a program's output, leaving out its stock words."""
    everyday = set(catalog.meta("everyday").split())
    asked = turn.blank()
    asked["terms"] = [term for term in terms(output) if term not in everyday]
    offers = Ranking(catalog, place, asked).for_text(output, what)
    return [offer for offer in offers[:1] if offer.rank >= _BODY_CHANCE]
