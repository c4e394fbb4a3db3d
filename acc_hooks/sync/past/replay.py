"""The rebase, done in git's object store alone. The live folder never sees a half-replayed state."""

import os
import re
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.sync.incoming.tree_merge import TreeMerge
from acc_hooks.sync.outgoing.commit import message_for
from acc_hooks.sync.repo import Blob, Repo, Tree, blob_or_none, differing, short_id

_SCRATCH_REF = "refs/acc/replay"


@dataclass
class Commit:
    id: str
    is_merge: bool
    author: str  # as git stores it: name, address, time and zone
    message: str
    changes: dict[str, tuple[Blob | None, Blob | None]] = field(default_factory=dict)

    @property
    def time(self) -> int:
        seconds, _zone = self.author.split()[-2:]
        return int(seconds)


def read_log(repo: Repo, *selection: str) -> list[Commit]:
    """Commits with their changes, newest first."""
    options = ("-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-notes", "--date=raw")
    layout = "--format=%H %P%x00%an <%ae> %ad%x00%B"
    fields = iter(repo.git.output("log", *options, layout, *selection).split("\0"))
    commits: list[Commit] = []
    for item in fields:
        if item.lstrip("\n").startswith(":"):
            old_mode, mode, old_id, new_id, _ = item.lstrip("\n:").split()
            path = next(fields)
            commits[-1].changes[path] = (blob_or_none(old_mode, old_id), blob_or_none(mode, new_id))
        elif item.strip():
            commit_id, *parents = item.split()
            author = next(fields)
            message = next(fields)
            commits.append(Commit(id=commit_id, is_merge=len(parents) > 1, author=author, message=message))
    return commits


def between(repo: Repo, base: str, tip: str) -> list[Commit]:
    """The commits after `base`, oldest first, as a straight line."""
    if not tip or tip == base:
        return []
    commits = read_log(repo, "--first-parent", "--diff-merges=first-parent", tip, *excluding(base))
    commits.reverse()
    return commits


def excluding(commit: str) -> list[str]:
    """The last arguments of a `git log` that leaves out `commit` and its ancestors. `commit` may be ""."""
    if commit:
        return [f"^{commit}", "--"]
    return ["--"]


def _signature(repo: Repo) -> str:
    name = repo.git.env["GIT_COMMITTER_NAME"]
    email = repo.git.env["GIT_COMMITTER_EMAIL"]
    return f"{name} <{email}> {int(time.time())} {time.strftime('%z')}"


def new_commit(repo: Repo, what: str = "") -> Commit:
    """A commit to hold whatever a replay has left to change."""
    return Commit(id="", is_merge=False, author=_signature(repo), message=message_for(repo, {}, what))


def _quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _steps(
    start: Tree, commits: list[Commit], final: Tree, skipped: Collection[Blob]
) -> list[dict[str, Blob | None]]:
    """What each replayed commit changes.

    A file that both sides changed is merged once, not once a commit, and arrives in the last commit
    that touched it. So catching up stays fast, and a conflict that a later edit undid never shows.
    """
    last_touch = {}
    for number, commit in enumerate(commits):
        for path in commit.changes:
            last_touch[path] = number
    due: list[dict[str, Blob | None]] = [{} for _ in commits]
    for path in {*last_touch, *differing(start, final)}:
        number = last_touch.get(path, len(commits) - 1)
        due[number][path] = final.get(path)
    current: dict[str, Blob | None] = dict(start)
    steps = []
    for commit, settled in zip(commits, due, strict=True):
        wanted = {}
        for path, (old, new) in commit.changes.items():
            if current.get(path) == old and new not in skipped:
                wanted[path] = new
        wanted.update(settled)
        step = {path: blob for path, blob in wanted.items() if current.get(path) != blob}
        current.update(step)
        steps.append(step)
    return steps


def replay(repo: Repo, commits: list[Commit], onto: str, final: Tree, skipped: Collection[Blob] = ()) -> str:
    """Write `commits` on top of `onto` so that they end in `final`, and return the new tip."""
    committer = _signature(repo)
    commits = commits or [new_commit(repo)]
    stream: list[bytes] = []
    for commit, step in zip(commits, _steps(repo.tree(onto), commits, final, skipped), strict=True):
        if not step:
            continue
        message = os.fsencode(secrets.redacted(commit.message))
        header = (
            f"commit {_SCRATCH_REF}\nauthor {commit.author}\ncommitter {committer}\ndata {len(message)}\n"
        )
        lines = []
        if onto and not stream:
            lines.append(f"from {onto}")
        lines += [f"D {_quoted(path)}" for path, blob in step.items() if not blob]
        lines += [f"M {blob.mode} {blob.id} {_quoted(path)}" for path, blob in step.items() if blob]
        stream.append(os.fsencode(header) + message + b"\n" + os.fsencode(text.from_lines([*lines, ""])))
    if not stream:
        return onto
    repo.git.output("fast-import", "--quiet", "--force", "--done", stdin=b"".join([*stream, b"done\n"]))
    tip = repo.git.commit_id(_SCRATCH_REF)
    if repo.settings["sync.sign"]:
        return _signed(repo, onto, tip)
    return tip


def _signed(repo: Repo, onto: str, tip: str) -> str:
    for commit in between(repo, onto, tip):
        name, email, date = re.split(r" ?<|> ", commit.author, maxsplit=2)
        env = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}
        parent = []
        if onto:
            parent = ["-p", onto]
        message = os.fsencode(commit.message)
        onto = repo.git.output("commit-tree", "-S", *parent, f"{commit.id}^{{tree}}", stdin=message, env=env)
    return onto


def rebase(repo: Repo, shared: Tree, commits: list[Commit], local: str, remote: str) -> str:
    """The tip after `commits`, which lead from the `shared` files to `local`, are put on top of `remote`."""
    final = TreeMerge(repo, shared, local, remote).tree
    is_straight = not any(commit.is_merge for commit in commits)
    lacks_its_start = repo.is_shallow and not remote  # which a remote does not accept
    is_on_top_already = final == repo.tree(local) and repo.merge_base(local, remote) == remote
    if is_on_top_already and is_straight and not lacks_its_start:
        return local
    return replay(repo, commits, remote, final)


def keep(repo: Repo, commit: str, reason: str) -> str:
    """Keep a tip that we move away from, under a ref that is never pushed."""
    ref = f"refs/acc/{reason}/{time.strftime('%Y%m%d')}-{short_id(commit)}"
    repo.git.output("update-ref", ref, commit)
    return ref


def move_branch(repo: Repo, old: str, new: str, reason: str) -> None:
    """Move the branch without touching a file. This fails if someone has committed meanwhile."""
    if new:
        repo.git.output("update-ref", "-m", f"acc: {reason}", "HEAD", new, old)
    else:
        repo.git.output("update-ref", "-m", f"acc: {reason}", "-d", "HEAD", old)
