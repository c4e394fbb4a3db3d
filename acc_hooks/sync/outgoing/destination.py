"""Notes go only to a branch that is the store's, and never into a code or dotfiles repo."""

import re
from collections.abc import Collection

from acc_hooks.notes.indexes import index
from acc_hooks.stores.project_layout import MANIFESTS
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repo import KEEPERS_FILES, Repo
from acc_hooks.system import paths

_BESIDE_NOTES = r"(?i).*\.(png|jpe?g|gif|webp|svg|pdf|txt)|(.*/)?\.git\w+|\.(obsidian|git-crypt)/.*"


def _holds_other_things(tree: Collection[str]) -> bool:
    telling = [path for path in tree if not re.fullmatch(KEEPERS_FILES, path)]
    notes = [path for path in telling if path.lower().endswith(".md")]
    not_notes = [path for path in telling if not path.lower().endswith(".md")]
    others = [path for path in not_notes if not re.fullmatch(_BESIDE_NOTES, path)]
    is_mostly_others = len(others) > len(notes)
    has_manifest = any(name in tree for name in MANIFESTS)
    if index.ROOT in tree or f"memory/{index.ROOT}" in tree:
        return has_manifest and is_mostly_others
    return has_manifest or is_mostly_others


def refuse_if_foreign(repo: Repo, remote: Remote, tip: str, url: str) -> None:
    """Refuse a remote that is no store. Only a history that we have not synced with is looked at."""
    if not tip or repo.is_confirmed:
        return
    synced = repo.git.commit_id(remote.synced_ref)
    if synced and repo.merge_base(synced, tip) == synced:
        return
    if _holds_other_things(repo.tree(tip)) and not _holds_other_things(repo.tree(repo.head())):
        raise Stopped(
            "foreign-remote",
            f"The branch {remote.branch} of {url} holds other things than notes, so nothing is pulled or pushed.",
            "Give the store a repo of its own with `acc install --remote URL`. If that branch is meant for the "
            f"notes, run `acc config set store.confirmed_repo '{paths.tilde(repo.top)}'`.",
        )
