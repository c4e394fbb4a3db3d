"""Remove our hooks, skills and links. The notes and `autoMemoryDirectory` stay."""

import os
from collections.abc import Sequence
from functools import partial

from acc_hooks.base import english
from acc_hooks.base.errors import AccError
from acc_hooks.hosts import launcher
from acc_hooks.hosts.registry import DEFAULT_HOST, HOSTS
from acc_hooks.hosts.settings_file import SettingsFile
from acc_hooks.setup import repair_copy, rival_hooks, skills, wiring
from acc_hooks.setup.console import Console
from acc_hooks.system import paths, program_name
from acc_hooks.user import user_files


def wired_hosts() -> list[str]:
    return [name for name, host in HOSTS.items() if host.is_wired]


def _unwire(settings: SettingsFile, console: Console) -> None:
    changes: list[wiring.Change] = []
    if settings.ours():
        changes.append(("Removed", "remove", f"the hooks from {paths.tilde(settings.file)}."))
    settings.remove(launcher.is_ours)
    changes += wiring.close_stores(settings)
    changes += [("Put back", "put back", f"{rival}.") for rival in rival_hooks.put_back(settings)]
    if wiring.save(settings, changes, console):
        console.tried(partial(rival_hooks.forget, settings), "remove the record of replaced hooks")
        if not settings.values and wiring.is_our_file(settings):
            console.tried(partial(user_files.remove, settings.file), f"remove {paths.tilde(settings.file)}")
    for file in filter(os.path.lexists, settings.host.companions()):
        console.attempt(partial(user_files.remove, file), "Removed", "remove", f"{paths.tilde(file)}.")


def _links() -> list[str]:
    """Those that install.sh made. A package manager's own links are its to remove."""
    links = []
    for name in program_name.LINKED:
        link = os.path.join(paths.bin_folder(), name)
        if os.path.islink(link) and paths.relative(os.readlink(link), paths.data("venv")):
            links.append(link)
    return links


def _remove_skills(found: list[str], in_use: set[str]) -> None:
    # A skill's pages go before a link to them.
    for file in sorted(found, key=lambda file: file.endswith("SKILL.md")):
        skills.remove(file, in_use)


def _remove_skills_of(chosen: list[str], console: Console) -> None:
    """All are listed first, because hosts may share them through links."""
    installed = {name: skills.installed(host) for name, host in HOSTS.items()}
    in_use: set[str] = set()
    for name in installed.keys() - chosen:
        in_use.update(map(os.path.realpath, installed[name]))
    for name in chosen:
        if installed[name]:
            what = f"{english.plural(len(installed[name]), 'skill')} from {paths.tilde(HOSTS[name].folder)}/skills."
            console.attempt(partial(_remove_skills, installed[name], in_use), "Removed", "remove", what)


def _remove_shared(shared_files: list[str]) -> None:
    for file in shared_files:
        user_files.remove(file)
    repair_copy.remove()


def uninstall(hosts: Sequence[str], console: Console) -> None:
    """Unwire `hosts`, or all of them. The launcher and the links go with the last one."""
    chosen = list(hosts or HOSTS)
    wired = wired_hosts()
    # All are read first, so that a damaged one stops us before any change.
    try:
        settings_files = [SettingsFile(HOSTS[name]) for name in chosen if name in wired]
    except AccError as error:
        raise AccError(
            error.message, f"{error.hint} `--host NAME` uninstalls from another agent alone."
        ) from None
    for settings in settings_files:
        _unwire(settings, console)
    _remove_skills_of(chosen, console)
    if DEFAULT_HOST.name in chosen:
        wiring.point_checkouts_back(console)
    shared_files = [file for file in (paths.launcher(), *_links()) if os.path.lexists(file)]
    a_host_remains = not set(wired) <= set(chosen)
    if a_host_remains or not shared_files:
        return
    what = f"{', '.join(map(paths.tilde, shared_files))}."
    console.attempt(partial(_remove_shared, shared_files), "Removed", "remove", what)
    if os.path.isdir(paths.data("venv")):
        console.show(f"The program itself is in {paths.tilde(paths.data('venv'))}, which you can delete.")
