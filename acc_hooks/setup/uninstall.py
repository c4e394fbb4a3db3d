"""Remove our hooks, skills and links. The notes and `autoMemoryDirectory` stay."""

from __future__ import annotations

import os
from collections.abc import Sequence

from acc_hooks.base import english, files, paths, program_name
from acc_hooks.hosts import launcher
from acc_hooks.hosts.registry import HOSTS
from acc_hooks.hosts.settings_file import SettingsFile
from acc_hooks.setup import rival_hooks, skills
from acc_hooks.setup.console import Console


def wired_hosts() -> list[str]:
    return [name for name, host in HOSTS.items() if host.is_wired]


def _unwire(settings: SettingsFile, console: Console) -> None:
    if settings.ours():
        console.did("Removed", "remove", f"the hooks from {paths.tilde(settings.file)}.")
    settings.remove(launcher.is_ours)
    for rival in rival_hooks.put_back(settings):
        console.did("Put back", "put back", f"{rival}.")
    if not console.dry_run:
        settings.save()
        rival_hooks.forget(settings)


def _links() -> list[str]:
    """Those that install.sh made. A package manager's own links are its to remove."""
    links = []
    for name in program_name.LINKED:
        link = os.path.join(paths.bin_folder(), name)
        if os.path.islink(link) and paths.relative(os.readlink(link), paths.data("venv")):
            links.append(link)
    return links


def _announce_skills(hosts: list[str], console: Console) -> list[str]:
    """Say which skills go, and return their files."""
    skill_files = []
    for name in hosts:
        found = skills.installed(HOSTS[name])
        if found:
            count = english.plural(len(found), "skill")
            console.did("Removed", "remove", f"{count} from {paths.tilde(HOSTS[name].folder)}/skills.")
            skill_files += found
    return skill_files


def uninstall(hosts: Sequence[str], console: Console) -> None:
    """With no `hosts`, all of them. The launcher and the links go with the last one."""
    chosen = list(hosts or HOSTS)
    wired = wired_hosts()
    # All are read first, so that a damaged one stops us before any change.
    settings_files = [SettingsFile(HOSTS[name]) for name in chosen if name in wired]
    for settings in settings_files:
        _unwire(settings, console)
    skill_files = _announce_skills(chosen, console)
    shared_files = []
    no_host_remains = set(wired) <= set(chosen)
    if no_host_remains:
        shared_files = [file for file in (paths.launcher(), *_links()) if os.path.lexists(file)]
    if shared_files:
        console.did("Removed", "remove", f"{', '.join(map(paths.tilde, shared_files))}.")
    if not console.dry_run:
        for file in skill_files:
            skills.remove(file)
        for file in shared_files:
            files.remove(file)
    if shared_files and os.path.isdir(paths.data("venv")):
        console.show(f"The program itself is in {paths.tilde(paths.data('venv'))}, which you can delete.")
