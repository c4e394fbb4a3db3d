"""Fetch and push within a deadline, and tell apart the ways in which they fail."""

import os
import re
import time

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.git import remotes
from acc_hooks.git.run import TIMED_OUT, Result
from acc_hooks.sync import state
from acc_hooks.sync.errors import Refused, Stopped, WrongObjectFormat
from acc_hooks.sync.outcome import NO_SPACE
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.watchdog import Transfer
from acc_hooks.system import paths

OFFLINE = "offline"
_BRANCHES = "refs/heads/"
_PUSH_TARGET_REF = "refs/acc/push-target"
_TYPING_SECONDS = 120  # time for a person to enter a passphrase
_CREDENTIALS = (
    r"(?i)authentication failed|could not read (username|password)|permission denied \(|access denied"
    r"|error: 40[13]|host key verification failed|permission to \S+ denied|too many authentication"
    r"|invalid credentials|key\b.*\b(expired|read.only)"
)
# Only these show that the remote was never reached. Whatever else goes wrong is reported.
_UNREACHABLE = (
    r"(?i)could not resolve (host|proxy)|unable to look up|connection (refused|timed out)|operation timed out"
    r"|(network|host) is (unreachable|down)|no route to host|failed to connect|couldn't connect"
)
_SERVER_SPOKE = r"(?m)^(remote|ERROR):"
_OTHER_HASH = r"mismatched algorithms|does not support this repository's hash algorithm"
_LOST_RACE = (
    r"\[rejected\]|cannot lock ref|failed to (update ref|lock)|incorrect old value|reference already exists"
)
_PUSH_FAILED = "error: failed to push"
_REQUEST_REFUSED = r"RPC failed; HTTP 4(?!01)|unpack failed|pack exceeds"
_MOST_QUOTED_CHARS = 4000


def _words(output: str) -> str:
    """What a server or a hook said, without its frames. The cause may come after a long banner."""
    lines = [
        line.removeprefix("remote:").strip() for line in output.splitlines() if not line.startswith("hint:")
    ]
    said = text.printable(text.one_line(" ".join(line for line in lines if re.search(r"\w", line))))
    half = _MOST_QUOTED_CHARS // 2
    said = secrets.redacted(said)
    if len(said) > _MOST_QUOTED_CHARS:
        return f"{said[:half]} … {said[-half:]}"
    return said or "no reason given"


def default_name(repo: Repo) -> str:
    keys = [key for key in repo.config if key.startswith("remote.") and key.endswith(".url")]
    names = [key.removeprefix("remote.").removesuffix(".url") for key in keys]
    if "origin" in names:
        return "origin"
    return next(iter(names), "")


def last_pushed(repo: Repo) -> str:
    """The newest of our commits that any remote is known to have had; "" for none."""
    tips = repo.git.output(
        "for-each-ref", "--format=%(objectname)", "refs/acc/synced", "refs/remotes"
    ).split()
    return repo.merge_base(repo.head(), *tips)


