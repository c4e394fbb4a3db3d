"""An agent has corrected, renamed or removed a note with its own tools. The index line and the links follow."""

import os
import re
from fnmatch import fnmatchcase
from functools import partial

from acc_hooks.base import english, text
from acc_hooks.claims import sources
from acc_hooks.hosts.events import Event
from acc_hooks.notes import relinking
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


def _still_linking(linking: list[str]) -> str:
    return f" These notes still link to it: {english.abbreviated_list(linking)}." if linking else ""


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
        """List the files that were there and are not, by their index lines. A command need not name them."""
        dead = {index.resolve(each.source, each.link.target) for each in layout.listings if not each.path}
        gone = []
        for path in sorted(dead.union(self._written)):
            if not self._store.has(path):
                source = filing.committed_text(self._store, path)
                was_named = path in dead and any(fnmatchcase(path, name) for name in self._written)
                if source is not None or was_named:
                    gone.append(Note(path, source or ""))
        return gone

    def _new_name(self, old: Note, unlisted: list[Note]) -> Note | None:
        """Find a note by its text. One that is in no commit goes by the `mv` that names both."""
        moves = [
            call.script
            for call in self._event.calls
            if re.search(rf"\bmv .*{re.escape(old.stem)}", call.script)
        ]
        for note in unlisted:
            is_named = note.path in self._written and any(note.stem in script for script in moves)
            if note.body == old.body if old.source else is_named:
                return note
        return None

    def _rename(self, layout: StoreIndexes, old: Note, new: Note, linking: list[str]) -> None:
        store = self._store
        home = domains.Home("Memory", "", layout.home_of(new.path))
        moves = dict.fromkeys((each.source for each in layout.listed.get(old.path, [])), home.index)
        lines = (
            []
            if protection.lost_by(store, store, moves)
            else moving.entry_lines(layout, old.path, home, new.path)
        )
        moving.list_in(store, home, new.path, lines)
        moving.unlist(layout, old.path)
        store.edit(
            new.path, partial(relinking.rebased, old_path=old.path, new_path=new.path, exists=store.has)
        )
        sources.change(store.root, partial(sources.follow, old=old.path, new=new.path))
        # A private note's name must not reach a file that is pushed.
        left = linking if protection.lost_by(store, store, {new.path: index.ROOT}) else []
        moving.relink(store, [] if left else linking, old, new)
        self.renamed.append(store.file(new.path))
        self.news.append(f"Renamed {paths.tilde(store.file(old.path))} to {new.path}")
        self.remarks.append(
            f"The index line of {old.path} now leads to {store.file(new.path)}.{_still_linking(left)}"
        )

    def _follow(self, old: Note, new: Note | None) -> None:
        store = self._store
        layout = StoreIndexes(store, [*store.note_paths(), old.path])
        outlines = Outlines(
            store, [*lookups.outlines(store), Outline(old.path, old.name, [], is_index=False)]
        )
        linking = outlines.linking_to(old.path)
        with locks.writing(store.root):
            if index.has_index_name(old.path):
                routers = english.abbreviated_list(
                    store.file(each.source) for each in layout.listed.get(old.path, [])
                )
                self.remarks.append(f"The index {old.path} is gone. Correct or remove its row in {routers}.")
            elif new:
                self._rename(layout, old, new, linking)
            else:
                moving.drop_lines(layout, old.path)
                self.news.append(f"Removed {paths.tilde(store.file(old.path))}")
                self.remarks.append(
                    f"{store.file(old.path)} is gone, and no index lists it now.{_still_linking(linking)}"
                )

    def removals(self) -> None:
        layout = StoreIndexes(self._store)
        gone = self._gone(layout)
        candidates = (
            sorted(layout.paths - layout.listed.keys() - layout.indexes.keys()) + self._written
            if gone
            else []
        )
        unlisted = [Note(path, self._store.text(path)) for path in candidates if self._store.has(path)]
        for old in gone:
            self._follow(old, self._new_name(old, unlisted))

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
