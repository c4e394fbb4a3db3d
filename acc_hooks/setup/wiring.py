"""Wire one host: its hooks, its memory folder and its skills. Each change is reported once it is made."""

import glob
import json
import os
import shutil
from collections.abc import Collection
from functools import partial

from acc_hooks.base import english
from acc_hooks.hosts import locate_store, project_memory, wired
from acc_hooks.hosts.base import Host
from acc_hooks.hosts.clients.claude import accepted
from acc_hooks.hosts.registry import DEFAULT_HOST, HOSTS
from acc_hooks.hosts.settings_file import SettingsFile
from acc_hooks.setup import rival_hooks, skills
from acc_hooks.setup.console import Console
from acc_hooks.setup.imports import old_memories
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import paths, records
from acc_hooks.user import user_files

Change = tuple[str, str, str]  # the arguments of `Console.did`


def save(settings: SettingsFile, changes: list[Change], console: Console) -> bool:
    """Write a host's settings. Where that cannot be done, as under nix, the user is told what to put there."""
    shown = paths.tilde(settings.file)
    if not console.tried(settings.save, f"change {shown}"):
        console.show(f"Wherever you keep the source of {shown}, give these keys these values:")
        console.show(json.dumps(settings.to_paste(), indent=2, ensure_ascii=False))
        return False
    for change in changes:
        console.did(*change)
    if changes and _is_kept_by_chezmoi(settings.file):
        console.show(f"chezmoi manages {shown}, and would undo this. Run `chezmoi re-add {shown}`.")
    return True


def _is_kept_by_chezmoi(file: str) -> bool:
    """Tell whether chezmoi manages a file. Its source has `dot_` for a dot, and prefixes such as `private_`."""
    inner = paths.relative(file, paths.home())
    if not inner or os.path.islink(file):
        return False
    names = [f"dot_{name[1:]}" if name.startswith(".") else name for name in inner.split("/")]
    pattern = "/".join(f"*{glob.escape(name)}" for name in names)
    source = os.path.join(os.path.dirname(paths.data()), "chezmoi")
    return bool(glob.glob(f"**/{pattern}*", root_dir=source, recursive=True))


def _without_rivals(settings: SettingsFile, root: str, console: Console, *, replace: bool) -> list[Change]:
    rivals = rival_hooks.find(settings, root)
    names = [rival_hooks.described(event, handler) for event, _, handler in rivals]
    if not replace:
        for event, _, handler in rivals:
            warning = rival_hooks.warning(settings, event, handler)
            console.warn(f"{warning} `acc install --replace-hook` disables it.")
        return []
    keep = partial(rival_hooks.keep, settings, rivals)
    if not rivals or not console.tried(keep, f"keep a record of {names[0]}, so it stays in place"):
        return []
    rival_hooks.take_out(settings, rivals)
    return [("Disabled", "disable", f"{name}. `acc uninstall` puts it back.") for name in names]


def _record() -> records.Shared:
    """Open the record of the settings files that this release has wired, and whether it made each."""
    return records.Shared(paths.data("setup", "hosts.json"), is_our_file={})


def is_our_file(settings: SettingsFile) -> bool | None:
    found: bool | None = records.load(paths.data("setup", "hosts.json"), is_our_file={})["is_our_file"].get(
        settings.file
    )
    return found


def close_stores(settings: SettingsFile) -> list[Change]:
    """Take off the stores that 0.2.0 put among a host's folders, where they are open in every project."""
    before = json.dumps(settings.values)
    if settings.host.is_wired and is_our_file(settings) is None:
        settings.close_folders(locate_store.place_at(paths.home()).synced_roots)
    if json.dumps(settings.values) == before:
        return []
    return [
        ("Took", "take", f"the stores off the folders that {settings.host.title} opens in every project.")
    ]


def others_found(wanted: Collection[str]) -> list[Host]:
    """The agents that are on this machine, and not wired."""
    others = [host for host in HOSTS.values() if host.name not in wanted and not host.is_wired]
    return [host for host in others if os.path.isdir(host.folder) or shutil.which(host.name)]


def _write_all(sources: dict[str, str]) -> None:
    for file, source in sources.items():
        user_files.replace(file, source.encode())


def wire(host: Host, root: str, console: Console, *, replace_hook: bool) -> None:
    settings = SettingsFile(host)
    changes = _without_rivals(settings, root, console, replace=replace_hook)
    before = json.dumps(settings.values)
    settings.wire()
    if json.dumps(settings.values) != before:
        changes.append(("Wired", "wire", f"the hooks into {paths.tilde(settings.file)}."))
    key = host.store_setting
    # Behind a link, the host would ask before every read and write.
    real = paths.tilde(os.path.realpath(root))
    if key and accepted(settings.values.get(key)) != paths.absolute(real):
        settings.values[key] = real
        changes.append(("Set", "set", f"{key} to {real}."))
    changes += close_stores(settings)
    is_new_file = not os.path.lexists(settings.file)
    if save(settings, changes, console) and not console.dry_run:
        with _record() as record:
            record["is_our_file"].setdefault(settings.file, is_new_file)
    for file, source in wired.stale_companions(host).items():
        console.attempt(
            partial(user_files.replace, file, source.encode()), "Wrote", "write", f"{paths.tilde(file)}."
        )
    stale = skills.outdated(host)
    if stale:
        what = f"{english.plural(len(stale), 'skill')} in {paths.tilde(host.folder)}/skills."
        console.attempt(partial(_write_all, stale), "Put", "put", what)
    for file in skills.surplus(host):
        console.attempt(
            partial(skills.remove, file), "Removed", "remove", f"the former skill {paths.tilde(file)}."
        )
    if settings.values.get("disableAllHooks"):
        console.warn(f"{paths.tilde(settings.file)} sets disableAllHooks, so no hook runs. Remove that key.")
    for obstacle in host.obstacles():
        console.warn(obstacle)
    if host.install_notice:
        console.show(host.install_notice)


def point_checkouts(place: ProjectStores, console: Console) -> None:
    """Point each known, claimed checkout at its store, so that its next session writes there even without hooks."""
    if console.dry_run or not DEFAULT_HOST.is_wired or not place.destinations.claims:
        return
    known = old_memories.known_projects(DEFAULT_HOST.folder).values()
    for folder in dict.fromkeys([place.folder, *known]):
        there = place.at(folder)
        if project_memory.follow_claim(there):
            what = f"Claude Code's memory in {paths.tilde(there.checkout.main_root)} at that project's store."
            console.did("Pointed", "point", what)


def point_checkouts_back(console: Console, store_root: str = "") -> None:
    """Those that point at one store, or at any."""
    for folder, root in project_memory.pointed().items():
        if store_root in ("", root):
            what = f"autoMemoryDirectory from the local settings of {paths.tilde(folder)}."
            console.attempt(partial(project_memory.point_back, folder), "Removed", "remove", what)
