"""A remote whose history does not go on from ours: rewritten, restored from a backup, made anew, or another one.

Until git shows what has happened, or the user says, such a remote deletes nothing here and revives nothing.
"""

from dataclasses import dataclass, field

from acc_hooks.base import english, text
from acc_hooks.base.errors import Problem
from acc_hooks.notes.indexes import index
from acc_hooks.sync import last_synced
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.outcome import Deletions
from acc_hooks.sync.outgoing import checks
from acc_hooks.sync.outgoing.commit import message_for
from acc_hooks.sync.past import purge, replay
from acc_hooks.sync.past.replay import Commit
from acc_hooks.sync.remote import last_pushed
from acc_hooks.sync.repo import Blob, Repo, Tree, differing
from acc_hooks.sync.state import problem
from acc_hooks.system import paths

HELD = "rewrite-held"
_REFILL = "refill an emptied remote"
_COMMITS_SEARCHED = 50  # for our newest change, since a commit may only delete


@dataclass
class Ground:
    """How our side goes on top of the remote's: these `commits`, merged with the files that both once `shared`."""

    commits: list[Commit]
    shared: Tree
    notice: Problem | None = None


@dataclass
class _Doubts:
    """What following the remote would do to the files that this machine has synced."""

    dropped: list[str] = field(default_factory=list)
    revived: list[str] = field(default_factory=list)
    set_back: list[str] = field(default_factory=list)

    def refuse_if_any(self, url: str) -> None:
        deeds = {"delete": self.dropped, "bring back": self.revived, "take text out of": self.set_back}
        said = [f"{deed} {english.abbreviated_list(which)}" for deed, which in deeds.items() if which]
        if said:
            raise Stopped(
                HELD,
                f"{url} has other history than this machine last synced. Following it would "
                f"{', and '.join(said)}. So nothing is pulled or pushed.",
                "`acc restore` keeps the notes as they are here, as after a server's restore from a backup. "
                "`acc-sync --allow-deletes` follows the remote.",
            )


def mark_refill(repo: Repo) -> None:
    """Mark a push that refills a remote, so that others do not take what this machine lacks for removed."""
    head = repo.head()
    message = message_for(repo, {}, _REFILL).encode()
    marked = repo.git.output("commit-tree", "-p", head, f"{head}^{{tree}}", stdin=message)
    repo.git.output("update-ref", "-m", "acc: refill", "HEAD", marked, head)


def _refill_marks(repo: Repo, commit: str) -> set[str]:
    return set(repo.git.query_z("log", "-z", "--format=%s", "-F", f"--grep={_REFILL}", commit))


def _versions(commits: list[Commit]) -> set[tuple[str, Blob]]:
    return {(path, new) for commit in commits for path, (_, new) in commit.changes.items() if new}


def _every_version(repo: Repo, *selection: str) -> set[tuple[str, Blob]]:
    return _versions(replay.read_log(repo, "--diff-merges=first-parent", *selection, "--"))


def _has_our_newest_change(repo: Repo, base: str, tip: str, *, was_purged: bool) -> bool:
    """Tell whether the writer of the remote's history had all that we had, and so left the rest out on purpose."""
    theirs = replay.read_log(repo, "--diff-merges=first-parent", tip, "--")
    for commit in replay.read_log(repo, f"--max-count={_COMMITS_SEARCHED}", base, "--"):
        telling = _versions([commit])
        if was_purged:  # which changes the indexes too
            purged = purge.among(repo, tip, commit.changes)
            telling = {
                (path, blob)
                for path, blob in telling
                if path not in purged and not index.has_index_name(path)
            }
        if not telling:
            continue
        # A rewrite keeps each commit's author, unlike a chance repeat of its edit.
        if repo.merge_base(base, tip):
            theirs = [each for each in theirs if each.author == commit.author]
        return not telling.isdisjoint(_versions(theirs))
    return was_purged


def _forgotten_here(repo: Repo, local: str, tip: str) -> list[str]:
    """The remote's notes that this machine once had, and has no more."""
    once = {path for path, _ in _every_version(repo, local)}.union(last_synced.load(repo)["forgotten"])
    only_there = repo.tree(tip).keys() - repo.tree(local).keys()
    return sorted(path for path in only_there & once if checks.is_note(repo, path))


def _doubts(repo: Repo, base: str, tip: str, purged: set[str]) -> _Doubts:
    ours = repo.tree(base)
    theirs = repo.tree(tip)

    def lines(tree: Tree, path: str) -> set[str]:
        return set(text.to_lines(repo.read_text(path, tree[path])))

    our_past = _every_version(repo, base)
    lost = checks.lost_between(repo, ours, theirs)
    doubts = _Doubts(dropped=sorted(set(lost) - purged))
    doubts.revived = [path for path in _forgotten_here(repo, base, tip) if path not in repo.tree(repo.head())]
    for path in differing(ours, theirs):
        if path in ours and path in theirs:
            is_behind = lines(ours, path) - lines(theirs, path) or (path, theirs[path]) in our_past
            if is_behind and not (index.has_index_name(path) and lost):
                doubts.set_back.append(path)
        elif path in ours and not checks.is_note(repo, path) and path not in purged:
            doubts.dropped.append(path)
    return doubts


