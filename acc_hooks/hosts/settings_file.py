"""Edit a host's JSON settings, keeping all that is not ours."""

import json
import re
import time
from collections.abc import Callable, Collection, Iterator
from typing import Any

from acc_hooks.base import encoding
from acc_hooks.base.errors import AccError
from acc_hooks.hosts import commented_json, launcher
from acc_hooks.hosts.base import Host
from acc_hooks.hosts.wired import objects_in
from acc_hooks.system import files, paths
from acc_hooks.user import user_files

Handler = dict[str, Any]


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if len(set(names)) < len(names):
        raise ValueError(f'the key "{next(name for name in names if names.count(name) > 1)}" is there twice')
    return dict(pairs)


def _differences(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}


def _remove_folders(values: dict[str, Any], keys: tuple[str, ...], unwanted: Collection[str]) -> None:
    """Take folders out of a list in the settings, and drop a key that this empties."""
    key, *inner = keys
    old = values.get(key)
    new: dict[str, Any] | list[Any]
    if inner and isinstance(old, dict):
        new = dict(old)
        _remove_folders(new, tuple(inner), unwanted)
    elif not inner and isinstance(old, list):
        new = [entry for entry in old if not isinstance(entry, str) or paths.absolute(entry) not in unwanted]
    else:
        return
    if new:
        values[key] = new
    elif old:
        del values[key]


def handler_for(host: Host, event: str, command: str) -> Handler:
    return {"type": "command", "command": command, "timeout": host.timeout(event)}


class SettingsFile:
    def __init__(self, host: Host, file: str = "") -> None:
        """`file` is by default the user's own."""
        self.host = host
        self.file = file or host.settings_file
        self._original = files.read_bytes(self.file)
        self.values = self._parsed()

    def _plain_source(self) -> str:
        source = encoding.to_text(self._original or b"")
        return commented_json.without_comments(source) if self.host.allows_comments else source

    def _parsed(self) -> dict[str, Any]:
        hint = "It was left untouched. Correct it, and run this again."
        try:
            found = json.loads(self._plain_source().strip() or "{}", object_pairs_hook=_refuse_repeats)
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
        return all(isinstance(hooks.get(wire.event, []), list) for wire in launcher.wiring(self.host))

    def handlers(self) -> Iterator[tuple[str, dict[str, Any], Handler]]:
        """Each with its event and its group."""
        for event, groups in (self.values.get("hooks") or {}).items():
            for group in objects_in(groups):
                for handler in objects_in(group.get("hooks")):
                    yield event, group, handler

    def ours(self) -> dict[str, str]:
        """Return our first command for each event that has one."""
        found: dict[str, str] = {}
        for event, _, handler in self.handlers():
            if launcher.is_ours(handler):
                found.setdefault(event, handler["command"])
        return found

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

    def _find(self, event: str, command: str) -> tuple[dict[str, Any], Handler] | None:
        """The group and the handler that first run a command."""
        for own_event, group, handler in self.handlers():
            if own_event == event and handler.get("command") == command:
                return group, handler
        return None

    def _add_missing(self, wire: launcher.Wire) -> list[Handler]:
        """Add the handlers that are missing, all in one group. Returns every one that belongs."""
        handlers = []
        event = wire.event
        group: dict[str, Any] = {"hooks": []}
        if wire.matcher:
            group = {"matcher": wire.matcher, **group}
        for command in wire.commands:
            found = self._find(event, command)
            if found:
                group, handler = found
                if wire.tools_missing_from(group.get("matcher")):
                    group["matcher"] = "|".join(
                        [group["matcher"], *wire.tools_missing_from(group["matcher"])]
                    )
            else:
                if not group["hooks"]:
                    self.add(event, group)
                handler = handler_for(self.host, event, command)
                group["hooks"].append(handler)
            handlers.append(handler)
        return handlers

    def wire(self) -> None:
        """A handler of ours that is up to date stays as it is, with whatever the user has tuned."""
        current: list[Handler] = []
        for wire in launcher.wiring(self.host):
            event = wire.event
            handlers = self._add_missing(wire)
            current += handlers
            if event == self.host.event_names.session_end:
                handlers[0]["timeout"] = self.host.timeout(event)  # users tune `sync.exit_wait_seconds`
        self.remove(
            lambda handler: launcher.is_ours(handler) and not any(handler is kept for kept in current)
        )

    def close_folders(self, unwanted: Collection[str]) -> None:
        """Take folders off the host's list of those that the agent may open in every project."""
        if self.host.folders_setting:
            _remove_folders(self.values, self.host.folders_setting, unwanted)

    @property
    def is_changed(self) -> bool:
        return self.values != self._parsed()

    def to_paste(self) -> dict[str, Any]:
        """The keys that have changed, and of the hooks only the events that have. One that is to go is null."""
        changed = _differences(self._parsed(), self.values)
        if changed.get("hooks"):
            changed["hooks"] = _differences(self._parsed().get("hooks") or {}, self.values["hooks"])
        return changed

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
        if self.host.owns_file and not self.values:
            user_files.remove(self.file)
            return
        source = re.sub(r"[\ud800-\udbff]", lambda half: f"\\u{ord(half[0]):x}", self._new_source())
        user_files.replace_settings(self.file, encoding.encode_like(old, source))

    def _new_source(self) -> str:
        old = encoding.to_text(self._original or b"")
        has_comments = old != self._plain_source()
        if not has_comments:
            indented_key = re.search(r'(?m)^([ \t]+)"', old)
            indent = indented_key[1] if indented_key else "  "
            return json.dumps(self.values, indent=indent, ensure_ascii=False) + "\n"
        return commented_json.edited(old, self.values)
