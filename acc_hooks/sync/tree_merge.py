"""Merge two versions of a whole store, without touching the work tree."""

from __future__ import annotations

import itertools
import unicodedata

from acc_hooks.base import paths, text
from acc_hooks.notes import conflicts, index
from acc_hooks.notes.merge import merge_file
from acc_hooks.sync.repo import EXECUTABLE, FILE, Blob, Repo, Tree, differing


def folded(path: str) -> str:
    """Paths that are equal in this form are one file on a Mac."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()


def _renames(repo: Repo, base: str, tip: str) -> dict[str, str]:
    old, new = repo.tree(base), repo.tree(tip)
    if old.keys() <= new.keys() or new.keys() <= old.keys():
        return {}
    fields = repo.git.names(
        "diff-tree", "-r", "-z", "-M", "-l0", "--diff-filter=R", "--name-status", base, tip
    )
    return dict(zip(fields[1::3], fields[2::3], strict=True))


class TreeMerge:
    """`tree` is the result of replaying the changes from `base` to `local` on top of `remote`."""

    def __init__(self, repo: Repo, base: str, local: str, remote: str) -> None:
        self.repo = repo
        self._remote_commit = remote
        self._base, self._local, self._remote = (dict(repo.tree(commit)) for commit in (base, local, remote))
        self.tree = dict(self._remote)
        self._survivors: set[str] = set()
        if base != remote:
            self._follow(_renames(repo, base, remote), self._local, self._remote)
            self._follow(_renames(repo, base, local), self._remote, self._local)
            self.tree = dict(self._remote)
        changed = differing(self._base, self._local)
        versions = (self._base, self._local, self._remote)
        repo.preload(t.get(p) for p in changed if self._remote.get(p) != self._base.get(p) for t in versions)
        for path in changed:
            self._merge_path(path)
        if self._survivors:
            for editor in (self._local, self._remote):
                self._set_texts(
                    self.tree, index.relinked(self._survivors, repo.indexes(editor), repo.indexes(self.tree))
                )
        self._separate_twins()

    def _set_texts(self, tree: Tree, sources: dict[str, str]) -> None:
        contents = {}
        for path, source in sources.items():
            old = self.repo.read(path, tree.get(path)) or b""
            if source != text.editable(old):
                contents[path] = (FILE, text.encode_like(old, source))
        tree.update(self.repo.write(contents))

    def _retarget(self, tree: Tree, moves: dict[str, str]) -> None:
        retargeted = {}
        for path, source in self.repo.indexes(tree).items():
            relative = {index.relative(path, old): index.relative(path, new) for old, new in moves.items()}
            retargeted[path] = index.retargeted(source, relative)
        self._set_texts(tree, retargeted)

    def _follow(self, renames: dict[str, str], other: Tree, renamer: Tree) -> None:
        """Apply one side's renames to the base and the other side, so that edits meet under the new name."""
        moves = {
            old: new
            for old, new in renames.items()
            if old in other and new not in other and old in self._base
        }
        for tree in (self._base, other):
            tree.update({new: tree.pop(old) for old, new in moves.items()})
        still_linked = index.linked_paths(self.repo.indexes(renamer)) if moves else set()
        if relinked := {old: new for old, new in moves.items() if old not in still_linked}:
            for tree in (self._base, other):
                self._retarget(tree, relinked)

    def _merge_path(self, path: str) -> None:
        old, mine, theirs = self._base.get(path), self._local.get(path), self._remote.get(path)
        if theirs in (old, mine):
            self.tree.pop(path, None)
            self.tree.update({path: mine} if mine else {})
        elif mine is None or theirs is None:
            self._survivors.add(path)
            self.tree.update({path: mine} if mine else {})
        elif (merged := self._merged(path, old, mine, theirs)) is not None:
            mode = mine.mode if old and theirs.mode == old.mode else theirs.mode
            self.tree.update(self.repo.write({path: (mode, merged)}))
        else:
            self.tree[self._free_name(path)] = mine

    def _merged(self, path: str, old: Blob | None, mine: Blob, theirs: Blob) -> bytes | None:
        if not {mine.mode, theirs.mode} <= {FILE, EXECUTABLE}:
            return None
        base, first, second = (self.repo.read(path, blob) for blob in (old, theirs, mine))
        merged = merge_file(path, base, first or b"", second or b"", ("", self.repo.machine))
        if merged is None or conflicts.MARK not in text.editable(merged):
            return merged
        # Only a conflict is worth asking git who wrote the other side.
        machines = (self.repo.machine_that_changed(self._remote_commit, path), self.repo.machine)
        return merge_file(path, base, first or b"", second or b"", machines)

    def _free_name(self, path: str) -> str:
        taken = {folded(name) for name in (*self.tree, *self._local)}
        names = (conflicts.copy_name(path, self.repo.machine, number) for number in itertools.count(1))
        return next(name for name in names if folded(name) not in taken)

    def _separate_twins(self) -> None:
        """Rename the newcomer among files that one folder cannot hold on every machine."""
        folders = {folded(folder) for path in self.tree for folder in paths.parents(path)}
        owners: dict[str, str] = {}
        moves = {}
        for path in sorted(self.tree, key=lambda name: (name not in self._remote, name)):
            owner = owners.setdefault(folded(path), path)
            if owner != path and self.tree[owner] == self.tree[path]:
                moves[path] = owner
                del self.tree[path]
            elif owner != path or folded(path) in folders:
                moves[path] = self._free_name(path)
                self.tree[moves[path]] = self.tree.pop(path)
        if moves:
            self._retarget(self.tree, moves)
