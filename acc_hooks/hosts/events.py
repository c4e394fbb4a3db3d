"""Any host's payload as one kind of event."""

import os
import re
from typing import Any

from acc_hooks.hosts import registry
from acc_hooks.hosts.base import text_in

NO_SESSION = "unknown"
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")
_MACHINE_MADE = (
    "<task-notification",
    "<system-reminder",
    "<local-command-",
    "<bash-std",
    "<teammate-message",
    "<subagent_notification",
    "<hook_prompt",
    "[SYSTEM NOTIFICATION",
)
_PATCH = "*** Begin Patch"
_PATCHED_FILE = r"(?m)^\*\*\* (?:\w+ File|Move to): (.+)$"


class Call:
    """One tool call. `files` are absolute, and `error` is the output of a command that failed."""

    def __init__(self, raw: dict[str, Any], folder: str, host: str) -> None:
        adapter = registry.sender_of({}, host)
        tool = text_in(raw, "tool_name").lower()
        self.id = text_in(raw, "tool_use_id")
        self.input: dict[str, Any] = {}
        if isinstance(raw.get("tool_input"), dict):
            self.input = raw["tool_input"]
        reads_a_part = self.input.get("limit") or self.input.get("offset")
        response = raw.get("tool_response")
        has_failed = raw.get("error") or (isinstance(response, dict) and response.get("error"))
        self.reads = tool in adapter.tools.reading and not reads_a_part and not has_failed
        self.writes = tool in adapter.tools.writing
        self.task = ""
        if tool in adapter.tools.task:
            self.task = text_in(self.input, "prompt")
        self.command = text_in(self.input, "command", "cmd")
        if "powershell" in tool:  # near enough to bash's grammar
            self.command = re.sub(
                r"(^|[;|\n])\s*& ", r"\1 ", self.command.replace("\\", "/").replace("`\n", " ")
            )
        self.script = self.command  # as it was given, even if it only carries a patch
        self.tool = tool
        self.output = text_in(raw, "tool_response") or text_in(raw.get("tool_response"), "llmContent")
        self.approved_plan = adapter.approved_plan(raw)
        self.was_held = adapter.was_held(raw)
        self.folder = folder  # in which a command runs
        if self.command:
            self.folder = _absolute(text_in(self.input, "dir_path", "workdir").replace("\0", ""), folder)
        names = [text_in(self.input, *_PATH_KEYS)]
        if self.command.startswith(_PATCH) or f"\n{_PATCH}" in self.command:
            entered = re.match(r"cd\s+['\"]?([^'\"&;]+?)['\"]?\s*&&", self.command)
            folder = os.path.join(self.folder, entered[1] if entered else "")
            names = re.findall(_PATCHED_FILE, self.command)
            self.command = ""
            self.writes = True
            if self.script.startswith(_PATCH):
                self.script = ""
        self.files = [_absolute(name, folder) for name in names if name and "\0" not in name]
        self.error = ""
        has_output = self.command or tool in adapter.tools.output
        if has_output and not raw.get("is_interrupt"):
            self.error = adapter.failed_output(raw, self.command)


def _absolute(name: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(name.strip())))


def _working_folder(payload: dict[str, Any]) -> str:
    folder = text_in(payload, "cwd")
    roots = payload.get("workspace_roots")
    if not folder and isinstance(roots, list) and roots:
        folder = str(roots[0])
    # JSON can carry a NUL or half a surrogate pair, and no path can.
    usable = folder.replace("\0", "").encode(errors="replace").decode()
    return os.path.abspath(usable)


def _raw_calls(payload: dict[str, Any]) -> list[dict[str, Any]]:
    batch = payload.get("tool_calls")
    if isinstance(batch, list):
        return [call for call in batch if isinstance(call, dict)]
    if "tool_name" in payload:
        return [payload]
    return []


def _typed(prompt: str) -> str:
    """What a person typed. A host may put our own start text in front of it."""
    while prompt.lstrip().startswith("<hook_context>") and "</hook_context>" in prompt:
        prompt = prompt.partition("</hook_context>")[2]
    if prompt.lstrip().startswith(_MACHINE_MADE):
        return ""
    return prompt.strip()


class Event:
    def __init__(self, payload: dict[str, Any], host: str = "") -> None:
        """`host` is the one that the hook's command names, if any."""
        self.adapter = registry.sender_of(payload, host)
        self.host = self.adapter.name
        payload = self.adapter.normalised(payload)
        self.name = text_in(payload, "hook_event_name")
        self.session = text_in(payload, "session_id", "conversation_id") or NO_SESSION
        self.is_compaction = bool(self.name) and self.name == self.adapter.event_names.compaction
        self.agent = text_in(payload, "agent_id")
        self.agent_type = text_in(payload, "agent_type")
        self.source = text_in(payload, "source")
        self.reason = text_in(payload, "reason")
        self.is_extra_turn = bool(payload.get("stop_hook_active"))
        self.is_planning = text_in(payload, "permission_mode") == "plan"
        self.prompt_id = text_in(payload, "prompt_id")
        self.transcript = text_in(payload, "transcript_path")
        self.folder = _working_folder(payload)
        self.launch_folder = self.adapter.launch_folder(self.folder)
        self.prompt = _typed(text_in(payload, "prompt"))
        self.calls = [Call(call, self.folder, self.host) for call in _raw_calls(payload)]

    @property
    def starts_subagent(self) -> bool:
        return self.name.lower() == self.adapter.event_names.subagent_start.lower()

    @property
    def is_before_tool(self) -> bool:
        return self.name.lower() == self.adapter.event_names.before_tool.lower()

    @property
    def ends_turn(self) -> bool:
        return self.name.lower() == self.adapter.event_names.turn_end.lower()

    @property
    def ends_session(self) -> bool:
        return self.name.lower() == self.adapter.event_names.session_end.lower()

    @property
    def can_inject(self) -> bool:
        return self.adapter.can_inject(self.name)

    @property
    def can_tell_user(self) -> bool:
        return self.adapter.can_tell_user(self.name)
