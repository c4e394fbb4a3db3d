"""Edit a host's JSON settings, keeping all that is not ours."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

from acc_hooks.base import encoding, files, paths
from acc_hooks.base.errors import AccError
from acc_hooks.hosts import launcher
from acc_hooks.hosts.base import Host

Handler = dict[str, Any]
_FIRST_EXIT_SECONDS = 5  # what the first release allowed a session's end, which is too short to push in


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if len(set(names)) < len(names):
        raise ValueError(f'the key "{next(name for name in names if names.count(name) > 1)}" is there twice')
    return dict(pairs)


def _objects_in(value: object) -> list[dict[str, Any]]:
    """Whatever else a user's settings hold is passed over."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def entry_for(host: Host, event: str, command: str) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    if host.matcher(event):
        entry["matcher"] = host.matcher(event)
    entry["hooks"] = [{"type": "command", "command": command, "timeout": host.timeout(event)}]
    return entry


class SettingsFile:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.file = host.settings_file
        self._original = files.read_bytes(self.file)
        self.values = self._parsed()

    def _parsed(self) -> dict[str, Any]:
        hint = "It was left untouched. Correct it, and run this again."
        try:
            found = json.loads(
                encoding.editable(self._original or b"").strip() or "{}", object_pairs_hook=_refuse_repeats
            )
        except (ValueError, RecursionError) as error:
            raise AccError(f"{paths.tilde(self.file)} is not valid JSON: {error}.", hint) from None
        if not self._has_usual_shape(found):
            raise AccError(
                f"{paths.tilde(self.file)} is not a JSON object with a list of hooks for each event.", hint
            )
        return dict(found)

    def _has_usual_shape(self, values: object) -> bool:
        if not isinstance(values, dict):
            return False
        hooks = values.get("hooks") or {}
        if not isinstance(hooks, dict):
            return False
        return all(isinstance(hooks.get(event, []), list) for event in self.host.events)

    def handlers(self) -> Iterator[tuple[str, dict[str, Any], Handler]]:
        """Each with its event and its group."""
        for event, groups in (self.values.get("hooks") or {}).items():
            for group in _objects_in(groups):
                for handler in _objects_in(group.get("hooks")):
                    yield event, group, handler

    def ours(self) -> dict[str, str]:
        """Our command for each event that has one."""
        return {
            event: handler["command"] for event, _, handler in self.handlers() if launcher.is_ours(handler)
        }

    def add(self, event: str, group: dict[str, Any]) -> None:
        self.values["hooks"] = self.values.get("hooks") or {}
        self.values["hooks"].setdefault(event, []).append(group)

    def remove(self, is_unwanted: Callable[[Handler], bool]) -> None:
        """A group, an event and `hooks` itself go when this empties them."""
        for event, group, handler in list(self.handlers()):
            if is_unwanted(handler):
                hooks = self.values["hooks"]
                group["hooks"] = [other for other in group["hooks"] if other is not handler]
                hooks[event] = [other for other in hooks[event] if other is not group or group["hooks"]]
                if not hooks[event]:
                    del hooks[event]
                if not hooks:
                    del self.values["hooks"]

    def wire(self) -> None:
        """A handler of ours that is up to date stays as it is, with whatever the user has tuned."""
        wanted = {
            event: launcher.command(moment, self.host.name) for event, moment in self.host.events.items()
        }
        current = {}
        for event, _, handler in self.handlers():
            if event in wanted and handler.get("command") == wanted[event]:
                current[event] = handler
        self.remove(lambda h: launcher.is_ours(h) and not any(h is kept for kept in current.values()))
        for event in wanted:
            if event not in current:
                self.add(event, entry_for(self.host, event, wanted[event]))
        end = self.host.session_end_event
        if current.get(end, {}).get("timeout") == _FIRST_EXIT_SECONDS * self.host.timeout_units_per_second:
            current[end]["timeout"] = self.host.timeout(end)

    @property
    def is_changed(self) -> bool:
        return self.values != self._parsed()

    def save(self) -> None:
        """The file keeps its indentation, line ends and mode, and a private copy of the old one is kept."""
        if not self.is_changed:
            return
        old = self._original or b""
        if files.read_bytes(self.file) != self._original:
            raise AccError(
                f"{paths.tilde(self.file)} changed meanwhile, and was left untouched.", "Run this again."
            )
        if old:
            name = f"{self.host.name}-{time.strftime('%Y%m%d-%H%M%S')}-{paths.key(repr(old))[-8:]}.json"
            files.write(paths.state("backups", name), old, 0o600)
        indented_key = re.search(r'(?m)^([ \t]+)"', encoding.editable(old))
        indent = indented_key[1] if indented_key else "  "
        source = json.dumps(self.values, indent=indent, ensure_ascii=False) + "\n"
        source = re.sub(r"[\ud800-\udbff]", lambda half: f"\\u{ord(half[0]):x}", source)
        files.write(self.file, encoding.encode_like(old, source))
