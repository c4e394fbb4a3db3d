"""The stores that apply in one folder."""

from __future__ import annotations

from acc_hooks.base import claims, paths
from acc_hooks.base.checkout import Checkout
from acc_hooks.base.errors import AccError
from acc_hooks.stores import origins
from acc_hooks.stores.base import Store
from acc_hooks.stores.graph import GRAPH_FOLDER
from acc_hooks.stores.graph.store import GraphStore
from acc_hooks.stores.personal.store import PersonalStore
from acc_hooks.stores.plans.store import PlansStore
from acc_hooks.stores.registry import KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from acc_hooks.base.hints import Settings


def _where(root: str) -> str:
    if not root:
        return "yet"
    return f"at {paths.tilde(root)}"


class ProjectStores:
    """Called `place` wherever it is passed. `known` also has the stores that should exist and do not."""

    def __init__(self, folder: str, personal_root: str, settings: Settings) -> None:
        self.folder = folder
        self.settings = settings
        self.checkout = Checkout(folder)
        self.root = self.checkout.root
        self.personal_root = personal_root
        self.known: list[Store] = []
        for kind in KINDS.values():
            self.known += kind.locate(self.checkout, settings, personal_root)
        self._present = [store for store in self.known if store.applies_here and store.exists]
        self.claimant = claims.claimant(settings, self.checkout)
        self.origin = self.claimant
        self._target: Store | None = None
        may_be_claimed = not self.claimant and claims.exist(settings) and self.checkout.has_unknown_origin
        self.write_as(origins.IN_DOUBT if may_be_claimed else self.claimant)

    def write_as(self, origin: str) -> None:
        """Say where what is written through these stores was learned: see `origins`."""
        self.origin = origin
        has_own_store = origin in self.settings["stores"]
        for store in self.synced:
            store.takes_lessons = store.name == origin if has_own_store else store.is_loaded_by_host
            if self.settings["stores"]:
                is_accepted = origin == claims.accepted_by(self.settings, store.root)
                store.writer = "" if is_accepted else origin

    def at(self, folder: str) -> ProjectStores:
        return ProjectStores(folder, self.personal_root, self.settings)

    def stores(self) -> list[Store]:
        """Every store that exists. Listing the local one's notes searches the project, so hooks do not."""
        return list(self._present)

    def named(self, names: Collection[str]) -> list[Store]:
        """The stores with one of these names or kinds. With no names, all that apply here."""
        if not names:
            return self.stores()
        of_kinds = [store for store in self._present if store.kind in names]
        return [store for store in self.known if store in of_kinds or (store.name in names and store.exists)]

    @property
    def routed(self) -> list[Store]:
        """The stores whose notes are matched against prompts, files and commands."""
        return [store for store in self._present if store.is_routed]

    @property
    def synced(self) -> list[Store]:
        """Those that do not exist too, so that a missing one is reported."""
        return [store for store in self.known if store.is_synced]

    @property
    def synced_roots(self) -> list[str]:
        return [store.root for store in self.synced]

    def synced_store(self, root: str) -> Store:
        return next(store for store in self.synced if store.root == root)

    def kind_of(self, synced_root: str) -> str:
        return self.synced_store(synced_root).kind

    def syncs(self, path: str) -> bool:
        return any(paths.relative(path, root) is not None for root in self.synced_roots)

    def matches_repos(self, repos: str) -> bool:
        """Whether this project is among `repos`, which are identities joined by spaces. "" means any."""
        return self.checkout.is_among(repos)

    # For the commands that belong to one kind of store

    def _first(self, kind: type[Store]) -> Store | None:
        return next((store for store in self._present if type(store) is kind), None)

    @property
    def personal(self) -> Store | None:
        return self._first(PersonalStore)

    @property
    def graph(self) -> Store | None:
        return self._first(GraphStore)

    @property
    def plans(self) -> Store | None:
        return self._first(PlansStore)

    @property
    def plans_root(self) -> str:
        return PlansStore.configured_root(self.settings)

    def need_personal(self) -> Store:
        if self.personal is None:
            raise AccError(f"There is no personal store {_where(self.personal_root)}.", "Run `acc install`.")
        return self.personal

    @property
    def memories(self) -> list[Store]:
        """The personal store and the named ones, whether or not they apply here."""
        return [store for store in self.known if store.holds_memories and store.exists]

    def memory_named(self, name: str) -> Store:
        for store in self.known:
            if store.holds_memories and store.name == name:
                return self._existing(store)
        raise AccError(f"There is no store called {name} to keep notes in.", "`acc store list` shows them.")

    @staticmethod
    def _existing(store: Store) -> Store:
        if not store.exists:
            raise AccError(
                f"There is no {store.name} store {_where(store.root)}.", f"Run `{store.setup_command}`."
            )
        return store

    def aim_at(self, store: Store) -> None:
        self._target = store

    def need_target(self) -> Store:
        """The store that a command on notes works on: the one that was chosen, or else that of this project."""
        if self._target:
            return self._target
        return self._existing(
            next((store for store in self.known if store.takes_lessons), None) or self.need_personal()
        )

    def need_graph(self) -> Store:
        if self.graph is None:
            raise AccError(f"{paths.tilde(self.root)} has no {GRAPH_FOLDER}/.", "Run `acc node init`.")
        return self.graph

    def need_plans(self) -> Store:
        if self.plans is None:
            raise AccError(f"There is no plans repo {_where(self.plans_root)}.", "Run `acc plan init`.")
        return self.plans
