"""Find the notes that repeat or contradict each other, in near-linear time.

A note meets only those that share its rarest terms. Two notes on one subject may clash if they differ in a number, a
name or a "not".
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.notes import similar
from acc_hooks.notes.words.overlap import NEAR_DUPLICATE, overlap
from acc_hooks.notes.words.terms import EVERYDAY, terms
from acc_hooks.recall.cache.database import NoteRow

_OPENING_TERMS = 60  # long notes on one project share much, and each makes its own claim at its start
_RAREST_TERMS = 20
_RIVALS_PER_TERM = 12
_NEIGHBOURS = 3
_SAME_SUBJECT = 0.27  # a cosine
_SAME_FACT = 0.75
_EVERYDAY_SHARE = 0.4
_SAME_STATEMENT = 0.5  # of their terms
_MOST_SENTENCES = 6
_QUOTE_CHARS = 120


class Pair(NamedTuple):
    path: str
    other: str
    likeness: float
    is_duplicate: bool  # nearly word for word
    clash: str  # the two sentences, or ""


class _Statement:
    def __init__(self, sentence: str) -> None:
        self.quoted = f'"{text.one_line(sentence, _QUOTE_CHARS)}"'
        undated = re.sub(r"\d{4}-\d\d(-\d\d)?|#\d+|\[\[.*?\]\]", " ", sentence)
        self.numbers = set(re.findall(r"(?<![\w.])\d+(?:\.\d+)*", undated))
        self.words = {term for term in terms(undated) if not term[0].isdigit()}
        self.is_negated = similar.negates(sentence)

    def clash_with(self, other: "_Statement") -> float:
        """Return how alike two statements are if they disagree, and otherwise 0."""
        alike = overlap(self.words, other.words)
        if alike < _SAME_STATEMENT or len(self.words & other.words) < 2:
            return 0
        has_other_number = self.numbers - other.numbers and other.numbers - self.numbers
        is_one_swap = len(self.words - other.words) == len(other.words - self.words) == 1
        has_other_name = is_one_swap and len(self.words) > 3
        return alike if has_other_number or has_other_name or self.is_negated != other.is_negated else 0


class _Text:
    def __init__(self, note: NoteRow) -> None:
        self.note = note
        self.body = set(note["body"].split())
        self.counts = Counter(note["head"].split() + note["body"].split()[:_OPENING_TERMS])
        self.vector: dict[str, float] = {}

    @cached_property
    def statements(self) -> dict[str, _Statement]:
        sentences = re.split(
            r"(?<=[.!?。;])\s+|\n\s*(?:\n|[-*#]+ )", self.note["excerpt"], maxsplit=_MOST_SENTENCES
        )
        return {each: _Statement(each) for each in [self.note["description"], *sentences[:_MOST_SENTENCES]]}

    def shares_a_project_with(self, other: "_Text") -> bool:
        own, others = (set(each.note["repos"].split()) for each in (self, other))
        return not own or not others or bool(own & others)

    def names(self, other: "_Text") -> bool:
        stem = other.note["path"].rpartition("/")[2].removesuffix(".md")
        return any(
            link in self.note["excerpt"] for link in (f"[[{stem}", f"[[{other.note['name']}", f"{stem}.md")
        )


def _weighed(notes: list[NoteRow]) -> tuple[list[_Text], Counter[str]]:
    texts = list(map(_Text, notes))
    everyday = set(terms(EVERYDAY))
    frequency = Counter(term for each in texts for term in each.counts)
    for each in texts:
        weights = {
            term: (1 + math.log(count)) * math.log((len(texts) + 50) / frequency[term])
            for term, count in each.counts.items()
        }
        weights |= {term: _EVERYDAY_SHARE * weights[term] for term in everyday.intersection(weights)}
        norm = math.hypot(*weights.values())
        each.vector = {term: weight / norm for term, weight in weights.items()}
    return texts, frequency


def _neighbours(notes: list[NoteRow]) -> Iterator[tuple[_Text, _Text]]:
    texts, frequency = _weighed(notes)
    earlier: dict[str, list[_Text]] = defaultdict(list)
    for each in texts:
        shared = [term for term in each.vector if frequency[term] > 1]
        rivals: Counter[_Text] = Counter()
        for term in sorted(shared, key=lambda term: (-each.vector[term], term))[:_RAREST_TERMS]:
            rivals.update(filter(each.shares_a_project_with, earlier[term][-_RIVALS_PER_TERM:]))
            earlier[term].append(each)
        yield from ((each, rival) for rival, _ in rivals.most_common(_NEIGHBOURS))


def _worst_clash(first: _Text, second: _Text) -> tuple[float, str]:
    """Compare the sentences that only one of two notes has."""
    own = [each for sentence, each in first.statements.items() if sentence not in second.statements]
    others = [each for sentence, each in second.statements.items() if sentence not in first.statements]
    clashes = ((one.clash_with(two), f"{one.quoted} against {two.quoted}") for one in own for two in others)
    strength, clash = max(clashes, default=(0, ""))
    if strength or not own or not others:
        return strength, clash if strength else ""
    numbers, other_numbers = (set().union(*(each.numbers for each in side[:3])) for side in (own, others))
    if (numbers - other_numbers and other_numbers - numbers) or own[0].is_negated != others[0].is_negated:
        return 0, f"{own[0].quoted} against {others[0].quoted}"
    return 0, ""


def among(notes: list[NoteRow]) -> list[Pair]:
    """List the pairs, the likeliest first. Two notes that were both verified have been judged."""
    found = []
    for first, second in _neighbours(notes):
        shared = first.vector.keys() & second.vector.keys()
        cosine = sum(first.vector[term] * second.vector[term] for term in shared)
        is_judged = first.note["is_verified"] and second.note["is_verified"]
        if cosine < _SAME_SUBJECT or len(shared) == 1 or is_judged:
            continue
        is_duplicate = cosine >= _SAME_FACT or overlap(first.body, second.body) >= NEAR_DUPLICATE
        strength, clash = _worst_clash(first, second)
        knows_of_it = first.names(second) or second.names(first)
        if is_duplicate or strength or not knows_of_it:
            found.append(
                Pair(first.note["path"], second.note["path"], cosine + strength / 4, is_duplicate, clash)
            )
    return sorted(found, key=lambda pair: -pair.likeness)
