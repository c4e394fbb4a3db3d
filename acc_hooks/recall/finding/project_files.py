"""The files that a project has, and has had, as git lists them. The list is kept, so a warm hook runs no git."""

import os
import time

from acc_hooks.base import clock
from acc_hooks.base.errors import AccError
from acc_hooks.git.checkout import Checkout
from acc_hooks.system import files, paths

_GIT_SECONDS = 1.0
_KEPT_SECONDS = 600  # git's index changes all the time, and its list of names hardly does


def _list_again(checkout: Checkout, file: str) -> None:
    from acc_hooks.git.project import ProjectGit

    try:
        names = ProjectGit(checkout.root).files_past_and_present(time.monotonic() + _GIT_SECONDS)
        listing = b"".join(b"\0/%b" % name for name in names) + b"\0"
    except AccError:
        listing = files.read_bytes(file) or b""  # saved again, or a huge repo would cost every hook this wait
    try:
        files.write(file, listing, 0o600, durable=False)
    except OSError:
        pass  # nothing is known, then


class ProjectFiles:
    def __init__(self, checkout: Checkout, *, afresh: bool = False) -> None:
        self._root = checkout.root
        self._file = paths.cache("files", paths.key(checkout.root))
        listed_at = files.mtime(self._file)
        has_changed = listed_at <= files.mtime(os.path.join(checkout.git_dir, "index"))
        is_old = not clock.is_recent(listed_at, _KEPT_SECONDS)
        if checkout.git_dir and (afresh or (has_changed and is_old)):
            _list_again(checkout, self._file)
        self._listing: bytes | None = None

    def _read(self) -> bytes:
        if self._listing is None:
            self._listing = files.read_bytes(self._file) or b""
        return self._listing

    def ending_in(self, path: str) -> list[str]:
        """Notes often cite a path from some package's folder. The result is absolute."""
        listing = self._read()
        ending = os.fsencode(f"/{path}\0")
        found = []
        at = listing.find(ending)
        while at >= 0:
            start = listing.rfind(b"\0", 0, at) + 1
            found.append(self._root + os.fsdecode(listing[start : at + len(ending) - 1]))
            at = listing.find(ending, at + 1)
        return found
