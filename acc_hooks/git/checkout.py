"""The project around a folder."""

import os

from acc_hooks.git import cache, remotes
from acc_hooks.git.cache import KnownRemotes
from acc_hooks.git.repo_folders import RepoFolders, ancestors, git_root
from acc_hooks.system import paths


def _unversioned_root(folder: str) -> str:
    marks = (".agents/memory", ".acc/config", "AGENTS.md")
    below_home = [f for f in ancestors(folder) if paths.relative(paths.home(), f) is None]
    marked = [f for f in below_home if any(os.path.exists(os.path.join(f, mark)) for mark in marks)]
    return marked[-1] if marked else os.path.abspath(folder)


def _identities(urls: list[str]) -> list[str]:
    return list(dict.fromkeys(map(remotes.identity, urls)))


class Checkout(RepoFolders):
    """A project folder. Outside git, it is the outermost folder set up for agents, or the folder itself."""

    def __init__(self, folder: str) -> None:
        super().__init__(git_root(folder) or _unversioned_root(folder))
        self.folder = folder
        self._known: KnownRemotes | None = None

    @property
    def is_present(self) -> bool:
        return os.path.isdir(self.folder)

    @property
    def name(self) -> str:
        return os.path.basename(self.main_root)

    def branch(self) -> str:
        return cache.branch(self) if self.git_dir else ""

    def _remotes(self) -> KnownRemotes:
        if self._known is None:
            self._known = cache.remotes(self)
        return self._known

    @property
    def has_unknown_origin(self) -> bool:
        """Whether git is missing, or cannot read the repo."""
        return not self._remotes()["is_known"]

    def remote_urls(self) -> list[str]:
        """Return the remotes' URLs without credentials, `origin` first."""
        return self._remotes()["urls"]

    def current_identities(self) -> list[str]:
        return _identities(self.remote_urls())

    def former_identities(self) -> list[str]:
        """What this checkout's origin was before it moved."""
        return [
            each for each in _identities(self._remotes()["former"]) if each not in self.current_identities()
        ]

    @property
    def is_project(self) -> bool:
        """Tell whether this is a project. The home folder is not, even as a repo of dotfiles."""
        return paths.relative(paths.home(), self.main_root) is None

    def identities(self) -> list[str]:
        """List the project's identities. Its folder is one, so that it keeps its notes when it gets a remote."""
        found = _identities(self.remote_urls() + self._remotes()["former"])
        if self.is_project:
            found.append(remotes.of_folder(paths.tilde(os.path.realpath(self.main_root))))
        return found

    def remote_addresses(self) -> list[list[str]]:
        """The spellings of each remote, and of each former origin. A mirror on this machine is no spelling."""
        known = self._remotes()
        found = []
        former = [[url] for url in known["former"] if not remotes.is_local(url)]
        for spellings in known["each"] + former:
            hosted = [url for url in spellings if not remotes.is_local(url)]
            found.append(
                list(dict.fromkeys(remotes.address(url, self.main_root) for url in hosted or spellings))
            )
        return found

    def is_among(self, repos: str) -> bool:
        """Tell whether the project is one of `repos`, which are joined by spaces. None means any."""
        return not repos or remotes.is_among(repos.split(), self.identities())
