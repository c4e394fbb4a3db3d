"""Reconcile what arrives with notes that were renamed, deleted or relisted here after the last commit.

Such edits have only a moment in which to happen, unless a sync was killed while it moved the folder forward.
"""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import partial

from acc_hooks.base import files, paths, scan
from acc_hooks.notes import conflicts, index, merge_indexes, renames, secrets
from acc_hooks.notes.merge import merge_text
from acc_hooks.notes.note import Note
from acc_hooks.sync import guards
from acc_hooks.sync.arrivals import Arrivals
from acc_hooks.sync.commit import relink_live
from acc_hooks.sync.repo import Repo, Tree, differing

_INDEXES_IN_A_MOVE = 2  # a line leaves one index and enters another


class LateEdits:
    """`done` are the paths that an interrupted run had already written."""

    def __init__(self, repo: Repo, before: Tree, after: Tree, done: Collection[str]) -> None:
        self._repo = repo
        self._before = before
        self._after = after
        changed = differing(before, after)
        self._old_indexes = repo.indexes({path: before[path] for path in changed if path in before})
        self._new_indexes = repo.indexes({path: after[path] for path in changed if path in after})
        old = merge_indexes.listings(self._old_indexes)
        new = merge_indexes.listings(self._new_indexes)
        self._relisted = {note for note, lines in new.items() if lines != old.get(note)}
        gone = self._missing_notes({*changed, *self._relisted}, done)
        self._renamed = self._new_names(gone)

    def _missing_notes(self, candidates: set[str], done: Collection[str]) -> Tree:
        """The notes that should be on disk at this point, and are not."""
        repo = self._repo
        gone = {}
        for path in candidates:
            tree = self._after if path in done else self._before
            should_be_here = path in tree and guards.is_note(repo, path)
            if should_be_here and not os.path.lexists(repo.worktree_path(path)):
                gone[path] = tree[path]
        return gone

    def _written_here(self) -> dict[str, str]:
        """The notes that neither commit has."""
        repo = self._repo
        here = {repo.prefix + path for path in scan.stamps(repo.root)}
        unknown = here - self._before.keys() - self._after.keys()
        notes = [path for path in unknown if guards.is_note(repo, path)]
        return {path: files.read_text(repo.worktree_path(path)) for path in notes}

    def list_new_notes(self) -> None:
        """Give the unlisted new notes a line in the root index.

        A killed sync leaves the index behind the notes, so a note renamed meanwhile had no line to take along.
        """
        repo = self._repo
        root = repo.prefix + index.ROOT
        indexes = repo.live_indexes()
        listed = index.linked_paths(indexes)
        lines = []
        for path, source in sorted(self._written_here().items()):
            if path in listed:
                continue
            note = Note(path, source)
            if note.source and not secrets.find(note.source) and not conflicts.is_copy(note.path):
                lines.append(index.line_for(note.title, index.relative(root, note.path), note.description))
        file = paths.contained(repo.top, root)
        if lines and file and files.read_text(file):
            files.edit(file, partial(index.with_lines, new=lines))

    def _new_names(self, gone: Tree) -> dict[str, str]:
        if not gone:
            return {}
        repo = self._repo
        new = {path: source.encode() for path, source in self._written_here().items()}
        old = {path: repo.read_text(path, blob).encode("utf-8", "replace") for path, blob in gone.items()}
        return renames.find(old, new, list)

    @property
    def to_follow(self) -> dict[str, str]:
        """The renames of notes that the other machines still have."""
        return {old: new for old, new in self._renamed.items() if old in self._after}

    def settle(self, arrivals: Arrivals) -> None:
        """Once all has arrived: no line is dead or doubled, and no note has lost its line."""
        self._settle_lines_of_deleted_notes(arrivals)
        self._fold_moved_lines()
        unlisted = arrivals.folder.survivors | set(self._renamed.values())
        if unlisted:
            earlier = self._repo.indexes(self._after), self._repo.indexes(self._before)
            for indexes in earlier:
                relink_live(self._repo, unlisted, self._with_new_names(indexes, self._renamed))

    @staticmethod
    def _with_new_names(indexes: dict[str, str], renamed: dict[str, str]) -> dict[str, str]:
        return {path: index.following(path, source, renamed) for path, source in indexes.items()}

    def _settle_lines_of_deleted_notes(self, arrivals: Arrivals) -> None:
        repo = self._repo
        expected = (self._relisted & self._after.keys()) - self._renamed.keys() - arrivals.waiting.keys()
        deleted = {note for note in expected if not os.path.lexists(repo.worktree_path(note))}
        if not deleted:
            return
        reworded = merge_indexes.reworded_notes(self._old_indexes, self._new_indexes) & self._before.keys()
        for note in deleted & reworded:  # an edit outlives a deletion
            arrivals.bring(note, None, self._after[note])
        for path in self._new_indexes.keys() - arrivals.waiting.keys():
            dead = {index.relative(path, note) for note in deleted - reworded}
            files.edit(paths.inside(repo.top, path), partial(index.without, unwanted=dead))

    def _fold_moved_lines(self) -> None:
        repo = self._repo
        if len(self._new_indexes) < _INDEXES_IN_A_MOVE:
            return
        base = self._with_new_names(self._old_indexes, self.to_follow)
        arrived = self._with_new_names(self._new_indexes, self.to_follow)
        live = {path: source for path, source in repo.live_indexes().items() if path in arrived}
        machines = ("another machine", repo.machine)
        for path, source in merge_indexes.with_moves_followed(base, arrived, live, machines).items():
            file = paths.contained(repo.top, path)
            if file and source != live[path]:
                files.edit(file, partial(merge_text, path, live[path], source, machines=machines))
