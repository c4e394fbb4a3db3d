"""The local notes that belong to a path."""

import os

from acc_hooks.git.repo_folders import is_repo
from acc_hooks.stores import provenance
from acc_hooks.stores.local import boundaries, entries
from acc_hooks.stores.offers import TAGGED, Offer
from acc_hooks.system import paths

_RANK_PER_CHARACTER = 0.001  # so that the nearest folder comes first


def _offer(root: str, kept_in: str, path: str, folder: str) -> Offer | None:
    file = paths.contained(kept_in, folder + boundaries.MEMORY)
    if not file or os.path.islink(file):
        return None
    source = entries.without_seed(entries.readable(file))
    if not source.strip():
        return None
    why = f"{path} is under {folder or 'the project root'}"
    offer = Offer("local notes", file, why, TAGGED + len(folder) * _RANK_PER_CHARACTER)
    is_in_bare_repo = kept_in != root and not is_repo(kept_in)
    offer.from_project = not is_in_bare_repo and provenance.came_with_project(file)
    if len(folder) < len(boundaries.boundary(root, path)):
        # Its own key, so that the notes still come in full when a file at their level is touched.
        offer.key = f"above {file}"
        offer.summary = "notes on an enclosing folder"
        return offer
    offer.body = provenance.without_secrets(file, source)
    offer.cut = entries.fitted
    contracts = boundaries.contracts(root, path)
    if contracts:
        offer.remark = f"The contract for this folder is {os.path.join(root, contracts[0])}."
    return offer


def local_notes(root: str, lasting_root: str, path: str) -> list[Offer]:
    """The notes at the file's boundary, and pointers to those further up."""
    found: dict[tuple[str, str], Offer] = {}  # a tracked file is in every worktree, and is offered once
    for folder in boundaries.folders_above(root, path):
        for kept_in in dict.fromkeys((root, lasting_root)):
            offer = _offer(root, kept_in, path, folder)
            if offer:
                found.setdefault((folder, offer.body), offer)
    return list(found.values())
