"""Find secrets that are on the remote already: pushed by hand, or before the scan knew their kind."""

from acc_hooks import secrets
from acc_hooks.base import encoding
from acc_hooks.base.errors import Problem
from acc_hooks.sync.repo import Repo, differing
from acc_hooks.sync.state import Audit, problem
from acc_hooks.system import paths


def updated(repo: Repo, record: Audit, pushed: str) -> Audit:
    """Scan what was pushed for secrets. Only what has changed since the last call's `record` is read."""
    is_current = record.get("rules") == secrets.RULES_VERSION and isinstance(record.get("found"), dict)
    last = ""
    if is_current:
        last = str(record.get("commit", ""))
    if last == pushed:
        return record
    if last and repo.git.commit_id(last):
        changed = set(differing(repo.tree(last), repo.tree(pushed)))
        tree = {path: blob for path, blob in repo.tree(pushed).items() if path in changed}
        found = {path: about for path, about in record["found"].items() if path not in changed}
    else:
        tree = repo.tree(pushed)
        found = {}
    # What the remote has is what matters, so a file is read as it is stored: encrypted, if it is.
    for path, blob in tree.items():
        in_file = secrets.find(encoding.to_text(repo.stored(blob) or b""))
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
