"""Who our commits are by."""

import os
import re
import socket
from collections.abc import Mapping

from acc_hooks.system import files, paths
from acc_hooks.user.config import Settings

_NO_NAME = "acc-hooks"
_NO_DOMAIN = ".invalid"


def _suffix_file() -> str:
    return paths.data("machine-suffix")


def machine(settings: Settings) -> str:
    given = settings["sync.machine"] or socket.gethostname().partition(".")[0]
    return given + files.read_text(_suffix_file()).strip()


def distinguish(settings: Settings) -> str:
    """Give this machine a new name and return it, where another has turned out to have the same."""
    files.write(_suffix_file(), f"-{os.urandom(2).hex()}")
    return machine(settings)


def _configured(role: str, part: str, git_config: Mapping[str, str]) -> str:
    variable = f"GIT_{role}_{part}".upper()
    return os.environ.get(variable) or git_config.get(f"{role}.{part}") or git_config.get(f"user.{part}", "")


def name(role: str, git_config: Mapping[str, str]) -> str:
    """Return the name for a `role`, which is author or committer."""
    return _configured(role, "name", git_config) or _NO_NAME


def email(role: str, git_config: Mapping[str, str], machine_name: str) -> str:
    host = re.sub(r"[^A-Za-z0-9-]", "-", machine_name)
    return (
        _configured(role, "email", git_config) or os.environ.get("EMAIL") or f"{_NO_NAME}@{host}{_NO_DOMAIN}"
    )


def shown(author_name: str, author_email: str) -> str:
    """Someone who has not told git their name goes by their machine."""
    if author_name != _NO_NAME:
        return author_name
    return author_email.removeprefix(f"{_NO_NAME}@").removesuffix(_NO_DOMAIN)
