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
_SLUG_CHARS = 200  # where Claude Code cuts a long one off
_WORKING_FOLDER = rb'(?<!\\)"cwd":\s*("(?:[^"\\]|\\.)+")'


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
    """Claude Code's name for a project's folder: `/home/me/my_app` gives `-home-me-my-app`."""
    slug = ""
    for char in path:
        if char.isascii() and char.isalnum():
            slug += char
        elif char > "\uffff":  # two characters to JavaScript
            slug += "--"
        else:
            slug += "-"
    return slug[:_SLUG_CHARS]


def _working_folders(project_folder: str) -> Iterator[str]:
    names = [name for name in files.names_in(project_folder) if name.endswith(".jsonl")]
    for name in names[:_MOST_TRANSCRIPTS]:
        head = files.read_bytes(os.path.join(project_folder, name), limits.NOTE_BYTES) or b""
        yield from _folders_in(head)


def _folders_in(transcript: bytes) -> Iterator[str]:
    for quoted in dict.fromkeys(re.findall(_WORKING_FOLDER, transcript)):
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
                if _slug(candidate) == slug[:_SLUG_CHARS]:
                    return candidate
    return next(_working_folders(project_folder), "")


def _described(folder: str) -> OldMemory:
    parent = os.path.dirname(folder)
    project = ""
    name = os.path.basename(folder)
    if name == "memory":  # Claude Code's layout: projects/SLUG/memory
        project = _project_of(parent)
        name = os.path.basename(parent)
    if not project:
        name = name.removeprefix(_slug(paths.home())).strip("-.")
        return OldMemory(folder, name or "home")
    checkout = Checkout(project)
    # A project that is gone must not take the identity of a repo around it, such as the user's dotfiles.
    in_repo = (
        checkout.git_dir and os.path.isdir(project) and paths.relative(paths.home(), checkout.root) is None
    )
    if not in_repo:
        return OldMemory(folder, os.path.basename(project) or "root", project)
    identity = next(iter(checkout.identities()), "")
    return OldMemory(folder=folder, name=checkout.name, project=project, identity=identity)


def _memory_folders(folder: str) -> list[str]:
    for holder in (os.path.join(folder, "projects"), folder):
        candidates = [os.path.join(holder, name, "memory") for name in files.names_in(holder)]
        found = [memory for memory in candidates if os.path.isdir(memory)]
        if found:
            return found
    inner = os.path.join(folder, "memory")
    if os.path.isdir(inner):
        return [inner]
    is_config = any(os.path.exists(os.path.join(folder, name)) for name in ("projects", "settings.json"))
    if is_config:
        return []
    return [folder]


def find(folder: str) -> list[OldMemory]:
    """`folder` is a config folder, its `projects` folder, one project in that, or a folder of notes."""
    if not os.path.isdir(folder):
        raise AccError(f"{paths.tilde(folder)} is not a folder.", "Nothing was imported.")
    return [_described(memory) for memory in _memory_folders(folder) if scan.stamps(memory)]


def known_projects(config_folder: str) -> dict[str, str]:
    """The projects that the host has worked in and that are still there, by the folder for each one's memory."""
    holder = os.path.join(config_folder, "projects")
    found = {}
    for name in files.names_in(holder):
        project = _project_of(os.path.join(holder, name))
        if os.path.isdir(project):
            main = Checkout(project).main_root  # the host keeps one memory for all of a repo's worktrees
            found[os.path.join(holder, _slug(main), "memory")] = main
    return found


def folder_of_session(config_folder: str, session: str) -> str:
    """Where a session worked, if its transcript is still there."""
    if not re.fullmatch(r"[\w-]+", session):
        return ""
    projects = os.path.join(config_folder, "projects")
    for name in files.names_in(projects):
        head = files.read_bytes(os.path.join(projects, name, f"{session}.jsonl"), limits.NOTE_BYTES) or b""
        for folder in _folders_in(head):
            return folder
    return ""
