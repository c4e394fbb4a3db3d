"""The stores that apply in one folder."""

from __future__ import annotations

import os

from acc_hooks.base import paths, remotes
from acc_hooks.base.checkout import Checkout
from acc_hooks.base.errors import AccError
from acc_hooks.stores.store import GRAPH, PERSONAL, PLANS, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.config import Config

GRAPH_FOLDER = ".agents/memory"
LEGACY_FOLDERS = (".claude/memory", ".github/memory")


def _existing(kind: str, root: str | None) -> Store | None:
    return Store(kind, root) if root and os.path.isdir(root) else None


def _graph_folder(root: str) -> str | None:
    """None if it is a link out of the project, or to its root, which would make every file a note."""
    folder = paths.contained(root, GRAPH_FOLDER)
    if folder is None or os.path.realpath(folder) == os.path.realpath(root):
        return None
    return folder


class Place:
    """A store that does not exist is None. `personal_root` and `plans_root` say where one should be."""

    def __init__(self, folder: str, personal_root: str, settings: Config) -> None:
        self.folder = folder
        self.settings = settings
        self.checkout = Checkout(folder)
        self.root = self.checkout.root
        self.personal_root = personal_root
        self.plans_root = paths.absolute(settings["plans.path"]) if settings["plans.path"] else ""
        self.personal = _existing(PERSONAL, personal_root)
        self.plans = _existing(PLANS, self.plans_root)
        self.graph = _existing(GRAPH, _graph_folder(self.root))
        self._identities: list[str] | None = None

    def at(self, folder: str) -> Place:
        return Place(folder, self.personal_root, self.settings)

    @property
    def routed(self) -> list[Store]:
        """The stores whose notes are matched against prompts, files and commands."""
        return [store for store in (self.personal, self.graph) if store]

    @property
    def synced_roots(self) -> list[str]:
        return [root for root in (self.personal_root, self.plans_root) if root]

    def kind_of(self, synced_root: str) -> str:
        return PERSONAL if synced_root == self.personal_root else PLANS

    def syncs(self, path: str) -> bool:
        return any(paths.relative(path, root) is not None for root in self.synced_roots)

    def stores(self) -> list[Store]:
        """Every store. Listing the local one searches the project, so hooks do not use this."""
        from acc_hooks.stores.local.finding import LocalStore

        return [*self.routed, LocalStore(self.root), *([self.plans] if self.plans else [])]

    def is_one_of(self, repos: str) -> bool:
        """Whether this project is among `repos`, which are identities joined by spaces. None means any."""
        if self._identities is None:
            self._identities = self.checkout.identities()
        own = self._identities
        return not repos or any(
            remotes.same_repo(wanted, actual) for wanted in repos.split() for actual in own
        )

    def need_personal(self) -> Store:
        if self.personal is None:
            where = f" at {paths.tilde(self.personal_root)}" if self.personal_root else " yet"
            raise AccError(f"There is no personal store{where}.", "Run `acc install`.")
        return self.personal

    def need_graph(self) -> Store:
        if self.graph is None:
            raise AccError(f"{paths.tilde(self.root)} has no {GRAPH_FOLDER}/.", "Run `acc node init`.")
        return self.graph

    def need_plans(self) -> Store:
        if self.plans is None:
            where = f" at {paths.tilde(self.plans_root)}" if self.plans_root else " yet"
            raise AccError(f"There is no plans repo{where}.", "Run `acc plan init`.")
        return self.plans
