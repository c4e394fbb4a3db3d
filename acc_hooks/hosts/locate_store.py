"""Find the personal store. No payload names it."""

import os

from acc_hooks.hosts.base import read_settings
from acc_hooks.hosts.clients.claude import accepted
from acc_hooks.hosts.registry import ALL_HOSTS, DEFAULT_HOST
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.user import config
from acc_hooks.user.config import Settings


def named_by_host() -> object:
    """The value in the default host's own settings, whatever it is. A cloned project's could point anywhere."""
    return read_settings(DEFAULT_HOST.settings_file).get(DEFAULT_HOST.store_setting)


def personal_root(settings: Settings) -> str:
    return accepted(named_by_host()) or accepted(settings["store.path"])


def settings() -> Settings:
    """The user's, with the personal store that is in force under this config folder as `store.path`."""
    found = config.load()
    found["store.path"] = personal_root(found)
    return found


def place_at(folder: str) -> ProjectStores:
    found = settings()
    return ProjectStores(folder, found["store.path"], found)


def is_run_by_agent() -> bool:
    return any(os.environ.get(host.variables.shell) for host in ALL_HOSTS)


def agents_session() -> str:
    """The id of the session whose agent runs this command; "" if that is not known."""
    return next(filter(None, (os.environ.get(host.variables.session) for host in ALL_HOSTS)), "")
