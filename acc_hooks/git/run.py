"""The one place that runs git."""

import os
import subprocess
import time
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.git import remotes
from acc_hooks.system import paths, processes

OLDEST_VERSION = (2, 34)
_LEAST_SECONDS = 0.05
_LOCAL_SECONDS = 120
# These would aim git at another repo, or stamp our commits with another's author. GitPython cannot
# unset a variable for one call, so they leave the process. Ssh and config variables stay.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_CONFIG"),
    *("GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"),
    *("GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_LITERAL_PATHSPECS"),
)
_SETTINGS = (
    *("gc.auto=0", "maintenance.auto=false"),  # automatic clean-up would outlive our lock
    *("core.fsmonitor=false", "core.quotePath=false", "core.splitIndex=false", "core.safecrlf=false"),
    *("color.ui=false", "log.showSignature=false", "diff.relative=false"),
    *("i18n.logOutputEncoding=UTF-8", "i18n.commitEncoding=UTF-8"),
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}


def _runner(folder: str | None = None) -> Any:
    """Return GitPython's wrapper of the git command. The package is slow to load, so that waits for the first call."""
    for name in _INHERITED:
        os.environ.pop(name, None)
    os.environ["PATH"] = processes.search_path()
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # else the import fails when git is missing
    try:
        import git
    except ImportError:  # as it tries `git version`
        raise AccError("git does not work here.", "Install git 2.34 or newer. Notes stay on disk.") from None
    return git.Git(folder)


def _start(words: list[str], env: dict[str, str], *, has_input: bool, terminal: bool) -> Any:
    """Start git, and leave the waiting to us: GitPython's own timeout is a SIGKILL, which leaves lock files behind."""
    runner = _runner()
    from git import GitCommandNotFound

    stdin = subprocess.PIPE if has_input else None
    try:
        return runner.execute(words, as_process=True, istream=stdin, env=env, start_new_session=not terminal)
    except GitCommandNotFound:
        raise AccError("git is not on the PATH.", "Install git 2.34 or newer. Notes stay on disk.") from None


class GitError(AccError):
    def __init__(self, command: str, folder: str, output: str) -> None:
        super().__init__(f"git {command} failed in {paths.tilde(folder)}: {short_error(output)}")
        self.output = output


class Result(NamedTuple):
    status: int
    out: bytes
    err: str


TIMED_OUT = Result(-1, b"", "timed out")


def short_error(output: str) -> str:
    lines = [line for line in output.splitlines() if line.strip() and not line.startswith("hint:")]
    return text.printable(text.one_line(" ".join(lines), 300))


def literal(path: str) -> str:
    """A pathspec in which no character is special."""
    return f":(literal){path}" if path else "."


def settings_as_variables(settings: dict[str, str]) -> dict[str, str]:
    """Settings for git's environment, after any that the user has there. Unlike `-c`, a key may hold a `=`."""
    inherited = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(inherited) if inherited.isdigit() else 0
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings.items(), first):
        variables[f"GIT_CONFIG_KEY_{number}"] = key
        variables[f"GIT_CONFIG_VALUE_{number}"] = value
    return variables


def filters_off(names: Iterable[str]) -> dict[str, str]:
    """The settings under which git runs none of these filters."""
    settings = {}
    for name in names:
        for part in ("clean", "smudge", "process"):
            settings[f"filter.{name}.{part}"] = ""
        settings[f"filter.{name}.required"] = "false"
    return settings


class Object(NamedTuple):
    id: str
    kind: str
    data: bytes


