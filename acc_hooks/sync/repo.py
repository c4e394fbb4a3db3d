"""A store's git repo: whether we may sync it, and its trees and blobs."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from collections.abc import Collection
from typing import NamedTuple

from acc_hooks.base import encoding
from acc_hooks.base.errors import AccError
from acc_hooks.git.repo_folders import git_root, is_repo
from acc_hooks.git.run import Git, GitError, Object, literal
from acc_hooks.notes.indexes import index
from acc_hooks.stores import project_layout
from acc_hooks.sync import state
from acc_hooks.sync.errors import FilterFailed, Stopped
from acc_hooks.sync.filters import Filters
from acc_hooks.system import files, list_files, paths, synced_folders
from acc_hooks.user import config, identity
from acc_hooks.user.config import Settings

# Git's file modes.
FILE = "100644"
EXECUTABLE = "100755"
SYMLINK = "120000"
SUBMODULE = "160000"
_FOLDER = b"40000"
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
            "Name a folder that it does not sync. For the personal store, run "
            f"`acc install --store {paths.for_shell(paths.data('memory'))}`.",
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
        self.repeated_keys: set[str] = set()
        self.git.own_excludes = ""
        fields = self.git.query_z("config", "-z", "--list", "--show-scope")
        for scope, item in zip(fields[::2], fields[1::2], strict=True):
            key, _, value = item.partition("\n")
            if key in self.config:
                self.repeated_keys.add(key)
            self.config[key] = value
            if f"{scope} {key}" == "local core.excludesfile":
                self.git.own_excludes = os.path.expanduser(value)
        self._folders: dict[str, Tree] = {}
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

    def git_hook(self, name: str) -> str:
        """The file of one of the repo's git hooks, or the setting that defines it; "" if it has none."""
        for key, event in self.config.items():
            if key.startswith("hook.") and key.endswith(".event") and event == name:
                return f"{key.removesuffix('.event')}.command"
        folder = self.config.get("core.hookspath") or os.path.join(self.common_dir, "hooks")
        file = self.worktree_path(os.path.join(os.path.expanduser(folder), name))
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
        head = files.read_text(os.path.join(self.git_dir, "HEAD")).strip()
        # With a reftable, HEAD names the stand-in `.invalid`.
        if head.startswith("ref: refs/heads/") and not head.endswith("/.invalid"):
            return head.removeprefix("ref: refs/heads/")
        return self.git.query("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")

    def merge_base(self, commit: str, *others: str) -> str:
        """The newest ancestor of `commit` that any of the others has."""
        known = [other for other in others if other]
        if not known:
            return ""
        if not commit or commit in known:
            return commit
        if len(set(known)) == 1 and self.git.commit_id(f"{commit}^") in known:
            return known[0]  # the usual case, of one new commit
        return self.git.query("merge-base", commit, *known)

    def _files_in(self, folder: Object) -> Tree:
        """List a tree object and those under it. GitPython's own trees know only SHA-1."""
        if folder.id not in self._folders:
            tree = {}
            for mode, name, raw_id in re.findall(
                rb"(?s)(\d+) (.*?)\0(.{%d})" % (len(folder.id) // 2), folder.data
            ):
                path = os.fsdecode(name)
                if mode == _FOLDER:
                    inner = self._files_in(self.git.need(raw_id.hex()))
                    tree.update({f"{path}/{each}": blob for each, blob in inner.items()})
                else:
                    tree[path] = Blob(mode.decode(), raw_id.hex())
            self._folders[folder.id] = tree
        return self._folders[folder.id]

    def tree(self, commit: str) -> Tree:
        if commit not in self._trees:
            self._trees[commit] = self._files_in(self.git.need(f"{commit}^{{tree}}"))
            self.filters.expect(self._trees[commit])
        return self._trees[commit]

    def ignored_among(self, wanted: Collection[str]) -> set[str]:
        """Return the paths that the repo's own rules ignore. Most stores have no rule, and then git is not asked."""
        folders = {"", *(folder for path in wanted for folder in paths.parents(path))}
        rule_files = [os.path.join(self.top, folder, ".gitignore") for folder in folders]
        rule_files += [
            os.path.join(self.common_dir, "info", "exclude"),
            self.worktree_path(self.git.own_excludes or ""),
        ]
        has_rules = any(re.search(rb"(?m)^[^#\n]", files.read_bytes(file) or b"") for file in rule_files)
        return self.git.ignored_among(wanted) if has_rules else set()

    def stored(self, blob: Blob | None) -> bytes | None:
        """A blob as git stores it, and as a push would send it."""
        if blob is None or blob.mode == SUBMODULE:
            return None
        if blob.id not in self._stored:
            self._stored[blob.id] = self.git.need(blob.id).data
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
        found = {}
        for path, blob in tree.items():
            with contextlib.suppress(FilterFailed):
                found[path] = self.read(path, blob) or b""
        return found

    def read_text(self, path: str, blob: Blob | None) -> str:
        """Return a blob's text; empty if there is no blob, or its filter cannot be run."""
        if blob is None:
            return ""
        return encoding.to_text(self.contents({path: blob}).get(path, b""))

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

    def set_texts(self, tree: Tree, sources: dict[str, str]) -> None:
        """Give files of a tree a new text, each in its own encoding."""
        contents = {}
        for path, source in sources.items():
            old = self.read(path, tree.get(path)) or b""
            if source != encoding.to_text(old):
                contents[path] = (FILE, encoding.encode_like(old, source))
        tree.update(self.write(contents))

    def indexes(self, tree: Tree) -> dict[str, str]:
        """The text of each index in a tree."""
        named = {}
        for path, blob in tree.items():
            if index.has_index_name(path) and blob.mode != SYMLINK:
                named[path] = blob
        return {path: encoding.to_text(data) for path, data in self.contents(named).items()}

    def live_indexes(self) -> dict[str, str]:
        named = (self.prefix + path for path in list_files.stamps(self.root) if index.has_index_name(path))
        found = {}
        for path in named:
            with contextlib.suppress(OSError):
                found[path] = encoding.to_text(files.read_bytes(self.worktree_path(path)) or b"")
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
    return (
        any(map(list_files.is_litter_folder, folders))
        or list_files.is_litter(name)
        or list_files.is_window_state(path)
    )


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