def _followed(repo: Repo, url: str, base: str, local: str, tip: str) -> Problem:
    """Keep the old tip, and say what following the remote drops."""
    ref = replay.keep(repo, local, "rewritten")
    old = repo.tree(base)
    lost = sorted(checks.lost_between(repo, old, repo.tree(tip)))
    edited = [path for path in lost if repo.tree(local).get(path) not in (None, old[path])]
    dropped = [path for path in lost if path not in edited]
    message = f"The history of {url} was rewritten, and {paths.tilde(repo.root)} now follows it."
    if dropped:
        message += f" Dropped: {english.abbreviated_list(dropped)}."
    if edited:
        message += f" Edited here, so kept and pushed again: {english.abbreviated_list(edited)}."
    return problem(
        "rewritten",
        message,
        f"`acc restore [NOTE] --from {ref}` brings back what it dropped or changed.",
        ref,
    )


def _matching(repo: Repo, local: str, tip: str) -> Tree:
    """Make a base for unrelated histories, from each file of one side that the other has had and moved on from."""
    in_theirs = _every_version(repo, tip)
    in_ours = _every_version(repo, local)
    return dict(repo.tree(tip).items() & in_ours) | dict(repo.tree(local).items() & in_theirs)


def _keeping_ours(repo: Repo, local: str, tip: str, purged: set[str]) -> Ground:
    fork = repo.merge_base(local, tip)
    forgotten = {path: repo.tree(tip)[path] for path in _forgotten_here(repo, local, tip)}
    if fork and not purged:
        return Ground(replay.between(repo, fork, local), forgotten | repo.tree(fork))
    gone = {path: blob for path, blob in repo.tree(local).items() if path in purged}
    return Ground([replay.new_commit(repo, "restore")], forgotten | _matching(repo, local, tip) | gone)


def _after_rewrite(
    repo: Repo, url: str, base: str, commits: list[Commit], tip: str, purged: set[str], answer: Deletions
) -> Ground:
    local = commits[-1].id if commits else base
    was_purged = purge.has_new_marks(repo, tip)
    was_refilled = bool(_refill_marks(repo, tip) - _refill_marks(repo, base))
    if answer == "keep" or (was_refilled and not was_purged):
        ground = _keeping_ours(repo, local, tip, purged)
        ground.notice = purge.undone_by(repo, url, tip)
        return ground
    if answer != "allow":
        doubts = _doubts(repo, base, tip, purged)
        if _has_our_newest_change(repo, base, tip, was_purged=was_purged):
            notes = [path for path in doubts.dropped if checks.is_note(repo, path)]
            is_much = len(notes) > 1 and checks.is_large_share(repo, repo.tree(base), notes)
            doubts = _Doubts(notes if is_much and not was_purged else [], doubts.revived)
        doubts.refuse_if_any(url)
    return Ground(commits, repo.tree(base), _followed(repo, url, base, local, tip))


def earlier_base(repo: Repo, tip: str) -> str:
    """What we last synced with another remote, if the one at `tip` has taken over its notes; else ""."""
    base = last_pushed(repo)
    shared = repo.tree(base).keys() & repo.tree(tip).keys()
    return base if any(checks.is_note(repo, path) and path.lower() != "readme.md" for path in shared) else ""


def _on_joining(repo: Repo, url: str, commits: list[Commit], tip: str, answer: Deletions) -> Ground:
    """Choose the base for a repo that has never synced, or has been made anew."""
    local = commits[-1].id
    ours = repo.tree(local)
    theirs = repo.tree(tip)
    shared = _matching(repo, local, tip)
    last = last_synced.load(repo)
    synced = repo.git.commit_id(last["commit"]) if last["commit"] else ""
    if synced and repo.merge_base(synced, tip) == synced:
        # A file that is only missing was not deleted: the whole folder may have been lost.
        known = ours.keys() | last["forgotten"]
        return Ground(
            commits, {path: blob for path, blob in repo.tree(synced).items() if path in known} | shared
        )
    doubts = _Doubts(revived=[path for path in _forgotten_here(repo, local, tip) if path not in shared])
    if not theirs.keys().isdisjoint(last["notes"]):
        doubts.dropped = sorted((ours.keys() & last["notes"]) - theirs.keys() - shared.keys())
    if answer == "allow":
        replay.keep(repo, local, "rewritten")
        return Ground(commits, shared | {path: ours[path] for path in doubts.dropped})
    if answer == "hold":
        doubts.refuse_if_any(url)
    return Ground(commits, shared | {path: theirs[path] for path in doubts.revived})


def ground_for(
    repo: Repo, url: str, base: str, commits: list[Commit], tip: str, purged: set[str], answer: Deletions
) -> Ground:
    """Choose the base for a merge, or raise while in doubt. `base` was last synced, and `commits` are ours since."""
    if repo.merge_base(base, tip) != base:
        return _after_rewrite(repo, url, base, commits, tip, purged, answer)
    if tip and commits and not base:
        return _on_joining(repo, url, commits, tip, answer)
    return Ground(commits, repo.tree(base))
