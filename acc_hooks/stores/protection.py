"""What keeps a file of a store from being read elsewhere: an ignore rule, or a filter such as git-crypt's."""

import os
from collections.abc import Collection

from acc_hooks.base.errors import AccError
from acc_hooks.git.project import ProjectGit
from acc_hooks.git.repo_folders import git_root
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.system import paths

IGNORED = "an ignore rule"


def filters_of(root: str, wanted: Collection[str]) -> dict[str, str]:
    """The name of the filter that covers each of these paths, for those that have one."""
    if not wanted or not git_root(os.path.realpath(root)):
        return {}
    listing = os.fsencode("\0".join(wanted))
    answer = ProjectGit(root).attempt("check-attr", "-z", "--stdin", "filter", stdin=listing)
    fields = os.fsdecode(answer.out).split("\0")  # a path, "filter" and its value, again and again
    named = zip(fields[0::3], fields[2::3], strict=False)
    return {path: name for path, name in named if name not in ("unspecified", "unset", "set")}


def of(root: str, wanted: Collection[str]) -> dict[str, str]:
    """What protects each of these paths, in words, for those that are protected."""
    found = {path: f"the filter {name}" for path, name in filters_of(root, wanted).items()}
    if git_root(os.path.realpath(root)):
        found |= dict.fromkeys(ProjectGit(root).ignored_among(wanted), IGNORED)
    return found


def lost_by(source: Store, target: Store, moves: dict[str, str]) -> dict[str, str]:
    """The protection that each path would lose by its move. A file that is ignored afterwards loses none."""
    before = of(source.root, moves.keys())
    after = of(target.root, [moves[path] for path in before])
    return {path: kind for path, kind in before.items() if after.get(moves[path]) not in (kind, IGNORED)}


def refuse_to_weaken(source: Store, target: Store, moves: dict[str, str]) -> None:
    for path, kind in lost_by(source, target, moves).items():
        raise AccError(
            f"{paths.tilde(source.file(path))} is protected by {kind}, and {paths.tilde(target.file(moves[path]))} "
            "would not be.",
            "It was left where it is. Add a rule for the new place first.",
        )


def is_more_secret_than(store: Store, path: str, index_path: str) -> bool:
    """Whether a note is filtered and its index is not. Sync itself keeps back the line of an ignored note."""
    return set(filters_of(store.root, [path, index_path])) == {path}


def index_lines(store: Store, notes: list[Note], index_path: str) -> list[str]:
    """A line for each note. An index that anyone can read gets only the file name of a filtered one."""
    filtered = filters_of(store.root, [index_path, *(note.path for note in notes)])
    lines = []
    for note in notes:
        target = index.relative(index_path, note.path)
        if note.path in filtered and index_path not in filtered:
            lines.append(index.line_for(note.stem, target, ""))
        else:
            lines.append(index.line_for(note.title, target, note.description))
    return lines
