"""The script that every wired hook runs. It holds this machine's paths, so that shared settings need none."""

from __future__ import annotations

import os
import shlex
import sys

from acc_hooks.base import paths
from acc_hooks.hosts.known import CLAUDE


def script() -> str:
    scripts = shlex.quote(paths.bundled("hooks"))
    return (
        "#!/bin/sh\n"
        "# Written by `acc install`. Usage: hook start|prompt|tools|stop [--host NAME]\n"
        'moment="$1"\nshift\n'
        f'exec {shlex.quote(sys.executable)} -I {scripts}/"$moment.py" "$@"\n'
    )


def command(moment: str, host: str) -> str:
    """It succeeds silently where acc-hooks is missing: exit status 2 would swallow the user's prompt."""
    inner = paths.relative(paths.launcher(), paths.home())
    plain = inner and not set(inner) & set('"$`\\')
    quoted = f'"$HOME/{inner}"' if plain else shlex.quote(paths.launcher())
    return f"{quoted} {moment}{'' if host == CLAUDE else f' --host {host}'} 2>/dev/null || true"


def is_ours(handler: object) -> bool:
    line = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(line, str) and any(f"{paths.APP}/hook{quote} " in line for quote in ('"', "'", ""))


def is_present() -> bool:
    return os.access(paths.launcher(), os.X_OK)
