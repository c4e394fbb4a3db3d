"""Put our skills where a host finds them. A skill of the user's own is never replaced or removed."""

import glob
import os
from collections.abc import Collection

from acc_hooks.hosts.base import Host
from acc_hooks.system import files, paths, program_name
from acc_hooks.user import user_files

_MAIN = "acc"
_MARK = "<!-- acc-hooks replaces and removes this file. Delete this line to make it your own. -->"


def _shipped() -> dict[str, str]:
    folder = paths.bundled("skills")
    sources = {}
    for name in files.names_in(folder):
        if not name.startswith("."):
            sources[name] = files.read_text(os.path.join(folder, name, "SKILL.md"))
    return sources


def _file(host: Host, name: str) -> str:
    return os.path.join(host.folder, "skills", name, "SKILL.md")


def _wanted(host: Host) -> dict[str, str]:
    """Return the text of each file. A host that would list the graph's skills in every project gets them as pages."""
    found = {}
    for name, shipped in _shipped().items():
        source = program_name.with_program_name(shipped).replace("Bash(acc ", f"Bash({program_name.name()} ")
        file = _file(host, name)
        if not host.scopes_skills and name == _MAIN:
            source += "\nFor a team graph, see `acc-recompact.md` and `acc-promote.md` beside this file.\n"
        elif not host.scopes_skills:
            file = os.path.join(host.folder, "skills", _MAIN, f"{name}.md")
        found[file] = f"{source}\n{_MARK}\n"
    return found


def outdated(host: Host) -> dict[str, str]:
    """The text that each missing or outdated skill's file should have."""
    stale = {}
    for file, wanted in _wanted(host).items():
        current = files.read_text(file)
        is_users_own = _MARK not in current and os.path.lexists(file)
        if wanted != current and not is_users_own:
            stale[file] = wanted
    return stale


def surplus(host: Host) -> list[str]:
    """List our files that this release does not ship."""
    return [file for file in installed(host) if file not in _wanted(host)]


def installed(host: Host) -> list[str]:
    found = glob.glob(f"{glob.escape(host.folder)}/skills/acc*/*.md")
    return [file for file in sorted(found) if _MARK in files.read_text(file)]


def _remove_if_empty(folder: str) -> None:
    if os.path.isdir(folder) and not os.path.islink(folder) and not files.names_in(folder):
        os.rmdir(folder)


def remove(file: str, in_use: Collection[str] = ()) -> None:
    """Remove a skill. If it is a link into a pool, the pool's copy goes too, unless that is `in_use`."""
    folder = os.path.dirname(file)
    real = os.path.realpath(file)
    if os.path.islink(folder) and file.endswith("SKILL.md"):
        user_files.remove(folder)
    elif os.path.islink(file):
        user_files.remove(file)
    if real not in in_use and os.access(os.path.dirname(real), os.W_OK):
        user_files.remove(real)
        _remove_if_empty(os.path.dirname(real))
    elif os.path.lexists(file) and real not in in_use:
        user_files.remove(file)  # raises, and says why
    _remove_if_empty(folder)
    _remove_if_empty(os.path.dirname(folder))
