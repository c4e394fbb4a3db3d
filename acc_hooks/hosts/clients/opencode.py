"""OpenCode. It has plugins and no hooks, so `hooks/opencode.js` runs ours, as Claude Code would."""

import os
from typing import Any

from acc_hooks.hosts.base import PROMPT, START, STOP, TOOLS, EventNames, Host, Tools, Variables, renamed
from acc_hooks.system import files, paths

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
    variables = Variables(
        config="OPENCODE_CONFIG_DIR",
        shell="OPENCODE",
        session="OPENCODE_SESSION_ID",  # which the plugin sets
    )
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
    event_names = EventNames(compaction="PreCompact")
    may_start_late = True
    tools = Tools(
        task=(),  # a subagent's task arrives as its prompt
        guard_matcher="bash|edit|write|multiedit|apply_patch",
    )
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
