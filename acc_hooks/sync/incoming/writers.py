"""Which machine wrote the remote's side of a conflict."""

from acc_hooks.base import text
from acc_hooks.git.run import literal
from acc_hooks.sync.repo import Repo, machine_in
from acc_hooks.user import identity

_MOST_COMMITS = 20


class Writers:
    def __init__(self, repo: Repo, tip: str, path: str, base: str) -> None:
        self._old_lines = {"", *text.to_lines(base)}
        self._repo = repo
        self._path = path
        log = repo.git.query_z(
            "log", "-z", f"--max-count={_MOST_COMMITS}", "--format=%H%n%s%n%an", tip, "--", literal(path)
        )
        self._machines = {}  # by commit, newest first
        for entry in log:
            commit, subject, author = entry.split("\n")
            self._machines[commit] = machine_in(subject) or author
        self.last = next(iter(self._machines.values()), "another machine")

    def own_name(self) -> str:
        """Another machine may have this one's name. Then this one gets a longer one, for good."""
        if self.last == self._repo.machine:
            self._repo.machine = identity.distinguish(self._repo.settings)
        return self._repo.machine

    def of(self, wording: list[str]) -> str:
        """The machines whose commits brought the new ones among these lines."""
        writers = dict.fromkeys((line for line in wording if line not in self._old_lines), self.last)
        remaining = set(writers)
        for commit, machine in self._machines.items():
            version = self._repo.read_text(self._path, self._repo.tree(commit).get(self._path))
            remaining &= set(text.to_lines(version))
            if not remaining:
                break
            writers.update(dict.fromkeys(remaining, machine))
        return " and ".join(dict.fromkeys(writers.values())) or self.last
