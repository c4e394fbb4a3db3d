"""What git says of a project. An answer is kept until a file that it rests on changes, so a warm hook runs no git."""

import os
import time
from typing import TYPE_CHECKING, TypedDict

from acc_hooks.base import clock
from acc_hooks.base.errors import AccError
from acc_hooks.git.remotes import identity, is_local
from acc_hooks.git.repo_folders import RepoFolders
from acc_hooks.system import files, paths, records

if TYPE_CHECKING:
    from acc_hooks.git.project import ProjectGit

_GIT_SECONDS = 1.5
_FORMAT = 3


class KnownRemotes(TypedDict):
    """What git last said of a project's remotes. All URLs are without credentials."""

    format: int
    stamps: dict[str, str]  # of the config files that the answer rests on
    birthmark: str
    origin: list[str]  # its spellings, before and after `insteadOf`
    urls: list[str]  # of every remote, with the origin's first
    each: list[list[str]]  # the spellings of each remote. A local checkout stands for its own remotes.
    former: list[str]  # what the origin was before
    is_known: bool


def _git(checkout: RepoFolders) -> tuple["ProjectGit", float]:
    """Return the project's git, and the deadline for its answers."""
    from acc_hooks.git.project import ProjectGit

    return ProjectGit(checkout.root), time.monotonic() + _GIT_SECONDS


def _stamps(watched: list[str]) -> dict[str, str]:
    return {file: files.stamp(file) for file in watched}


def _is_current(stamps: dict[str, str]) -> bool:
    return bool(stamps) and stamps == _stamps(list(stamps))


def branch(checkout: RepoFolders) -> str:
    def ask() -> str:
        git, deadline = _git(checkout)
        return git.branch(deadline)

    stamps = [files.stamp(os.path.join(checkout.git_dir, name)) for name in ("HEAD", "reftable/tables.list")]
    try:
        return str(records.cached(paths.cache("branches", paths.key(checkout.git_dir)), stamps, ask))
    except AccError:
        return ""


def remotes_file(checkout: RepoFolders) -> str:
    """Return the file that lists a checkout's remotes. It is kept, since former origins still count for claims."""
    return paths.data("remotes", paths.key(checkout.common_dir))


def every_remote() -> list[str]:
    """The identities of the remotes of all the checkouts that we have seen on this machine."""
    found = []
    for name in files.names_in(paths.data("remotes")):
        urls = records.load(paths.data("remotes", name), urls=[])["urls"]
        found += [identity(url) for url in urls if not is_local(url)]
    return list(dict.fromkeys(found))


def forget_missing_checkouts(days: int) -> None:
    """Drop the records of checkouts that are long gone. One that went recently may be on an unmounted drive."""
    for name in files.names_in(paths.data("remotes")):
        file = paths.data("remotes", name)
        if clock.is_recent(files.mtime(file), days * clock.DAY):
            continue
        configs = records.load(file, stamps={})["stamps"]
        if not any(os.path.isdir(os.path.join(os.path.dirname(config), "objects")) for config in configs):
            files.remove(file)


def _usual_config_files(checkout: RepoFolders) -> list[str]:
    """List git's config files, including those that do not exist yet."""
    config_home = os.path.dirname(os.path.dirname(paths.config_file()))
    return [
        os.path.join(checkout.common_dir, "config"),
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.join(paths.home(), ".gitconfig"),
        os.path.join(config_home, "git", "config"),
    ]


def _birthmark(checkout: RepoFolders) -> str:
    """Tells a repo from an earlier one in the same folder. Git writes this file once, when it makes a repo."""
    return files.stamp(os.path.join(checkout.common_dir, "description"))


def _behind(spellings: list[str], checkout: RepoFolders, deadline: float) -> dict[str, list[str]] | None:
    """The remotes of the checkout that a remote leads to, since a clone of it is the same project."""
    from acc_hooks.git.project import ProjectGit

    for url in spellings:
        folder = os.path.join(checkout.main_root, url.removeprefix("file://").removesuffix("/.git"))
        if os.path.lexists(os.path.join(folder, ".git")):
            urls, _ = ProjectGit(folder).remotes(deadline)
            return urls
    return None


def _asked_again(checkout: RepoFolders, known: KnownRemotes) -> KnownRemotes:
    stamps = _stamps(_usual_config_files(checkout))  # before the question, so that no change is missed
    git, deadline = _git(checkout)
    urls, config_files = git.remotes(deadline)
    origin = next(iter(urls.values()), [])
    behind = (_behind(origin, checkout, deadline) or {}).get("origin", [])
    each: list[list[str]] = []
    for spellings in urls.values():
        further = _behind(spellings, checkout, deadline)
        each += [spellings] if further is None else further.values()
    origin = behind + origin
    everywhere = behind + [url for spellings in urls.values() for url in spellings]
    former = []
    if known["birthmark"] and known["birthmark"] == _birthmark(checkout):
        former = [url for url in dict.fromkeys(known["origin"] + known["former"]) if url not in origin]
    return {
        "format": _FORMAT,
        "stamps": _stamps(config_files) | stamps,
        "birthmark": _birthmark(checkout),
        "origin": origin,
        "urls": everywhere,
        "each": each,
        "former": former,
        "is_known": True,
    }


def remotes(checkout: RepoFolders) -> KnownRemotes:
    """Return a checkout's remotes. If git cannot answer, its last answer stands, or else `is_known` is false."""
    file = remotes_file(checkout)
    blank: KnownRemotes = {
        "format": 0,
        "stamps": {},
        "birthmark": "",
        "origin": [],
        "urls": [],
        "each": [],
        "former": [],
        "is_known": False,
    }
    if not checkout.git_dir or not os.path.exists(os.path.join(checkout.common_dir, "config")):
        return {**blank, "is_known": True}
    known: KnownRemotes = records.load(file, **blank)
    if known["format"] != _FORMAT:
        known["is_known"] = False
    elif _is_current(known["stamps"]):
        return known
    try:
        known = _asked_again(checkout, known)
    except AccError:
        return known
    records.keep(file, known)
    return known
