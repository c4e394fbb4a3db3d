"""A named store, as the rest of the code sees it."""

from acc_hooks.git.checkout import Checkout
from acc_hooks.stores.base import StartIndex, Store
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

    def start_indexes(
        self, checkout: Checkout, settings: Settings, *, host_has_index: bool
    ) -> list[StartIndex]:
        from acc_hooks.stores.memory import advice

        return advice.start_indexes(self, checkout, "auto", host_has_index=host_has_index)

    def guidance(self, checkout: Checkout, inbox: str, *, others_spoke: bool) -> list[str]:
        from acc_hooks.stores.memory import advice

        if self.takes_lessons:
            return advice.guidance_apart(self, f'belongs to the store "{self.name}", in', inbox)
        if self.is_read_only:
            return []
        how = f'`acc remember "FACT" --store {self.name}`'
        return [f'- The store "{self.name}" is shared. When the user asks, {how} writes there.']
