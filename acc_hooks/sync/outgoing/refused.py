"""The versions of files that a server or a pre-push hook has refused. Each waits here until it is tried again."""

import hashlib
import time
from typing import TypedDict

from acc_hooks.base import clock
from acc_hooks.sync.repo import Repo
from acc_hooks.system import records

CODE = "refused"
_FILE = "refused.json"
_RETRY_SECONDS = 3600


class _Refusal(TypedDict):
    digest: str
    said: str
    at: float


def _load(repo: Repo) -> dict[str, _Refusal]:
    found: dict[str, _Refusal] = records.load(repo.private_path(_FILE), paths={})["paths"]
    return found


def add(repo: Repo, path: str, data: bytes, said: str) -> None:
    refusal = _Refusal(digest=hashlib.sha256(data).hexdigest(), said=said, at=time.time())
    records.save(repo.private_path(_FILE), {"paths": {**_load(repo), path: refusal}})


def words_about(repo: Repo, path: str, data: bytes) -> str:
    """What was said of exactly this content; "" if it has not been refused."""
    refusal = _load(repo).get(path)
    if refusal and refusal["digest"] == hashlib.sha256(data).hexdigest():
        return refusal["said"]
    return ""


def release_due(repo: Repo, *, every_one: bool) -> set[str]:
    """Let files be pushed again, since the server's rules may have changed. Returns their paths."""
    waiting = _load(repo)
    due = {
        path for path, each in waiting.items() if every_one or not clock.is_recent(each["at"], _RETRY_SECONDS)
    }
    if due:
        records.save(
            repo.private_path(_FILE), {"paths": {path: waiting[path] for path in waiting.keys() - due}}
        )
    return due
