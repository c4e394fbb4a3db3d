"""The steps of one sync: heal, commit, fetch, rebase off to the side, move the folder forward, push."""

import os
import random
import re
import time

from acc_hooks.base import clock
from acc_hooks.base.errors import Problem
from acc_hooks.sync import expiry, last_synced, state
from acc_hooks.sync.errors import Refused, Stopped, WrongObjectFormat
from acc_hooks.sync.incoming import advance, blocked, rewrites
from acc_hooks.sync.outcome import NO_SPACE, Options, Outcome, as_problem
from acc_hooks.sync.outgoing import (
    audit,
    changes,
    commit,
    destination,
    hand_commits,
    older_copies,
    public,
    refused,
)
from acc_hooks.sync.outgoing.gate import Gate
from acc_hooks.sync.outgoing.splitting import Splitter
from acc_hooks.sync.past import net_change, purge, replay
from acc_hooks.sync.pending import unpushed, unsettled
from acc_hooks.sync.remote import OFFLINE, Remote
from acc_hooks.sync.repair import heal, recovery
from acc_hooks.sync.repair.heal import refuse_other_branch
from acc_hooks.sync.repo import Repo, differing
from acc_hooks.sync.sources import evidence
from acc_hooks.sync.sources.check import destinations_for
from acc_hooks.system import files, locks, log
from acc_hooks.user import config

_NOTICE_SECONDS = 3 * clock.DAY
_MOST_ATTEMPTS = 100
_FUTILE_ATTEMPTS = 5  # rejected while nobody else pushed, so that it is no lost race
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 1.5
_PAUSE_SPREAD = 10  # a pause is random, from a tenth of its limit to all of it
_OBJECT_FOLDERS = 256
_LOOSE_OBJECTS = 3000
_PACK_FILES = 60
_PACK_PAUSE_SECONDS = 600
_MAY_BE_DAMAGE = ("error", "remote", "rejected")


