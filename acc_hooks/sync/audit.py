"""Find secrets that are on the remote already: pushed by hand, or before the scan knew their kind."""

from __future__ import annotations

from acc_hooks.base import encoding, paths
from acc_hooks.base.hints import Audit, Problem
from acc_hooks.notes import secrets
from acc_hooks.sync.repo import Repo, Tree, blob_or_none
from acc_hooks.sync.state import problem


def _changed_since(repo: Repo, old: str, new: str) -> tuple[set[str], Tree]:
    """The paths that differ, and the blobs that they have now."""
    fields = repo.git.query_z("diff-tree", "-r", "-z", "--no-abbrev", "--no-renames", old, new)
    descriptions = fields[0::2]
    changed = fields[1::2]
    tree = {}
    for about, path in zip(descriptions, changed, strict=True):
        _, mode, _, blob_id, _ = about.split()
        blob = blob_or_none(mode, blob_id)
        if blob:
            tree[path] = blob
    return set(changed), tree


def updated(repo: Repo, record: Audit, pushed: str) -> Audit:
    """`record` is what the last call returned, so only what has changed since is read."""
    is_current = record.get("rules") == secrets.RULES_VERSION and isinstance(record.get("found"), dict)
    last = ""
    if is_current:
        last = str(record.get("commit", ""))
    if last == pushed:
        return record
    if last and repo.git.commit_id(last):
        changed, tree = _changed_since(repo, last, pushed)
        found = {path: about for path, about in record["found"].items() if path not in changed}
    else:
        tree = repo.tree(pushed)
        found = {}
    # What the remote has is what matters, so a file is read as it is stored: encrypted, if it is.
    repo.preload(tree.values())
    for path, blob in tree.items():
        in_file = secrets.find(encoding.readable(repo.stored(blob) or b""))
        if in_file:
            first = in_file[0]
            found[path] = f"{first.line} holds {first.kind}"
    return {"rules": secrets.RULES_VERSION, "commit": pushed, "found": found}


def problems(repo: Repo, record: Audit) -> list[Problem]:
    hint = f"Revoke it, and remove it from the file. {secrets.ALLOW_HINT}"
    found = []
    for path, about in sorted(record.get("found", {}).items()):
        message = f"{paths.tilde(repo.worktree_path(path))}:{about}, and the remote has it already."
        found.append(problem("pushed-secret", message, hint, repo.in_store(path)))
    return found
