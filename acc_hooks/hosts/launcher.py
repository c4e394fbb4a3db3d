"""The script that every wired hook runs. It holds this machine's paths, so that shared settings need none."""

from __future__ import annotations

import os
import shlex
import sys

from acc_hooks.base import paths
from acc_hooks.hosts.base import Host, read_settings
from acc_hooks.hosts.registry import DEFAULT_HOST


def script() -> str:
    scripts = shlex.quote(paths.bundled("hooks"))
    return (
        "#!/bin/sh\n"
        "# Written by `acc install`. Usage: hook start|prompt|tools|stop [--host NAME]\n"
        'moment="$1"\nshift\n'
        f'exec {shlex.quote(sys.executable)} -I {scripts}/"$moment.py" "$@"\n'
    )


def host_option(host: str) -> str:
    """How a command names a host, with its leading space. The default one is not named."""
    if host == DEFAULT_HOST.name:
        return ""
    return f" --host {host}"


def command(moment: str, host: str) -> str:
    """It succeeds silently where acc-hooks is missing: exit status 2 would swallow the user's prompt."""
    inner = paths.relative(paths.launcher(), paths.home())
    plain = inner and not set(inner) & set('"$`\\')
    quoted = f'"$HOME/{inner}"' if plain else shlex.quote(paths.launcher())
    return f"{quoted} {moment}{host_option(host)} 2>/dev/null || true"


def is_ours(handler: object) -> bool:
    line = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(line, str) and any(f"{paths.APP}/hook{quote} " in line for quote in ('"', "'", ""))


def is_present() -> bool:
    return os.access(paths.launcher(), os.X_OK)


def wired_timeout(host: Host, event: str) -> float | None:
    """The `timeout` of our handler in the host's settings, if there is one."""
    try:
        groups = read_settings(host.settings_file)["hooks"][event]
        handlers = []
        for group in groups:
            handlers += group["hooks"]
        return float(next(filter(is_ours, handlers))["timeout"])
    except (LookupError, TypeError, ValueError, StopIteration):
        return None
