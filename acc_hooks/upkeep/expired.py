"""Take expired notes out of the indexes, which a host may load without asking us."""

from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.schema import EXPIRED
from acc_hooks.stores.base import Store


def unlist(store: Store, deadline: float | None = None) -> list[str]:
    """Remove their lines, and return their paths. The notes stay."""
    listed = catalog.consult(
        store, lambda found: found.notes("role = ? AND notes.summary != ''", EXPIRED), deadline
    )
    if listed:
        from acc_hooks.stores.indexes import StoreIndexes
        from acc_hooks.stores.memory import moving
        from acc_hooks.system import locks

        with locks.writing(store.root):
            layout = StoreIndexes(store)
            for note in listed:
                moving.drop_lines(layout, note["path"], with_prose=True)
    return [note["path"] for note in listed]
