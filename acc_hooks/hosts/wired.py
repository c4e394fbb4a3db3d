"""Which of our hooks a host's settings have. Hooks ask this, so it only reads."""

from typing import Any

from acc_hooks.hosts import launcher
from acc_hooks.hosts.base import MORE, Host, read_settings
from acc_hooks.system import files, paths


def objects_in(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _handlers(host: Host, event: str) -> list[dict[str, Any]]:
    """Return our handlers for an event, each with the `matcher` of its group."""
    hooks = read_settings(host.settings_file, allows_comments=host.allows_comments).get("hooks")
    return [
        {**handler, "matcher": group.get("matcher", "")}
        for group in objects_in(hooks.get(event) if isinstance(hooks, dict) else None)
        for handler in filter(launcher.is_ours, objects_in(group.get("hooks")))
    ]


def start_parts(host: Host, event: str) -> list[int]:
    """The numbers of the start handlers that the host's settings run."""
    lines = "\n".join(handler["command"] for handler in _handlers(host, event))
    parts = [1]
    for number in launcher.further_commands(host):
        if f" {MORE} {launcher.PART_OPTION} {number} " in lines:
            parts.append(number)
    return parts


def _arguments(line: str) -> list[str]:
    """Those that a command gives the launcher, however it spells the launcher's path."""
    _, _, rest = line.partition(f"{paths.APP}/hook")
    return rest.partition("2>")[0].strip("\"'").split()


def stale_companions(host: Host) -> dict[str, str]:
    """Those that are missing or another version's, each with its right text."""
    return {file: source for file, source in host.companions().items() if files.read_text(file) != source}


def is_outdated(host: Host) -> bool:
    """Tell whether the host's wiring differs from what `acc install` would write."""
    if not host.is_wired or not launcher.is_present():
        return False
    for wire in launcher.wiring(host):
        handlers = [
            each for each in _handlers(host, wire.event) if not wire.tools_missing_from(each["matcher"])
        ]
        wired = [_arguments(handler["command"]) for handler in handlers]
        if any(_arguments(line) not in wired for line in wire.commands):
            return True
    return bool(stale_companions(host))


def timeout(host: Host, event: str) -> float | None:
    """The `timeout` of our handler in the host's settings, if there is one."""
    try:
        return float(_handlers(host, event)[0]["timeout"])
    except (LookupError, TypeError, ValueError):
        return None
