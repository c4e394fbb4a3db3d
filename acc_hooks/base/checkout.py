"""The project around a folder, read from `.git` without running git."""

from __future__ import annotations

import os

from acc_hooks.base import files, paths, remotes


def ancestors(folder: str) -> list[str]:
    """`folder` and every folder above it, nearest first."""
    found = [os.path.abspath(folder)]
    while os.path.dirname(found[-1]) != found[-1]:
        found.append(os.path.dirname(found[-1]))
    return found


def is_repo(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def git_root(folder: str) -> str | None:
    return next(filter(is_repo, ancestors(folder)), None)


def _unversioned_root(folder: str) -> str:
    marks = (".agents/memory", ".acc/config", "AGENTS.md")
    below_home = [f for f in ancestors(folder) if paths.relative(paths.home(), f) is None]
    marked = [f for f in below_home if any(os.path.exists(os.path.join(f, mark)) for mark in marks)]
    return marked[-1] if marked else os.path.abspath(folder)


def _text_in(git_dir: str, name: str) -> str:
    if not git_dir:
        return ""
    return files.read_text(os.path.join(git_dir, name))


class Checkout:
    """A project folder. Outside git, it is the outermost folder set up for agents, or the folder itself."""

    def __init__(self, folder: str) -> None:
        root = git_root(folder)
        self.folder = folder
        self.root = root or _unversioned_root(folder)
        self.git_dir = self.common_dir = ""
        self._identities: list[str] | None = None
        if root:
            self.git_dir = os.path.join(root, ".git")
            pointer = files.read_text(self.git_dir)
            if pointer.startswith("gitdir:"):
                self.git_dir = os.path.normpath(os.path.join(root, pointer.removeprefix("gitdir:").strip()))
            common = files.read_text(os.path.join(self.git_dir, "commondir")).strip()
            self.common_dir = os.path.normpath(os.path.join(self.git_dir, common))

    @property
    def is_present(self) -> bool:
        return os.path.isdir(self.folder)

    @property
    def main_root(self) -> str:
        """The main checkout, which all of a repo's worktrees share."""
        return os.path.dirname(self.common_dir) if self.common_dir.endswith("/.git") else self.root

    @property
    def name(self) -> str:
        return os.path.basename(self.main_root)

    def branch(self) -> str:
        head = _text_in(self.git_dir, "HEAD").strip()
        return head.partition("refs/heads/")[2]

    def remote_urls(self) -> list[str]:
        """Without credentials, and `origin` first."""
        urls: dict[str, str] = {}
        section = ""
        config = _text_in(self.common_dir, "config")
        for line in config.split("\n"):
            key, _, value = line.strip().partition("=")
            if key.startswith("["):
                section = key.lower()
            elif section.startswith("[remote ") and key.strip().lower() == "url":
                urls.setdefault(section, remotes.without_credentials(value.strip().strip('"')))
        return [urls[section] for section in sorted(urls, key=lambda name: '"origin"' not in name)]

    def identities(self) -> list[str]:
        if self._identities is None:
            self._identities = [remotes.identity(url) for url in self.remote_urls()]
        return self._identities

    def is_among(self, repos: str) -> bool:
        """`repos` are identities joined by spaces. None means any."""
        if not repos:
            return True
        for wanted in repos.split():
            if any(remotes.same_repo(wanted, actual) for actual in self.identities()):
                return True
        return False
