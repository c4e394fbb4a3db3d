"""The host behind an alias in the user's ssh config, so that one owner is known under all its names."""

import re

from acc_hooks.git import cache
from acc_hooks.system import files, paths, processes, records

_SSH_SECONDS = 1


def _ask_ssh(config_file: str, host: str) -> str:
    import subprocess

    try:
        done = subprocess.run(
            ["ssh", "-F", config_file, "-G", host],  # which only prints its settings
            env={"PATH": processes.search_path(), "HOME": paths.home()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_SSH_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return host
    found = re.search(r"(?m)^hostname (\S+)", done.stdout)
    return found[1].lower() if found else host


def real_host(host: str) -> str:
    """A project chooses the text of its remotes, so only a plain name is shown to ssh."""
    config_file = paths.absolute("~/.ssh/config")
    stamp = files.stamp(config_file)
    if stamp and re.fullmatch(r"\w[\w.-]*", host):
        record_file = paths.cache("ssh-hosts", paths.key(host))
        known = records.load(record_file, stamp="", host="")
        if known["stamp"] != stamp:
            known = {"stamp": stamp, "host": _ask_ssh(config_file, host)}
            cache.keep(record_file, known)
        host = known["host"]
    return re.sub(r"^(alt)?ssh\.", "", host)  # the forges' names for ssh on port 443
