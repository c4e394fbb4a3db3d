"""The one way to run git on a user's project. Nothing that the project holds can make it run a program.

Left to itself, git takes any folder with `HEAD`, `objects/` and `refs/` for a repo, and runs what the
`config` there names. A project can track such a folder, but never one called `.git`. So the repo is always
named outright. An unpacked archive can bring a real `.git`, so the settings that name programs are off too.
"""

import os
import time

from acc_hooks.git import remotes
from acc_hooks.git.repo_folders import git_root
from acc_hooks.git.run import Git, GitError, filters_off, literal, settings_as_variables

__all__ = ["ProjectGit", "literal"]

_NO_DIFF_PROGRAMS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
# The commands that may be run, all of which only read, with the options that keep each from starting another.
_QUESTIONS = {
    "cat-file": (),
    "check-attr": (),
    "check-ignore": (),
    "config": (),
    "diff": _NO_DIFF_PROGRAMS,
    "log": _NO_DIFF_PROGRAMS,
    "ls-files": (),
    "remote": ("get-url",),
    "rev-parse": (),
    "branch": ("--show-current",),
    "status": ("--ignore-submodules=all",),
}
_READS_THE_WORK_TREE = ("diff", "status")
_MOST_DELETIONS = 2000  # commits
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "diff.autoRefreshIndex": "false",  # writing the index would fire a hook
}


def _spellings(written: str, meant: str) -> list[str]:
    """List the URLs that name a remote. `meant`, after `insteadOf`, leads unless it is a mirror on this machine."""
    both = [written, meant] if meant.startswith(("/", ".", "file:")) else [meant, written]
    return list(dict.fromkeys(map(remotes.without_credentials, both)))


class ProjectGit(Git):
    """Questions about the checkout that holds `folder`. Outside a checkout, each of them fails."""

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        root = git_root(os.path.realpath(folder)) or os.path.realpath(folder)
        self.env["GIT_DIR"] = os.path.join(root, ".git")
        self.env["GIT_WORK_TREE"] = root
        self.env["GIT_ALLOW_PROTOCOL"] = ""  # a partial clone would fetch a missing object
        self.env.update(settings_as_variables(_SETTINGS))

    def _prepared(self, args: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
        command, *arguments = args
        words = [command, *_QUESTIONS[command], *arguments]
        if command not in _READS_THE_WORK_TREE:
            return words, self.env
        settings = _SETTINGS | filters_off(self._filter_names())
        return words, self.env | settings_as_variables(settings)

    def _filter_names(self) -> set[str]:
        listing = self.attempt("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        keys = os.fsdecode(listing.out).split("\0")[:-1]
        return {key.removeprefix("filter.").rpartition(".")[0] for key in keys}

    def _answer(self, *args: str, deadline: float) -> str:
        done = self.attempt(*args, deadline=deadline)
        if done.status:
            raise GitError(args[0], self.folder, done.err)
        return os.fsdecode(done.out).removesuffix("\n")

    def branch(self, deadline: float) -> str:
        return self._answer("branch", deadline=deadline)

    def remotes(self, deadline: float) -> tuple[dict[str, list[str]], list[str]]:
        """The spellings of each remote's URL, with `origin` first, and the config files that were read."""
        # `config` would pass over a repo that it rejects.
        self._answer("rev-parse", "--git-dir", deadline=deadline)
        fields = self._answer("config", "-z", "--list", "--show-origin", deadline=deadline).split("\0")
        config_files = {source.removeprefix("file:") for source in fields[::2] if source.startswith("file:")}
        written: dict[str, str] = {}
        further = []  # a remote may have several URLs
        has_aliases = False
        for source, setting in zip(fields[::2], fields[1::2], strict=False):
            key, _, value = setting.partition("\n")
            # Git does not name a file that is empty or missing.
            if key.startswith(("include.", "includeif.")):
                including_folder = os.path.dirname(source.removeprefix("file:"))
                config_files.add(os.path.join(including_folder, os.path.expanduser(value)))
            has_aliases = has_aliases or key.endswith(".insteadof")
            if key.startswith("remote.") and key.endswith(".url"):
                written.setdefault(key.removeprefix("remote.").removesuffix(".url"), value)
            if key.startswith("remote.") and key.endswith((".url", ".pushurl")):
                further.append(value)
        urls = {}
        for name in sorted(written, key=lambda name: name != "origin"):
            meant = written[name]
            if has_aliases:
                meant = self._answer("remote", "--", name, deadline=deadline)
            urls[name] = _spellings(written[name], meant)
        for url in further:
            is_stand_in = remotes.is_local(url) and "/" not in url  # such as `pushurl = no_push`
            if url not in written.values() and not is_stand_in:
                urls[url] = [remotes.without_credentials(url)]
        return urls, [os.path.join(self.folder, file) for file in sorted(config_files)]

    def files_past_and_present(self, deadline: float) -> set[bytes]:
        """The tracked files, and those that recent commits have deleted."""
        tracked = self.attempt("ls-files", "-z", deadline=deadline)
        options = ("-z", "--format=", "--name-only", "--no-renames", "--diff-filter=D", f"-{_MOST_DELETIONS}")
        # `git rm` takes a file off the first list before any commit has deleted it.
        staged = self.attempt("diff", "--cached", *options[:-1], deadline=deadline)
        deleted = self.attempt("log", *options, deadline=deadline)
        names = b"\0".join([tracked.out, staged.out, deleted.out]).split(b"\0")
        return {name.lstrip(b"\n") for name in names} - {b""}

    def is_untracked(self, name: str) -> bool:
        """Whether git is sure that it does not track this file, in any letter case."""
        listing = self.attempt("ls-files", "--", f":(icase,literal){name}")
        return listing.status == 0 and not listing.out

    def last_changed_among(self, wanted: list[str], deadline: float) -> dict[str, float]:
        """Return when each file was last committed, or now if it has changed since. Unknown files are left out."""
        pathspecs = [f":(literal){path}" for path in wanted]
        status = self.attempt(
            "status", "--porcelain", "-z", "--no-renames", "--", *pathspecs, deadline=deadline
        )
        changed = {entry[len("XY ") :] for entry in os.fsdecode(status.out).split("\0")}
        times = dict.fromkeys(changed.intersection(wanted), time.time())
        for path, pathspec in zip(wanted, pathspecs, strict=True):
            if path in times or time.monotonic() > deadline:
                continue
            log = self.attempt("log", "-1", "--format=%at %P", "--", pathspec, deadline=deadline)
            when, _, parents = log.out.decode("ascii", "replace").strip().partition(" ")
            # A shallow clone's first commit seems to add every file.
            is_cut_off = not parents and self._is_shallow(deadline)
            if when.isdigit() and not is_cut_off:
                times[path] = int(when)
        return times

    def _is_shallow(self, deadline: float) -> bool:
        return self.attempt("rev-parse", "--is-shallow-repository", deadline=deadline).out.strip() == b"true"
