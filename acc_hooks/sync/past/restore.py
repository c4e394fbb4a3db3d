"""Bring back a deleted file, an earlier version, or the deletions that a sync holds."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

from acc_hooks.base import encoding
from acc_hooks.base.errors import AccError
from acc_hooks.claims import sources
from acc_hooks.git.run import literal
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note
from acc_hooks.stores import arrived
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync import api as sync_api
from acc_hooks.sync import state
from acc_hooks.sync.incoming import rewrites
from acc_hooks.sync.incoming.worktree import LiveFolder
from acc_hooks.sync.outgoing import changes, checks
from acc_hooks.sync.outgoing.commit import relink_live
from acc_hooks.sync.past import net_change
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repo import FILE, SYMLINK, Repo, differing, short_id
from acc_hooks.system import files, locks, paths
from acc_hooks.user import copies, user_files
from acc_hooks.user.copies import Copy


class Version(NamedTuple):
    """What a file held at some time: in a `copy`, or else in a `commit`."""

    data: bytes
    time: float
    commit: str = ""
    copy: Copy | None = None
    mode: str = FILE

    @property
    def name(self) -> str:
        return self.copy.name if self.copy else short_id(self.commit)


def _in_repo(place: ProjectStores, file: str) -> tuple[Repo, str] | None:
    """The synced repo that holds a file, and its path there."""
    store = place.holder_of(file)
    try:
        repo = Repo(store.root, place.settings) if store else None
    except AccError:
        return None
    if repo is None or repo.is_foreign():
        return None
    return repo, repo.prefix + (paths.relative(file, repo.root) or "")


def _in_commit(repo: Repo, path: str, commit: str, time: float = 0) -> Version | None:
    blob = repo.tree(commit).get(path)
    if blob is None:
        return None
    return Version(repo.read(path, blob) or b"", time, commit, mode=blob.mode)


def _committed_versions(repo: Repo, path: str) -> Iterator[Version | None]:
    """Yield a file's versions, newest first. Each is from the last commit that had it, with that index line."""
    last_to_have_it = repo.head()
    for commit in net_change.full_log(repo, "--", literal(path)) if last_to_have_it else []:
        _, new = commit.changes.get(path, (None, None))
        if new:
            source = last_to_have_it if repo.tree(last_to_have_it).get(path) == new else commit.id
            yield _in_commit(repo, path, source, commit.time)
        last_to_have_it = repo.git.commit_id(f"{commit.id}^")


def previous_version(place: ProjectStores, file: str) -> Version | None:
    """The newest one that differs from what the file holds now, be it in a copy or a commit."""
    current = os.fsencode(os.readlink(file)) if os.path.islink(file) else files.read_bytes(file)
    held = _in_repo(place, file)
    copied = (Version(copy.read(), copy.time, copy=copy) for copy in copies.of(file))
    committed = _committed_versions(*held) if held else iter(())
    newest = [
        next((each for each in kind if each and each.data != current), None) for kind in (copied, committed)
    ]
    return max(filter(None, newest), key=lambda version: version.time, default=None)


def _version_named(place: ProjectStores, file: str, revision: str) -> Version:
    for copy in copies.of(file):
        if copy.name == revision:
            return Version(copy.read(), copy.time, copy=copy)
    held = _in_repo(place, file)
    version = _in_commit(*held, held[0].git.commit_id(revision)) if held else None
    if version is None:
        raise AccError(f"{paths.tilde(file)} is not in {revision}.", "`acc log NOTE` lists its revisions.")
    return version


def _put_back(repo: Repo, path: str, version: Version) -> None:
    file = repo.worktree_path(path)
    is_plain = os.path.isfile(file) and not os.path.islink(file) and version.mode != SYMLINK
    if is_plain:
        user_files.replace(file, version.data)
    else:
        user_files.remove(file)
        LiveFolder(repo).put(path, None, version.data, version.mode)
    arrived.mark_informed(file)


def _relist_from_copies(repo: Repo, path: str) -> None:
    """The index line of a note that was in no commit was in none either."""
    for index_path in repo.live_indexes():
        for copy in copies.of(repo.worktree_path(index_path)):
            earlier = {index_path: encoding.to_text(copy.read())}
            if path in index.linked_paths(earlier):
                relink_live(repo, {path}, earlier)
                return


def restore_file(place: ProjectStores, file: str, revision: str = "") -> str:
    """Bring back one file, with its index line. Returns the revision that it came from."""
    version = _version_named(place, file, revision) if revision else previous_version(place, file)
    if version is None:
        raise AccError(f"{paths.tilde(file)} has no earlier version.", "Nothing was changed.")
    place.refuse_to_weaken_guard(
        Note(file, files.read_text(file)), Note(file, encoding.to_text(version.data))
    )
    held = _in_repo(place, file)
    if held is None:
        user_files.replace(file, version.data)
        return version.name
    repo, path = held
    with ExitStack() as stack:
        # A missing file is restored before the commit, so that its deletion is never recorded.
        if os.path.lexists(file):
            stack.enter_context(sync_api.commit_apart(repo.root, repo.settings, "restore"))
        else:
            stack.callback(_commit, repo)
        with locks.writing(repo.root):
            if version.copy:
                sources.change(repo.root, lambda record: sources.revive(record, repo.in_store(path)))
            _put_back(repo, path, version)
            if version.copy:
                _relist_from_copies(repo, path)
            relink_live(repo, {path}, repo.indexes(repo.tree(version.commit or repo.git.commit_id("HEAD^"))))
    return version.name


def _commit(repo: Repo) -> None:
    sync_api.sync(repo.root, repo.settings, sync_api.Options(network=False))


def _merge_back(repo: Repo, wanted: list[str], commit: str) -> None:
    """Whatever one of the files holds by now stays in it."""
    tree = repo.tree(commit)
    folder = LiveFolder(repo)
    with locks.writing(repo.root):
        for path in wanted:
            folder.put(path, b"", repo.read(path, tree[path]) or b"", tree[path].mode)
        relink_live(repo, set(wanted), repo.indexes(tree))


def restore_missing(repo: Repo, revision: str) -> list[str]:
    commit = repo.git.commit_id(revision)
    with sync_api.commit_apart(repo.root, repo.settings, "restore"):
        notes = [path for path in repo.tree(commit) if checks.is_note(repo, path)]
        missing = [path for path in notes if not os.path.lexists(repo.worktree_path(path))]
        _merge_back(repo, missing, commit)
    return [repo.in_store(path) for path in missing]


def restore_held(repo: Repo) -> list[str]:
    """Undo the deletions that a sync holds, or would hold. Returns the files brought back."""
    known = state.load(repo.root)
    if any(found["code"] == rewrites.HELD for found in known["problems"]):
        theirs = repo.tree(repo.git.commit_id(Remote(repo, repo.branch()).tracking_ref))
        options = sync_api.Options(terminal=repo.git.terminal, deletions="keep")
        outcome = sync_api.sync(repo.root, repo.settings, options)
        if outcome.failure:
            raise AccError(outcome.failure, "The notes are still here. Run `acc restore` again.")
        return list(map(repo.in_store, differing(theirs, repo.tree(repo.head()))))
    with sync_api.locked(repo):
        status = changes.dirty(repo, refresh=False)
        held = changes.Changes(repo, status, allow_deletes=False, held_before=known["held_deletions"])
        _merge_back(repo, held.held_deletions, status.head)
    if held.held_deletions:
        _commit(repo)
    return [repo.in_store(path) for path in held.held_deletions]
