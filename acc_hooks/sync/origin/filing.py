"""Move what an agent has written into the personal store to where it belongs.

Claude Code tells the model to write every note there, and to list it in `MEMORY.md`. A note from a claimed project
goes on to that project's store, and a `type: project` note in the root to its project's domain. The index line is
often written a moment later, and then follows.
"""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from acc_hooks.base import claims, files, locks, paths, text
from acc_hooks.base.checkout import Checkout
from acc_hooks.base.errors import AccError
from acc_hooks.base.hints import Moved, Origins
from acc_hooks.base.project_git import ProjectGit
from acc_hooks.notes import index, index_lines, secrets
from acc_hooks.notes.note import Note
from acc_hooks.stores import origins
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.personal import domains, transfer
from acc_hooks.sync.origin import presence

_LOCK_SECONDS = 2
_MOST_REMEMBERED_MOVES = 200


class Filed(NamedTuple):
    """A note or an index line was written to `source`, and is now in `file`. Both are absolute."""

    source: str
    file: str
    store: Store
    is_note: bool


def committed_text(store: Store, path: str) -> str | None:
    """None if the file is in no commit. It is "" where a filter hides the text."""
    result = ProjectGit(store.root).attempt("cat-file", "blob", f"HEAD:./{path}")
    if result.status:
        return None
    return result.out.decode("utf-8", "replace").replace("\r\n", "\n")


def home_for(store: Store, note: Note, project: str) -> domains.Home:
    """The project's domain for a note that is about it, and otherwise the root."""
    layout = StoreIndexes(store)
    checkout = Checkout(project) if os.path.isdir(project) else None
    is_about_project = note.stated_type == "project" or "/" in note.path
    if checkout and checkout.git_dir and is_about_project and not note.items("repos"):
        return domains.home_for_project(layout, checkout.identities(), checkout.name)
    return domains.Home("Memory", "", layout.root)


def _last_move(record: Origins, path: str, session: str) -> Moved | None:
    """Two sessions may use one name at once. Each is taken to mean its own note."""
    return record["moved"].get(f"{path}\0{session}") or record["moved"].get(path)


