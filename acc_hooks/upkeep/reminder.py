"""Tell the user when a pass of upkeep is due: in one line, and at most once a fortnight."""

import time

from acc_hooks.base import clock, english
from acc_hooks.notes.indexes import host_cap
from acc_hooks.stores import indexes
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import paths, records

_FORTNIGHT = 14 * clock.DAY
_WORTH_A_PASS = 3


def _record() -> records.Shared:
    return records.Shared(paths.state("upkeep", "due"), told_at=0.0, counted_at={}, counts={})


def count(place: ProjectStores, store: Store) -> None:
    """Count, once a day, what may mislead the agent. This takes too long for a hook."""
    with _record() as record:
        if clock.is_recent(record["counted_at"].get(store.root, 0), clock.DAY):
            return
        record["counted_at"][store.root] = time.time()
    from acc_hooks.upkeep import review

    harmful = [item for item in review.items(place, store) if item.kind != "cues"]
    with _record() as record:
        record["counts"][store.root] = len(harmful)


def mark_done() -> None:
    with _record() as record:
        record["told_at"] = time.time()


def advice(store: Store) -> str:
    """Say why a pass is due; "" if none is, or the user has been told lately."""
    layout = indexes.as_first_read(store)
    with _record() as record:
        waiting = record["counts"].get(store.root, 0)
        if clock.is_recent(record["told_at"], _FORTNIGHT):
            return ""
    how = "Type `/acc tidy`, or run `acc tidy`."
    if host_cap.fullness(layout.indexes.get(layout.root, "")) >= host_cap.NEARLY_FULL:
        return f"{layout.root} is close to the size that an agent is given. {how}"
    if waiting >= _WORTH_A_PASS:
        return f"{english.plural(waiting, 'note')} may be wrong, repeated or expired. {how}"
    return ""


def line(store: Store) -> str:
    """Return the advice, which then counts as told."""
    due = advice(store)
    if due:
        mark_done()
    return due
