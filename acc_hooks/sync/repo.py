"""A store's git repo: whether we may sync it, and its trees and blobs."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import tempfile
from collections.abc import Iterable
from typing import NamedTuple

from acc_hooks.base import config, encoding, files, identity, paths, scan, synced_folders
from acc_hooks.base.checkout import git_root, is_repo
from acc_hooks.base.errors import AccError
from acc_hooks.base.git import Git, GitError, literal
from acc_hooks.base.hints import Settings
from acc_hooks.notes import index
from acc_hooks.stores import project_layout
from acc_hooks.sync import state
from acc_hooks.sync.errors import FilterFailed, Stopped
from acc_hooks.sync.filters import Filters

# Git's file modes.
FILE = "100644"
EXECUTABLE = "100755"
SYMLINK = "120000"
SUBMODULE = "160000"
_SHA1_DIGITS = 40
_SHA256_DIGITS = 64
# What a repo that is kept for the notes may hold beside them.
KEEPERS_FILES = r"(?i)(readme|licen[cs]e|copying)(\.\w+)?|\.git[a-z-]+|\.git(hooks|hub)/.*|[^.].*\.(ba|z)?sh"
_SHORT_ID_CHARS = 8


class Blob(NamedTuple):
    mode: str
    id: str


Tree = dict[str, Blob]


def blob_or_none(mode: str, blob_id: str) -> Blob | None:
    if not mode.strip("0"):  # git gives a missing file the mode 000000
        return None
    return Blob(mode, blob_id)


def differing(first: Tree, second: Tree) -> list[str]:
    return sorted({path for path, _ in first.items() ^ second.items()})


def refuse_second_syncer(root: str) -> None:
    program = synced_folders.syncer_of(root)
    if program:
        raise Stopped(
            "foreign-repo",
            f"{paths.tilde(root)} is synced by {program}, which would damage a git repo, so none is made there.",
            f"Use a folder that it does not sync. `acc install --store {paths.for_shell(paths.data('memory'))}` "
            "moves the personal store to one.",
        )


def create(root: str) -> None:
    holds_home = paths.relative(paths.home(), root) is not None
    if holds_home or project_layout.is_code_project(root):
        message = f"{paths.tilde(root)} holds your home folder or a code project, so it cannot be a store."
        raise Stopped("foreign-repo", message, "Give the notes a folder of their own.")
    refuse_second_syncer(root)
    os.makedirs(root, exist_ok=True)
    git = Git(root)
    git.output("init", "--quiet", "--initial-branch", git.query("config", "init.defaultBranch") or "main")
    url = state.load(root)["remote"]
    if url:  # the store was here before, and has lost its .git
        git.output("remote", "add", "--", "origin", url)
    for name in state.KEPT_RULES:
        rules = files.read_bytes(state.folder(root, name))
        if rules:
            files.write(os.path.join(root, ".git", "info", name), rules)


def recreate_folder(root: str) -> None:
    """A store that is a folder of its repo can be deleted while git still has all its notes."""
    if os.path.lexists(root):
        return
    top = git_root(root)
    if top and Git(top).attempt("ls-tree", "HEAD", "--", os.path.relpath(root, top)).out:
        os.makedirs(root)


class Repo:
    """Paths are from the top of the repo. `prefix` is the store's folder in it, usually ""."""

    def __init__(self, root: str, settings: Settings | None = None, *, terminal: bool = False) -> None:
        self.root = root
        self.settings = settings or config.defaults()
        if not os.path.isdir(root):
            named = config.store_at(self.settings, root)
            setup = f"acc store add {named[0]}" if named else "acc install"
            raise Stopped("missing", f"The store {paths.tilde(root)} does not exist.", f"Run `{setup}`.")
        questions = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
        found = Git(root).attempt("rev-parse", "--path-format=absolute", *questions)
        if found.status:
            raise _unusable(root, found.err)
        answers = os.fsdecode(found.out).split("\n")
        self.top, self.git_dir, self.common_dir, self.prefix = answers[: len(questions)]
        self.git = Git(self.top, terminal=terminal)
        self.machine = identity.machine(self.settings)
        self.config: dict[str, str] = {}
        for item in self.git.query_z("config", "-z", "--list"):
            key, _, value = item.partition("\n")
            self.config[key] = value
        self._trees: dict[str, Tree] = {"": {}}
        self.filters = Filters(self.git, self.config)
        self._stored: dict[str, bytes] = {}
        self._loaded: dict[str, bytes] = {}
        self._set_identity()

    def reopened(self) -> Repo:
        """The same repo, with nothing remembered about it."""
        return Repo(self.root, self.settings, terminal=self.git.terminal)

    @property
    def is_linked_worktree(self) -> bool:
        return self.git_dir != self.common_dir

    @property
    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self.common_dir, "shallow"))

    @property
    def is_confirmed(self) -> bool:
        """Whether the user has said that this repo may be synced, whatever else it holds."""
        return self.settings["store.confirmed_repo"] == paths.tilde(self.top)

    @property
    def object_format(self) -> str:
        return self.config.get("extensions.objectformat", "sha1")

    def hook(self, name: str) -> str:
        """The file of one of the repo's git hooks, or the setting that defines it; "" if it has none."""
        for key, event in self.config.items():
            if key.startswith("hook.") and key.endswith(".event") and event == name:
                return f"{key.removesuffix('.event')}.command"
        file = self.worktree_path(self.git.output("rev-parse", "--git-path", f"hooks/{name}"))
        if not os.access(file, os.X_OK):
            return ""
        return file

    def _set_identity(self) -> None:
        for role in ("author", "committer"):
            self.git.env[f"GIT_{role.upper()}_NAME"] = identity.name(role, self.config)
            self.git.env[f"GIT_{role.upper()}_EMAIL"] = identity.email(role, self.config, self.machine)

    def is_foreign(self) -> bool:
        """Whether the store is a folder in a repo that is kept for something else."""
        if self.is_confirmed:
            return False
        if paths.relative(paths.home(), self.top) is not None:
            return True
        if not self.prefix:
            # Asked only before the first sync, so that no later file can stop a store from syncing.
            return not os.path.isdir(self.private_path()) and project_layout.is_code_project(self.top)
        outside = f":(exclude,literal){self.prefix}"
        others = self.git.query_z(
            "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", outside
        )
        return any(not re.fullmatch(KEEPERS_FILES, path) and not is_litter(path) for path in others)

    def refuse_if_foreign(self) -> None:
        if self.is_foreign():
            where = "a repo that"
            if self.prefix:
                where = f"inside the repo {paths.tilde(self.top)}, which"
            raise Stopped(
                "foreign-repo",
                f"{paths.tilde(self.root)} is {where} holds other things, so nothing is committed or pushed there.",
                "Move the notes out of that repo and run `acc install --store NEW_FOLDER`. "
                "If the repo is kept for the notes, run `acc install --confirm-repo`.",
            )

    def private_path(self, *parts: str) -> str:
        """A path for our own files, outside the work tree."""
        return os.path.join(self.git_dir, "acc", *parts)

    def worktree_path(self, path: str) -> str:
        return os.path.join(self.top, path)

    def in_store(self, path: str) -> str:
        return path.removeprefix(self.prefix)

    @property
    def pathspec(self) -> str:
        return literal(self.prefix)

    def head(self) -> str:
        """The current commit, or "" before the first."""
        return self.git.commit_id("HEAD")

    def branch(self) -> str:
        """The current branch, or "" when HEAD is detached."""
        return self.git.query("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")

    def merge_base(self, commit: str, *others: str) -> str:
        """The newest ancestor of `commit` that any of the others has."""
        known = [other for other in others if other]
        if not known:
            return ""
        if not commit or commit in known:
            return commit
        return self.git.query("merge-base", commit, *known)

    def tree(self, commit: str) -> Tree:
        if commit not in self._trees:
            tree = {}
            for row in self.git.query_z("ls-tree", "-r", "-z", commit):
                about, path = row.split("\t", 1)
                mode, _kind, blob_id = about.split(" ")
                tree[path] = Blob(mode, blob_id)
            self._trees[commit] = tree
            self.filters.expect(tree)
        return self._trees[commit]

    def preload(self, blobs: Iterable[Blob | None]) -> None:
        """Read many blobs with one process."""
        wanted = {blob.id for blob in blobs if blob and blob.mode != SUBMODULE} - self._stored.keys()
        if not wanted:
            return
        output = self.git.output_bytes("cat-file", "--batch", stdin="\n".join(wanted).encode() + b"\n")
        # Each answer is "ID blob SIZE\nCONTENT\n", or "ID missing\n".
        at = 0
        for _ in wanted:
            start = output.index(b"\n", at) + 1
            blob_id, kind, *size = output[at:start].decode().split()
            if kind != "blob":
                raise GitError("cat-file", self.top, f"the object {blob_id} is {kind}")
            end = start + int(size[0])
            self._stored[blob_id] = output[start:end]
            at = end + 1

    def stored(self, blob: Blob | None) -> bytes | None:
        """A blob as git stores it, and as a push would send it."""
        if blob is None or blob.mode == SUBMODULE:
            return None
        self.preload([blob])
        return self._stored[blob.id]

    def read(self, path: str, blob: Blob | None) -> bytes | None:
        """A blob as it would stand in the work tree. Raises FilterFailed."""
        if blob is None or blob.mode == SUBMODULE:
            return None
        if blob.id not in self._loaded:
            if blob.mode != SYMLINK and self.filters.converts(path):
                self._loaded[blob.id] = self.filters.load(path, blob.id)
            else:
                self._loaded[blob.id] = self.stored(blob) or b""
        return self._loaded[blob.id]

    def contents(self, tree: Tree) -> dict[str, bytes]:
        """The files of a tree, less those whose filter cannot be run."""
        self.preload(tree.values())
        found = {}
        for path, blob in tree.items():
            with contextlib.suppress(FilterFailed):
                found[path] = self.read(path, blob) or b""
        return found

    def read_text(self, path: str, blob: Blob | None) -> str:
        """Empty if there is no blob, or its filter cannot be run."""
        if blob is None:
            return ""
        return encoding.editable(self.contents({path: blob}).get(path, b""))

    def blob_id(self, path: str, data: bytes) -> str:
        """The id that a file's content would get. Nothing is stored."""
        if self.filters.converts(path):
            return self.filters.store(path, data, write=False)
        return hashlib.new(self.object_format, b"blob %d\0%b" % (len(data), data)).hexdigest()

    def write(self, contents: dict[str, tuple[str, bytes]]) -> Tree:
        """Store exactly these bytes, given with their mode by path, whatever the files hold by now."""
        ids: dict[str, str] = {}
        for path, (mode, data) in contents.items():
            if mode != SYMLINK and self.filters.converts(path):
                ids[path] = self.filters.store(path, data)
        plain = {path: data for path, (_, data) in contents.items() if path not in ids}
        if plain:
            with tempfile.TemporaryDirectory(prefix=files.TEMP_PREFIX, dir=self.private_path()) as folder:
                staged = [files.stage(folder, data, durable=False) for data in plain.values()]
                listing = os.fsencode("\n".join(staged))
                output = self.git.output("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing)
            ids.update(zip(plain, output.split(), strict=True))
        written = {}
        for path, blob_id in ids.items():
            mode, _ = contents[path]
            written[path] = Blob(mode, blob_id)
        return written

    def indexes(self, tree: Tree) -> dict[str, str]:
        """The text of each index in a tree."""
        named = {}
        for path, blob in tree.items():
            if index.has_index_name(path) and blob.mode != SYMLINK:
                named[path] = blob
        return {path: encoding.editable(data) for path, data in self.contents(named).items()}

    def live_indexes(self) -> dict[str, str]:
        named = (self.prefix + path for path in scan.stamps(self.root) if index.has_index_name(path))
        found = {}
        for path in named:
            with contextlib.suppress(OSError):
                found[path] = encoding.editable(files.read_bytes(self.worktree_path(path)) or b"")
        return found

    def read_live(self, path: str) -> bytes | None:
        live = self.worktree_path(path)
        if os.path.islink(live):
            return os.fsencode(os.readlink(live))
        return files.read_bytes(live)

    def set_index(self, entries: dict[str, Blob | None], index_file: str = "") -> None:
        """Make git's index, or a private copy of it, hold these blobs."""
        if not entries:
            return
        digits = _SHA256_DIGITS if self.object_format == "sha256" else _SHA1_DIGITS
        no_id = "0" * digits
        removals = [f"0 {no_id}\t{path}\0" for path, blob in entries.items() if blob is None]
        additions = [f"{blob.mode} {blob.id}\t{path}\0" for path, blob in entries.items() if blob]
        rows = "".join(removals + additions)
        env = None
        if index_file:
            env = {"GIT_INDEX_FILE": index_file}
        self.git.output("update-index", "-z", "--index-info", stdin=os.fsencode(rows), env=env)


def short_id(commit: str) -> str:
    return commit[:_SHORT_ID_CHARS]


def machine_in(subject: str) -> str:
    found = re.search(r"\[([^\[\]]+)\]$", subject)
    return found[1] if found else ""


def is_litter(path: str) -> bool:
    """A folder's path ends with a slash."""
    *folders, name = path.split("/")
    return any(map(scan.is_litter_folder, folders)) or scan.is_litter(name) or scan.is_window_state(path)


def _unusable(root: str, output: str) -> AccError:
    if "safe.directory" in output:
        suggested = re.search(r"git config --global --add safe\.directory .*", output)
        fix = suggested[0] if suggested else "chown"
        message = f"git refuses to work in {paths.tilde(root)}, because another user owns it."
        return Stopped("unsafe-directory", message, f"If you trust it, run `{fix}`.")
    if "not a git repository" in output and not is_repo(root):
        return Stopped(
            "no-repo", f"{paths.tilde(root)} is not a git repo yet.", "Run `acc-sync` to make it one."
        )
    return GitError("rev-parse", root, output)
