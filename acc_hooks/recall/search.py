"""Search every store, for people and for clients without hooks."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from acc_hooks.base import files, text
from acc_hooks.notes import secrets
from acc_hooks.notes.note import Note
from acc_hooks.notes.terms import terms
from acc_hooks.recall import catalog
from acc_hooks.recall.database import Catalog
from acc_hooks.recall.ranking import Weights
from acc_hooks.recall.schema import SUPERSEDED
from acc_hooks.stores.base import Store


@dataclass
class Hit:
    """`lines` are the best matching ones, by number. A higher `score` is better."""

    store: str
    path: str
    file: str
    name: str
    description: str
    score: float
    lines: dict[int, str]
    superseded: bool = False


def _hit(store: Store, path: str, weight: dict[str, float], query: str, standing: float) -> Hit:
    note = Note(path, secrets.redacted(files.read_text(store.file(path))))
    body = list(enumerate(note.document.lines, 1))[note.document.body_start :]
    scores = {
        n: sum(weight.get(t, 0) for t in set(terms(line))) + (query.lower() in line.lower())
        for n, line in body
    }
    best = sorted((number for number in scores if scores[number]), key=lambda number: -scores[number])[:2]
    lines = {number: text.one_line(note.document.lines[number - 1], 200) for number in sorted(best)}
    return Hit(store.kind, path, store.file(path), note.name, note.description, round(standing, 3), lines)


def _in_catalog(found: Catalog, query: str, most: int) -> list[Hit]:
    wanted = terms(query)
    weights = Weights(found, wanted)
    hits = []
    for position, note in enumerate(found.best(weights.searched(), most, None)):
        # BM25 cannot be compared between stores. The share of the query that a note has can.
        share = len(set(wanted) & set(f"{note['head']} {note['body']}".split())) / len(set(wanted))
        hits.append(_hit(found.store, note["path"], weights.of, query, share + 0.3 / (position + 1)))
        hits[-1].superseded = note["role"] == SUPERSEDED
    return hits


def _literally(store: Store, query: str) -> list[Hit]:
    notes = store.notes().values()
    return [
        _hit(store, n.path, {}, query, 0)
        for n in notes
        if query.lower() in n.source.lower() and not n.is_index
    ]


def search(stores: list[Store], query: str, most: int) -> list[Hit]:
    """Where no word matches, the query is sought as it is, which finds symbols and parts of words."""
    query = text.printable(query).strip()
    hits = [
        hit
        for store in stores
        for hit in catalog.consult(store, partial(_in_catalog, query=query, most=most))
    ]
    hits = hits or [hit for store in stores if query for hit in _literally(store, query)]
    return sorted(hits, key=lambda hit: -hit.score)[:most]
