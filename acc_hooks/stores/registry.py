"""Every kind of store, in the order in which they are listed and asked."""

from __future__ import annotations

from acc_hooks.stores.base import Store
from acc_hooks.stores.graph.store import GraphStore
from acc_hooks.stores.local.store import LocalStore
from acc_hooks.stores.named.store import NamedStore
from acc_hooks.stores.named.waiting import WaitingStore
from acc_hooks.stores.personal.store import PersonalStore
from acc_hooks.stores.plans.store import PlansStore

_CLASSES: list[type[Store]] = [
    PersonalStore,
    NamedStore,
    WaitingStore,
    GraphStore,
    LocalStore,
    PlansStore,
]
KINDS = {store_class.kind: store_class for store_class in _CLASSES}
