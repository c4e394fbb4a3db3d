"""Put a note that an agent has just written where it belongs, with its index line.

Claude Code tells the model to write every note in the root of its memory folder, and to list it in `MEMORY.md`.
The line is often written a moment after the note, and then follows it.
"""

import os
import posixpath
from functools import partial

from acc_hooks import secrets
from acc_hooks.base import encoding, text
from acc_hooks.claims import sessions
from acc_hooks.git.project import ProjectGit
from acc_hooks.notes import similar
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.notes.note import Note, labelled
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import domains, edit, moving
from acc_hooks.system import files, locks, paths
from acc_hooks.user import user_files


def committed_text(store: Store, path: str) -> str | None:
    """Return a file's committed text, or None if it is in no commit."""
    result = ProjectGit(store.root).attempt("cat-file", "blob", f"HEAD:./{path}")
    if result.status:
        return None
    return encoding.to_text(result.out)


class Filing:
    """Files one agent's notes under its project, and remembers where they have gone."""

    def __init__(self, place: ProjectStores, session: str, agent: str) -> None:
        self.place = place
        self._session = session
        self._agent = agent
        self.replaced: list[str] = []  # the filed notes that a new version has taken the place of

    def _key(self, file: str) -> str:
        return f"{self._agent} {os.path.realpath(file)}"

    def sent_to(self, file: str) -> str:
        """Where the note is that the agent wrote as `file`; "" if it has written none."""
        return sessions.read(self._session)["sent"].get(self._key(file), "")

    def note_sent(self, file: str, new_file: str, *, is_sought: bool = False) -> None:
        with sessions.opened(self._session) as record:
            record["sent"][self._key(file)] = new_file
            if is_sought:
                record["sought"].append(new_file)

    def filed_as(self, file: str) -> str:
        """Return the one note that applies here and has the name of a missing file, or ""."""
        found = []
        for store in filter(lambda store: store.holds_memories, self.place.routed):
            layout = StoreIndexes(store)
            for path in layout.paths - layout.indexes.keys() - self.place.withheld_in(store):
                if posixpath.basename(path) == os.path.basename(file):
                    found += (
                        [store.file(path)]
                        if self.place.matches_repos(" ".join(layout.repos_of(path)))
                        else []
                    )
        return found[0] if len(found) == 1 else ""

    def _earlier_copy(self, file: str, target: Store, note: Note) -> str:
        """The path in `target` of the note that this agent is writing again. Another note by that name is none."""
        earlier = self.sent_to(file)
        path = paths.relative(earlier, target.root) if earlier else None
        if not path or not os.path.lexists(earlier):
            return path or ""
        old = Note(path, target.text(path))
        has_same_subject = old.description == note.description or old.body.strip() in note.body
        was_sought = earlier in sessions.read(self._session)["sought"]
        is_rewrite = has_same_subject or was_sought or similar.nearest(Note("", note.source), [old])
        return path if is_rewrite else ""

    def reserve(self, file: str, target: Store, note: Note) -> str:
        """Choose the file in `target` for a note that is about to be written as `file`."""
        earlier = self._earlier_copy(file, target, note)
        if earlier:
            user_files.secure(target.file(earlier))
            return target.file(earlier)
        home = domains.home_for_note(StoreIndexes(target), note, self.place.lesson_project)
        stem, extension = posixpath.splitext(home.folder + os.path.basename(file))
        with sessions.opened(self._session) as record:
            taken = {
                name.lower() for name in (*map(target.file, target.all_stamps()), *record["sent"].values())
            }
            names = (target.file(numbered + extension) for numbered in text.numbered(stem))
            chosen = next(name for name in names if name.lower() not in taken)
            record["sent"][self._key(file)] = chosen
        return chosen

    def _located(self, file: str) -> tuple[Store, str, domains.Home] | None:
        """A note's store, its path there, and the index that should list it."""
        store = self.place.holder_of(file)
        if store is None or not os.path.isfile(file):
            return None
        path = paths.relative(file, store.root) or ""
        layout = StoreIndexes(store)
        home = domains.home_for_note(layout, Note(path, store.text(path)), self.place.lesson_project)
        if not path.startswith(home.folder):
            home = domains.Home("Memory", "", layout.home_of(path))
        return store, path, home

    def list_note(self, file: str) -> None:
        """Give a note an index line, unless it has one."""
        located = self._located(file)
        if located:
            store, path, home = located
            with locks.writing(store.root):
                moving.list_in(store, home, path, [])

    def follow(self, index_file: str, source: str, *, moved_only: bool) -> dict[str, str]:
        """Give each note of this agent the line that `source` has for it, which is text meant for `index_file`.

        Returns the index file that has each line now, by the link's target.
        """
        followed = {}
        for entry in index.entries_in(source):
            link = entry.links[0]
            name = f"{link.target}.md" if link.wiki else link.target
            written_as = os.path.normpath(os.path.join(os.path.dirname(index_file), name))
            sent = self.sent_to(written_as)
            is_meant = not os.path.lexists(written_as) or (paths.is_same(sent, written_as) and not moved_only)
            located = self._located(sent) if is_meant and index.is_only_about(entry, link) else None
            if located is None:
                continue
            store, path, home = located
            lines = index_lines.carried(
                source, entry, home.index, home.index, index.relative(home.index, path)
            )
            if protection.is_more_secret_than(store, path, home.index):
                lines = []
            with locks.writing(store.root):
                moving.list_in(store, home, path, lines)
            followed[link.target] = store.file(home.index)
        return followed

    def file_lines(self, store: Store, path: str) -> list[str]:
        """Move the lines of an index that are for moved notes. Returns the index files that got them."""
        followed = self.follow(store.file(path), store.text(path), moved_only=True)
        for target in followed:
            with locks.writing(store.root):
                store.edit(path, partial(index_lines.without_entry, target=target))
        return list(dict.fromkeys(followed.values()))

    def label(self, file: str) -> None:
        store = self.place.holder_of(file)
        if store:
            with locks.writing(store.root):
                user_files.edit(
                    file, partial(labelled, labels=self.place.labels_for(store, self.place.learned_in))
                )

    def file_note(self, store: Store, path: str, target: Store) -> str:
        """Move a new note to its project's domain in `target`. Returns its file, which may be the one that it had."""
        note = Note(path, store.text(path))
        file = store.file(path)
        home = domains.home_for_note(StoreIndexes(target), note, self.place.lesson_project)
        if target is store:
            layout = StoreIndexes(store)
            has_a_domain = "/" in path or any(
                each.source != layout.root for each in layout.listed.get(path, [])
            )
            if has_a_domain or not home.folder or secrets.find(note.source):
                return file
        earlier = self.sent_to(file)
        replaces = ""
        if not paths.is_same(earlier, file) and os.path.isfile(earlier):
            is_addition = not note.document.has_frontmatter and files.read_text(earlier).startswith("---")
            replaces = self._earlier_copy(file, target, note)
            if is_addition:
                replaces = paths.relative(earlier, target.root) or ""
        if protection.lost_by(store, target, {path: replaces or home.folder + posixpath.basename(path)}):
            return file
        replaced = Note(replaces, target.text(replaces) if replaces else "")
        new_file = target.file(moving.move_note(store, path, target, home, replaces))
        if replaced.source:
            self.replaced.append(new_file)
            with locks.writing(target.root):
                edit.reword_lines(StoreIndexes(target), replaced, Note(replaces, target.text(replaces)))
        self.note_sent(file, new_file)
        return new_file
