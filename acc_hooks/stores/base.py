"""What every kind of store is. By itself, `Store` is a plain folder of notes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from acc_hooks.base import encoding, files, limits, paths, scan, user_files
from acc_hooks.base.checkout import Checkout
from acc_hooks.base.isolation import Isolated
from acc_hooks.stores import arrived

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.hints import Settings
    from acc_hooks.notes.note import Note
    from acc_hooks.stores.findings import Finding
    from acc_hooks.stores.offers import Offer


def is_note_path(path: str) -> bool:
    is_hidden = path.startswith(".") or "/." in path
    return path.lower().endswith(".md") and not is_hidden


class Skipped(Exception):
    """A file that we do not read. The text says why."""


class StartIndex:
    """An index that a context starts with. With `host_loads_it`, only what the host cuts off is given."""

    def __init__(self, path: str, title: str, *, host_loads_it: bool = False) -> None:
        self.path = path
        self.title = title
        self.host_loads_it = host_loads_it


class Written:
    """The files that an agent has just written, by their absolute paths, and what a store may ask about them."""

    def __init__(
        self,
        written: list[str],
        checkout: Checkout,
        text_before: Callable[[Store, str], str | None],
        similar_note: Callable[[Store, Note], Note | None],
    ) -> None:
        self.files = written
        self.checkout = checkout
        self.text_before = text_before
        self.similar_note = similar_note


class Store:
    """Hooks load every subclass, so each imports its checker and the like inside the method that needs it."""

    kind = "notes"
    is_synced = False  # by our own sync, as a git repo
    is_routed = False  # through the catalog, by prompts, files and commands
    has_indexes = False
    lives_in_project = False
    is_committed = True  # so that git can tell a note's age
    index_is_capped = False  # at the size that the host loads of its own
    wants_verifying = False  # so that an often used note without `verified` is stale
    most_by_path: int | None = None  # the notes that one file brings
    holds_memories = False  # as one-fact notes, which `acc remember` and `acc edit` write
    is_loaded_by_host = False
    may_be_shared = False  # with other people, so that a note's author matters
    is_for_one_project = False  # so that its notes need no domain
    how_to_remove = ""  # a note of it, where `acc forget` does not
    setup_command = ""  # what creates it, and takes `--remote`

    def __init__(self, root: str, name: str = "") -> None:
        """`name` tells apart several stores of one kind."""
        self.root = root
        self.name = name or self.kind
        self.applies_here = True  # or else it is only synced, and searched when it is named
        self.takes_lessons = False  # whether what is learned here goes to this store
        self.is_read_only = False
        self.is_trusted = True  # whether other people's guards may do more than warn

    @classmethod
    def locate(cls, checkout: Checkout, settings: Settings, personal_root: str) -> list[Store]:
        """The stores of this kind that apply in a checkout, whether or not they exist yet."""
        return []

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.root)

    # Checking

    def findings(self, checkout: Checkout) -> Iterator[Finding]:
        from acc_hooks.stores import check_text

        notes, skipped = self.read_all()
        yield from check_text.of_files(notes, skipped)
        if self.is_routed or self.is_synced:
            yield from check_text.encodings(self, notes)
        if self.is_routed:
            from acc_hooks.stores import check_guards

            yield from check_guards.findings(self, notes)
        yield from self.own_findings(notes, checkout)

    def own_findings(self, notes: dict[str, Note], checkout: Checkout) -> Iterator[Finding]:
        """By the rules of this kind of store."""
        return iter(())

    def fix(self, checkout: Checkout) -> None:
        """Make the safe mechanical repairs. The caller holds `locks.writing`."""
        from acc_hooks.stores import check_text

        for note in self.notes().values():
            if check_text.is_sloppy(note):
                self.edit(note.path, check_text.quoted)

    def verified_field(self, note: Note) -> tuple[str, str, bool]:
        """The key that records a check against the code, the layout of its date, and whether it is nested."""
        return "verified", "%Y-%m-%d", True

    # Recall

    def scopes_of(self, note: Note) -> list[str]:
        """The globs of the files that bring a note."""
        return note.items("paths")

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

    @property
    def default_group(self) -> str:
        """Where `acc view` puts a note that is in no domain."""
        return self.name

    # Talking to the agent

    def start_indexes(
        self, checkout: Checkout, settings: Settings, *, host_has_index: bool
    ) -> list[StartIndex]:
        return []

    def guidance(self, checkout: Checkout, inbox: str, *, others_spoke: bool) -> list[str]:
        """Lines on what is written here, and how. `inbox` is for a sandboxed agent, and may be ""."""
        return []

    def how_to_save(self, checkout: Checkout, inbox: str) -> str:
        """The end of a sentence that asks the agent to save a lesson here; "" if lessons go elsewhere."""
        return ""

    @classmethod
    def watches(cls, file: str) -> bool:
        """Whether a write to a project's file may call for remarks. A synced store's files always do."""
        return False

    def remarks_on(self, written: Written) -> Iterator[str]:
        """What is wrong with what the agent has just written. A good write gets silence."""
        return iter(())

    # Files

    def file(self, path: str) -> str:
        return os.path.join(self.root, path)

    def all_stamps(self) -> dict[str, int]:
        """Every file, with a number that changes when it does."""
        return scan.stamps(self.root)

    def holds_note(self, path: str) -> bool:
        return is_note_path(path)

    def note_paths(self, found: dict[str, int] | None = None) -> list[str]:
        if found is None:
            found = self.all_stamps()
        return sorted(filter(self.holds_note, found))

    def source(self, path: str) -> str:
        file = paths.contained(self.root, path)
        if file is None:
            raise Skipped("it is a link that leads outside the store")
        try:
            data = files.read_bytes(file, limits.NOTE_BYTES)
        except OSError as error:
            raise Skipped(f"it cannot be read: {error.strerror}") from None
        if data is None:
            raise Skipped("it is not a regular file")
        if len(data) > limits.NOTE_BYTES:
            raise Skipped(f"it is over the limit of {limits.NOTE_BYTES // limits.MIB} MiB")
        if encoding.is_unreadable(data):
            raise Skipped("it is not text")
        return encoding.readable(data)

    def text(self, path: str) -> str:
        return files.read_text(paths.contained(self.root, path))

    def edit(self, path: str, change: Callable[[str], str]) -> bool:
        """Change a file's text, or create the file. The caller holds `locks.writing`."""
        file = paths.inside(self.root, path)
        was_informed = arrived.is_informed(file)
        is_changed = user_files.edit(file, change)
        if was_informed:
            arrived.mark_informed(file)
        return is_changed

    def create(self, path: str, data: bytes | str) -> bool:
        """False, and no change, if the name is taken."""
        file = paths.inside(self.root, path)
        return not os.path.lexists(file) and files.create(file, data)

    def read_all(self) -> tuple[dict[str, Note], dict[str, str]]:
        """The notes and indexes by path, and the reason for each file that was skipped."""
        from acc_hooks.base.progress import tracked
        from acc_hooks.notes.note import Note

        notes = {}
        skipped = {}
        listed = self.note_paths()
        for path in tracked(listed[: limits.NOTES_PER_STORE], f"Reading {paths.tilde(self.root)}"):
            try:
                source = self.source(path)
            except Skipped as reason:
                skipped[path] = str(reason)
                continue
            with Isolated("note", limits.FILE_SECONDS) as attempt:
                notes[path] = Note(path, source)
            if attempt.problem:
                skipped[path] = attempt.problem
        if len(listed) > limits.NOTES_PER_STORE:
            first_unread = listed[limits.NOTES_PER_STORE]
            skipped[first_unread] = (
                f"it and all after it are past the limit of {limits.NOTES_PER_STORE:,} notes"
            )
        return notes, skipped

    def notes(self) -> dict[str, Note]:
        """The notes and indexes that can be read, by path."""
        notes, _skipped = self.read_all()
        return notes