class Filing:
    """`session` is the one whose hook is running, if any."""

    def __init__(self, place: ProjectStores, session: str = "") -> None:
        self.place = place
        self.session = session
        self.personal = place.need_personal().for_user()
        self.filed: list[Filed] = []

    def _writable(self, name: str) -> Store | None:
        found = [store for store in self.place.memories if store.name == name and store.may_be_shared]
        return found[0].for_user() if found else None

    def _move(
        self, note: Note, target: Store, session: str, project: str, *, with_lines: bool = True
    ) -> None:
        earlier = _last_move(origins.load(self.personal.root), note.path, session)
        replaces = ""
        is_rewritten = earlier and earlier["session"] == session and earlier["root"] == target.root
        if earlier and is_rewritten and os.path.isfile(target.file(earlier["path"])):
            replaces = earlier["path"]
        home = home_for(target, note, project)
        path = transfer.move_note(self.personal, note.path, target, home, replaces, with_lines=with_lines)
        with origins.opened(self.personal.root) as record:
            moved: Moved = {"root": target.root, "path": path, "index": home.index, "session": session}
            recent = list(record["moved"].items())[-_MOST_REMEMBERED_MOVES:]
            record["moved"] = {**dict(recent), note.path: moved, f"{note.path}\0{session}": moved}
            origins.forget_free_lines(record, note.path, origins.own_lines(note.source))
            record["files"].pop(note.path, None)
        self.filed.append(Filed(self.personal.file(note.path), target.file(path), target, is_note=True))

    def _claimant(self, record: Origins, note: Note) -> str:
        """The one store whose sessions wrote all of a new note; "" if there is none."""
        session_stores = presence.session_record(note.text("originsessionid"))["stores"]
        is_by_one = len(session_stores) == 1 and note.path not in record["files"]
        presumed = session_stores[0] if is_by_one else origins.IN_DOUBT
        found = set()
        for line in origins.own_lines(note.source):
            known = origins.known_here(record, note.path, line)
            found.add(known[0] if known else presumed)
        if note.path in record["files"]:
            found.add(record["files"][note.path])
        return found.pop() if len(found) == 1 else ""

    def _new_claimed_notes(self) -> None:
        for path in ProjectGit(self.personal.root).query_z("ls-files", "-z", "--others"):
            source = self.personal.text(path)
            if not self.personal.holds_note(path) or not source.strip() or index.is_index(path, source):
                continue
            note = Note(path, source)
            target = self._writable(self._claimant(origins.load(self.personal.root), note))
            if target and not os.path.islink(self.personal.file(path)):
                session = note.text("originsessionid") or self.session
                project = presence.session_record(session)["project"]
                with origins.opened(self.personal.root) as record:
                    origins.note_write(record, path, origins.own_lines(source), target.name, is_index=False)
                self._move(note, target, session, project)

    def _is_free(self, path: str, source: str) -> bool:
        """Whether text may be moved within the store. Under its new name, it would not be known again."""
        record = origins.load(self.personal.root)
        free: tuple[str | None, ...] = origins.FREE
        if presence.doubt_since(self.personal.root) is None:
            free = (*free, None)
        lines = origins.own_lines(source)
        return path not in record["files"] and all(
            origins.origin_of(record, path, line) in free for line in lines
        )

    def _project_note(self, path: str) -> None:
        note = Note(path, self.personal.text(path))
        is_candidate = "/" not in path and note.type == "project" and not note.is_index
        if not is_candidate or secrets.find(note.source) or committed_text(self.personal, path) is not None:
            return
        layout = StoreIndexes(self.personal)
        if any(each.source != layout.root for each in layout.listed.get(path, [])):
            return  # the agent has chosen a domain for it
        has_free_lines = all(
            self._is_free(each.source, each.entry.line) for each in layout.listed.get(path, [])
        )
        if self._is_free(path, note.source) and home_for(self.personal, note, self.place.root).folder:
            self._move(note, self.personal, self.session, self.place.root, with_lines=has_free_lines)

    def _may_follow(self, path: str, entry: index.Entry, target: Store) -> bool:
        """Whether an index line may go where its note has gone. It may be for a new note of the same name."""
        if target.root == self.personal.root:
            return self._is_free(path, entry.line)
        record = origins.load(self.personal.root)
        known = origins.known_here(record, path, entry.line.strip())
        return known is None or known[0] in (target.name, origins.IN_DOUBT)

    def _forget_undone_edits(self) -> None:
        for path in origins.load(self.personal.root)["files"]:
            is_gone = not os.path.lexists(self.personal.file(path))
            source = self.personal.text(path)
            if is_gone or (source and source == committed_text(self.personal, path)):
                with origins.opened(self.personal.root) as record:
                    record["files"].pop(path, None)

    def _lines_of_moved_notes(self) -> None:
        record = origins.load(self.personal.root)
        layout = StoreIndexes(self.personal)
        stores = {store.root: store.for_user() for store in self.place.memories}
        for source, entry, link, found in layout.listings:
            old_path = index.resolve(source, link.target)
            if link.wiki:
                old_path = f"{old_path}.md"
            now = _last_move(record, old_path, self.session)
            if found or not now or now["root"] not in stores or not index.is_only_about(entry, link):
                continue
            target = stores[now["root"]]
            if not os.path.isfile(target.file(now["path"])) or not self._may_follow(source, entry, target):
                continue
            link_target = index.relative(now["index"], now["path"])
            lines = index_lines.carried(layout.indexes[source], entry, source, now["index"], link_target)
            with locks.writing(target.root):
                transfer.list_in(target, domains.Home("Memory", "", now["index"]), now["path"], lines)
            with locks.writing(self.personal.root):
                self.personal.edit(source, partial(index_lines.without_entry, target=link.target))
            self.filed.append(
                Filed(self.personal.file(source), target.file(now["index"]), target, is_note=False)
            )

    def _claimed_prose(self, path: str, source: str) -> None:
        """Facts and headings that were added to an index itself. A reworded line may be partly personal, and stays."""
        record = origins.load(self.personal.root)
        by_store: dict[str, list[str]] = {}
        for line in text.to_lines(source):
            known = origins.known_here(record, path, line.strip())
            if known and self._writable(known[0]) and not index.links_in(line):
                by_store.setdefault(known[0], []).append(line)
        if not by_store:
            return
        committed = committed_text(self.personal, path) or ""
        if any(not index.links_in(line) for line in origins.added_lines(committed, source)):
            return
        for name, lines in by_store.items():
            new = [line for line in lines if line.strip() in origins.added_lines(line, committed)]
            target = self._writable(name)
            if new and target and move_lines(self.personal, path, new, target):
                self.filed.append(
                    Filed(self.personal.file(path), target.file(index.ROOT), target, is_note=False)
                )

    def _emptied_indexes(self) -> None:
        """Remove each domain that was begun here for a claimed project and is now empty, with its row."""
        layout = StoreIndexes(self.personal)
        record = origins.load(self.personal.root)
        for path, source in layout.indexes.items():
            is_empty = not origins.own_lines(source) and path != layout.root
            folder = os.path.dirname(path)
            had_claimed_notes = any(os.path.dirname(old) == folder for old in record["moved"])
            if folder and is_empty and had_claimed_notes and committed_text(self.personal, path) is None:
                with locks.writing(self.personal.root):
                    transfer.unlist(layout, path)
                    files.remove(self.personal.file(path))
                    with suppress(OSError):
                        os.rmdir(self.personal.file(folder))

    def run(self, written: list[str]) -> list[Filed]:
        """`written` are the paths that the session has just written. What cannot be moved now stays, and is held."""
        lock = paths.state("locks", f"{paths.store_key(self.personal.root)}-filing")
        has_claims = claims.exist(self.place.settings)
        with suppress(locks.Busy), locks.held(lock, _LOCK_SECONDS, "filing notes"):
            if has_claims:
                self._new_claimed_notes()
            for path in written:
                self._project_note(path)
            if origins.is_kept(self.personal.root):
                self._lines_of_moved_notes()
            if has_claims:
                for path, source in StoreIndexes(self.personal).indexes.items():
                    self._claimed_prose(path, source)
                self._emptied_indexes()
                self._forget_undone_edits()
        return self.filed


def move_lines(source: Store, path: str, lines: list[str], target: Store) -> bool:
    """From an index to the end of another store's root index. False for bare headings, which are only dropped."""
    has_text = any(not line.lstrip().startswith("#") for line in lines)

    def added(current: str) -> str:
        present = text.to_lines(current or index.EMPTY)
        return text.from_lines(present + [line for line in lines if line not in present])

    def removed(current: str) -> str:
        return text.from_lines([line for line in text.to_lines(current) if line not in lines])

    if has_text:
        with locks.writing(target.root):
            target.edit(StoreIndexes(target).root, added)
    with locks.writing(source.root):
        source.edit(path, removed)
    return has_text


def before_sync(place: ProjectStores) -> list[Store]:
    """For what no hook saw being written. Returns the stores that got something."""
    if not place.personal or not claims.exist(place.settings):
        return []
    try:
        filed = Filing(place).run([])
    except (AccError, OSError):
        return []  # the sync holds it, and says so
    return list({item.store.root: item.store for item in filed}.values())
