"""Repair a repo that a power cut or a bad disk has damaged, from the files and the remote.

It is mended in place, so its settings, hooks, keys and ignore rules stay. The branch goes back to the
newest commit that is whole, and the next commit takes up whatever the files hold beyond that.
"""

from __future__ import annotations

import contextlib
import glob
import hashlib
import os
import re
import zlib

from acc_hooks.base import files, limits, paths, scan
from acc_hooks.base.checkout import git_root
from acc_hooks.base.errors import AccError
from acc_hooks.base.git import Git
from acc_hooks.base.hints import Problem
from acc_hooks.sync import blocked, state
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repo import FILE, Repo
from acc_hooks.sync.state import problem

_OBJECT_ID = r"\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b"
_REF = rf"(?:{_OBJECT_ID}|ref: refs/\S+)\s*"
_CONFIG_COPY = "acc/config.copy"
_CACHES = (
    "index",
    "objects/info/commit-graph",
    "objects/info/commit-graphs/*",
    "objects/pack/multi-pack-index",
)
_MOST_CANDIDATES = 50
_SHA1_DIGITS = 40
_OWNER_ONLY_MODE = 0o600


def keep_copies(repo: Repo) -> None:
    """Copy what the files and the remote cannot give back.

    The config may hold a password, so its copy stays in `.git`.
    """
    if not repo.is_linked_worktree:
        _copy(os.path.join(repo.git_dir, "config"), os.path.join(repo.git_dir, _CONFIG_COPY))
    for name in state.KEPT_RULES:
        _copy(os.path.join(repo.common_dir, "info", name), state.folder(repo.root, name))


def _copy(source: str, target: str) -> None:
    data = files.read_bytes(source) or b""
    if data != (files.read_bytes(target) or b""):
        with contextlib.suppress(OSError):
            files.write(target, data, _OWNER_ONLY_MODE)


def broken_basics(root: str) -> dict[str, bytes]:
    """The right content for each of the few files without which git misreads the repo, or sees none."""
    top = git_root(os.path.realpath(root))
    git_dir = os.path.join(top or root, ".git")
    if not os.path.isfile(os.path.join(git_dir, "acc", "sync-lock")):
        return {}  # we have never synced it
    found = {}
    head = os.path.join(git_dir, "HEAD")
    if not re.fullmatch(_REF, files.read_text(head)):
        branch = state.load(root)["branch"] or "main"
        found[head] = os.fsencode(f"ref: refs/heads/{branch}\n")
    config = os.path.join(git_dir, "config")
    copy = files.read_bytes(os.path.join(git_dir, _CONFIG_COPY))
    current = files.read_bytes(config) or b""
    is_wiped = not current.strip() or b"\0" in current
    if copy and is_wiped:
        found[config] = copy
    return found


def mend_basics(root: str) -> None:
    for file, content in broken_basics(root).items():
        files.write(file, content)


def is_damaged(repo: Repo) -> bool:
    if repo.is_linked_worktree:
        return False  # its objects are another checkout's too, and not ours to repair
    report = repo.git.attempt("fsck", "--no-dangling", "--no-progress")
    return report.status > 0 and _has_bad_parts(repo)


def _has_bad_parts(repo: Repo) -> bool:
    """fsck also objects to things that do no harm, such as a malformed date."""
    is_connected = not repo.git.attempt("fsck", "--connectivity-only", "--no-dangling").status
    return not is_connected or bool(_corrupt_files(repo))


def _in_git_dir(repo: Repo, pattern: str) -> list[str]:
    found = glob.glob(f"{glob.escape(repo.git_dir)}/{pattern}", recursive=True)
    return [file for file in found if os.path.isfile(file)]


def _is_whole_object(file: str) -> bool:
    object_id = os.path.basename(os.path.dirname(file)) + os.path.basename(file)
    try:
        content = zlib.decompress(files.read_bytes(file) or b"")
    except (zlib.error, OSError):
        return False
    algorithm = "sha1" if len(object_id) == _SHA1_DIGITS else "sha256"
    return hashlib.new(algorithm, content, usedforsecurity=False).hexdigest() == object_id


