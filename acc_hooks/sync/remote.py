"""Fetch and push within a deadline, and tell apart the ways in which they fail."""

from __future__ import annotations

import re
import time

from acc_hooks.base import paths, remotes
from acc_hooks.base.git import TIMED_OUT, Done, gist
from acc_hooks.notes import secrets
from acc_hooks.sync.repo import Repo, Stopped

OFFLINE = "offline"
_TYPING_SECONDS = 120  # time for a person to enter a passphrase
_CREDENTIALS = (
    r"(?i)authentication failed|could not read (username|password)|permission denied \(|access denied"
    r"|error: 40[13]|host key verification failed|permission to \S+ denied|too many authentication"
    r"|invalid credentials"
)
_NOT_FOUND = r"(?i)repository.* not found|error: 404|could not be found"
_UNREACHABLE = (
    r"(?i)could not resolve|unable to look up|connection (refused|reset|closed)|timed out|unreachable"
    r"|no route to host|(failed|unable) to connect|couldn't connect|hung up|early eof|empty reply|error: 5\d\d"
    r"|does not appear to be a git repository|could not read from remote|recv failure|unexpected disconnect"
)
_LOST_RACE = (
    r"\[rejected\]|cannot lock ref|failed to (update ref|lock)|incorrect old value|reference already exists"
)


def default_name(repo: Repo) -> str:
    names = [key[7:-4] for key in repo.config if key.startswith("remote.") and key.endswith(".url")]
    return "origin" if "origin" in names else next(iter(names), "")


class Remote:
    """The upstream of a branch. `url` is "" if the repo has no remote, and never holds credentials."""

    def __init__(self, repo: Repo, local_branch: str) -> None:
        self.repo = repo
        self._section = f"branch.{local_branch}"
        self._local_branch = local_branch
        self._said = ""  # about the last push that failed
        named = repo.config.get(f"{self._section}.remote", "")
        self.name = named if f"remote.{named}.url" in repo.config else default_name(repo)
        self.url = remotes.without_credentials(repo.config.get(f"remote.{self.name}.url", ""))
        merge = repo.config.get(f"{self._section}.merge", "") if named == self.name else ""
        self._upstream = merge.removeprefix("refs/heads/")
        self.branch = self._upstream or local_branch
        seconds = float(str(repo.settings["sync.timeout_seconds"]))
        self._seconds_left = max(seconds, _TYPING_SECONDS) if repo.git.terminal else seconds

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/{self.name}/{self.branch}"

    @property
    def synced_ref(self) -> str:
        """The last commit that we know both sides had. Unlike the tracking ref, `git fetch` leaves it alone."""
        return f"refs/acc/synced/{paths.key(self.url)}"

    def _call(self, *args: str) -> Done:
        started = time.monotonic()
        done = self.repo.git.attempt(*args, deadline=started + self._seconds_left)
        self._seconds_left -= time.monotonic() - started
        return done

    def pause(self, seconds: float) -> bool:
        """Wait before a retry; False if the time is used up."""
        self._seconds_left -= seconds
        if self._seconds_left > 0:
            time.sleep(seconds)
        return self._seconds_left > 0

    def branches(self) -> list[str]:
        """The remote's branches, its default first."""
        done = self._call("ls-remote", "--symref", self.name, "HEAD", "refs/heads/*")
        if done.status:
            raise self._failure(done)
        listing = done.out.decode("utf-8", "replace")
        found = re.findall(r"(?m)^\w+\trefs/heads/(.+)$", listing)
        return sorted(
            found,
            key=lambda name: (f"ref: refs/heads/{name}\t" not in listing, name not in ("main", "master")),
        )

    def fetch(self) -> str:
        """The remote's tip, or "" if it has no branch yet."""
        if self._upstream and (tip := self._fetch_branch()):
            return tip
        found = self.branches()
        if not found:
            return ""
        # Machines whose git picks different default names must still meet on one branch.
        self.branch = self._local_branch if self._local_branch in found else found[0]
        tip = self._fetch_branch()
        self._set_upstream()
        return tip

    def _fetch_branch(self) -> str:
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        done = self._call("fetch", *options, self.name, f"+refs/heads/{self.branch}:{self.tracking_ref}")
        if done.status and "couldn't find remote ref" not in done.err.lower():
            raise self._failure(done)
        return "" if done.status else self.repo.git.commit_id(self.tracking_ref)

    def _set_upstream(self) -> None:
        if self._upstream != self.branch:
            self.repo.git.run("config", f"{self._section}.remote", self.name)
            self.repo.git.run("config", f"{self._section}.merge", f"refs/heads/{self.branch}")
            self._upstream = self.branch

    def push(self, commit: str) -> bool:
        """False if another machine pushed first. Never forces."""
        options = ("--porcelain", "--no-signed", "--no-follow-tags", "--no-recurse-submodules")
        done = self._call("push", *options, self.name, f"{commit}:refs/heads/{self.branch}")
        if not done.status:
            self._set_upstream()
            return True
        report = done.out.decode("utf-8", "replace")
        self._said = done.err.partition("error: failed to push")[0] + "".join(
            re.findall(r"\[remote rejected\].*", report)
        )
        if re.search(_LOST_RACE, report + done.err):
            return False
        if "[remote rejected]" in report:
            raise self.refusal()
        if "failed to push some refs" in done.err and "fatal:" not in done.err:
            said = secrets.redacted(gist(report + done.err.partition("error: failed to push")[0]))
            message = f"The pre-push hook of {paths.tilde(self.repo.top)} refused the push. {said}"
            raise Stopped(
                "push-hook", message.strip(), "Fix what it reports, or edit the hook. Then run `acc-sync`."
            )
        raise self._failure(done)

    def refusal(self) -> Stopped:
        hint = "The notes are committed here. Put that right on the server, then run `acc-sync`."
        return Stopped(
            "rejected", f"{self.url} rejected the push: {secrets.redacted(gist(self._said))}", hint
        )

    def _failure(self, done: Done) -> Stopped:
        said = secrets.redacted(gist(done.err.partition("Please make sure")[0]))
        if done is TIMED_OUT:
            return Stopped(OFFLINE, f"{self.url} did not answer in time.")
        if re.search(_CREDENTIALS, done.err):
            hint = "Hooks cannot ask for a password: set up an ssh agent or a credential helper, then run `acc-sync`."
            return Stopped("credentials", f"{self.url} refused our credentials: {said}", hint)
        if re.search(_UNREACHABLE, done.err) and not re.search(_NOT_FOUND, done.err):
            return Stopped(OFFLINE, f"{self.url} cannot be reached: {said}")
        hint = "The notes are committed here. Check the URL and your access to it, then run `acc-sync`."
        return Stopped("remote", f"{self.url} cannot be used: {said}", hint)
