"""Report the guards that cannot act, since their owner relies on them."""

from collections.abc import Iterator

from acc_hooks.base.errors import Problem
from acc_hooks.guards import reading
from acc_hooks.notes import guard
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.sync.state import problem
from acc_hooks.system import paths

_HINT = "Correct it with `acc edit NOTE --guard LEVEL`, `--commands` or `--paths`."


def problems(store: Store) -> Iterator[Problem]:
    for path in reading.candidates(store, store.all_stamps()):
        for fault in guard.faults(Note(path, store.text(path))):
            yield problem("guard", f"{paths.tilde(store.file(path))}: {fault}", _HINT, path)