class Run:
    def __init__(self, root: str, options: Options) -> None:
        self.root = root
        self.options = options
        self.outcome = Outcome(root)
        self.state = state.load(root)
        self.started = time.time()
        self.fingerprint = state.files_fingerprint(root)
        self.held: list[Problem] = []
        self._defers_attachments = False
        self._has_deferred = False
        self.state["notices"] = [
            notice
            for notice in self.state["notices"]
            if clock.is_recent(float(notice.get("at", 0)), _NOTICE_SECONDS)
        ]

    def perform(self, repo: Repo) -> None:
        with heal.running(repo):
            try:
                self._steps(repo)
            except Exception as error:
                if not self._recover(repo.reopened(), error):
                    raise
                self._steps(repo.reopened())

    def _recover(self, repo: Repo, error: Exception) -> bool:
        """Whether the cause was in the repo, which is now made anew."""
        has_other_hash = isinstance(error, WrongObjectFormat)
        found = as_problem(error)
        may_be_damage = found["code"] in _MAY_BE_DAMAGE and not re.search(NO_SPACE, found["message"])
        if not recovery.is_possible(repo) or not (
            has_other_hash or (may_be_damage and recovery.is_damaged(repo))
        ):
            return False
        self._notice(recovery.start_afresh(repo, with_other_hash=has_other_hash))
        return True

    def _steps(self, repo: Repo) -> None:
        self.repo = repo
        destinations_for(repo).remember_claims()
        self._gate = Gate(repo, confirms_public=self.options.allow_public)
        self.outcome.read_only = config.is_read_only(repo.settings, self.root)
        refuse_other_branch(repo, self.state["branch"])
        status = heal.heal(repo, self.state["branch"])
        self.state["branch"] = repo.branch()
        remote = Remote(repo, self.state["branch"], patient=self.options.background)
        self.outcome.remote = remote.url
        exchanges = bool(remote.url) and self.options.network
        self._defers_attachments = exchanges
        retried = refused.release_due(repo, every_one=not self.options.background) if exchanges else set()
        self._splitter = Splitter(repo, self._gate, retried)
        try:
            has_moved_head = self._hold_deletions_by_hand(remote, status.head)
            if has_moved_head:
                self._commit()  # `status` is out of date
            else:
                self._commit(status)
            if exchanges:
                self._exchange(remote)
                self._send_attachments(remote)
            else:
                self.outcome.status = "local"
        finally:
            self._take_stock(remote)
        recovery.keep_rules(repo)
        self._pack()
        expiry.of_repo(repo)

    def _hold_deletions_by_hand(self, remote: Remote, head: str) -> bool:
        repo = self.repo
        if not head or head == self.state["vetted"] or self.options.deletions == "allow":
            return False
        known = [repo.git.commit_id(name) for name in (self.state["vetted"], remote.tracking_ref) if name]
        base = repo.merge_base(head, *known)
        if base in ("", head):
            return False
        return hand_commits.undo_mass_deletion(repo, base, head)

    def _commit(
        self, status: changes.Dirty | None = None, subject: str = "", *, may_delete: bool = False
    ) -> None:
        repo = self.repo
        with locks.writing(self.root):
            if status is None:
                self.fingerprint = state.files_fingerprint(self.root)
                status = changes.dirty(repo)
            for notice in older_copies.mend_all(repo, status):
                self._notice(notice)
                status = changes.dirty(repo)
            planned = changes.Changes(
                repo,
                status,
                allow_deletes=may_delete or self.options.deletions == "allow",
                held_before=self.state["held_deletions"],
            )
        if self._defers_attachments:
            self._has_deferred = planned.leave_out_large_attachments()
        else:
            self._has_deferred = False
        self.held = planned.problems
        self.outcome.left_out = sorted(map(repo.in_store, planned.left_out))
        self.state["held_deletions"] = planned.held_deletions
        for path in planned.withheld:
            self.outcome.committed.pop(repo.in_store(path), None)  # its commit has been withdrawn
        for path, action in commit.commit(repo, planned, subject).items():
            self.outcome.committed.setdefault(path, action)
        last_synced.add_forgotten(repo, planned.deleted)

    def commit_change(self, subject: str, *, may_delete: bool) -> None:
        """Commit by itself what a command of ours has changed since `perform`."""
        with heal.running(self.repo):
            self._commit(None, subject, may_delete=may_delete and not self.state["held_deletions"])
            self._take_stock(Remote(self.repo, self.state["branch"]))

    def _send_attachments(self, remote: Remote) -> None:
        """Push attachments after the notes.

        If they fail, they leave the branch, so that no later note waits on them.
        """
        repo = self.repo
        if not self._has_deferred:
            return
        self._defers_attachments = False
        committed = dict(self.outcome.committed)
        self._commit()
        try:
            self._exchange(remote)
        except Stopped:
            head = repo.head()
            pushed = repo.merge_base(head, repo.git.commit_id(remote.synced_ref))
            if pushed:
                repo.git.output("update-ref", "-m", "acc: put off attachments", "HEAD", pushed, head)
                tree = repo.tree(pushed)
                repo.set_index({path: tree.get(path) for path in differing(tree, repo.tree(head))})
                self.outcome.committed = committed
            raise

    def _exchange(self, remote: Remote) -> None:
        repo = self.repo
        if self.state["remote"] not in ("", remote.url):  # the tracking ref describes another repo
            repo.git.output("update-ref", "-d", remote.tracking_ref)
            self.state["synced_at"] = 0
        self.state["remote"] = remote.url
        tips: list[str] = []
        for attempt in range(_MOST_ATTEMPTS):
            if self._attempt(remote, tips):
                return
            longest = min(_FIRST_PAUSE_SECONDS * 2**attempt, _LONGEST_PAUSE_SECONDS)
            if not remote.pause(random.uniform(longest / _PAUSE_SPREAD, longest)):
                break
        raise Stopped(
            "contended", f"Other machines kept pushing to {remote.url} first.", "The next sync tries again."
        )

    def _attempt(self, remote: Remote, earlier_tips: list[str]) -> bool:
        """Fetch, rebase and push once. False if another machine pushed in between."""
        repo = self.repo
        synced = repo.git.commit_id(remote.synced_ref)
        tracked = repo.git.commit_id(remote.tracking_ref)
        if tracked and not synced:
            self._start_synced_ref(remote, tracked)
        fetched_at = time.time()
        tip = remote.fetch()
        nobody_else_pushed = earlier_tips[-_FUTILE_ATTEMPTS:].count(tip) == _FUTILE_ATTEMPTS
        if nobody_else_pushed:
            raise remote.refusal()
        if tip != synced:
            destination.refuse_if_foreign(repo, remote, tip, remote.url)
        was_emptied = bool(synced) and not tip
        if was_emptied and not earlier_tips and repo.head():
            rewrites.mark_refill(repo)
        earlier_tips.append(tip)

        known = []
        if tip:
            known = [synced, tracked]
        local, count = self._integrate(remote, tip, known)
        self.state["pulled_at"] = fetched_at
        if self.outcome.pulled or self.held:
            self.state["problems"] = self.held + self._standing_problems()
        self._save()  # a session's start may be waiting for this
        if self.outcome.read_only:
            return self._conclude(remote, synced, tip, tip, 0)
        return self._conclude(remote, synced, tip, local, count)

    def _conclude(self, remote: Remote, synced: str, tip: str, local: str, count: int) -> bool:
        """Bring the remote from `tip` to `local`, by `count` commits. False if another machine was first."""
        if local != tip and not self._push(remote, tip, local):
            return False
        if local:
            self._record_synced(remote, synced, local)
        self.outcome.pushed += count
        self._splitter.has_been_accepted |= local != tip
        self.state["synced_at"] = time.time()
        evidence.forget_pushed(self.repo, local)
        if self.options.allow_public:
            public.refuse_unless_confirmed(self.repo, remote.url, confirms=True)
        return True

    def _start_synced_ref(self, remote: Remote, tracked: str) -> None:
        """Take git's tracking ref for the last synced commit, in a repo that we have never synced."""
        repo = self.repo
        shared = repo.merge_base(repo.head(), tracked)
        if shared:
            repo.git.output("update-ref", remote.synced_ref, shared)

    def _record_synced(self, remote: Remote, old: str, new: str) -> None:
        remote.set_upstream()
        if new != old:
            self.repo.git.output("update-ref", remote.synced_ref, new)
        last_synced.update(self.repo, new)
        self.state["audit"] = audit.updated(self.repo, self.state["audit"], new)

    def _push(self, remote: Remote, tip: str, local: str) -> bool:
        """Push through the gate.

        False if another machine was first, or the push was refused and the next will be another.
        """
        try:
            if not self._gate.push(remote, tip, local):
                return False
        except Refused as refusal:
            self._splitter.settle(remote, tip, local, refusal)
            return False
        has_arrived = remote.pushes_where_it_fetches or self.repo.merge_base(local, remote.fetch()) == local
        if not has_arrived:
            message = f"The notes were pushed to the remote's push URL, but {remote.url} does not have them."
            raise Stopped(
                "remote", message, "They are safe here. `git remote -v` in the store shows both URLs."
            )
        return True

    def _integrate(self, remote: Remote, tip: str, known: list[str]) -> tuple[str, int]:
        """Put our unpushed commits on the remote's tip. Returns our new tip, and how many there are."""
        repo = self.repo
        local = repo.head()
        base = repo.merge_base(local, tip, *known)
        if tip and local and not base:
            base = rewrites.earlier_base(repo, tip)
        advance.adopt_filter_rules(repo, base, local, tip)
        local, commits = self._vetted(base, local)
        purged: set[str] = set()
        if base != tip:
            purged = purge.arrived(repo, base, commits, tip)
        ours = local
        if purged and commits:
            replay.keep(repo, local, "rewritten")
            ours = purge.without(repo, purged, base, commits)
            commits = replay.between(repo, base, ours)
        ground = rewrites.ground_for(repo, remote.url, base, commits, tip, purged, self.options.deletions)
        if ground.notice:
            self._notice(ground.notice)
        new = tip
        if ground.commits:
            new = replay.rebase(repo, ground.shared, ground.commits, ours, tip)
        if new == local:
            return local, len(ground.commits)
        changed = advance.advance(repo, local, new, self.state["branch"])
        if purged:
            purge.set_aside(repo, purged - repo.tree(new).keys())
        written = set(changed) - blocked.load(repo).keys()
        self.outcome.pulled = sorted({*self.outcome.pulled, *map(repo.in_store, written)})
        if any(path.endswith((".gitignore", ".gitattributes")) for path in changed):
            self._gate.rules_changed()
        if tip:
            repo.git.output("update-ref", remote.synced_ref, tip)
        self._commit()  # whatever agents wrote meanwhile
        local, commits = self._vetted(tip, repo.head())
        return local, len(commits)

    def _vetted(self, base: str, local: str) -> tuple[str, list[replay.Commit]]:
        """Reduce our commits after `base` to their net change, without what the gate would refuse."""
        repo = self.repo
        commits = self._reduced(base, local)
        has_withdrawn, notice = self._gate.withdraw(base, commits)
        if notice:
            self._notice(notice)
        if has_withdrawn:
            self._commit()
            # The store's own hooks may have spoiled that commit too.
            self._gate.withdraw(base, self._reduced(base, repo.head()))
            commits = replay.between(repo, base, repo.head())
        return (commits[-1].id if commits else repo.head()), commits

    def _reduced(self, base: str, local: str) -> list[replay.Commit]:
        commits = replay.between(self.repo, base, local)
        if net_change.reduce(self.repo, commits):
            return replay.between(self.repo, base, self.repo.head())
        return commits

    def _notice(self, notice: Problem) -> None:
        earlier = [old for old in self.state["notices"] if old["message"] != notice["message"]]
        self.state["notices"] = [*earlier, {**notice, "at": str(time.time())}]
        self.outcome.problems.append(notice)

    def _standing_problems(self) -> list[Problem]:
        repo = self.repo
        return blocked.problems(repo) + unsettled(repo) + audit.problems(repo, self.state["audit"])

    def _take_stock(self, remote: Remote) -> None:
        repo = self.repo
        waiting = unpushed(repo, remote)
        self.outcome.pushed += self._splitter.pushed
        self.outcome.unpushed = len(waiting)
        self.outcome.unpushed_since = min(waiting, default=0)
        self.state["unpushed"] = 0 if self.outcome.read_only else len(waiting)  # they wait for nothing
        self.state["unpushed_since"] = self.outcome.unpushed_since
        if not remote.url:
            self.state["remote"] = ""
            self.state["synced_at"] = time.time()
            self.state["audit"] = {}
        self.state["vetted"] = repo.head()
        self.held = self.held + self._standing_problems()

    def _pack(self) -> None:
        """Pack the repo when it is due. Git's own clean-up is off, since it would outlast the lock."""
        objects = os.path.join(self.repo.git_dir, "objects")
        # Like git, estimate the loose objects from one of their folders.
        loose = len(files.names_in(os.path.join(objects, "17"))) * _OBJECT_FOLDERS
        pack_files = len(files.names_in(os.path.join(objects, "pack")))
        crowded = loose > _LOOSE_OBJECTS or pack_files > _PACK_FILES
        if crowded and not clock.is_recent(self.state["packed_at"], _PACK_PAUSE_SECONDS):
            self.state["packed_at"] = time.time()
            self.repo.git.attempt("gc", "--quiet")

    def fail(self, error: Exception) -> None:
        stop = as_problem(error)
        self.outcome.status = stop["code"]
        self.outcome.failure = stop["message"]
        if stop["code"] != OFFLINE:
            self.held = [stop, *self.held]
        if stop["message"] != self.state["failure"]:
            log.failure("sync", error)

    def finish(self) -> Outcome:
        outcome = self.outcome
        if outcome.failure:
            self.state["failures"] += 1
            self.state["failed_at"] = time.time()
            self.state["failure"] = outcome.failure
        elif self.options.network:
            self.state["failures"] = 0
            self.state["failure"] = ""
        self.state["status"] = outcome.status
        self.state["problems"] = self.held
        self.state["started_at"] = self.started
        self.state["snapshot"] = state.snapshot(self.root, self.fingerprint)
        self._save()
        expiry.of_machine()
        outcome.problems += [
            found for found in state.problems(self.root, self.state) if not state.is_notice(found)
        ]
        return outcome

    def _save(self) -> None:
        try:
            state.save(self.root, self.state)
        except OSError as error:
            log.failure("sync", error)
