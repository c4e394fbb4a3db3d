"""Each store's guards, in a small file that is quick to consult. When it is stale, the notes are read.

The file is `KEY.on` for a store that has any, and `KEY.off` for one that has none. `hooks/no-guards.sh` goes by these
names, and by the link `KEY.root`, so that without a guard no Python starts before a tool runs.
"""

import os
import time
from contextlib import suppress

from acc_hooks.base import text
from acc_hooks.guards.guard import Guard
from acc_hooks.stores.base import Store
from acc_hooks.system import files, list_files, paths, records

_ON = ".on"
_OFF = ".off"
_FORMAT = 3
_CLOCK_TICK_SECONDS = 0.01  # a file's time is that coarse


def _stem(root: str) -> str:
    return paths.state("guards", paths.store_key(root))


def _save(store: Store, fingerprint: str, guards: dict[str, Guard], listed_at: float) -> None:
    stem = _stem(store.root)
    own, other = (_ON, _OFF) if guards else (_OFF, _ON)
    record = {"format": _FORMAT, "root": store.root, "fingerprint": fingerprint, "guards": guards}
    with suppress(OSError):  # every call then reads the notes
        records.save(stem + own, record)
        os.utime(stem + own, (listed_at, listed_at))
        files.remove(stem + other)
        if store.is_synced and not os.path.lexists(f"{stem}.root"):
            os.symlink(store.root, f"{stem}.root")


def _all(store: Store, *, is_hasty: bool) -> dict[str, Guard]:
    file = _stem(store.root) + (_ON if os.path.exists(_stem(store.root) + _ON) else _OFF)
    known = records.load(file, format=0, fingerprint="", guards={})
    guards: dict[str, Guard] = known["guards"]
    if known["format"] == _FORMAT and is_hasty and list_files.was_lately(store.root, known["fingerprint"]):
        return guards
    listed_at = time.time() - _CLOCK_TICK_SECONDS
    fingerprint = list_files.current_fingerprint(store.root)
    if (known["format"], known["fingerprint"]) == (_FORMAT, fingerprint):
        with suppress(OSError):
            os.utime(file, (listed_at, listed_at))
        return guards
    from acc_hooks.guards import reading

    guards = reading.guards_in(store)
    _save(store, fingerprint, guards, listed_at)
    return guards


def current(store: Store, *, is_hasty: bool = False) -> dict[str, Guard]:
    """Return the guards in force, by their notes' paths. A hasty call checks a large store by its folders alone."""
    now = time.time()
    return {
        path: guard
        for path, guard in _all(store, is_hasty=is_hasty).items()
        if not 0 < guard["expires_at"] <= now
    }


def forget_missing_stores() -> None:
    """Drop the lists of deleted stores, which would cost every call a start of Python."""
    folder = paths.state("guards")
    for name in files.names_in(folder):
        file = os.path.join(folder, name)
        root = records.load(file, root="")["root"] if name.endswith((_ON, _OFF)) else file
        if name != "words" and not os.path.isdir(root):
            files.remove(file)


def add_words(words: list[str]) -> None:
    """Tell `hooks/no-guards.sh` of words that make a call need the hook, even where no store has a guard."""
    file = paths.state("guards", "words")
    new = sorted(set(words) - set(text.to_lines(files.read_text(file))))
    try:
        files.append(file, text.from_lines(new).encode())
    except OSError:
        pass  # without the file, every call gets the hook
