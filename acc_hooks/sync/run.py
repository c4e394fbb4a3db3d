"""The steps of one sync: heal, commit, fetch, rebase off to the side, move the folder forward, push."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Callable

from acc_hooks.base import files, locks, log
from acc_hooks.sync import advance, changes, commit, heal, replay, rewrites, state
from acc_hooks.sync.outcome import Options, Outcome, as_problem
from acc_hooks.sync.remote import OFFLINE, Remote
from acc_hooks.sync.repo import Repo, Stopped
from acc_hooks.sync.state import Problem
from acc_hooks.sync.waiting import unpushed, unsettled

_NOTICE_SECONDS = 3 * state.DAY
_LOOSE_OBJECTS = 3000


class Run:
    def __init__(self, root: str, options: Options) -> None:
        self.root = root
        self.options = options
        self.outcome = Outcome(root)
        self.state = state.load(root)
        self.started = time.time()
        self.fingerprint = state.files_fingerprint(root)
        self.held: list[Problem] = []
        self.state["notices"] = [
            n for n in self.state["notices"] if self.started - float(n.get("at", 0)) < _NOTICE_SECONDS
        ]

    def perform(self, repo: Repo, between: Callable[[], None] | None) -> None:
        self.repo = repo
        with heal.running(repo):
            status = heal.heal(repo, self.state["branch"])
            self.state["branch"] = repo.branch()
            remote = Remote(repo, self.state["branch"])
            self.outcome.remote = remote.url
            try:
                self._commit(None if self._hold_deletions_by_hand(remote, status.head) else status)
                if between:
                    between()
                    self._commit(None, self.options.subject)
                if remote.url and self.options.network:
                    self._exchange(remote)
                else:
                    self.outcome.status = "local"
            finally:
                self._take_stock(remote)
            self._pack()

    def _hold_deletions_by_hand(self, remote: Remote, head: str) -> bool:
        repo = self.repo
        if not head or head == self.state["vetted"] or self.options.deletions == "allow":
            return False
        known = [repo.git.commit_id(name) for name in (self.state["vetted"], remote.tracking_ref) if name]
        base = repo.merge_base(head, *known)
        return base not in ("", head) and replay.undo_mass_deletion(repo, base, head)

    def _commit(self, status: changes.Dirty | None = None, subject: str = "") -> None:
        repo = self.repo
        with locks.writing(self.root):
            if status is None:
                self.fingerprint = state.files_fingerprint(self.root)
                status = changes.dirty(repo)
            for note in commit.return_overwritten_lines(repo, status, self.state["arrived"]):
                self.state["arrived"].pop(note, None)
            allow = self.options.deletions == "allow"
            planned = changes.Changes(
                repo, status, allow_deletes=allow, held_before=self.state["held_deletions"]
            )
        self.held, self.state["held_deletions"] = planned.problems, planned.held_deletions
        for path, action in commit.commit(repo, planned, subject).items():
            self.outcome.committed.setdefault(path, action)

    def _exchange(self, remote: Remote) -> None:
        repo = self.repo
        # After a change of URL the tracking ref describes another repo.
        moved = self.state["remote"] not in ("", remote.url)
        if moved:
            repo.git.run("update-ref", "-d", remote.tracking_ref)
            self.state["synced_at"] = 0
        self.state["remote"] = remote.url
        tips: list[str] = []
        for attempt in range(100):
            known = [repo.git.commit_id(ref) for ref in (remote.synced_ref, remote.tracking_ref)]
            if known[1] and not known[0]:
                repo.git.run("update-ref", remote.synced_ref, known[1])
            fetched_at, tip = time.time(), remote.fetch()
            tips.append(tip)
            if tips[-6:] == [tip] * 6:  # nobody else is pushing, so this is no lost race
                raise remote.refusal()
            if known[0] and not tip and not attempt and repo.head():
                rewrites.mark_refill(repo)
            local, count = self._integrate(remote, tip, known if tip else [])
            self.state["pulled_at"] = fetched_at
            if self.outcome.pulled or self.held:
                self.state["problems"] = self.held + unsettled(repo)
            self._save()  # a session's start may be waiting for this
            if local == tip or remote.push(local):
                if local and local != known[0]:
                    repo.git.run("update-ref", remote.synced_ref, local)
                self.outcome.pushed = count
                self.state["synced_at"] = time.time()
                return
            if not remote.pause(random.uniform(0.01, min(0.1 * 2**attempt, 1.5))):
                break
        raise Stopped(OFFLINE, f"Other machines kept pushing to {remote.url} first.")

    def _integrate(self, remote: Remote, tip: str, known: list[str]) -> tuple[str, int]:
        """Put our unpushed commits on the remote's tip. Returns our new tip, and how many there are."""
        repo = self.repo
        local = repo.head()
        base = repo.merge_base(local, tip, *known)
        commits = replay.between(repo, base, local)
        if notice := replay.withdraw_objectionable(repo, base, commits):
            self._notice(notice)
            self._commit()
            local = repo.head()
            commits = replay.between(repo, base, local)
        if repo.merge_base(base, tip) != base:
            if self.options.deletions == "keep" or rewrites.was_refilled(repo, base, tip):
                base, commits = repo.merge_base(local, tip), [replay.new_commit(repo, "restore")]
            else:
                allow = self.options.deletions == "allow"
                self._notice(rewrites.follow(repo, remote.url, base, local, tip, allow_deletes=allow))
        new = replay.rebase(repo, base, commits, local, tip) if commits else tip
        if new == local:
            return local, len(commits)
        self._arrive(advance.advance(repo, local, new, self.state["branch"]), local, new)
        if tip:
            repo.git.run("update-ref", remote.synced_ref, tip)
        self._commit()  # whatever agents wrote meanwhile
        local = repo.head()
        return local, int(repo.git.run("rev-list", "--count", f"{tip}..{local}" if tip else local))

    def _arrive(self, changed: list[str], old: str, new: str) -> None:
        repo, now = self.repo, time.time()
        self.outcome.pulled = sorted({*self.outcome.pulled, *map(repo.in_store, changed)})
        arrived = {path: at for path, at in self.state["arrived"].items() if now - at < state.DAY}
        if old:
            arrived.update((path, now) for path in repo.tree(new).keys() - repo.tree(old).keys())
        self.state["arrived"] = arrived

    def _notice(self, notice: Problem) -> None:
        self.state["notices"].append({**notice, "at": str(time.time())})
        self.outcome.problems.append(notice)

    def _take_stock(self, remote: Remote) -> None:
        in_step = self.state["synced_at"] > self.started
        waiting = [] if in_step else unpushed(self.repo, remote)
        self.outcome.unpushed, self.outcome.unpushed_since = len(waiting), min(waiting, default=0)
        self.state.update(unpushed=len(waiting), unpushed_since=self.outcome.unpushed_since)
        if not remote.url:
            self.state.update(remote="", synced_at=time.time())
        self.state["vetted"] = self.repo.head()
        self.held = self.held + unsettled(self.repo)

    def _pack(self) -> None:
        """Git's own clean-up is off, since it would run on after the lock is released."""
        objects = os.path.join(self.repo.git_dir, "objects")
        loose = len(files.names_in(os.path.join(objects, "17"))) * 256  # git's own estimate
        crowded = loose > _LOOSE_OBJECTS or len(files.names_in(os.path.join(objects, "pack"))) > 60
        if crowded and abs(time.time() - self.state["packed_at"]) > 600:
            self.state["packed_at"] = time.time()
            self.repo.git.attempt("gc", "--quiet")

    def fail(self, error: Exception) -> None:
        stop = as_problem(error)
        self.outcome.status, self.outcome.failure = stop["code"], stop["message"]
        if stop["code"] != OFFLINE:
            self.held = [stop, *self.held]
        if stop["message"] != self.state["failure"]:
            log.failure("sync", error)

    def finish(self) -> Outcome:
        outcome, now = self.outcome, time.time()
        if outcome.failure:
            self.state.update(failures=self.state["failures"] + 1, failed_at=now, failure=outcome.failure)
        elif self.options.network:
            self.state.update(failures=0, failure="")
        self.state.update(status=outcome.status, problems=self.held, started_at=self.started)
        self.state["snapshot"] = state.snapshot(self.root, self.fingerprint)
        self._save()
        outcome.problems += [p for p in state.problems(self.root, self.state) if "at" not in p]
        return outcome

    def _save(self) -> None:
        try:
            state.save(self.root, self.state)
        except OSError as error:
            log.failure("sync", error)
