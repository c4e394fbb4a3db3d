"""Merge two versions of a whole store, without touching the work tree."""

import itertools
import unicodedata

from acc_hooks.base import encoding
from acc_hooks.base.errors import AccError
from acc_hooks.merge import across_indexes, conflicts, renames
from acc_hooks.merge.three_way import merge_file
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.notes.note import Note
from acc_hooks.sync.errors import FilterFailed
from acc_hooks.sync.incoming import tree_check
from acc_hooks.sync.incoming.writers import Writers
from acc_hooks.sync.repo import EXECUTABLE, FILE, Blob, Repo, Tree, differing, is_litter
from acc_hooks.system import log, paths

_BOILERPLATE_SAMPLE = 200  # notes


def folded(path: str) -> str:
    """Paths that are equal in this form are one file on a Mac."""
    if path.isascii():
        return path.lower()
    return unicodedata.normalize("NFC", path).casefold()


def _renames(repo: Repo, old: Tree, new: Tree) -> dict[str, str]:
    gone = {path: blob for path, blob in old.items() if path not in new}
    added = {path: blob for path, blob in new.items() if path not in old}
    if not gone or not added:
        return {}

    def other_notes() -> list[bytes]:
        unchanged = sorted(old.items() & new.items())[:_BOILERPLATE_SAMPLE]
        return list(repo.contents(dict(unchanged)).values())

    found = renames.find(repo.contents(gone), repo.contents(added), other_notes)
    followed = {}
    for old_path, new_path in found.items():
        # An edit that was written under a filter must not follow its file out from under it.
        if repo.filters.name_of(old_path) == repo.filters.name_of(new_path):
            followed[old_path] = new_path
    return followed


