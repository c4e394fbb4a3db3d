"""A project's local notes, as the rest of the code sees them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from acc_hooks.git.checkout import Checkout
from acc_hooks.git.repo_folders import is_repo
from acc_hooks.stores.base import Store, Written
from acc_hooks.stores.local.boundaries import MEMORY, contract_in, folders_above
from acc_hooks.system import files, paths
from acc_hooks.user.config import Settings

if TYPE_CHECKING:
    from acc_hooks.notes.note import Note
    from acc_hooks.stores.offers import Offer


class LocalStore(Store):
    """Listing its notes walks the project. Finding those for one path only climbs that path's folders."""

    kind = "local"
    lives_in_project = True

    @classmethod
    def locate(cls, checkout: Checkout, settings: Settings, personal_root: str) -> list[Store]:
        return [cls(checkout.root)]

    @property
    def exists(self) -> bool:
        return True

    def holds_note(self, path: str) -> bool:
        return os.path.basename(path) == MEMORY

    def all_stamps(self) -> dict[str, int]:
        from acc_hooks.stores.project_layout import walk

        folders = [""]  # outside a project, the folder may be a whole home directory
        if is_repo(self.root) or contract_in(self.root) or os.path.isdir(self.file(".acc")):
            folders = [folder for folder, names in walk(self.root) if MEMORY in names]
        found = {}
        for folder in folders:
            path = os.path.join(folder, MEMORY)
            if files.stamp(self.file(path)) and not os.path.islink(self.file(path)):
                status = os.stat(self.file(path))
                found[path] = status.st_ctime_ns + status.st_size
        return found

    def found_at(self, path: str) -> list[Offer]:
        lasting_root = Checkout(self.root).lasting_root
        above = folders_above(self.root, path)
        possible = [
            os.path.join(root, folder + MEMORY) for root in {self.root, lasting_root} for folder in above
        ]
        if not any(map(os.path.isfile, possible)):
            return []
        from acc_hooks.stores.local import offers

        return offers.local_notes(self.root, lasting_root, path)

    @classmethod
    def watches(cls, file: str) -> bool:
        return os.path.basename(file) == MEMORY

    def remarks_on(self, written: Written) -> Iterator[str]:
        from acc_hooks.stores.local.memory import Memory

        for file in filter(self.watches, written.files):
            path = paths.relative(file, self.root)
            if path and Checkout(self.root).lasting_root != self.root:
                memory = Memory(self.root, path)
                if memory.rescue():
                    yield f"{file} would go with this worktree, so its lessons are now in {memory.file}."

    def title_of(self, note: Note) -> str:
        return note.path

    def purpose(self, checkout: Checkout) -> str:
        if not os.path.exists(os.path.join(checkout.lasting_root, MEMORY)):
            return ""
        return f"A lesson on one folder, for this machine only, goes in its {MEMORY}."
