"""Every kind of store, in the order in which they are listed and asked."""

from acc_hooks.stores.base import Store
from acc_hooks.stores.graph.store import GraphStore
from acc_hooks.stores.local.store import LocalStore
from acc_hooks.stores.memory.named import NamedStore
from acc_hooks.stores.memory.personal import PersonalStore
from acc_hooks.stores.memory.waiting import WaitingStore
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
