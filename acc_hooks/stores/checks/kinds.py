"""The rules and repairs that belong to one kind of store."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from acc_hooks.git.checkout import Checkout
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks import note_rules, repair_notes
from acc_hooks.stores.checks.findings import Finding
from acc_hooks.stores.graph import check as graph_check
from acc_hooks.stores.graph import repair as graph_repair
from acc_hooks.stores.graph.nodes import Graph, is_graph
from acc_hooks.stores.plans import check as plans_check

Notes = dict[str, Note]


class Checker(NamedTuple):
    findings: Callable[[Store, Notes, Checkout], Iterator[Finding]]
    repair: Callable[[Store, Notes, Checkout], None]


def _of_memories(store: Store, notes: Notes, checkout: Checkout) -> Iterator[Finding]:
    return note_rules.findings(store, notes, checkout.root)


def _of_graph(store: Store, notes: Notes, checkout: Checkout) -> Iterator[Finding]:
    if is_graph(notes):
        graph = Graph(notes)
        yield from graph_check.findings(graph)
        yield from graph_check.against_project(graph, checkout.root)
    else:
        yield from _of_memories(store, notes, checkout)


def _repair_graph(store: Store, notes: Notes, checkout: Checkout) -> None:
    if is_graph(notes):
        graph_repair.repair(store, Graph(notes))
    else:
        repair_notes.repair(store, notes, None, checkout.root)


def _of_plans(_store: Store, notes: Notes, _checkout: Checkout) -> Iterator[Finding]:
    return plans_check.findings(notes)


def _repair_plans(store: Store, notes: Notes, _checkout: Checkout) -> None:
    plans_check.move_misplaced(store, notes)


_MEMORIES = Checker(_of_memories, repair_notes.repair)
# A kind that is not here gets only the rules that hold for every file.
CHECKERS = {
    "personal": _MEMORIES,
    "named": _MEMORIES,
    "waiting": _MEMORIES,
    "graph": Checker(_of_graph, _repair_graph),
    "plans": Checker(_of_plans, _repair_plans),
}
