"""A named store, as the rest of the code sees it."""

from acc_hooks.git.checkout import Checkout
from acc_hooks.stores.base import Store
from acc_hooks.stores.memory.personal import PersonalStore
from acc_hooks.system import paths
from acc_hooks.user.config import Settings


class NamedStore(PersonalStore):
    """A second store with the personal store's rules, which no host loads by itself."""

    kind = "named"
    is_loaded_by_host = False
    may_be_shared = True

    @classmethod
    def locate(cls, checkout: Checkout, settings: Settings, personal_root: str) -> list[Store]:
        found: list[Store] = []
        for name, entry in settings["stores"].items():
            store = cls(paths.absolute(entry["path"]), name)
            store.setup_command = f"acc store add {name}"
            store.is_read_only = entry["read_only"]
            store.is_trusted = entry["trusted"]
            found.append(store)
        return found
