"""The file in the personal store that carries the user's set-up to every machine. It holds no credential.

It has one fact a line, such as `work repos acme/*`, so that any release can merge what two machines add.
"""

import os

from acc_hooks.base import text
from acc_hooks.system import files
from acc_hooks.user import user_files

NAME = ".acc-setup.txt"
PERSONAL = "personal"
PLANS = "plans"
# What a line says of its store
REPOS = "repos"
REMOTE = "remote"
CLAIM = "claim"  # of the plans: the named store that they belong to
REMOVED = "removed"  # a claim that `acc store remove` ended, as against one that was lost
_KEYS = (REPOS, REMOTE, CLAIM, REMOVED)


class SetupFile:
    """The set-up that travels in the personal store. `facts` has the values of each store and key."""

    def __init__(self, personal_root: str) -> None:
        self.file = os.path.join(personal_root, NAME) if personal_root else ""
        self.facts: dict[tuple[str, str], list[str]] = {}
        for line in text.to_lines(files.read_text(self.file)):
            match line.split(maxsplit=2):
                case [store, key, value] if key.lower() in _KEYS and not store.startswith("#"):
                    self.facts.setdefault((store.lower(), key.lower()), []).append(value.strip())

    def values(self, store: str, key: str) -> list[str]:
        return self.facts.get((store, key), [])

    @property
    def named_stores(self) -> list[str]:
        names = [store for store, key in self.facts if key in (REPOS, REMOTE)]
        return [name for name in dict.fromkeys(names) if name not in (PERSONAL, PLANS)]

    def add(self, store: str, key: str, values: list[str]) -> None:
        new = [value for value in dict.fromkeys(values) if value not in self.values(store, key)]
        if not new:
            return
        lines = [f"{store} {key} {text.one_line(value)}" for value in new]
        user_files.edit(self.file, lambda source: text.from_lines(text.to_lines(source) + lines))
        self.facts[store, key] = self.values(store, key) + new

    def drop(self, store: str, key: str) -> None:
        def without(source: str) -> str:
            kept = [line for line in text.to_lines(source) if line.lower().split()[:2] != [store, key]]
            return text.from_lines(kept)

        if self.facts.pop((store, key), None):
            user_files.edit(self.file, without)
