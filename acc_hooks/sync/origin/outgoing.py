"""Judge the commits that are about to be pushed, whoever made them."""

from __future__ import annotations

from acc_hooks.base import encoding
from acc_hooks.stores import origins
from acc_hooks.sync.guards import Objection
from acc_hooks.sync.origin import judge
from acc_hooks.sync.replay import Commit
from acc_hooks.sync.repo import SUBMODULE, Blob, Repo

_IN_A_MESSAGE = "\0message"  # in place of a path, in the record of origins
_ROUNDING_SECONDS = 1  # a commit's time is in whole seconds


class Verdict:
    def __init__(self) -> None:
        self.versions: dict[tuple[str, Blob], Objection] = {}
        self.messages: set[str] = set()  # those that may not go


def _text(repo: Repo, path: str, blob: Blob | None) -> str:
    return encoding.readable(repo.contents({path: blob}).get(path, b"")) if blob else ""


def _of_files(deciding: judge.Judge, published: str, commit: Commit, verdict: Verdict) -> None:
    repo = deciding.repo
    for path, (old, new) in commit.changes.items():
        if not new or new.mode == SUBMODULE:
            continue
        source = _text(repo, path, new)
        gone_out = repo.tree(published).get(path)
        earlier = [_text(repo, path, gone_out)] if gone_out else []
        # Only the lines that this commit adds can be of its time. The others are looked up, wherever they came from.
        added = [*earlier, _text(repo, path, old)] if old else earlier
        deciding.foreign_lines(path, source, added, commit.time + _ROUNDING_SECONDS)
        foreign = deciding.foreign_lines(path, source, earlier, 0)
        objection = deciding.about_the_user(path, source, "".join(earlier))
        if foreign:
            objection = deciding.objection(path, foreign)
        if objection:
            verdict.versions[path, new] = objection


def _message_is_in_doubt(deciding: judge.Judge, commit: Commit) -> bool:
    """An agent may have made the commit itself, and described its work in it."""
    repo = deciding.repo
    if judge.has_our_message(commit.message, [repo.in_store(path) for path in commit.changes]):
        return False
    since = deciding.doubt_since
    with origins.opened(repo.root) as record:
        if since is not None and commit.time + _ROUNDING_SECONDS >= since:
            origins.set_origin(record, _IN_A_MESSAGE, [commit.message], origins.IN_DOUBT)
        return origins.known_here(record, _IN_A_MESSAGE, commit.message) is not None


def examine(repo: Repo, published: str, commits: list[Commit]) -> Verdict:
    """`published` is the commit that the remote has."""
    verdict = Verdict()
    deciding = judge.Judge(repo)
    if not deciding.is_needed:
        return verdict
    versions = [blob for commit in commits for change in commit.changes.values() for blob in change]
    repo.preload(versions)
    with deciding.in_one_go():
        for commit in commits:
            _of_files(deciding, published, commit, verdict)
    refused = {path for path, _ in verdict.versions}
    for commit in commits:
        names_one = any(repo.in_store(path) in commit.message for path in refused)
        if names_one or not refused.isdisjoint(commit.changes) or _message_is_in_doubt(deciding, commit):
            verdict.messages.add(commit.message)
    verdict.messages = {message for message in verdict.messages if not judge.has_our_message(message, [])}
    return verdict