class Git:
    """Runs git in a store's own repo, whose settings and hooks are the user's. A project gets `ProjectGit`."""

    def __init__(self, folder: str, *, terminal: bool = False) -> None:
        """With `terminal`, ssh and git may ask the user for a passphrase."""
        self.folder = folder
        self.terminal = terminal
        self.own_excludes: str | None = None  # the file that the repo's own `core.excludesFile` names
        self._reader: Any = None
        self.env = {
            "GIT_OPTIONAL_LOCKS": "0",  # a question must not take a lock
            "GIT_NO_REPLACE_OBJECTS": "1",  # we must see the objects that a push would send
        }

    def _prepared(self, args: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
        """The arguments and variables that a call really gets."""
        return list(args), self.env

    def attempt(
        self,
        *args: str,
        stdin: bytes | None = None,
        env: dict[str, str] | None = None,
        deadline: float | None = None,
        keep_waiting: Callable[[bytes], bool] | None = None,
    ) -> Result:
        """Run git, whatever its exit status. `deadline` is on the monotonic clock.

        Past the deadline, `keep_waiting` is shown git's messages so far, again and again until it says no.
        """
        words, variables = self._prepared(args)
        settings = []
        for setting in _SETTINGS:
            settings += ["-c", setting]
        variables = variables | (env or {})
        if not self.terminal:
            variables = _NO_PROMPTS | variables
        command = ["git", "-C", self.folder, *settings, *words]
        started = _start(command, variables, has_input=stdin is not None, terminal=self.terminal)
        seconds: float = _LOCAL_SECONDS
        if deadline is not None:
            seconds = max(deadline - time.monotonic(), _LEAST_SECONDS)
        output = processes.finish(started.proc, stdin, seconds, keep_waiting)
        if output is None:
            return TIMED_OUT
        errors = remotes.without_credentials(output[1].decode("utf-8", "replace"))
        return Result(started.proc.returncode, output[0], errors)

    def output_bytes(
        self, *args: str, stdin: bytes | None = None, env: dict[str, str] | None = None
    ) -> bytes:
        done = self.attempt(*args, stdin=stdin, env=env)
        if done.status:
            raise GitError(args[0], self.folder, done.err)
        return done.out

    def output(self, *args: str, stdin: bytes | None = None, env: dict[str, str] | None = None) -> str:
        return os.fsdecode(self.output_bytes(*args, stdin=stdin, env=env)).removesuffix("\n")

    def query(self, *args: str) -> str:
        """The answer to a question, or "" where git answers no with exit status 1."""
        done = self.attempt(*args)
        if done.status not in (0, 1):
            raise GitError(args[0], self.folder, done.err)
        return os.fsdecode(done.out).removesuffix("\n")

    def query_z(self, *args: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return [name for name in self.query(*args).split("\0") if name]

    def find(self, name: str) -> Object | None:
        """Read an object by its id or any revision, through one git process that keeps running.

        GitPython's `get_object_data` does the same, but refuses SHA-256 ids.
        """
        if self._reader is None:
            runner = _runner(self.folder)
            self._reader = runner.cat_file(batch=True, istream=subprocess.PIPE, as_process=True, env=self.env)
        self._reader.stdin.write(os.fsencode(name.replace("\n", " ")) + b"\n")
        self._reader.stdin.flush()
        header = self._reader.stdout.readline().split()  # "ID KIND SIZE", or "NAME missing"
        if header and not header[-1].isdigit():
            return None
        data = self._reader.stdout.read(int(header[-1]) + 1) if header else b""
        if not header or len(data) <= int(header[-1]):  # git has met a damaged object, and ended
            self._reader = None
            raise GitError("cat-file", self.folder, f"{name} cannot be read")
        return Object(header[0].decode(), header[1].decode(), data[:-1])

    def need(self, name: str) -> Object:
        found = self.find(name)
        if found is None:
            raise GitError("cat-file", self.folder, f"the object {name} is missing")
        return found

    def commit_id(self, name: str) -> str:
        found = self.find(f"{name}^{{commit}}") if name else None
        return found.id if found else ""

    def version(self) -> tuple[int, ...]:
        return tuple(int(part) for part in self.output("version").split()[2].split(".")[:2])

    def project_files(self) -> list[str]:
        """Tracked files, and untracked ones that are not ignored."""
        return sorted(set(self.query_z("ls-files", "-z", "--cached", "--others", "--exclude-standard")))

    def ignored_among(self, wanted: Collection[str]) -> set[str]:
        """The paths that the repo's own rules ignore. A global rule such as `build/` is meant for code."""
        if not wanted:
            return set()
        if self.own_excludes is None:
            found = self.attempt("config", "--local", "--path", "core.excludesFile")
            self.own_excludes = os.fsdecode(found.out).strip()
        env = settings_as_variables({"core.excludesFile": self.own_excludes or os.devnull})
        listing = os.fsencode("".join(f"./{path}\0" for path in wanted))
        done = self.attempt("check-ignore", "-z", "--no-index", "--stdin", stdin=listing, env=env)
        met_a_linked_folder = done.status not in (0, 1)
        if met_a_linked_folder and len(wanted) > 1:
            return {path for path in wanted if self.ignored_among([path])}
        return {name.removeprefix("./") for name in os.fsdecode(done.out).split("\0") if name}

    def uncommitted(self) -> list[str]:
        """The tracked files under this folder that differ from the last commit."""
        prefix = os.fsdecode(self.attempt("rev-parse", "--show-prefix").out).removesuffix("\n")
        done = self.attempt("status", "-z", "--porcelain", "--no-renames", "--untracked-files=no", "--", ".")
        rows = os.fsdecode(done.out).split("\0")[:-1]
        return [row[len("XY ") :].removeprefix(prefix) for row in rows]

    def last_changed(self, revision: str = "HEAD", deadline: float | None = None) -> dict[str, int]:
        """Return, for each file under this folder, the time of the last commit that changed it."""
        options = ("-z", "--relative", "--no-renames", "--name-only", "--format=%x01%at")
        log = self.attempt("log", *options, revision, "--", ".", deadline=deadline)
        times: dict[str, int] = {}
        for commit in os.fsdecode(log.out).split("\x01")[1:]:
            when, *names = commit.split("\0")
            for name in names:
                times.setdefault(name.lstrip("\n"), int(when))
        return times
