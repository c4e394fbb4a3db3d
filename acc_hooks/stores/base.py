"""What every kind of store is: a folder of notes, and how they reach the agent."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from acc_hooks.claims.project import Project
from acc_hooks.git.checkout import Checkout
from acc_hooks.stores.folder import NoteFolder
from acc_hooks.user.config import Settings

if TYPE_CHECKING:
    from acc_hooks.notes.note import Note
    from acc_hooks.stores.offers import Offer


class StartIndex(NamedTuple):
    """An index that a context starts with."""

    path: str
    title: str
    host_loads_it: bool = False  # so that only what the host cuts off is given


class Written(NamedTuple):
    """The files that an agent has just written, by their absolute paths, and what a store may ask about them."""

    files: list[str]
    checkout: Checkout
    text_before: Callable[[Store, str], str | None]
    similar_note: Callable[[Store, Note], Note | None]


class Store(NoteFolder):
    """Hooks load every subclass, so each imports what is slow inside the method that needs it."""

    kind = "notes"
    is_synced = False  # by our own sync, as a git repo
    is_routed = False  # through the catalog, by prompts, files and commands
    lives_in_project = False
    most_by_path: int | None = None  # the notes that one file brings
    holds_memories = False  # as one-fact notes, which `acc remember` and `acc edit` write
    is_loaded_by_host = False
    may_be_shared = False  # with other people, so that a note's author matters
    is_for_one_project = False  # so that its notes need no domain
    how_to_remove = ""  # a note of it, where `acc forget` does not
    setup_command = ""  # what creates it, and takes `--remote`

    def __init__(self, root: str, name: str = "") -> None:
        """`name` tells apart several stores of one kind."""
        super().__init__(root)
        self.name = name or self.kind
        self.applies_here = True  # or else it is only synced, and searched when it is named
        self.is_read_only = False
        self.is_trusted = True  # whether other people's guards may do more than warn

    @property
    def project(self) -> Project | None:
        """The one project whose notes it holds, if it is such a store."""
        return None

    @classmethod
    def locate(cls, checkout: Checkout, settings: Settings, personal_root: str) -> list[Store]:
        """The stores of this kind that apply in a checkout, whether or not they exist yet."""
        return []

    # Recall

    def scopes_of(self, note: Note) -> list[str]:
        """The globs of the files that bring a note."""
        return note.entries("paths")[0]

    def keywords_of(self, note: Note) -> list[str]:
        return note.items("keywords")

    def scopes_in_index(self, source: str) -> Iterator[tuple[str, list[str]]]:
        """Note names with further globs for each, from the text of the root index."""
        return iter(())

    def named_in(self, source: str, what: str) -> list[Offer]:
        """What a text asks for by name, without a catalog. `what` says which text it is."""
        return []

    def found_at(self, path: str) -> list[Offer]:
        """What belongs to a path of the project, without a catalog."""
        return []

    def title_of(self, note: Note) -> str:
        return note.title

    # Talking to the agent

    def start_indexes(
        self, checkout: Checkout, settings: Settings, *, host_has_index: bool
    ) -> list[StartIndex]:
        return []

    def purpose(self, checkout: Checkout) -> str:
        """Tell the agent in a sentence what else than its lessons goes here; "" if nothing does."""
        return ""

    @classmethod
    def watches(cls, file: str) -> bool:
        """Whether a write to a project's file may call for remarks. A synced store's files always do."""
        return False

    def remarks_on(self, written: Written) -> Iterator[str]:
        """What is wrong with what the agent has just written. A good write gets silence."""
        return iter(())
