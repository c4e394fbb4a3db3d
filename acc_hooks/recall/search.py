"""Search every store, for people and for clients without hooks."""

from dataclasses import dataclass
from functools import partial

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.notes.note import Note
from acc_hooks.notes.words.terms import terms
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.cache.schema import SUPERSEDED
from acc_hooks.recall.finding.weighting import Weights
from acc_hooks.stores.base import Store
from acc_hooks.system import files

_MOST_LINES = 2
_LINE_CHARS = 200
_WHOLE_QUERY_BONUS = 1  # for a line that has the query as it was typed
_FIRST_PLACE_BONUS = 0.3  # the second in its store gets a half of it, the third a third
_SCORE_DECIMALS = 3


@dataclass
class Hit:
    """A note that a search found. `lines` are the best matching ones, by number. A higher `score` is better."""

    store: str
    path: str
    file: str
    name: str
    description: str
    score: float
    lines: dict[int, str]
    superseded: bool = False
    expired: bool = False


def _best_lines(note: Note, weight: dict[str, float], query: str) -> dict[int, str]:
    lines = note.document.lines
    start = note.document.body_start
    scores = {}
    for number, line in enumerate(lines[start:], start + 1):
        score = sum(weight.get(term, 0) for term in set(terms(line)))
        if query.lower() in line.lower():
            score += _WHOLE_QUERY_BONUS
        if score:
            scores[number] = score
    best = sorted(scores, key=lambda number: -scores[number])[:_MOST_LINES]
    return {number: text.one_line(lines[number - 1], _LINE_CHARS) for number in sorted(best)}


def _hit(store: Store, path: str, weight: dict[str, float], query: str, standing: float) -> Hit:
    note = Note(path, secrets.redacted(files.read_text(store.file(path))))
    return Hit(
        store=store.name,
        path=path,
        file=store.file(path),
        name=note.name,
        description=note.description,
        score=round(standing, _SCORE_DECIMALS),
        lines=_best_lines(note, weight, query),
        expired=note.is_expired,
    )


def _in_catalog(found: Catalog, query: str, most: int) -> list[Hit]:
    wanted = terms(query)
    weights = Weights(found, wanted)
    hits = []
    for position, note in enumerate(found.best(weights.searched(), most, None), 1):
        # BM25 cannot be compared between stores. The share of the query that a note has can.
        note_terms = set(f"{note['head']} {note['cues']} {note['body']}".split())
        share = len(set(wanted) & note_terms) / len(set(wanted))
        hit = _hit(found.store, note["path"], weights.of, query, share + _FIRST_PLACE_BONUS / position)
        hit.superseded = note["role"] == SUPERSEDED
        hits.append(hit)
    return hits


def _literally(store: Store, query: str) -> list[Hit]:
    hits = []
    for note in store.notes().values():
        if query.lower() in note.source.lower() and not note.is_index:
            hits.append(_hit(store, note.path, weight={}, query=query, standing=0))
    return hits


def search(stores: list[Store], query: str, most: int) -> list[Hit]:
    """Rank notes for a query. Where no word matches, it is sought as it is, which finds symbols and parts of words."""
    query = text.printable(query).strip()
    hits = []
    for store in stores:
        hits += catalog.consult(store, partial(_in_catalog, query=query, most=most))
    if query and not hits:
        for store in stores:
            hits += _literally(store, query)
    return sorted(hits, key=lambda hit: -hit.score)[:most]
