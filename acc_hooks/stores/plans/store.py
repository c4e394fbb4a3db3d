"""The plans repo, as the rest of the code sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from acc_hooks.git.checkout import Checkout
from acc_hooks.stores.base import Store
from acc_hooks.system import paths
from acc_hooks.user.config import Settings

if TYPE_CHECKING:
    from acc_hooks.notes.note import Note
    from acc_hooks.stores.offers import Offer


class PlansStore(Store):
    kind = "plans"
    is_synced = True
    how_to_remove = "It is a ticket. Close it with `acc plan set`, or delete the file."
    setup_command = "acc plan init"

    @staticmethod
    def configured_root(settings: Settings) -> str:
        if not settings["plans.path"]:
            return ""
        return paths.absolute(settings["plans.path"])

    @classmethod
    def locate(cls, checkout: Checkout, settings: Settings, personal_root: str) -> list[Store]:
        root = cls.configured_root(settings)
        if not root:
            return []
        return [cls(root)]

    def named_in(self, source: str, what: str) -> list[Offer]:
        if "-" not in source:  # every key has one
            return []
        from acc_hooks.stores.plans import keys

        mentioned = keys.mentioned(self.root, source)
        if not mentioned:
            return []
        from acc_hooks.stores.plans import offers

        return offers.for_tickets(self, mentioned, what)

    def title_of(self, note: Note) -> str:
        return f"{note.stem}: {note.text('summary') or note.text('title')}".removesuffix(": ")

    def purpose(self, checkout: Checkout) -> str:
        return f"Plans are the files {self.root}/<board>/<KEY>.md."
