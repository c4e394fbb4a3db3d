"""The stores that apply in one folder."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from acc_hooks.base.errors import AccError
from acc_hooks.claims import sources
from acc_hooks.claims.destinations import UNDECIDED, Destinations
from acc_hooks.claims.project import Project, is_one_project, of_label
from acc_hooks.claims.setup_file import PERSONAL
from acc_hooks.claims.sources import Sources
from acc_hooks.git.checkout import Checkout
from acc_hooks.stores.base import Store
from acc_hooks.stores.graph import GRAPH_FOLDER
from acc_hooks.stores.graph.store import GraphStore
from acc_hooks.stores.memory.personal import PersonalStore
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.stores.plans.store import PlansStore
from acc_hooks.stores.registry import KINDS
from acc_hooks.system import paths
from acc_hooks.user.config import Settings

if TYPE_CHECKING:
    from acc_hooks.notes.note import Note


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
        self.lessons: Store | None = None
        self.known: list[Store] = []
        for kind in KINDS.values():
            self.known += kind.locate(self.checkout, settings, personal_root)
        self.destinations = Destinations(settings, personal_root)
        self.project = None if self.syncs(self.root) else self.destinations.project_at(self.checkout)
        self.claimants = self.destinations.claimants(self.project) if self.project else []
        for store in self.synced:
            store.applies_here = self.destinations.taken_by(store.root) in (PERSONAL, *self.claimants)
        if self.project and WaitingStore.of(self.project).exists:
            self.known.append(WaitingStore.of(self.project))
        self._present = [store for store in self.known if store.applies_here and store.exists]
        self._target: Store | None = None
        self.is_for_agent = False  # whether an agent runs the command
        self.has_users_word = False  # whether the user has chosen where the text that is written goes
        self.learn_in([self.project.label] if self.project else [])

    # Where what is learned goes

    def learn_in(self, labels: list[str]) -> None:
        """Say in which projects the text that is written was learned. That chooses the store for `lessons`."""
        self._withheld: dict[Store, set[str]] = {}
        self.learned_in = self.destinations.significant(labels)
        projects = [of_label(label) for label in self.learned_in]
        apart = [project for project in projects if self.destinations.of(project) != PERSONAL]
        here = [project for project in projects if self.project and project.label == self.project.label]
        self.lesson_project = next(iter(apart + here + projects), None)
        self.lessons = self.personal
        if apart:
            self.lessons = self.store_for(apart[0])

    def store_for(self, project: Project) -> Store:
        """The store of a project's notes, which may not exist yet."""
        name = self.destinations.of(project)
        for store in self.known:
            if store.holds_memories and store.name == name:
                return store
        waiting = WaitingStore.of(project)
        return next((store for store in self.known if store.root == waiting.root), waiting)

    def opened(self, store: Store, project: Project | None) -> Store:
        """A store that is about to be written to. A waiting store is made for the first note of its `project`."""
        if isinstance(store, WaitingStore) and project:
            store.open_for(project)
            if store not in self.known:
                self.known.append(store)
                self._present.append(store)
        return self._existing(store)

    def accepts(self, store: Store, labels: list[str]) -> bool:
        """Whether text from these projects may go into a store without the user's word."""
        return all(self.destinations.accepts(store.root, of_label(label)) for label in labels)

    def labels_for(self, store: Store, labels: list[str]) -> list[str]:
        """Those that a note in this store may carry. Other people do not learn the names of other projects."""
        if not store.may_be_shared or store is self.lessons:
            return labels
        return [label for label in labels if store.name in self.destinations.claimants(of_label(label))]

    def record_writes(self, store: Store, written: Collection[str]) -> None:
        """Note where the new text in these files of a synced store was learned."""
        if not written or not self.learned_in or store.is_for_one_project:
            return
        # The user's word also holds once the store has a remote, and the project turns out to be another owner's.
        chosen_against = [UNDECIDED, *(self.destinations.of(of_label(label)) for label in self.learned_in)]
        is_accepted = self.accepts(store, self.learned_in)

        def edit(record: Sources) -> None:
            for path in written:
                is_held = path not in record["allowed"] and not self.accepts(
                    store, record["learned_in"].get(path, [])
                )
                sources.add(record, path, self.learned_in)
                if self.has_users_word and not is_held:  # they have not seen what was held before
                    sources.allow(record, path, chosen_against)
                elif not is_accepted:
                    record["allowed"].pop(path, None)

        sources.change(store.root, edit)

    def refuse_to_weaken_guard(self, old: Note, new: Note | None) -> None:
        """Keep an agent from weakening or removing a guard without the user's word."""
        from acc_hooks.notes import guard

        if self.is_for_agent and not self.has_users_word and guard.weakens(old, new):
            message = f"Only the user may weaken or remove the guard in {old.path}. Nothing was changed."
            raise AccError(message, "Ask them to run this in a terminal of their own.")

    def _is_from_elsewhere(self, store: Store, label: str) -> bool:
        """Whether a project's text does not belong in a store, and this is not that project or one like it."""
        project = of_label(label)
        destination = self.destinations.of(project)
        if label == sources.UNKNOWN or destination == PERSONAL or self.accepts(store, [label]):
            return False
        for own in map(of_label, self.learned_in):
            has_same_store = destination != UNDECIDED and destination == self.destinations.of(own)
            if has_same_store or is_one_project(project, own):
                return False
        return True

    def withheld_in(self, store: Store) -> set[str]:
        """The files with held text that was learned elsewhere, and so is not for an agent here."""
        if store.is_synced and store not in self._withheld:
            record = sources.load(store.root)
            held = {
                path: labels for path, labels in record["learned_in"].items() if path not in record["allowed"]
            }
            every_label = {label for labels in held.values() for label in labels}
            foreign = {label for label in every_label if self._is_from_elsewhere(store, label)}
            self._withheld[store] = {path for path, labels in held.items() if foreign.intersection(labels)}
        return self._withheld.get(store, set())

    def is_withheld(self, file: str) -> bool:
        store = self.holder_of(file)
        return store is not None and paths.relative(file, store.root) in self.withheld_in(store)

    # The stores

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

    def holder_of(self, path: str) -> Store | None:
        """The synced store that a file is in, or would be."""
        stores = filter(None, [*self.synced, self.lessons])
        return next((store for store in stores if paths.relative(path, store.root) is not None), None)

    def syncs(self, path: str) -> bool:
        return self.holder_of(path) is not None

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
        """Return the plans even where they do not apply, since the commands for plans name no other store."""
        return next((store for store in self.known if type(store) is PlansStore and store.exists), None)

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
        return self.opened(self.lessons or self.need_personal(), self.lesson_project)

    def need_graph(self) -> Store:
        if self.graph is None:
            raise AccError(f"{paths.tilde(self.root)} has no {GRAPH_FOLDER}/.", "Run `acc node init`.")
        return self.graph

    def need_plans(self) -> Store:
        if self.plans is None:
            raise AccError(f"There is no plans repo {_where(self.plans_root)}.", "Run `acc plan init`.")
        return self.plans
