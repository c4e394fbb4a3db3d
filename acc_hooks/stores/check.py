"""One checker for every store."""

from __future__ import annotations

from collections.abc import Iterator

from acc_hooks.base import limits, locks
from acc_hooks.base.isolation import Isolated
from acc_hooks.base.progress import tracked
from acc_hooks.notes import secrets
from acc_hooks.stores import check_text
from acc_hooks.stores.findings import Finding
from acc_hooks.stores.graph import check as graph_check
from acc_hooks.stores.graph import repair as graph_repair
from acc_hooks.stores.graph.nodes import Graph, is_graph
from acc_hooks.stores.local import check as local_check
from acc_hooks.stores.personal import check as notes_check
from acc_hooks.stores.personal import repair as notes_repair
from acc_hooks.stores.place import Place
from acc_hooks.stores.plans import check as plans_check
from acc_hooks.stores.store import GRAPH, LOCAL, PERSONAL, PLANS, Store


def _findings(place: Place, store: Store) -> Iterator[Finding]:
    if store.kind == LOCAL:
        yield from local_check.findings(store)
        return
    notes, skipped = store.read_all()
    for path, reason in skipped.items():
        yield Finding(path, 1, "ACC016", f"It is not read, because {reason}.")
    for note in tracked(list(notes.values()), "Checking"):
        of_text: list[Finding] = []
        with Isolated("check", limits.FILE_SECONDS) as attempt:
            of_text = [*check_text.content(note), *check_text.syntax(note)]
        if attempt.problem:
            yield Finding(note.path, 1, "ACC016", f"It is not checked, because {attempt.problem}.")
        yield from of_text
    if store.kind == PLANS:
        yield from plans_check.findings(notes)
    elif store.kind == GRAPH and is_graph(notes):
        graph = Graph(notes)
        yield from graph_check.findings(graph)
        yield from graph_check.against_project(graph, place.root)
    else:
        yield from notes_check.findings(store, notes)


def check(place: Place, store: Store) -> list[Finding]:
    """Changes nothing. A message may quote a note, but never a secret."""
    found = {Finding(f.path, f.line, f.code, secrets.redacted(f.message)) for f in _findings(place, store)}
    return sorted(found)


def fix(place: Place, store: Store) -> list[str]:
    """Make the safe mechanical repairs, and return the paths that changed. Local notes have none."""
    if store.kind == LOCAL:
        return []
    with locks.writing(store.root):
        before = store.all_stamps()
        for note in store.read_all()[0].values():
            if any(finding.code == "ACC009" for finding in check_text.syntax(note)):
                store.edit(note.path, check_text.quoted)
        notes = store.read_all()[0]
        if store.kind == PLANS:
            plans_check.move_misplaced(store, notes)
        elif store.kind == GRAPH and is_graph(notes):
            graph_repair.repair(store, Graph(notes))
        else:
            notes_repair.repair(store, notes, place.checkout if store.kind == PERSONAL else None)
        return sorted(path for path, stamp in store.all_stamps().items() if before.get(path) != stamp)
