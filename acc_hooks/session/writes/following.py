"""An agent has corrected, renamed or removed a note with its own tools. The index line and the links follow."""

import os
from functools import partial

from acc_hooks.base import english, text
from acc_hooks.claims import sources
from acc_hooks.hosts.events import Event
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note
from acc_hooks.notes.words.terms import terms, words_in
from acc_hooks.recall.cache import lookups
from acc_hooks.session.writes import feedback
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.lookup import Outline, Outlines
from acc_hooks.stores.memory import domains, filing, moving
from acc_hooks.stores.memory import edit as editing
from acc_hooks.system import locks, paths


def _outdated_words(old: Note, new: Note, summary: str) -> list[str]:
    """List the words of a summary that an edit took out of the text. A number counts if it left its line."""
    before, after = (set(text.to_lines(note.body)) for note in (old, new))
    replaced = set(terms("\n".join(before - after))) - set(terms("\n".join(after - before)))
    still_said = {term for term in terms(f"{new.stem} {new.body}") if term.isalpha()}
    return [
        word for word in dict.fromkeys(words_in(summary)) if (replaced - still_said).intersection(terms(word))
    ]


class Following:
    """What one batch of calls did to the notes of a store. `remarks` are for the agent, and `news` for the user."""

    def __init__(self, event: Event, place: ProjectStores, store: Store, written: list[str]) -> None:
        self._event = event
        self._place = place
        self._store = store
        inside = (paths.relative(os.path.realpath(file), store.root) for file in written)
        self._written = [path for path in dict.fromkeys(inside) if path and store.holds_note(path)]
        self._written = [path for path in self._written if not index.has_index_name(path)]
        self.remarks: list[str] = []
        self.news: list[str] = []
        self.renamed: list[str] = []  # the new files
        self.corrected: list[str] = []

    def _gone(self, layout: StoreIndexes) -> list[Note]:
        """List the notes that were there and are not, by their index lines. A command need not name them."""
        dead = {index.resolve(each.source, each.link.target) for each in layout.listings if not each.path}
        missing = [path for path in self._written if not self._store.has(path)]
        gone = []
        for path in sorted(dead.union(missing)):
            source = None if self._store.has(path) else filing.committed_text(self._store, path)
            if source is not None or (path in missing and path in dead):
                gone.append(Note(path, source or ""))
        return [note for note in gone if not note.is_index]

    def _new_name(self, old: Note, unlisted: list[Note], is_only_one: bool) -> Note | None:
        for note in unlisted:
            has_moved = any(
                call.script and os.path.basename(note.path) in call.script for call in self._event.calls
            )
            if note.body == old.body or (is_only_one and has_moved and not old.source):
                return note
        return None

    def _follow(self, old: Note, new: Note | None) -> None:
        store = self._store
        layout = StoreIndexes(store, [*store.note_paths(), old.path])
        outlines = Outlines(
            store, [*lookups.outlines(store), Outline(old.path, old.name, [], is_index=False)]
        )
        linking = outlines.linking_to(old.path)
        with locks.writing(store.root):
            if new:
                home = domains.Home("Memory", "", layout.home_of(new.path))
                moves = dict.fromkeys((each.source for each in layout.listed.get(old.path, [])), home.index)
                lines = (
                    []
                    if protection.lost_by(store, store, moves)
                    else moving.entry_lines(layout, old.path, home, new.path)
                )
                moving.list_in(store, home, new.path, lines)
                moving.relink(store, linking, old, new)
                sources.change(store.root, partial(sources.follow, old=old.path, new=new.path))
            moving.unlist(layout, old.path)
        if new:
            self.renamed.append(store.file(new.path))
            self.news.append(f"Renamed {paths.tilde(store.file(old.path))} to {new.path}")
            self.remarks.append(
                f"The index line and the links of {old.path} now lead to {store.file(new.path)}."
            )
        elif old.path in layout.listed or old.path in self._written:
            self.news.append(f"Removed {paths.tilde(store.file(old.path))}")
            left = f" These notes still link to it: {english.abbreviated_list(linking)}." if linking else ""
            self.remarks.append(f"{store.file(old.path)} is gone, and no index lists it now.{left}")

    def removals(self) -> None:
        layout = StoreIndexes(self._store)
        gone = self._gone(layout)
        if not gone:
            return
        names = {os.path.basename(note.path) for note in gone}  # as after `mv a.md folder/`
        moved = [path for path in layout.paths - layout.listed.keys() if os.path.basename(path) in names]
        unlisted = [
            Note(path, self._store.text(path)) for path in self._written + moved if self._store.has(path)
        ]
        for old in gone:
            self._follow(old, self._new_name(old, unlisted, len(gone) == len(unlisted) == 1))

    def _correct(self, old: Note, new: Note) -> None:
        store = self._store
        self.corrected.append(store.file(new.path))
        if new.description != old.description and self._place.accepts(store, self._place.learned_in):
            with locks.writing(store.root):
                for path in editing.reword_lines(StoreIndexes(store), old, new):
                    self.remarks.append(
                        f"The line for {new.path} in {store.file(path)} has the new description now."
                    )
        headings = [line for line in text.to_lines(new.body) if line.startswith("#")]
        summaries = {"its description": new.text("description"), "its heading": " ".join(headings[:1])}
        for each in StoreIndexes(store).listed.get(new.path, []):
            summaries[f"its line in {store.file(each.source)}"] = f"{each.link.title} {each.entry.summary}"
        outdated = {where: _outdated_words(old, new, summary) for where, summary in summaries.items()}
        left = [
            f"{where} still has {english.abbreviated_list(words)}"
            for where, words in outdated.items()
            if words
        ]
        if left:
            self.remarks.append(
                f"{store.file(new.path)} has changed, but {', and '.join(left)}. Correct what is no longer true."
            )

    def corrections(self) -> None:
        for path in filter(self._store.has, self._written):
            old = Note(path, feedback.text_before(self._event, self._store, path) or "")
            new = Note(path, self._store.text(path))
            if old.source and (old.body, old.description) != (new.body, new.description):
                self._correct(old, new)
