"""Find the git repo around a folder, without running git."""

import os

from acc_hooks.system import files


def ancestors(folder: str) -> list[str]:
    """List `folder` and every folder above it, nearest first."""
    found = [os.path.abspath(folder)]
    while os.path.dirname(found[-1]) != found[-1]:
        found.append(os.path.dirname(found[-1]))
    return found


def is_repo(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def git_root(folder: str) -> str | None:
    return next(filter(is_repo, ancestors(folder)), None)


class RepoFolders:
    """A checkout's own folder and git's. Outside git, `git_dir` and `common_dir` are ""."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.git_dir = self.common_dir = ""
        if is_repo(root):
            self.git_dir = os.path.join(root, ".git")
            pointer = files.read_text(self.git_dir)
            if pointer.startswith("gitdir:"):
                self.git_dir = os.path.normpath(os.path.join(root, pointer.removeprefix("gitdir:").strip()))
            common = files.read_text(os.path.join(self.git_dir, "commondir")).strip()
            self.common_dir = os.path.normpath(os.path.join(self.git_dir, common))

    @property
    def main_root(self) -> str:
        """The main checkout, which all of a repo's worktrees share."""
        return os.path.dirname(self.common_dir) if self.common_dir.endswith("/.git") else self.root

    @property
    def lasting_root(self) -> str:
        """Return where untracked files outlive a linked worktree: the main checkout, or a folder in a bare repo."""
        if self.git_dir == self.common_dir:
            return self.root
        if self.main_root != self.root:
            return self.main_root
        return os.path.join(self.common_dir, "acc", "local")
