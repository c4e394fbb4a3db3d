"""What a release offered and today's code has no one name for."""

from __future__ import annotations

from typing import Any

from acc_hooks.base import budget
from acc_hooks.base.hints import Problem
from acc_hooks.cli.main import sections
from acc_hooks.hosts.base import Host
from acc_hooks.hosts.claude import Claude
from acc_hooks.hosts.codex import Codex
from acc_hooks.hosts.cursor import Cursor
from acc_hooks.hosts.gemini import Gemini
from acc_hooks.hosts.settings_file import SettingsFile, handler_for
from acc_hooks.recall import catalog
from acc_hooks.recall.database import Catalog
from acc_hooks.session import briefing
from acc_hooks.setup import rival_hooks
from acc_hooks.stores import base
from acc_hooks.stores.graph.store import GraphStore
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.local.store import LocalStore
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import Offer
from acc_hooks.stores.personal.store import PersonalStore
from acc_hooks.stores.plans.store import PlansStore
from acc_hooks.stores.registry import KINDS
from acc_hooks.sync.gate import Gate
from acc_hooks.sync.replay import Commit
from acc_hooks.sync.repo import Repo

CLAUDE = Claude.name
CODEX = Codex.name
GEMINI = Gemini.name
CURSOR = Cursor.name
CODEX_TRUST = Codex.install_notice
PERSONAL = PersonalStore.kind
GRAPH = GraphStore.kind
LOCAL = LocalStore.kind
PLANS = PlansStore.kind
SECTIONS = sections()

_measures: list[budget.Measure] = [budget.utf16_length]


def cost(text: str) -> int:
    return _measures[-1](text)


def count_cost_in_bytes() -> None:
    _measures.append(budget.utf8_size)


def whole_lines(text: str, room: int) -> str:
    return budget.whole_lines(text, room, cost)


class _AnyStore(type):
    def __instancecheck__(cls, instance: object) -> bool:
        if cls is Store:
            return isinstance(instance, base.Store)
        return super().__instancecheck__(instance)


class Store(base.Store, metaclass=_AnyStore):
    """Takes the kind as an argument, where today each kind has a class."""

    def __init__(self, kind: str, root: str) -> None:
        self.kind = kind
        super().__init__(root)
        if type(self) is Store and kind in KINDS:
            object.__setattr__(self, "__class__", KINDS[kind])


def plans(place: ProjectStores, source: str, what: str) -> list[Offer]:
    return place.plans.named_in(source, what) if place.plans else []


def indexes(
    place: ProjectStores, layout: StoreIndexes | None, *, host_has_index: bool
) -> list[briefing.Part]:
    return briefing.index_parts(place, host_has_index=host_has_index)


def guidance(place: ProjectStores, layout: StoreIndexes | None, inbox: str) -> str:
    return briefing.where_notes_go(place, inbox)


def withdraw_objectionable(repo: Repo, base: str, commits: list[Commit]) -> Problem | None:
    return Gate(repo).withdraw(base, commits)


def refresh(self: Catalog, deadline: float | None) -> bool:
    return catalog.refresh(self, deadline)


def disable(settings: SettingsFile, root: str, *, dry_run: bool) -> None:
    rivals = rival_hooks.find(settings, root)
    if rivals and not dry_run:
        rival_hooks.keep(settings, rivals)
    rival_hooks.take_out(settings, rivals)


def entry_for(host: Host, event: str, command: str) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    if host.matcher(event):
        entry["matcher"] = host.matcher(event)
    entry["hooks"] = [handler_for(host, event, command)]
    return entry