class TreeMerge:
    """Replays the changes from `base` to `local` on top of `remote`. The result is `tree`."""

    def __init__(self, repo: Repo, base: Tree, local: str, remote: str) -> None:
        self.repo = repo
        self._remote_commit = remote
        self._base = dict(base)
        self._local = dict(repo.tree(local))
        self._remote = dict(repo.tree(remote))
        self._survivors: set[str] = set()
        self._forgotten: set[str] = set()  # deleted on one side, and only given cues on the other
        if base == self._remote:
            self.tree = dict(self._local)
            self._separate_twins()
            return
        self._follow(_renames(repo, base, repo.tree(remote)), self._local, self._remote)
        self._follow(_renames(repo, base, repo.tree(local)), self._remote, self._local)
        self._drop_cues_of_deleted(self._local, self._remote)
        self._drop_cues_of_deleted(self._remote, self._local)
        self.tree = dict(self._remote)
        self._apply_shared_moves()
        self._merge_files()
        self._merge_across_indexes()
        self._relist_survivors()
        self._separate_twins()
        self._check(base, repo.tree(local), repo.tree(remote))
        self._unlist_deleted()

    def _unlist_deleted(self) -> None:
        """An index without a common version was joined whole, with the lines of notes that one side has deleted."""
        deleted = self._base.keys() - self.tree.keys()
        if deleted:
            joined = self.repo.indexes(
                {path: self.tree[path] for path in self.tree.keys() - self._base.keys()}
            )
            shortened = {
                path: index_lines.without_notes(source, path, deleted) for path, source in joined.items()
            }
            self.repo.set_texts(self.tree, shortened)

    def _retarget(self, tree: Tree, moves: dict[str, str]) -> None:
        indexes = self.repo.indexes(tree)
        retargeted = {path: index.following(path, source, moves) for path, source in indexes.items()}
        self.repo.set_texts(tree, retargeted)

    def _follow(self, renamed: dict[str, str], other: Tree, renamer: Tree) -> None:
        """Apply one side's renames to the base and the other side, so that edits meet under the new name."""
        moves = {}
        for old, new in renamed.items():
            if old in other and old in self._base and new not in other:
                moves[old] = new
        if not moves:
            return
        still_linked = index.linked_paths(self.repo.indexes(renamer))
        relinked = {old: new for old, new in moves.items() if old not in still_linked}
        for tree in (self._base, other):
            for old, new in moves.items():
                tree[new] = tree.pop(old)
            self._retarget(tree, relinked)

    def _drop_cues_of_deleted(self, side: Tree, other: Tree) -> None:
        """An edit outlives a deletion. But `acc enrich` touches every note, and says nothing for any of them."""
        for path in (self._base.keys() & side.keys()) - other.keys():
            if side[path] == self._base[path] or not path.endswith(".md"):
                continue
            old = Note(path, self.repo.read_text(path, self._base[path]))
            if Note(path, self.repo.read_text(path, side[path])).only_adds_cues_to(old):
                side[path] = self._base[path]
                self._forgotten.add(path)

    def _merge_files(self) -> None:
        for path in differing(self._base, self._local):
            self._merge_path(path)

    def _merge_path(self, path: str) -> None:
        old = self._base.get(path)
        mine = self._local.get(path)
        theirs = self._remote.get(path)
        if theirs in (old, mine):
            if mine:
                self.tree[path] = mine
            else:
                self.tree.pop(path, None)
        elif mine is None:
            self._survivors.add(path)
        elif theirs is None:
            self._survivors.add(path)
            self.tree[path] = mine
        elif not is_litter(path) and not self._merge_contents(path, old, mine, theirs):
            self.tree[self._free_name(path)] = mine

    def _merge_contents(self, path: str, old: Blob | None, mine: Blob, theirs: Blob) -> bool:
        """Merge one file. False if the two versions cannot share one file."""
        if not {mine.mode, theirs.mode} <= {FILE, EXECUTABLE}:
            return False
        try:
            merged = self._merged(path, old, mine, theirs)
        except FilterFailed:
            return False
        except (AccError, OSError):
            raise  # the repo's trouble, and not this file's
        except Exception as error:
            log.failure("merge", error)
            return False
        if merged is None:
            return False
        they_kept_the_mode = old is not None and theirs.mode == old.mode
        mode = mine.mode if they_kept_the_mode else theirs.mode
        self.tree.update(self.repo.write({path: (mode, merged)}))
        return True

    def _merged(self, path: str, old: Blob | None, mine: Blob, theirs: Blob) -> bytes | None:
        base = self.repo.read(path, old)
        first = self.repo.read(path, theirs) or b""
        second = self.repo.read(path, mine) or b""
        merged = merge_file(path, base, first, second, ("", self.repo.machine))
        if merged is None or conflicts.MARK not in encoding.to_text(merged):
            return merged
        # Only a conflict is worth asking git who wrote the other side.
        writers = Writers(self.repo, self._remote_commit, path, encoding.to_text(base or b""))
        merged = merge_file(path, base, first, second, (writers.last, writers.own_name()))
        if merged is None:
            return None
        return encoding.encode_like(
            merged, conflicts.relabelled(encoding.to_text(merged), writers.last, writers.of)
        )

    def _changed_indexes(self) -> list[across_indexes.Indexes]:
        """Those that either side changed, as the base, we, the remote and the result have them."""
        changed = {*differing(self._base, self._local), *differing(self._base, self._remote)}
        found = []
        for tree in (self._base, self._local, self._remote, self.tree):
            changed_here = {path: tree[path] for path in changed if path in tree}
            found.append(self.repo.indexes(changed_here))
        return found

    def _apply_shared_moves(self) -> None:
        base, local, remote, _ = self._changed_indexes()
        self.repo.set_texts(self._base, across_indexes.with_shared_moves(base, local, remote))

    def _merge_across_indexes(self) -> None:
        base, local, remote, merged = self._changed_indexes()
        if len(merged) > 1:
            theirs = "another machine"
            ours = self.repo.machine
            merged = across_indexes.with_moves_followed(base, remote, merged, (theirs, ours))
            merged = across_indexes.with_moves_followed(base, local, merged, (ours, theirs))
            merged = across_indexes.with_removals_followed(base, remote, local, merged)
            merged = across_indexes.with_removals_followed(base, local, remote, merged)
            self.repo.set_texts(self.tree, merged)
        deleted = self._base.keys() - self.tree.keys()
        for side, indexes in ((self._local, local), (self._remote, remote)):
            if deleted & side.keys():  # rewording a note's line is an edit, which outlives a deletion
                reworded = across_indexes.reworded_notes(base, indexes) & index.linked_paths(base)
                for note in reworded & deleted & side.keys():
                    self.tree[note] = side[note]

    def _relist_survivors(self) -> None:
        if not self._survivors:
            return
        for editor in (self._local, self._remote):
            relinked = index.relinked(
                self._survivors, self.repo.indexes(editor), self.repo.indexes(self.tree)
            )
            self.repo.set_texts(self.tree, relinked)

    def _free_name(self, path: str) -> str:
        taken = {folded(name) for name in (*self.tree, *self._local)}
        names = (conflicts.copy_name(path, self.repo.machine, number) for number in itertools.count(1))
        return next(name for name in names if folded(name) not in taken)

    def _separate_twins(self) -> None:
        """Rename the newcomer among files that one folder cannot hold on every machine."""
        folders = {folded(folder) for path in self.tree for folder in paths.parents(path)}
        owners: dict[str, str] = {}
        moves = {}
        newcomers_last = sorted(self.tree, key=lambda name: (name not in self._remote, name))
        for path in newcomers_last:
            owner = owners.setdefault(folded(path), path)
            if owner != path and self.tree[owner] == self.tree[path]:
                moves[path] = owner
                del self.tree[path]
            elif owner != path or folded(path) in folders:
                moves[path] = self._free_name(path)
                self.tree[moves[path]] = self.tree.pop(path)
        if moves:
            self._retarget(self.tree, moves)

    def _check(self, base: Tree, local: Tree, remote: Tree) -> None:
        for side, other in ((local, remote), (remote, local)):
            for path in tree_check.files_not_kept(self.repo, base, side, other, self.tree):
                if path not in self._forgotten and not is_litter(path):
                    self.tree[self._free_name(path)] = side[path]
