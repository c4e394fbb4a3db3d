"""An invented kind of store: each folder in ~/recipes is one."""

import os

from acc_hooks.stores.base import Store
from acc_hooks.system import files, paths


class RecipeStore(Store):
    kind = "recipes"
    is_routed = True
    is_synced = True

    @classmethod
    def locate(cls, checkout, settings, personal_root):
        folder = paths.absolute("~/recipes")
        return [cls(os.path.join(folder, name), f"{name} recipes") for name in sorted(files.names_in(folder))]

    def guidance(self, checkout, inbox, *, others_spoke):
        return [f"- The {self.name} go in {self.root}."]
