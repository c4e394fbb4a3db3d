"""How much each term of a text says, in one store."""

import math
from collections import Counter

from acc_hooks.recall.cache.database import Catalog

_UNSEEN_NOTES = 50  # a small store is scored as if it had this many more, none of which has the term
_EVERYDAY_SHARE = 0.6
_NORM_PADDING = 5  # keeps a text of two or three words, such as "go ahead", from matching by chance
_SEARCHED_TERMS = 96
_MOST_MATCHES = 2000  # notes, summed over the searched terms after the first
_TYPICAL_FREQUENCY = 3

# A weight for each term
Vector = dict[str, float]


def is_bare_number(term: str) -> bool:
    """Tell whether a term is a number as in `v1.1` or `step 12`. A port or an error's code is longer."""
    return term.isdigit() and len(term) < 3


class Weights:
    """The terms' inverse frequencies. `of` has those that some note has, on a scale from 0 to 1."""

    def __init__(self, catalog: Catalog, wanted: list[str]) -> None:
        self._frequencies = catalog.frequencies(set(wanted))
        self._size = (catalog.meta("count") or 0) + _UNSEEN_NOTES + 1
        self.everyday = set(catalog.meta("everyday").split())
        rarest = self._rarity(1)
        self.of = {term: self._weight(term) / rarest for term in self._frequencies}

    def _rarity(self, notes: int) -> float:
        return math.log(self._size / (notes + 0.5))

    def _share(self, term: str) -> float:
        is_plain = term in self.everyday or term.isdigit() or len(term) == 1
        return _EVERYDAY_SHARE if is_plain else 1

    def _weight(self, term: str) -> float:
        return self._rarity(self._frequencies.get(term, 0)) * self._share(term)

    def searched(self) -> list[str]:
        """List the most telling terms. In a large store the common ones cost the most time, and add nothing."""
        telling = sorted(self.of, key=lambda term: (-self.of[term], term))[:_SEARCHED_TERMS]
        matches = 0
        for number, term in enumerate(telling[1:], 1):
            matches += self._frequencies[term]
            if matches > _MOST_MATCHES:
                return telling[:number]
        return telling

    def of_query(self, terms: list[str]) -> Vector:
        """Weigh some of the wanted terms, for a cosine."""
        vector = {term: (1 + math.log(count)) * self._weight(term) for term, count in Counter(terms).items()}
        norm = math.hypot(*vector.values()) + _NORM_PADDING
        return {term: weight / norm for term, weight in vector.items() if term in self.of}

    def of_note(self, counts: Counter[str]) -> Vector:
        """Weigh a note's terms likewise. Its norm takes each for typical, since looking them all up is slow."""
        sizes = [(1 + math.log(count)) * self._share(term) for term, count in counts.items()]
        norm = math.hypot(*sizes) * self._rarity(_TYPICAL_FREQUENCY) + _NORM_PADDING
        shared = counts.keys() & self.of.keys()
        return {term: (1 + math.log(counts[term])) * self._weight(term) / norm for term in shared}
