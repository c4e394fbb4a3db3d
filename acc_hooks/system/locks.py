"""File locks with a deadline. Lock files are never deleted, and never lie in a work tree."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from acc_hooks.base.errors import AccError
from acc_hooks.system import paths


class Busy(AccError):
    """Another process held the lock for longer than we wait."""


@contextmanager
def locked(path: str, seconds: float, what: str) -> Iterator[None]:
    import filelock  # slow to load, and many commands take no lock

    os.makedirs(os.path.dirname(path), exist_ok=True)
    lock = filelock.FileLock(path)
    try:
        lock.acquire(timeout=seconds, poll_interval=0.02)
    except filelock.Timeout:
        raise Busy(f"Another process is still {what}.", "Nothing was changed. Try again shortly.") from None
    try:
        yield
    finally:
        lock.release()


def writing(root: str) -> AbstractContextManager[None]:
    """Take the lock that everything of ours holds while it changes files under `root`."""
    return locked(paths.state("locks", paths.store_key(root)), 60, f"writing to {paths.tilde(root)}")