def _corrupt_files(repo: Repo) -> list[str]:
    found = [file for file in _in_git_dir(repo, "objects/??/[0-9a-f]*") if not _is_whole_object(file)]
    for pack in _in_git_dir(repo, "objects/pack/*.pack"):
        if repo.git.attempt("verify-pack", "--", pack).status:
            found += glob.glob(glob.escape(pack.removesuffix("pack")) + "*")
    if repo.config.get("extensions.refstorage", "files") == "files":
        found += [ref for ref in _in_git_dir(repo, "refs/**") if not re.fullmatch(_REF, files.read_text(ref))]
        if "packed-refs" in repo.git.attempt("for-each-ref", "--format=%(refname)").err:
            found += _in_git_dir(repo, "packed-refs")
    return found


def _is_whole(git: Git, name: str) -> bool:
    return not git.attempt("rev-list", "--objects", "--quiet", name, "--").status


def _recorded_id(repo: Repo, ref: str) -> str:
    """The id that a ref holds, even if that object is lost."""
    return repo.git.attempt("rev-parse", "--verify", "--quiet", ref).out.decode().strip()


def _former_tips(repo: Repo, remote: Remote, vetted: str) -> list[str]:
    """The commits that the branch was at, newest first.

    The tracking ref is left out. It may be ahead of the files, whose next commit would then undo its changes.
    """
    head = _recorded_id(repo, "HEAD")
    synced = _recorded_id(repo, remote.synced_ref)
    reflog = (files.read_bytes(os.path.join(repo.git_dir, "logs/HEAD")) or b"").decode("latin-1")
    logged = re.findall(rf"(?m)^{_OBJECT_ID} ({_OBJECT_ID})", reflog)
    logged.reverse()
    candidates = dict.fromkeys([head, *logged[:_MOST_CANDIDATES], vetted, synced])
    return [tip for tip in candidates if tip.strip("0")]  # an id of all zeros means no commit


def _first_whole(git: Git, tips: list[str]) -> str:
    for tip in tips:
        if _is_whole(git, tip):
            return tip
    return ""


def _refill_from_files(repo: Repo) -> None:
    report = repo.git.attempt("fsck", "--connectivity-only", "--no-dangling")
    missing = set(re.findall(rf"missing blob ({_OBJECT_ID})", report.out.decode()))
    if not missing:
        return
    for name in scan.stamps(repo.root):
        path = repo.prefix + name
        with contextlib.suppress(AccError, OSError):
            data = files.read_bytes(repo.worktree_path(path), limits.COMMITTED_FILE_BYTES) or b""
            if repo.blob_id(path, data) in missing:
                repo.write({path: (FILE, data)})


def _drop_broken_refs(repo: Repo) -> None:
    for ref in repo.git.output("for-each-ref", "--format=%(refname)").split():
        if not _is_whole(repo.git, ref):
            repo.git.output("update-ref", "--no-deref", "-d", ref)


def _refill_emptied_files(repo: Repo) -> None:
    """The same power cut empties files that were being written."""
    for path, blob in repo.tree(repo.head()).items():
        with contextlib.suppress(AccError, OSError):
            if repo.read_live(path) != b"":
                continue
            data = repo.read(path, blob)
            if data:
                files.write(paths.inside(repo.top, path), data)


def repair(repo: Repo, remote: Remote, vetted: str, *, may_fetch: bool) -> Problem:
    """`vetted` is the commit at which the last sync ended. Returns a notice for the user."""
    tips = _former_tips(repo, remote, vetted)
    for file in _corrupt_files(repo):
        kept = repo.private_path("damaged", os.path.relpath(file, repo.git_dir))
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        os.replace(file, kept)
    for pattern in _CACHES:
        for file in _in_git_dir(repo, pattern):
            files.remove(file)
    _refill_from_files(repo)
    _drop_broken_refs(repo)
    if remote.url and may_fetch:
        with contextlib.suppress(AccError):
            remote.fetch()
    whole = _first_whole(repo.git, tips)
    if whole:
        repo.git.output("update-ref", "-m", "acc: repair", "HEAD", whole)
        repo.git.output("read-tree", whole)
        _refill_emptied_files(repo)
    kept_newest_tip = bool(tips) and whole == tips[0]
    if not kept_newest_tip:
        blocked.forget_bases(repo)
    repo.git.attempt("reflog", "expire", "--stale-fix", "--all")
    message = f"The git repo of {paths.tilde(repo.root)} was damaged, and has been repaired."
    return problem("repaired", message, "The notes are as they were. Unpushed history may be shorter.", whole)
