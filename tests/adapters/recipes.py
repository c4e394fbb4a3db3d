"""An invented kind of store: each folder in ~/recipes is one, and every recipe has to say how many it serves."""

import os

from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.findings import Finding
from acc_hooks.system import files, paths


class RecipeStore(Store):
    kind = "recipes"
    is_routed = True
    is_synced = True

    @classmethod
    def locate(cls, checkout, settings, personal_root):
        folder = paths.absolute("~/recipes")
        return [cls(os.path.join(folder, name), f"{name} recipes") for name in sorted(files.names_in(folder))]

    def purpose(self, checkout):
        return f"The {self.name} go in {self.root}."


def findings(store, notes, checkout):
    for path, note in notes.items():
        if not note.text("serves"):
            yield Finding(path, 1, "ACC008", "It does not say how many it serves.")
