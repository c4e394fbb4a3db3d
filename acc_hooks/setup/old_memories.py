"""Find the per-project memory folders that Claude Code kept before it had one store."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from acc_hooks.base import files, limits, paths, remotes, scan
from acc_hooks.base.checkout import Checkout, ancestors
from acc_hooks.base.errors import AccError

_MOST_TRANSCRIPTS = 20


@dataclass
class OldMemory:
    """`project` is the folder that it was about, if known. A former store has the name "", and goes in the root."""

    folder: str
    name: str
    project: str = ""
    identity: str = ""

    def goes_by(self, wanted: str) -> bool:
        known = (self.name, os.path.basename(os.path.dirname(self.folder)), self.project, self.folder)
        is_repo = bool(self.identity) and remotes.same_repo(remotes.identity(wanted), self.identity)
        return is_repo or wanted.lower() in map(str.lower, known) or paths.absolute(wanted) in known


def _slug(path: str) -> str:
    return "".join(c if c.isascii() and c.isalnum() else "--" if c > "\uffff" else "-" for c in path)[:200]


def _working_folders(project_folder: str) -> Iterator[str]:
    names = [name for name in files.names_in(project_folder) if name.endswith(".jsonl")]
    for name in names[:_MOST_TRANSCRIPTS]:
        head = files.read_bytes(os.path.join(project_folder, name), limits.NOTE_BYTES) or b""
        for quoted in dict.fromkeys(re.findall(rb'(?<!\\)"cwd":\s*("(?:[^"\\]|\\.)+")', head)):
            try:
                yield json.loads(quoted)
            except ValueError:
                continue


def _project_of(project_folder: str) -> str:
    """The slug cannot be reversed, but it can confirm a folder that a transcript names.

    Sessions that began in a subfolder or a worktree keep their transcripts under a longer slug.
    """
    parent, slug = os.path.split(project_folder)
    longer = [os.path.join(parent, name) for name in files.names_in(parent) if name.startswith(f"{slug}-")]
    for folder in (project_folder, *longer):
        for worked_in in _working_folders(folder):
            for candidate in (*ancestors(worked_in), Checkout(worked_in).main_root):
                if _slug(candidate) == slug[:200]:
                    return candidate
    return next(_working_folders(project_folder), "")


def _described(folder: str) -> OldMemory:
    parent = os.path.dirname(folder)
    is_claudes = os.path.basename(folder) == "memory"
    project = _project_of(parent) if is_claudes else ""
    if not project:
        name = (
            os.path.basename(parent if is_claudes else folder).removeprefix(_slug(paths.home())).strip("-.")
        )
        return OldMemory(folder, name or "home")
    checkout = Checkout(project)
    # A project that is gone must not take the identity of a repo around it, such as the user's dotfiles.
    in_repo = (
        checkout.git_dir and os.path.isdir(project) and paths.relative(paths.home(), checkout.root) is None
    )
    if not in_repo:
        return OldMemory(folder, os.path.basename(project) or "root", project)
    return OldMemory(folder, checkout.name, project, next(iter(checkout.identities()), ""))


def find(folder: str) -> list[OldMemory]:
    """`folder` is a config folder, its `projects` folder, one project in that, or a folder of notes."""
    if not os.path.isdir(folder):
        raise AccError(f"{paths.tilde(folder)} is not a folder.", "Nothing was imported.")
    for holder in (os.path.join(folder, "projects"), folder):
        memories = (os.path.join(holder, name, "memory") for name in files.names_in(holder))
        if found := [memory for memory in memories if os.path.isdir(memory)]:
            break
    else:
        inner = os.path.join(folder, "memory")
        is_config = any(os.path.exists(os.path.join(folder, name)) for name in ("projects", "settings.json"))
        found = [inner] if os.path.isdir(inner) else [] if is_config else [folder]
    return [_described(memory) for memory in found if scan.stamps(memory)]
