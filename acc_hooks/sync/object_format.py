"""Convert a store between SHA-1 and SHA-256, since git cannot sync two repos that differ in that."""

from __future__ import annotations

import os
import shutil

from acc_hooks.base import files, paths
from acc_hooks.base.git import Git
from acc_hooks.base.hints import Problem
from acc_hooks.sync import blocked
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.state import problem

# These hold object ids. All else, such as hooks, keys and our own lock files, is carried over.
_REMADE = ("objects", "refs", "reftable", "packed-refs", "logs", "index", "shallow", "*HEAD", "config")
_KEPT = "before-conversion"


def can_convert(repo: Repo) -> bool:
    """Not a repo that other checkouts depend on."""
    is_plain = repo.git_dir == os.path.join(repo.top, ".git")
    return is_plain and not files.names_in(os.path.join(repo.git_dir, "worktrees"))


def convert(repo: Repo) -> Problem:
    """Build the same history under the other hash, and put it in place. The old repo is kept inside the new."""
    wanted = "sha1" if repo.object_format == "sha256" else "sha256"
    branch = repo.branch()
    new = os.path.join(repo.top, f"{files.TEMP_PREFIX}new-git")
    old = os.path.join(repo.top, f"{files.TEMP_PREFIX}old-git")
    shutil.rmtree(new, ignore_errors=True)
    ref_format = {"GIT_DEFAULT_REF_FORMAT": repo.config.get("extensions.refstorage", "files")}
    options = ("--quiet", "--bare", "--template=", f"--object-format={wanted}", f"--initial-branch={branch}")
    repo.git.output("init", *options, new, env=ref_format)
    git = Git(repo.top)
    git.env["GIT_DIR"] = new
    history = repo.git.output_bytes("fast-export", "--all", "--signed-tags=strip", "--reencode=no")
    git.output("fast-import", "--quiet", stdin=history)

    config = os.path.join(new, "config")
    shutil.copy2(os.path.join(repo.git_dir, "config"), config)
    repo.git.output("config", "--file", config, "core.repositoryformatversion", "1")
    repo.git.output("config", "--file", config, "extensions.objectformat", wanted)
    # Hard links, so that the lock that we hold stays the lock.
    ignore = shutil.ignore_patterns(*_REMADE)
    shutil.copytree(
        repo.git_dir, new, symlinks=True, ignore=ignore, copy_function=os.link, dirs_exist_ok=True
    )

    os.rename(repo.git_dir, old)
    os.rename(new, repo.git_dir)
    shutil.rmtree(repo.private_path(_KEPT), ignore_errors=True)
    os.rename(old, repo.private_path(_KEPT))
    blocked.forget_bases(repo)
    repo.git.output("reset", "--quiet")
    message = f"{paths.tilde(repo.root)} was converted to {wanted}, the hash that its remote uses."
    hint = f"The old repo, with any stashes, is {paths.tilde(repo.private_path(_KEPT))}."
    return problem("converted", message, hint)
