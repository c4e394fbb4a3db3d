"""The team graph, as the rest of the code sees it. Many folders at its path hold plain notes instead."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from acc_hooks.git.checkout import Checkout
from acc_hooks.stores.base import StartIndex, Store, Written
from acc_hooks.stores.graph import GRAPH_FOLDER, LEGACY_FOLDERS
from acc_hooks.system import paths
from acc_hooks.user.config import Settings

if TYPE_CHECKING:
    from acc_hooks.notes.note import Note


class GraphStore(Store):
    kind = "graph"
    is_routed = True
    lives_in_project = True
    how_to_remove = (
        'It is a node of the team\'s graph. `acc node remove "WORDS"` removes one entry. '
        "To remove all, delete the file and run `acc check --fix`."
    )
    most_by_path = 3  # the most specific scopes win, even once they have been seen

    @classmethod
    def locate(cls, checkout: Checkout, settings: Settings, personal_root: str) -> list[Store]:
        """Find the graph, unless it is a link out of the project or to its root."""
        if not os.path.isdir(os.path.join(checkout.root, GRAPH_FOLDER)):
            return []
        folder = paths.contained(checkout.root, GRAPH_FOLDER)
        if folder is None or os.path.realpath(folder) == os.path.realpath(checkout.root):
            return []
        return [cls(folder)]

    def scopes_of(self, note: Note) -> list[str]:
        from acc_hooks.notes.frontmatter import split_list

        if note.text("node"):
            return super().scopes_of(note) + split_list(note.text("scope"))
        return super().scopes_of(note)

    def keywords_of(self, note: Note) -> list[str]:
        if note.text("node"):
            return [*super().keywords_of(note), note.stem]
        return super().keywords_of(note)

    def scopes_in_index(self, source: str) -> Iterator[tuple[str, list[str]]]:
        from acc_hooks.stores.graph.nodes import index_lines

        return ((line.id, line.scopes) for line in index_lines(source))

    def start_indexes(
        self, checkout: Checkout, settings: Settings, *, host_has_index: bool
    ) -> list[StartIndex]:
        from acc_hooks.stores import indexes

        return [StartIndex(indexes.as_first_read(self).root, "Team memory index")]

    def purpose(self, checkout: Checkout) -> str:
        return (
            f"What the whole team should know goes in the matching file of {GRAPH_FOLDER}/, as a short rule."
        )

    @classmethod
    def watches(cls, file: str) -> bool:
        return any(f"/{folder}/" in file for folder in (GRAPH_FOLDER, *LEGACY_FOLDERS))

    def remarks_on(self, written: Written) -> Iterator[str]:
        from acc_hooks.stores.graph import advice

        return advice.remarks_on(self, written)
