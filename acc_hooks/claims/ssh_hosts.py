"""The host behind an alias in the user's ssh config, so that one owner is known under all its names."""

import re

from acc_hooks.system import files, paths, processes, records

_SSH_SECONDS = 1


def _ask_ssh(config_file: str, host: str) -> str:
    words = ["ssh", "-F", config_file, "-G", host]  # which only prints its settings
    try:
        done = processes.run(words, "", _SSH_SECONDS, PATH=processes.search_path())
    except OSError:
        return host
    found = re.search(r"(?m)^hostname (\S+)", done.out if done else "")
    return found[1].lower() if found else host


def real_host(host: str) -> str:
    """A project chooses the text of its remotes, so only a plain name is shown to ssh."""
    config_file = paths.absolute("~/.ssh/config")
    stamp = files.stamp(config_file)
    if stamp and re.fullmatch(r"\w[\w.-]*", host):
        record_file = paths.cache("ssh-hosts", paths.key(host))
        host = str(records.cached(record_file, [stamp], lambda: _ask_ssh(config_file, host)))
    return re.sub(r"^(alt)?ssh\.", "", host)  # the forges' names for ssh on port 443
