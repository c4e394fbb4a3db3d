"""The patterns by which the user names projects: an owner, a repo, a host or a folder."""

import os
from collections.abc import Iterable

from acc_hooks.base.errors import AccError
from acc_hooks.claims.project import SPELLINGS, UNREADABLE, Project
from acc_hooks.git import remotes
from acc_hooks.git.repo_folders import ancestors
from acc_hooks.system import paths
from acc_hooks.user import config


def is_folder(pattern: str) -> bool:
    """Tell whether a claim names a folder. `~friend/*` does not: some forges spell users so."""
    return os.path.isabs(os.path.expanduser(pattern))


def _is_like(text: str, pattern: str) -> bool:
    """A `*` stands for any text, slashes included. `fnmatch` would compile a regex in every hook."""
    first, *pieces = pattern.split("*")
    if not pieces:
        return text == first
    if not text.startswith(first):
        return False
    rest = text[len(first) :]
    for piece in pieces[:-1]:
        _, found, rest = rest.partition(piece) if piece else ("", "*", rest)
        if not found:
            return False
    return rest.endswith(pieces[-1])


def _is_at_or_under(path: str, pattern: str) -> bool:
    return _is_like(path, pattern) or _is_like(path, f"{pattern}/*")


def covers_repo(pattern: str, identity: str) -> bool:
    """Tell whether a claim covers a repo. It is `owner/*`, `owner/name`, `host`, `host/owner/*` or a URL."""
    wanted = remotes.identity(pattern)
    wanted_host, _, wanted_path = wanted.partition("/")
    host, _, path = identity.partition("/")
    if _is_at_or_under(identity, wanted) or wanted == f"{identity}/*":  # a remote may have no path
        return True
    is_alias = "." not in host  # an ssh alias, or a `repo:owner/name` that names no host
    if "." in wanted_host and is_alias and wanted_path.strip("*") and covers_repo(wanted_path, identity):
        return True
    parts = path.split("/")
    return any(_is_at_or_under("/".join(parts[start:]), wanted) for start in range(len(parts)))


def _is_same_folder(first: str, second: str) -> bool:
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


def covers_folder(pattern: str, folder: str) -> bool:
    """Folders are compared by identity too, since a disk may ignore letter case."""
    wanted = paths.absolute(pattern)
    folder = paths.absolute(folder)
    spellings = ((folder, wanted), (os.path.realpath(folder), os.path.realpath(wanted)))
    if any(_is_at_or_under(path, claimed.rstrip("/")) for path, claimed in spellings):
        return True
    return any(_is_same_folder(above, wanted) for above in ancestors(folder))


def covers_remote(pattern: str, remote: str) -> bool:
    """Tell whether a claim covers one of a project's remotes."""
    for address in remote.split(SPELLINGS):
        if not is_folder(pattern) and covers_repo(pattern, remotes.identity(address)):
            return True
        is_local = address.startswith(remotes.LOCAL)
        if is_local and is_folder(pattern) and covers_folder(pattern, address.removeprefix(remotes.LOCAL)):
            return True
    return False


def covers_a_folder_of(pattern: str, project: Project) -> bool:
    return is_folder(pattern) and any(covers_folder(pattern, folder) for folder in project.folders)


def covers(pattern: str, project: Project) -> bool:
    """Whether the pattern names the project's folder, or any of its remotes."""
    if covers_a_folder_of(pattern, project):
        return True
    return any(covers_remote(pattern, remote) for remote in project.remotes if remote != UNREADABLE)


def for_owner(owner: str) -> str:
    """The pattern for one owner and no namesake on another host, such as `example.org/acme/*`."""
    if owner.startswith(remotes.LOCAL):
        return paths.tilde(owner.removeprefix(remotes.LOCAL))
    return f"{owner}/*"


def from_typed(typed: str) -> str:
    """Normalise a typed claim. A folder starts with `~`, so that it means the same on every machine."""
    typed = typed.strip()
    if is_folder(typed) or typed.startswith(("./", "../")) or typed in (".", ".."):
        return paths.tilde(paths.absolute(typed))
    if not remotes.identity(typed) or len(typed.split()) > 1:
        raise AccError(
            f"{typed!r} names no repo, host or folder.", "Write it as 'acme/*', git.acme.invalid or ~/work."
        )
    return remotes.without_credentials(typed)


def all_typed(values: Iterable[str]) -> list[str]:
    """Normalise the claims of an option that may be repeated, or hold a list."""
    return [from_typed(each) for value in values for each in config.split_patterns(value) or [value]]


def missing_folders(wanted: Iterable[str]) -> list[str]:
    """The patterns that name a folder which is not on this machine, and so match nothing here."""
    folders = [pattern for pattern in wanted if is_folder(pattern) and "*" not in pattern]
    return [pattern for pattern in folders if not os.path.isdir(paths.absolute(pattern))]
