"""The personal store, as the rest of the code sees it."""

from collections.abc import Iterator

from acc_hooks.git.checkout import Checkout
from acc_hooks.stores.base import StartIndex, Store, Written
from acc_hooks.user.config import Settings


class PersonalStore(Store):
    kind = "personal"
    is_synced = True
    is_routed = True
    holds_memories = True
    is_loaded_by_host = True
    setup_command = "acc install"

    @classmethod
    def locate(cls, checkout: Checkout, settings: Settings, personal_root: str) -> list[Store]:
        if not personal_root:
            return []
        store = cls(personal_root)
        store.is_read_only = settings["store.read_only"]
        return [store]

    def start_indexes(
        self, checkout: Checkout, settings: Settings, *, host_has_index: bool
    ) -> list[StartIndex]:
        from acc_hooks.stores.memory import advice

        mode = settings["start.index"] if self.is_loaded_by_host else "auto"
        return advice.start_indexes(self, checkout, mode, host_has_index=host_has_index)

    def remarks_on(self, written: Written) -> Iterator[str]:
        from acc_hooks.stores.memory import advice

        return advice.remarks_on(self, written)