class Remote:
    """The upstream of a branch. `url` is "" if the repo has no remote, and never holds credentials.

    With a `patient` remote, a transfer is not cut off while it makes progress.
    """

    def __init__(self, repo: Repo, local_branch: str, *, patient: bool = False) -> None:
        self.repo = repo
        self._section = f"branch.{local_branch}"
        self._local_branch = local_branch
        self._patient = patient
        self._said = ""  # git's output from the last push that failed
        self._has_answered = False
        self.pushes_where_it_fetches = True
        self.name = repo.config.get(f"{self._section}.remote", "")
        self._upstream = repo.config.get(f"{self._section}.merge", "").removeprefix(_BRANCHES)
        if f"remote.{self.name}.url" not in repo.config:
            self.name = default_name(repo)
            self._upstream = ""
        self.url = remotes.without_credentials(repo.config.get(f"remote.{self.name}.url", ""))
        self.branch = self._upstream or local_branch
        self._seconds_left = repo.settings["sync.timeout_seconds"]
        if repo.git.terminal:
            self._seconds_left = max(self._seconds_left, _TYPING_SECONDS)

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/{self.name}/{self.branch}"

    @property
    def synced_ref(self) -> str:
        """The last commit that we know both sides had. Unlike the tracking ref, `git fetch` leaves it alone."""
        if self.repo.is_linked_worktree:  # which shares its refs with others
            return f"refs/acc/synced/{paths.key(f'{self.url} {self._local_branch}')}"
        return f"refs/acc/synced/{paths.key(self.url)}"

    def _call(self, *args: str, env: dict[str, str] | None = None) -> Result:
        began = time.monotonic()
        transfer = Transfer(self.repo, self._seconds_left, patient=self._patient)
        done = transfer.run(*args, env=env or {})
        if not (self._patient and transfer.has_moved):
            self._seconds_left -= time.monotonic() - began
        if done is TIMED_OUT:
            raise self._overdue(transfer)
        if not done.status:
            self._has_answered = True
        return done

    def pause(self, seconds: float) -> bool:
        """Wait before a retry; False if the time is used up."""
        self._seconds_left -= seconds
        if self._seconds_left > 0:
            time.sleep(seconds)
        return self._seconds_left > 0

    def branches(self) -> list[str]:
        """The remote's branches, its default first."""
        words = ("ls-remote", "--symref", self.name, "HEAD", f"{_BRANCHES}*")
        done = self._call(*words)
        if done.status:
            raise self._failure(done)
        # Git takes any page without a tab for an empty list of branches. Only a git server sends packets.
        if not done.out and "packet:" not in self._call(*words, env={"GIT_TRACE_PACKET": "2"}).err:
            message = f"{self.url} answered with something other than git, such as a login page."
            raise Stopped("remote", message, "Nothing was changed, and the next sync tries again.")
        listing = done.out.decode("utf-8", "replace")

        def rank(name: str) -> tuple[bool, bool]:
            is_default = f"ref: {_BRANCHES}{name}\t" in listing
            return not is_default, name not in ("main", "master")

        return sorted(re.findall(rf"(?m)^\w+\t{_BRANCHES}(.+)$", listing), key=rank)

    def fetch(self) -> str:
        """The remote's tip, or "" if it does not have the store's branch yet."""
        if self._upstream:
            tip = self._fetch_branch(self.name, self.tracking_ref)
            if tip:
                return tip
        found = self.branches()
        if not found:
            return ""
        self.branch = self._local_branch
        default = found[0]
        if self.branch not in found and not self._has_another_use(default):
            self.branch = default  # machines whose git picks different default names must still meet
        if self.branch not in found:
            return ""
        return self._fetch_branch(self.name, self.tracking_ref)

    def _has_another_use(self, branch: str) -> bool:
        """Whether the store is a side branch of a repo that uses this branch for something else."""
        repo = self.repo
        if repo.is_linked_worktree:
            return True
        namesake = repo.git.commit_id(_BRANCHES + branch)
        return bool(namesake) and not repo.merge_base(repo.head(), namesake)

    def _fetch_branch(self, source: str, ref: str) -> str:
        options = ["--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
        if self.repo.is_shallow:
            options.append("--unshallow")  # a merge needs the common ancestor
        done = self._call("fetch", *options, "--", source, f"+{_BRANCHES}{self.branch}:{ref}")
        if not done.status:
            return self.repo.git.commit_id(ref)
        if "couldn't find remote ref" in done.err.lower():
            return ""
        raise self._failure(done)

    def set_upstream(self) -> None:
        if self._upstream != self.branch:
            self.repo.git.output("config", f"{self._section}.remote", self.name)
            self.repo.git.output("config", f"{self._section}.merge", _BRANCHES + self.branch)
            self._upstream = self.branch

    def push_targets(self, tip: str) -> dict[str, str]:
        """Each URL that a push goes to, with the commit that its branch is at. `tip` is the one we fetched."""
        git = self.repo.git
        is_redirected = any(key.endswith(("insteadof", ".pushurl")) for key in self.repo.config)
        if not is_redirected and f"remote.{self.name}.url" not in self.repo.repeated_keys:
            return {self.url: tip}
        fetched_from = git.output("remote", "get-url", "--", self.name)
        targets = {}
        for url in git.output("remote", "get-url", "--push", "--all", "--", self.name).split("\n"):
            there = tip
            if url != fetched_from:
                there = self._fetch_branch(url, _PUSH_TARGET_REF)
            targets[remotes.without_credentials(url)] = there
        self.pushes_where_it_fetches = remotes.without_credentials(fetched_from) in targets
        return targets

    def push(self, commit: str, replacing: str = "") -> bool:
        """Push, and return False if another machine was first.

        Only the gate calls this; only a purge is `replacing`.
        """
        options = ["--porcelain", "--progress", "--no-signed", "--no-follow-tags", "--no-recurse-submodules"]
        if replacing:
            options.append(f"--force-with-lease={_BRANCHES}{self.branch}:{replacing}")
        done = self._call("push", *options, self.name, f"{commit}:{_BRANCHES}{self.branch}")
        if not done.status:
            return True
        report = done.out.decode("utf-8", "replace")
        remarks = done.err.partition(_PUSH_FAILED)[0]
        self._said = remarks + "".join(re.findall(r"\[remote rejected\].*", report))
        if re.search(_LOST_RACE, report + done.err):
            return False
        if "[remote rejected]" in report:
            raise self.refusal()
        failed_without_a_reason = _PUSH_FAILED in done.err and "fatal:" not in done.err
        if failed_without_a_reason and self.repo.git_hook("pre-push"):
            who = f"The pre-push hook of {paths.tilde(self.repo.top)}"
            raise Refused("push-hook", who, _words(report + remarks))
        if re.search(_REQUEST_REFUSED, done.err):
            raise self.refusal()
        raise self._failure(done)

    def refusal(self) -> Refused:
        return Refused("rejected", self.url, _words(self._said))

    def _overdue(self, transfer: Transfer) -> Stopped:
        if transfer.has_moved or self._has_answered:
            hint = "The notes are safe here. The hooks' own sync waits for as long as data moves."
            return Stopped("slow", f"{self.url} answered, but the sync did not finish in time.", hint)
        if transfer.asked_for_credentials:
            message = f"{self.url} asked for credentials, and the sync got no further."
            return Stopped("credentials", message, "See whether git's credential helper is waiting for you.")
        return self._silent(f"{self.url} did not answer in time.")

    def _silent(self, message: str) -> Stopped:
        """Describe a remote that does not answer. It is offline only if it has answered before."""
        known = state.load(self.repo.root)
        has_synced = known["remote"] == self.url and known["synced_at"]
        was_cloned = known["remote"] in ("", self.url) and self.repo.git.commit_id(self.tracking_ref)
        if has_synced or was_cloned or self.repo.git.commit_id(self.synced_ref):
            return Stopped(OFFLINE, message)
        hint = "It has never answered, so check the URL. The notes are committed here, and the hooks keep trying."
        return Stopped("remote", message, hint)

    def _is_unreachable(self, output: str) -> bool:
        folder = self.url.removeprefix("file://")
        if os.path.isabs(folder):  # as on a drive that is not mounted
            return not os.path.exists(folder) and not os.path.exists(f"{folder}.git")
        return bool(re.search(_UNREACHABLE, output)) and not re.search(_SERVER_SPOKE, output)

    def _failure(self, done: Result) -> Stopped:
        said = _words(done.err.partition("Please make sure")[0])
        # Older git says only this of an empty SHA-1 remote.
        is_puzzled = self.repo.object_format == "sha256" and "unexpected capabilities^{}" in done.err
        if is_puzzled or re.search(_OTHER_HASH, done.err):
            hint = "Clone the remote to a new folder, copy the notes in, and run `acc install --store` on it."
            return WrongObjectFormat("remote", f"{self.url} uses another hash than the store: {said}", hint)
        if re.search(NO_SPACE, done.err):
            return Stopped("error", said)
        if re.search(_CREDENTIALS, done.err):
            hint = "Hooks cannot ask for a password: set up an ssh agent or a credential helper, then run `acc-sync`."
            return Stopped("credentials", f"{self.url} refused our credentials: {said}", hint)
        if self._is_unreachable(done.err):
            return self._silent(f"{self.url} cannot be reached: {said}")
        hint = "The notes are committed here. Check the URL and your access to it, then run `acc-sync`."
        return Stopped("remote", f"{self.url} cannot be used: {said}", hint)
