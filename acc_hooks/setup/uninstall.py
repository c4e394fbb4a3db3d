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
    links = (os.path.join(paths.bin_folder(), name) for name in program_name.LINKED)
    return [
        link
        for link in links
        if os.path.islink(link) and paths.relative(os.readlink(link), paths.data("venv"))
    ]


def uninstall(hosts: Sequence[str], console: Console) -> None:
    """With no `hosts`, all of them. The launcher and the links go with the last one."""
    chosen, wired = list(hosts or HOSTS), wired_hosts()
    for settings in [SettingsFile(HOSTS[name]) for name in chosen if name in wired]:
        _unwire(settings, console)
    doomed = []
    for name in chosen:
        if found := skills.installed(HOSTS[name]):
            console.did(
                "Removed",
                "remove",
                f"{english.plural(len(found), 'skill')} from {paths.tilde(HOSTS[name].folder)}/skills.",
            )
            doomed += found
    last = (
        [f for f in (paths.launcher(), *_links()) if os.path.lexists(f)] if set(wired) <= set(chosen) else []
    )
    if last:
        console.did("Removed", "remove", f"{', '.join(map(paths.tilde, last))}.")
    if not console.dry_run:
        for file in doomed:
            skills.remove(file)
        for file in last:
            files.remove(file)
    if last and os.path.isdir(paths.data("venv")):
        console.show(f"The program itself is in {paths.tilde(paths.data('venv'))}, which you can delete.")
