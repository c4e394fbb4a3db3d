"""Git's conversions between a file and its blob: line ends, and filters such as git-crypt's.

Git stores a file as it is when its filter is missing or fails. We never do.
"""

import os
import posixpath
import re
from collections.abc import Iterable

from acc_hooks import secrets
from acc_hooks.git.run import Git, GitError, filters_off, settings_as_variables, short_error
from acc_hooks.sync.errors import FilterFailed

RULES_FILE = ".gitattributes"
_ENCODING = "working-tree-encoding"
_CONVERTING = {"filter", "text", "crlf", "eol", "ident", _ENCODING}
_NO_NAME = ("", "set", "unset")

Attributes = dict[str, str]


def is_rules_file(path: str) -> bool:
    return posixpath.basename(path) == RULES_FILE


def filter_in(attributes: Attributes) -> str:
    name = attributes.get("filter", "")
    if name in _NO_NAME:
        return ""
    return name


def attributes_of(git: Git, paths: Iterable[str], index_file: str = "") -> dict[str, Attributes]:
    """Look up git's attributes, by the rules on disk or by those in `index_file`."""
    found: dict[str, Attributes] = {path: {} for path in paths}
    # Git gives up on the whole list at a path that leads out of the repo.
    listing = "".join(f"{path}\0" for path in found if ".." not in path.split("/"))
    options = ["-z", "--all", "--stdin"]
    env = {}
    if index_file:
        options.append("--cached")
        env["GIT_INDEX_FILE"] = index_file
    fields = git.output("check-attr", *options, stdin=os.fsencode(listing), env=env).split("\0")
    # Three fields for each attribute, and an empty one after the last.
    for path, name, value in zip(fields[0::3], fields[1::3], fields[2::3], strict=False):
        found[path][name] = value
    return found


class Filters:
    def __init__(self, git: Git, config: dict[str, str]) -> None:
        self._git = git
        self._config = config
        self._expected: set[str] = set()
        self._attributes: dict[str, Attributes] = {}

    def expect(self, paths: Iterable[str]) -> None:
        """Announce paths that may be asked about, so that one git call can look them all up."""
        self._expected.update(paths)

    def rules_changed(self) -> None:
        self._attributes.clear()

    def _of(self, path: str) -> Attributes:
        if path not in self._attributes:
            unknown = (self._expected | {path}) - self._attributes.keys()
            self._attributes.update(attributes_of(self._git, unknown))
        return self._attributes[path]

    def name_of(self, path: str) -> str:
        """The filter that covers a path, or ""."""
        return filter_in(self._of(path))

    def converts(self, path: str) -> bool:
        changes_line_ends = self._config.get("core.autocrlf", "false") != "false"
        return changes_line_ends or not _CONVERTING.isdisjoint(self._of(path))

    def may_fail(self, path: str) -> bool:
        return bool(self.name_of(path)) or _ENCODING in self._of(path)

    def bypass(self) -> None:
        """Turn off a broken filter, at which git would stop even to compare files. `store` and `load` still use it."""
        keys = [key.removeprefix("filter.") for key in self._config if key.startswith("filter.")]
        names = set()
        for key in keys:
            name, _, _ = key.rpartition(".")  # "git-crypt.smudge" names "git-crypt"
            names.add(name)
        self._git.env.update(settings_as_variables(filters_off(names)))

    def store(self, path: str, data: bytes, *, write: bool = True) -> str:
        """The id of the blob for a file's content."""
        options = ["--stdin", f"--path={path}"]
        if write:
            options.append("-w")
        return self._run(path, "clean", ["hash-object", *options], data).decode().strip()

    def load(self, path: str, blob_id: str) -> bytes:
        """A blob as a file's content."""
        return self._run(path, "smudge", ["cat-file", "--filters", f"--path={path}", blob_id], None)

    def _command(self, name: str, direction: str) -> str:
        process = self._config.get(f"filter.{name}.process")
        return process or self._config.get(f"filter.{name}.{direction}", "")

    def _run(self, path: str, direction: str, words: list[str], stdin: bytes | None) -> bytes:
        name = self.name_of(path)
        if not name:
            return self._run_without_filter(path, words, stdin)
        if not self._command(name, "clean") and not self._command(name, "smudge"):
            hint = (
                "Set it up in the store, then run `acc-sync`. For git-crypt that is `git-crypt unlock`, "
                "with any changed files moved aside meanwhile."
            )
            raise FilterFailed(f"the filter {name} is not set up here", hint, is_set_up=False)
        command = self._command(name, direction)
        required = settings_as_variables({f"filter.{name}.required": str(bool(command))})
        done = self._git.attempt(*words, stdin=stdin, env=required)
        lacks_a_program = "not found" in done.err  # a pipeline hides that from its exit status
        if not done.status and not lacks_a_program:
            return done.out
        if "filter" not in done.err and not lacks_a_program:
            raise GitError(words[0], self._git.folder, done.err)
        self.bypass()
        without_gits_words = re.sub(r"(?m)^(error|fatal): .*", "", done.err)
        said = short_error(without_gits_words) or "no reason given"
        reason = secrets.redacted(f"the filter {name} failed to run `{command}` ({said})")
        hint = "Install that program, or give it the right key. Then run `acc-sync`."
        raise FilterFailed(reason, hint, is_set_up=True)

    def _run_without_filter(self, path: str, words: list[str], stdin: bytes | None) -> bytes:
        done = self._git.attempt(*words, stdin=stdin)
        encoding = self._of(path).get(_ENCODING)
        if encoding and re.search(r"encode|BOM", done.err):
            hint = f"Save it as {encoding}, or change that rule in {RULES_FILE}."
            raise FilterFailed(f"it is not in the encoding {encoding}", hint, is_set_up=True)
        if done.status:
            raise GitError(words[0], self._git.folder, done.err)
        return done.out
