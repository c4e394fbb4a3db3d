"""The notes of one project that has no store on this machine yet. They stay here until the user says where they go."""

from __future__ import annotations

import os

from acc_hooks.claims.project import SPELLINGS, UNREADABLE, Project, of_label
from acc_hooks.git.checkout import Checkout
from acc_hooks.stores.base import Store
from acc_hooks.stores.memory.named import NamedStore
from acc_hooks.system import files, paths, records
from acc_hooks.user.config import Settings

_RECORD = ".json"  # beside the store's folder, with the label of each of the project's checkouts


class WaitingStore(NamedStore):
    """Holds the notes of a project that has no destination yet. It has a history, and never a remote."""

    kind = "waiting"
    may_be_shared = False
    is_for_one_project = True
    setup_command = ""

    @classmethod
    def locate(cls, checkout: Checkout, settings: Settings, personal_root: str) -> list[Store]:
        return []  # `ProjectStores` finds it by the project

    @classmethod
    def of(cls, project: Project) -> WaitingStore:
        """All checkouts of a project share it. It need not exist yet."""
        names = [remote.split(SPELLINGS)[0] for remote in project.remotes if remote != UNREADABLE]
        roots = [paths.data("waiting", paths.key(name)) for name in names + project.folders[:1] or [""]]
        return cls(next(filter(os.path.isdir, roots), roots[0]))

    @classmethod
    def all_with_files(cls) -> list[WaitingStore]:
        found = [cls(paths.data("waiting", name)) for name in files.names_in(paths.data("waiting"))]
        return [store for store in found if store.exists and store.all_stamps()]

    def open_for(self, project: Project) -> None:
        os.makedirs(self.root, exist_ok=True)
        with records.Shared(self.root + _RECORD, labels=[]) as record:
            record["labels"] = list(dict.fromkeys([*record["labels"], project.label]))

    @property
    def project(self) -> Project:
        """Return the project, with all its checkouts. If that record is lost, no answer moves the notes."""
        checkouts = [of_label(str(label)) for label in records.load(self.root + _RECORD, labels=[])["labels"]]
        remotes = [remote for each in checkouts for remote in each.remotes]
        folders = [folder for each in checkouts for folder in each.folders]
        if not checkouts:
            remotes = [UNREADABLE]
        return Project(list(dict.fromkeys(remotes)), list(dict.fromkeys(folders)))
