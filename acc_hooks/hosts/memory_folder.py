"""Find the personal store, and what Claude Code does about it by itself. No payload tells either."""

from __future__ import annotations

import json
import os

from acc_hooks.base import config, files, paths
from acc_hooks.base.checkout import git_root
from acc_hooks.hosts.known import CLAUDE, HOSTS
from acc_hooks.stores.place import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEY = "autoMemoryDirectory"
_MANAGED = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)


def read_settings(file: str) -> dict[str, Any]:
    """Empty if the file is missing or broken. `acc doctor` reports the latter."""
    try:
        found = json.loads(files.read_text(file))
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def accepted(value: object) -> str:
    """The folder that a setting names; "" for a spelling that Claude Code ignores."""
    if not isinstance(value, str) or "\0" in value or not value.startswith(("/", "~/")):
        return ""
    folder = paths.absolute(value)
    leaves_home = value.startswith("~") and not paths.relative(folder, paths.home())
    return "" if leaves_home else folder


def personal_root(settings: config.Config) -> str:
    """Only the user's own settings count: a cloned project could point anywhere."""
    return accepted(read_settings(HOSTS[CLAUDE].settings_file).get(KEY)) or accepted(settings["store.path"])


def place_at(folder: str) -> Place:
    settings = config.load()
    return Place(folder, personal_root(settings), settings)


def _is_on(value: object) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on")


class AutoMemory:
    """Claude Code's own memory in a session launched from `launch_folder`."""

    def __init__(self, launch_folder: str) -> None:
        root = git_root(launch_folder) or launch_folder
        lowest_first = [
            HOSTS[CLAUDE].settings_file,
            os.path.join(launch_folder, ".claude/settings.json"),
            os.path.join(root, ".claude/settings.local.json"),
            os.path.join(launch_folder, ".claude/settings.local.json"),
            *_MANAGED,
        ]
        self.folder = self.set_in = ""
        enabled, variables = True, dict(os.environ)
        for file in lowest_first:
            found = read_settings(file)
            if KEY in found:
                self.folder, self.set_in = accepted(found[KEY]), file
            enabled = found.get("autoMemoryEnabled", enabled) is not False
            variables.update(found["env"] if isinstance(found.get("env"), dict) else {})
        switch = variables.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
        self.enabled = not _is_on(switch) if switch else enabled
        self._loads_files = not _is_on(variables.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"))

    def uses(self, root: str) -> bool:
        return self.enabled and bool(self.folder) and paths.relative(self.folder, root) == ""

    def loads_index_of(self, root: str) -> bool:
        return self.uses(root) and self._loads_files
