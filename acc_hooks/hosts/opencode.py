"""OpenCode. It has plugins and no hooks, so `hooks/opencode.js` runs ours, as Claude Code would."""

from __future__ import annotations

import os

from acc_hooks.base import files, paths
from acc_hooks.hosts.base import PROMPT, START, STOP, TOOLS, Host, renamed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INPUT_KEYS = {
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "patchText": "command",
}


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    file_name = "acc-hooks.json"  # which the plugin reads
    owns_file = True
    config_variable = "OPENCODE_CONFIG_DIR"
    events = {
        "SessionStart": START,
        "SubagentStart": START,
        "PreCompact": START,
        "UserPromptSubmit": PROMPT,
        "PostToolUse": TOOLS,
        "Stop": STOP,
        "SessionEnd": STOP,
    }
    other_events = {"PreToolUse": TOOLS}
    compaction_event = "PreCompact"
    may_start_late = True
    writing_tools = (*Host.writing_tools, "apply_patch")
    task_tools = ()  # a subagent's task arrives as its prompt
    shell_variable = "OPENCODE"
    session_variable = "OPENCODE_SESSION_ID"  # which the plugin sets
    guarded_tools = "bash|edit|write|multiedit|apply_patch"
    start_handlers = 4
    folders_setting = ("readable",)

    @property
    def usual_folder(self) -> str:
        config_home = os.path.dirname(os.path.dirname(paths.config_file()))
        return os.path.join(config_home, self.name)

    def companions(self) -> dict[str, str]:
        source = files.read_text(os.path.join(paths.bundled("hooks"), "opencode.js"))
        return {os.path.join(self.folder, "plugins", "acc-hooks.js"): source}

    def normalised(self, payload: dict[str, Any]) -> dict[str, Any]:
        return payload | {"tool_input": renamed(payload.get("tool_input"), _INPUT_KEYS)}
