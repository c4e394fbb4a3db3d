"""What the store had at its last sync. It is kept outside the repo, so that it outlives the loss of that."""

from collections.abc import Iterable
from typing import TypedDict

from acc_hooks.sync import state
from acc_hooks.sync.outgoing import checks
from acc_hooks.sync.repo import Repo
from acc_hooks.system import records

_MOST_FORGOTTEN = 10_000


class LastSynced(TypedDict):
    """Paths are from the top of the repo."""

    commit: str
    notes: list[str]
    forgotten: list[str]  # oldest first, and whether or not that was pushed


def _file(repo: Repo) -> str:
    return state.folder(repo.root, "synced.json")


def load(repo: Repo) -> LastSynced:
    record: LastSynced = records.load(_file(repo), commit="", notes=[], forgotten=[])
    return record


def _save(repo: Repo, record: LastSynced, forgotten: Iterable[str]) -> None:
    record["forgotten"] = list(dict.fromkeys(forgotten))[-_MOST_FORGOTTEN:]
    with records.Shared(_file(repo)) as stored:
        stored.update(record)


def add_forgotten(repo: Repo, deleted: Iterable[str]) -> None:
    notes = [path for path in deleted if checks.is_note(repo, path)]
    if notes:
        record = load(repo)
        _save(repo, record, record["forgotten"] + notes)


def update(repo: Repo, commit: str) -> None:
    record = load(repo)
    if record["commit"] == commit:
        return
    tree = repo.tree(commit)
    forgotten = [path for path in record["forgotten"] + record["notes"] if path not in tree]
    record["commit"] = commit
    record["notes"] = [path for path in tree if checks.is_note(repo, path)]
    _save(repo, record, forgotten)
