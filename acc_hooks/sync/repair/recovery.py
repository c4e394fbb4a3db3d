"""The one way back for a repo that is damaged, or uses another hash than its remote.

Its objects, refs and index are set aside. Its settings, hooks, keys and ignore rules stay. The next steps of the
sync commit the files and join the remote, as for a store that has lost its `.git`.
"""

import contextlib
import os
import re
import time

from acc_hooks.base.errors import AccError, Problem
from acc_hooks.git.repo_folders import git_root
from acc_hooks.sync import state
from acc_hooks.sync.incoming import blocked
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.state import problem
from acc_hooks.system import files, paths

SET_ASIDE = "damaged"
_HEAD = r"(?:[0-9a-f]{40,64}|ref: refs/\S+)\s*"
_CONFIG_COPY = "acc/config.copy"
# Refs go before their objects.
_INSIDES = (
    "refs",
    "packed-refs",
    "reftable",
    "logs",
    "index",
    "shallow",
    "objects",
)
_HARMLESS = r"(error|warning) in \w+ [0-9a-f]+: |warning:|notice:"  # such as a malformed date
_OWNER_ONLY_MODE = 0o600


def keep_rules(repo: Repo) -> None:
    """Copy what the files and the remote cannot give back. The config may hold a password, so it stays in `.git`."""
    if not repo.is_linked_worktree:
        _copy(os.path.join(repo.git_dir, "config"), os.path.join(repo.git_dir, _CONFIG_COPY))
    for name in state.KEPT_RULES:
        _copy(os.path.join(repo.common_dir, "info", name), state.folder(repo.root, name))


def _copy(source: str, target: str) -> None:
    data = files.read_bytes(source) or b""
    if data != (files.read_bytes(target) or b""):
        with contextlib.suppress(OSError):
            files.write(target, data, _OWNER_ONLY_MODE)


def _head_for(root: str) -> bytes:
    return os.fsencode(f"ref: refs/heads/{state.load(root)['branch'] or 'main'}\n")


def broken_basics(root: str) -> dict[str, bytes]:
    """The right content for each of the few files without which git misreads the repo, or sees none."""
    git_dir = os.path.join(git_root(os.path.realpath(root)) or root, ".git")
    if not os.path.isfile(os.path.join(git_dir, "acc", "sync-lock")):
        return {}  # we have never synced it
    found = {}
    if not re.fullmatch(_HEAD, files.read_text(os.path.join(git_dir, "HEAD"))):
        found["HEAD"] = _head_for(root)
    copy = files.read_bytes(os.path.join(git_dir, _CONFIG_COPY))
    config = files.read_bytes(os.path.join(git_dir, "config")) or b""
    if copy and (not config.strip() or b"\0" in config):
        found["config"] = copy
    for folder in ("objects", "refs"):
        if not os.path.isdir(os.path.join(git_dir, folder)):
            found[f"{folder}/.keep"] = b""
    return {os.path.join(git_dir, name): content for name, content in found.items()}


def mend_basics(root: str) -> None:
    for file, content in broken_basics(root).items():
        files.write(file, content)


def is_possible(repo: Repo) -> bool:
    """Tell whether the repo can be made anew. It cannot if other checkouts depend on its insides."""
    return not repo.is_linked_worktree and not files.names_in(os.path.join(repo.git_dir, "worktrees"))


def is_damaged(repo: Repo) -> bool:
    report = repo.git.attempt("fsck", "--no-dangling", "--no-progress")
    said = (report.err + os.fsdecode(report.out)).splitlines()
    return report.status > 0 and not all(re.match(_HARMLESS, line) for line in said)


def _set_aside(repo: Repo, object_format: str) -> str:
    """Leave an empty repo. Returns the folder with the old insides, which git can read as a bare repo."""
    aside = repo.private_path(SET_ASIDE, f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
    for name in ("HEAD", "config"):
        files.write(os.path.join(aside, name), files.read_bytes(os.path.join(repo.git_dir, name)) or b"")
    for name in _INSIDES:
        with contextlib.suppress(FileNotFoundError):
            os.rename(os.path.join(repo.git_dir, name), os.path.join(aside, name))
    for folder in ("objects", "refs"):
        os.mkdir(os.path.join(repo.git_dir, folder))
    files.write(os.path.join(repo.git_dir, "HEAD"), _head_for(repo.root))
    files.remove(repo.private_path("advance.json"))
    repo.git.attempt("config", "--unset", "extensions.refstorage")
    if object_format != repo.object_format:
        repo.git.output("config", "core.repositoryformatversion", "1")
        repo.git.output("config", "extensions.objectformat", object_format)
    return aside


def start_afresh(repo: Repo, *, with_other_hash: bool) -> Problem:
    """Set the repo's insides aside, make new ones, and return a notice for the user."""
    object_format = repo.object_format
    cause = "was damaged"
    if with_other_hash:
        object_format = "sha1" if object_format == "sha256" else "sha256"
        cause = f"did not use {object_format} as its remote does"
    aside = _set_aside(repo, object_format)
    branch = f"refs/heads/{repo.branch()}"
    try:  # which git refuses unless the branch's whole history is sound
        options = ("--quiet", "--no-tags", "--update-head-ok")
        repo.git.output("fetch", *options, aside, f"{branch}:{branch}")
        repo.git.output("read-tree", "HEAD")
    except AccError:
        blocked.forget_bases(repo)
    message = f"The git repo of {paths.tilde(repo.root)} {cause}, and has been made anew."
    hint = f"The notes are as they were. History that was not pushed may be only in {paths.tilde(aside)}."
    return problem("converted" if with_other_hash else "repaired", message, hint, repo.head())
