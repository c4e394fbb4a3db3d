"""Notice a remote that anyone can read. It gets nothing until the user confirms."""

import os
import re
import time

from acc_hooks.base import clock
from acc_hooks.git import remotes
from acc_hooks.git.run import TIMED_OUT, Git, settings_as_variables
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.repo import Repo
from acc_hooks.system import paths, records

PUBLIC = "public"
_CONFIRMED = "acc.public"  # in the repo's own config, with the identities of the remotes
_PROBE_SECONDS = 4
_ROUTE_SETTINGS = (
    r"http\.(.*\.)?(proxy|sslcainfo|sslcapath|sslverify)"  # which say how to get there, and not who we are
)
_FORGE_BY_SSH = r"(?:ssh://)?git@([a-z][\w-]*(?:\.[a-z][\w-]*)+)[:/](?!\d+/)/?(.+)"


def _anonymous_url(url: str) -> str:
    """Where a stranger would look for a repo; "" if there is no such place. A forge has an https twin of each."""
    if url.startswith(("http://", "https://", "git://")):
        return url
    by_ssh = re.fullmatch(_FORGE_BY_SSH, url, re.IGNORECASE)
    return f"https://{by_ssh[1]}/{by_ssh[2]}" if by_ssh else ""


def _is_public(repo: Repo, url: str) -> bool:
    """Try the remote as a stranger would: outside the repo, and without the user's config, helpers and `.netrc`."""
    anonymous = _anonymous_url(url)
    silent_file = paths.cache("silent-remotes", paths.key(anonymous))
    if not anonymous or clock.is_recent(records.load(silent_file, at=0.0)["at"], clock.DAY):
        return False
    route = {key: value for key, value in repo.config.items() if re.fullmatch(_ROUTE_SETTINGS, key)}
    env = settings_as_variables({**route, "credential.helper": "", "http.extraHeader": ""})
    env |= {
        "HOME": os.devnull,
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_SYSTEM": os.devnull,
        "GIT_ASKPASS": "",
        "SSH_ASKPASS": "",
    }
    seconds = _PROBE_SECONDS if anonymous != url else repo.settings["sync.timeout_seconds"]
    done = Git("/").attempt(
        "ls-remote", "--", anonymous, "HEAD", env=env, deadline=time.monotonic() + seconds
    )
    if done is TIMED_OUT and anonymous != url:  # a server that speaks only ssh must not slow every push
        records.save(silent_file, {"at": time.time()})
    return done.status == 0


def refuse_unless_confirmed(repo: Repo, url: str, *, confirms: bool = False) -> None:
    """Refuse a public remote, unless the user `confirms` it now or did before. `url` has no credentials."""
    confirmed = repo.config.get(_CONFIRMED, "").split()
    if remotes.identity(url) in confirmed or not _is_public(repo, url):
        return
    if not confirms:
        raise Stopped(
            PUBLIC,
            f"Anyone can read {url} without a login, so nothing is pushed there.",
            "Make it private. If the notes are meant to be public, run `acc-sync --allow-public`.",
        )
    repo.config[_CONFIRMED] = " ".join([*confirmed, remotes.identity(url)])
    repo.git.output("config", _CONFIRMED, repo.config[_CONFIRMED])
