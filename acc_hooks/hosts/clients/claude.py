"""Claude Code. It has a memory of its own, which we point at the personal store."""

import os
from typing import Any

from acc_hooks.git.checkout import Checkout
from acc_hooks.git.repo_folders import git_root
from acc_hooks.hosts.base import (
    HELD,
    PROMPT,
    START,
    STOP,
    TOOLS,
    Host,
    NativeMemory,
    Tools,
    Variables,
    read_settings,
    text_in,
)
from acc_hooks.system import files, paths

KEY = "autoMemoryDirectory"
LOCAL_SETTINGS = ".claude/settings.local.json"  # of the main checkout, which its worktrees share
_REFUSALS = (
    HELD,
    "<tool_use_error>",
    "PreToolUse:",
    "The user doesn't want to proceed",
    "Permission to use ",
    "Claude requested permissions to ",
)
_MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_SWITCHES = ("allowManagedHooksOnly", "disableAllHooks")


def _managed_files() -> list[str]:
    """An organisation's settings. A later file overrides an earlier one."""
    found = []
    for folder in _MANAGED_FOLDERS:
        parts = os.path.join(folder, "managed-settings.d")
        names = [
            name for name in files.names_in(parts) if name.endswith(".json") and not name.startswith(".")
        ]
        found += [
            os.path.join(folder, "managed-settings.json"),
            *(os.path.join(parts, name) for name in names),
        ]
    return found


def accepted(value: object) -> str:
    """The folder that a setting names; "" for a spelling that Claude Code ignores."""
    if not isinstance(value, str) or "\0" in value or not value.startswith(("/", "~/")):
        return ""
    folder = paths.absolute(value)
    leaves_home = value.startswith("~") and not paths.relative(folder, paths.home())
    return "" if leaves_home else folder


def _is_on(value: object) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on")


class AutoMemory(NativeMemory):
    """Claude Code's own memory in a session launched from `launch_folder`. No payload tells of it."""

    def __init__(self, launch_folder: str) -> None:
        root = Checkout(launch_folder).main_root if git_root(launch_folder) else launch_folder
        lowest_first = [
            Claude().settings_file,
            os.path.join(launch_folder, ".claude/settings.json"),
            os.path.join(root, LOCAL_SETTINGS),
            os.path.join(launch_folder, LOCAL_SETTINGS),
            *_managed_files(),
        ]
        variables = dict(os.environ)
        for file in lowest_first:
            settings = read_settings(file)
            if KEY in settings:
                self.folder = accepted(settings[KEY])
                self.set_in = file
            self.enabled = settings.get("autoMemoryEnabled", self.enabled) is not False
            if isinstance(settings.get("env"), dict):
                variables.update(settings["env"])
        switch = variables.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
        if switch:
            self.enabled = not _is_on(switch)
        self.loads_files = not _is_on(variables.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"))


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    variables = Variables(config="CLAUDE_CONFIG_DIR", shell="CLAUDECODE", session="CLAUDE_CODE_SESSION_ID")
    events = {
        "SessionStart": START,
        "SubagentStart": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": TOOLS,
        "PostToolBatch": TOOLS,
        "Stop": STOP,
        "SessionEnd": STOP,
    }
    other_events = {"PostToolUse": TOOLS, "PostToolUseFailure": TOOLS, "StopFailure": STOP}
    tools = Tools(
        guard_matcher="Bash|PowerShell|Monitor|Edit|Write|MultiEdit|NotebookEdit", read_matcher="Read"
    )
    start_handlers = 4  # for an index as long as its own, beside the guidance, a graph's index and a plan
    needs_inbox = False
    can_permit = True
    can_redirect = True
    reports_batches = True
    scopes_skills = True
    injects_before_tool = True
    store_setting = KEY

    def matcher(self, event: str) -> str:
        """Return the tools that an event's hook is run for. Before a tool, only a subagent's task is needed."""
        return "Agent|Task" if event == self.event_names.before_tool else ""

    def was_held(self, call: dict[str, Any]) -> bool:
        """A batch lists such a call too, with the refusal as its response."""
        return text_in(call, "tool_response").removeprefix("Error: ").startswith(_REFUSALS)

    def approved_plan(self, call: dict[str, Any]) -> str:
        """Take it from the response, which has the user's own edits."""
        response = text_in(call, "tool_response")
        if call.get("tool_name") != "ExitPlanMode" or not response.startswith("User has approved"):
            return ""
        _, _, titled = response.partition("## Approved Plan")
        return titled.partition("\n")[2].strip() or text_in(call.get("tool_input"), "plan").strip()

    def is_attended(self) -> bool:
        is_scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")  # as under `claude -p`
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if is_scripted else "1") != "0"

    def can_ask_user(self) -> bool:
        return self.is_attended()

    def hides_messages(self) -> bool:
        return not self.is_attended()

    def may_rewind(self) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"

    def small_model(self) -> list[str]:
        from acc_hooks.stores.model_command import CLAUDE

        return [
            *CLAUDE,
            "--model",
            "haiku",
            "--system-prompt",
            "Reply with JSON only.",
            "--disable-slash-commands",
        ]

    def another_turn(self, text: str) -> dict[str, Any]:
        """Ask for one more turn as added context, since the user would see a `block` as a problem."""
        return {"hookSpecificOutput": {"hookEventName": self.event_names.turn_end, "additionalContext": text}}

    def obstacles(self) -> list[str]:
        set_in: dict[str, str] = {}
        for file in _managed_files():
            settings = read_settings(file)
            set_in |= {key: file if settings[key] else "" for key in _SWITCHES if key in settings}
        return [f"{file} sets {key}, so your own hooks do not run." for key, file in set_in.items() if file]

    def has_old_memories(self) -> bool:
        return os.path.isdir(os.path.join(self.folder, "projects"))

    def native_memory(self, launch_folder: str) -> NativeMemory:
        return AutoMemory(launch_folder)

    def launch_folder(self, working_folder: str) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR") or working_folder

    def exit_seconds(self, wired_timeout: float | None) -> float:
        milliseconds = os.environ.get("CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS", "")
        if milliseconds.isdigit():
            return min(int(milliseconds) / 1000, wired_timeout or self.longest_exit_seconds)
        return super().exit_seconds(wired_timeout)
