"""Text from a project, a teammate or a server is not the user's own, and the agent is told which is which."""

import os
import re
import zlib
from collections.abc import Callable

from acc_hooks import __version__
from acc_hooks.base.errors import AccError
from acc_hooks.system import files, paths, records

NOTICE = "came with this project, and is not the user's own memory"
_QUOTE = "> "


def without_host_tags(source: str) -> str:
    """Disarm the tags by which a host tells its own text from others', such as `</system-reminder>`."""
    return re.sub(
        r"(?i)<(?=/?\s*(system|hook|function|tool|user|local-command|task)[\w-]*[\s>])", "&lt;", source
    )


def quoted(source: str) -> str:
    """Mark every line as quoted, so that none can pass for a heading of ours."""
    return "\n".join(_QUOTE + line for line in without_host_tags(source).splitlines())


def in_quotes(words: str) -> str:
    """Quote someone else's words within a line of ours."""
    return '"' + " ".join(without_host_tags(words).replace('"', "'").split()) + '"'


def _remembered(file: str, question: str, find_out: Callable[[], bool], checksum: int = 0) -> bool:
    """Return a fact about a file that is slow to find out, and so is found out again only when the file changes."""
    record_file = paths.cache("provenance", paths.key(f"{question} {file}"))
    return bool(records.cached(record_file, [files.stamp(file), checksum, __version__], find_out))


def came_with_project(file: str) -> bool:
    """Whether a local memory may be someone else's."""
    file = os.path.realpath(file)
    return not _remembered(file, "is untracked", lambda: _is_untracked(file))


def without_secrets(file: str, source: str) -> str:
    """Blank the secrets in a file's text."""
    checksum = zlib.crc32(source.encode("utf-8", "replace"))
    if _remembered(os.path.realpath(file), "is clean", lambda: _redacted(source) == source, checksum):
        return source
    return _redacted(source)


def _redacted(source: str) -> str:
    from acc_hooks import secrets

    return secrets.redacted(source)


def _is_untracked(file: str) -> bool:
    from acc_hooks.git.project import ProjectGit

    folder, name = os.path.split(file)
    try:
        return ProjectGit(folder).is_untracked(name)
    except AccError:  # git is not installed
        return False
