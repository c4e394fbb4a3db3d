"""Split a push that is refused until the file is found, so that only that file waits."""

from dataclasses import replace

from acc_hooks.claims import setup_file
from acc_hooks.notes.indexes import index
from acc_hooks.sync import filters
from acc_hooks.sync.errors import Refused
from acc_hooks.sync.outgoing import refused
from acc_hooks.sync.outgoing.commit import with_files_listed
from acc_hooks.sync.outgoing.gate import Gate
from acc_hooks.sync.past import replay
from acc_hooks.sync.past.replay import Commit
from acc_hooks.sync.remote import Remote, last_pushed
from acc_hooks.sync.repo import Repo, Tree, differing, machine_in

_MOST_PUSHES = 32  # in one sync. The next one goes on from there.
_MOST_NAMED = 3


class _LostRace(Exception):
    """Another machine has pushed meanwhile."""


def _renew_addresses(repo: Repo, tip: str, local: str) -> bool:
    """Make this machine's unpushed commits anew, if the user has changed `user.email` since."""
    base = repo.merge_base(local, tip, last_pushed(repo))
    commits = replay.between(repo, base, local)
    who = f"{repo.git.env['GIT_AUTHOR_NAME']} <{repo.git.env['GIT_AUTHOR_EMAIL']}>"
    is_changed = False
    for commit in commits:
        subject, _, _ = commit.message.partition("\n")
        if machine_in(subject) == repo.machine and not commit.author.startswith(who):
            _, _, when = commit.author.rpartition(">")
            commit.author = who + when
            is_changed = True
    if is_changed:
        replay.move_branch(repo, local, replay.replay(repo, commits, base, repo.tree(local)), "new address")
    return is_changed


def _is_rule(path: str) -> bool:
    """Tell whether a file says how the others are to be read. Such a file goes with the first of them."""
    return filters.is_rules_file(path) or path.endswith(setup_file.NAME)


class Splitter:
    """Splits one sync's refused push. A file is blamed only once the server has taken something else."""

    def __init__(self, repo: Repo, gate: Gate, blamed_before: set[str]) -> None:
        self._repo = repo
        self._gate = gate
        self._blamed_before = blamed_before
        self._pushes_left = _MOST_PUSHES
        self.has_been_accepted = False
        self.pushed = 0  # commits

    def settle(self, remote: Remote, tip: str, local: str, refusal: Refused) -> None:
        """Find the refused files. Raises unless another attempt will push something else than this one did."""
        if _renew_addresses(self._repo, tip, local):
            return
        self._remote = remote
        self._tip = tip
        self._commits = replay.between(self._repo, tip, local)
        self._final = self._repo.tree(local)
        self._refusals: dict[str, Refused] = {}
        try:
            self._send(self._suspects())
            self._send_the_rest()
        except _LostRace:
            return
        finally:
            blamed = self._blame()
        if not blamed and self._tip == tip:
            waiting = list(self._refusals) or differing(self._repo.tree(tip), self._final)
            is_general = len(waiting) > _MOST_NAMED
            raise refusal.about("" if is_general else ", ".join(map(self._repo.in_store, waiting)))

    def _suspects(self) -> list[str]:
        """The files that are written, newest first. Indexes follow their notes, and so wait for a later round."""
        before = self._repo.tree(self._tip)
        touched = dict.fromkeys(path for commit in reversed(self._commits) for path in commit.changes)
        written = [path for path in touched if path in self._final and self._final[path] != before.get(path)]
        return [path for path in written if not index.has_index_name(path) and not _is_rule(path)] or written

    def _send(self, part: list[str]) -> None:
        if not part or not self._pushes_left:
            return
        rules = {path: blob for path, blob in self._final.items() if _is_rule(path)}
        try:
            self._push(self._repo.tree(self._tip) | rules | {path: self._final[path] for path in part})
        except Refused as refusal:
            if len(part) == 1:
                self._refusals[part[0]] = refusal
                return
            half = len(part) // 2
            self._send(part[:half])
            self._send(part[half:])

    def _send_the_rest(self) -> None:
        """Push deletions and indexes. Where every file was refused, they may show that the server takes others."""
        if self.has_been_accepted or not self._refusals or not self._pushes_left:
            return
        versions = {(path, self._final[path]) for path in self._refusals}
        rest = self._gate.tree_without(self._tip, versions, self._commits)
        if rest != self._repo.tree(self._tip):
            try:
                self._push(rest)
            except Refused:
                pass

    def _push(self, tree: Tree) -> None:
        repo = self._repo
        wanted = set(differing(repo.tree(self._tip), tree))
        commits: list[Commit] = []
        for commit in self._commits:
            changes = {path: change for path, change in commit.changes.items() if path in wanted}
            if changes:
                message = with_files_listed(repo, commit.message, changes)
                commits.append(replace(commit, changes=changes, message=message))
        replaced = {new for commit in commits for _, new in commit.changes.values() if new} - set(
            tree.values()
        )
        part = replay.replay(repo, commits, self._tip, tree, replaced)
        self._pushes_left -= 1
        if not self._gate.push(self._remote, self._tip, part):
            raise _LostRace
        self._tip = part
        self.has_been_accepted = True
        self.pushed += len(commits)

    def _blame(self) -> list[str]:
        repo = self._repo
        blamed = [path for path in self._refusals if self.has_been_accepted or path in self._blamed_before]
        for path in blamed:
            refused.add(repo, path, repo.read(path, self._final[path]) or b"", self._refusals[path].quotation)
        self._gate.rules_changed()
        return blamed
