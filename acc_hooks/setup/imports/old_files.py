"""The files of an old memory folder, as an import reads and compares them."""

import os
import re
import time
from collections.abc import Callable

from acc_hooks.base import clock, encoding, limits
from acc_hooks.git.project import ProjectGit
from acc_hooks.git.repo_folders import git_root
from acc_hooks.hosts.registry import DEFAULT_HOST
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note, dated_as, labelled
from acc_hooks.stores.base import Store
from acc_hooks.stores.folder import is_note_path
from acc_hooks.system import files, list_files, paths

_RELATIVE_LINK = r"\]\((?![/~#]|\w+:)"
_LABELS = rb"(?m)^ *learned_in:\r?\n(?: +- .*\n)+"
_DATE_OR_ITS_FRAME = rb"\s*(modified: \S+|originSessionId: \S+|metadata:|---|)\s*"


def _may_have_come_with_a_project(link: str) -> bool:
    folder = os.path.realpath(os.path.dirname(link))
    if paths.relative(link, DEFAULT_HOST.folder) is not None or not git_root(folder):
        return False
    return not ProjectGit(folder).is_untracked(os.path.basename(link))


def _objection_to_link(link: str) -> str:
    """Say why a link is not followed. Only the user's own links to notes are: another's could lead anywhere."""
    if not os.path.exists(link):
        return "is a link to nothing"
    if not os.path.isdir(link) and not os.path.realpath(link).lower().endswith(".md"):
        return "is a link to something other than a note"
    if _may_have_come_with_a_project(link):
        return "is a link that a project tracks"
    return ""


def _paths(folder: str, warn: Callable[[str], None]) -> list[str]:
    found = []
    for path in sorted(list_files.stamps(folder)):
        file = os.path.join(folder, path)
        objection = "" if paths.contained(folder, path) and os.path.exists(file) else _objection_to_link(file)
        if objection:
            warn(f"{paths.tilde(file)} {objection}, and is not imported.")
        elif os.path.isdir(file):
            inner = [f"{path}/{name}" for name in sorted(list_files.stamps(file)) if is_note_path(name)]
            found += [name for name in inner if not os.path.islink(os.path.join(folder, name))]
        else:
            found.append(path)
    return found


def read(folder: str, warn: Callable[[str], None]) -> dict[str, bytes]:
    found = {}
    for path in _paths(folder, warn):
        file = os.path.join(folder, path)
        data = files.read_bytes(file, limits.COMMITTED_FILE_BYTES) or b""
        if len(data) > limits.COMMITTED_FILE_BYTES:
            warn(f"{paths.tilde(file)} is over 10 MiB, and is not imported.")
        else:
            found[path] = data
    return found


class AsRead(Store):
    """A folder with its links followed."""

    def note_paths(self, found: dict[str, int] | None = None) -> list[str]:
        return list(filter(is_note_path, _paths(self.root, lambda _: None)))

    def text(self, path: str) -> str:
        return files.read_text(os.path.join(self.root, path))


def is_about_user(path: str, data: bytes) -> bool:
    """Tell whether a note is about the user, and so applies in every project."""
    return "/" not in path and is_note_path(path) and Note(path, encoding.to_text(data)).type == "user"


def movable_to_root(contents: dict[str, bytes]) -> list[str]:
    """The notes about the user, but for those whose move would break a link from or to another note."""
    if not {".gitignore", ".gitattributes"}.isdisjoint(contents):
        return []  # such rules come along, and reach only as far as their folder
    sources = {path: encoding.to_text(data) for path, data in contents.items() if is_note_path(path)}
    notes = [source for path, source in sources.items() if not index.has_index_name(path)]
    movable = []
    for path, source in sources.items():
        if is_about_user(path, contents[path]) and not re.search(_RELATIVE_LINK, source):
            is_linked = any(re.search(rf"\]\((\.\.?/)*{re.escape(path)}", other) for other in notes)
            if not is_linked:
                movable.append(path)
    return movable


def as_imported(path: str, data: bytes, written: float, labels: list[str]) -> bytes:
    """A note with the project that it is from. Git keeps no file's time, so an old one without a date gets that too."""
    if not is_note_path(path) or encoding.is_binary(data) or len(data) > limits.NOTE_BYTES:
        return data
    note = Note(path, encoding.to_text(data))
    if note.is_index or note.document.problem or note.stem.lower() == "readme":
        return data
    source = labelled(note.source, labels)
    if time.time() - written > clock.DAY:
        source = dated_as(source, written)
    return data if source == note.source else encoding.encode_like(data, source)


def without_date(data: bytes) -> bytes:
    """What two copies of a note share, whichever date and label `as_imported` gave each."""
    if encoding.is_binary(data):
        return data
    lines = re.sub(_LABELS, b"", data).splitlines()
    return b"\n".join(line for line in lines if not re.fullmatch(_DATE_OR_ITS_FRAME, line))
