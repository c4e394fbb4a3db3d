"""Point Claude Code's own memory at a claimed checkout's store. It then writes there with or without our hooks."""

import os
from contextlib import suppress

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.git.checkout import Checkout
from acc_hooks.hosts.base import read_settings
from acc_hooks.hosts.clients.claude import KEY, LOCAL_SETTINGS, accepted
from acc_hooks.hosts.registry import DEFAULT_HOST
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import log, paths, records
from acc_hooks.user import user_files

_IGNORE_RULE = [f"# {paths.APP}: this file names a folder on this machine", f"/{LOCAL_SETTINGS}"]


def _record_file() -> str:
    return paths.data("setup", "checkouts.json")


def pointed() -> dict[str, str]:
    """The store that we have pointed each checkout at, by the checkout's folder."""
    found: dict[str, str] = records.load(_record_file(), stores={})["stores"]
    return found


def _exclude_file(folder: str) -> str:
    checkout = Checkout(folder)
    return os.path.join(checkout.common_dir, "info", "exclude") if checkout.git_dir else ""


def _without_rule(source: str) -> str:
    return source.replace(text.from_lines(_IGNORE_RULE), "")


def _keep_out_of_git(folder: str) -> bool:
    """Make git ignore the settings file. False if the project tracks it, or its own rules take it in."""
    from acc_hooks.git.project import ProjectGit

    exclude = _exclude_file(folder)
    if not exclude:
        return True
    git = ProjectGit(folder)
    is_linked = os.path.islink(exclude) or os.path.islink(os.path.dirname(exclude))
    if is_linked or not git.is_untracked(LOCAL_SETTINGS):
        return False
    if not git.ignored_among([LOCAL_SETTINGS]):
        user_files.edit(
            exclude, lambda source: text.from_lines(text.to_lines(_without_rule(source)) + _IGNORE_RULE)
        )
    return bool(git.ignored_among([LOCAL_SETTINGS]))


def _is_plain(folder: str) -> bool:
    """A cloned project could bring a link there, to have us write elsewhere."""
    file = os.path.join(folder, LOCAL_SETTINGS)
    return not os.path.islink(file) and not os.path.islink(os.path.dirname(file))


def _point(folder: str, store_root: str) -> bool:
    from acc_hooks.hosts.settings_file import SettingsFile

    if not _is_plain(folder) or not _keep_out_of_git(folder):
        return False
    settings = SettingsFile(DEFAULT_HOST, os.path.join(folder, LOCAL_SETTINGS))
    with records.Shared(_record_file(), stores={}) as record:
        record["stores"][folder] = store_root
    settings.values[KEY] = paths.tilde(os.path.realpath(store_root))  # behind a link, every write would ask
    settings.save()
    return True


def point_back(folder: str) -> None:
    """Remove what we added, and keep the user's own keys."""
    from acc_hooks.hosts.settings_file import SettingsFile

    file = os.path.join(folder, LOCAL_SETTINGS)
    if _is_plain(folder) and _names(file, pointed().get(folder, "")):
        settings = SettingsFile(DEFAULT_HOST, file)
        del settings.values[KEY]
        settings.save()
        if not settings.values:
            user_files.remove(file)
            with suppress(OSError):
                os.rmdir(os.path.dirname(file))
    if not os.path.lexists(file) and os.path.isfile(_exclude_file(folder)):
        user_files.edit(_exclude_file(folder), _without_rule)
    with records.Shared(_record_file(), stores={}) as record:
        record["stores"].pop(folder, None)


def _names(file: str, store_root: str) -> bool:
    named = accepted(read_settings(file).get(KEY))
    return bool(named and store_root) and paths.relative(named, store_root) == ""


def follow_claim(place: ProjectStores) -> bool:
    """Make a checkout's setting agree with its claim. Returns whether it has been pointed at a store just now.

    A value of the user's own stays. Where the setting cannot be made, the hook before a tool does its work.
    """
    checkout = place.checkout
    folder = checkout.main_root if checkout.git_dir else checkout.folder
    main = place if folder == checkout.folder else place.at(folder)
    store = main.store_for(main.project) if main.project and checkout.is_project else None
    wanted = store.root if store and store.may_be_shared and store.exists else ""
    ours = pointed().get(folder, "")
    try:
        if ours and ours != wanted:
            point_back(folder)
        has_a_value = KEY in read_settings(os.path.join(folder, LOCAL_SETTINGS))
        return bool(wanted) and not has_a_value and _point(folder, wanted)
    except (AccError, OSError) as error:
        log.failure("project memory", error)
        return False
