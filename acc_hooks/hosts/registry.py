"""Every host that we know."""

from typing import Any

from acc_hooks.hosts.base import Host
from acc_hooks.hosts.clients.claude import Claude
from acc_hooks.hosts.clients.codex import Codex
from acc_hooks.hosts.clients.copilot import Copilot
from acc_hooks.hosts.clients.cursor import Cursor
from acc_hooks.hosts.clients.gemini import Gemini
from acc_hooks.hosts.clients.opencode import OpenCode

# It is wired unless another is named, its hook commands name no host, and its settings name the store.
DEFAULT_HOST: Host = Claude()
ALL_HOSTS = [
    DEFAULT_HOST,
    Codex(),
    Gemini(),
    Copilot(),
    OpenCode(),
    Cursor(),
]
# Those that `acc install` can wire.
HOSTS = {host.name: host for host in ALL_HOSTS if host.events}


def sender_of(payload: dict[str, Any], named: str) -> Host:
    """Return the host that sent a payload. `named` is the one that the hook's command names, if any."""
    for host in ALL_HOSTS:
        if host.recognises(payload):
            return host
    return next((host for host in ALL_HOSTS if host.name == named), DEFAULT_HOST)


def moment_of(event: str) -> str | None:
    """Return the moment of an event, by any host's name for it and in any letter case."""
    for host in ALL_HOSTS:
        for name, moment in (host.events | host.other_events).items():
            if name.lower() == event.lower():
                return moment
    return None
