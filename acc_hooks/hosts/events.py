"""Any host's payload as one kind of event, and our reply in that host's words."""

from __future__ import annotations

import json
import os
import re

from acc_hooks.hosts.known import CLAUDE, CODEX, CURSOR, GEMINI, HOSTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NO_SESSION = "unknown"
_READERS = ("read", "read_file", "read_many_files", "notebookread")
_WRITERS = ("write", "edit", "multiedit", "notebookedit", "write_file", "replace", "apply_patch")
_TASKS = ("agent", "task")
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")
_MACHINE_MADE = (
    *("<task-notification", "<system-reminder", "<local-command-", "<bash-std", "<teammate-message"),
    *("<subagent_notification", "<hook_prompt", "[SYSTEM NOTIFICATION"),
)
_CURSOR_INJECTS = ("sessionStart", "postToolUse")


def _text(source: Any, *keys: str) -> str:
    """The first of the keys that holds text. Payloads are never trusted to have the usual shape."""
    values = (source.get(key) for key in keys) if isinstance(source, dict) else ()
    return next((value for value in values if value and isinstance(value, str)), "")


class Call:
    """One tool call. `files` are absolute, and `error` is the output of a command that failed."""

    def __init__(self, raw: dict[str, Any], folder: str, host: str) -> None:
        tool = _text(raw, "tool_name").lower()
        self.id = _text(raw, "tool_use_id")
        self.input: dict[str, Any] = raw["tool_input"] if isinstance(raw.get("tool_input"), dict) else {}
        self.reads = tool in _READERS and not (
            self.input.get("limit") or self.input.get("offset")
        )  # all of it
        self.writes = tool in _WRITERS
        self.task = _text(self.input, "prompt") if tool in _TASKS else ""
        self.command = _text(self.input, "command", "cmd")
        names = [_text(self.input, *_PATH_KEYS)]
        if "*** Begin Patch" in self.command:
            names = re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): (.+)$", self.command)
            self.command, self.writes = "", True
        usable = (name.strip() for name in names if name and "\0" not in name)
        self.files = [os.path.normpath(os.path.join(folder, os.path.expanduser(name))) for name in usable]
        self.error = _failure(raw, self.command, host) if self.command else ""


def _failure(raw: dict[str, Any], command: str, host: str) -> str:
    if raw.get("is_interrupt"):
        return ""
    response = raw.get("tool_response")
    output = _text(raw, "tool_response") or _text(response, "llmContent")
    if error := _text(raw, "error", "error_message"):
        return error
    if output.startswith("Exit code "):
        return output
    if host == GEMINI and re.search(r"(?m)^Exit Code: [1-9]", output[-500:]):
        return output.partition("Output: ")[2].rpartition("\nExit Code: ")[0]
    # Codex gives no exit status, so the output has to tell.
    only_looks = command.split(maxsplit=1)[:1] in (
        ["cat"],
        ["sed"],
        ["rg"],
        ["grep"],
        ["head"],
        ["tail"],
        ["nl"],
    )
    complains = host == CODEX and re.search(
        r"(?im)\b(error|fatal|failed|exception|panic|denied|refused|not found|no such)\b|Error:",
        output[-2000:],
    )
    return output if complains and not only_looks else ""


def _host_of(payload: dict[str, Any], named: str) -> str:
    if "conversation_id" in payload or "workspace_roots" in payload or "cursor_version" in payload:
        return CURSOR
    if named in HOSTS:
        return named
    return CODEX if "turn_id" in payload else GEMINI if "timestamp" in payload else CLAUDE


class Event:
    def __init__(self, payload: dict[str, Any], host: str = "") -> None:
        self.host = _host_of(payload, host)
        self.name = _text(payload, "hook_event_name")
        self.session = _text(payload, "session_id", "conversation_id") or NO_SESSION
        self.agent = _text(payload, "agent_id")
        self.agent_type = _text(payload, "agent_type")
        self.source = _text(payload, "source")
        self.reason = _text(payload, "reason")
        self.transcript = _text(payload, "transcript_path")
        roots = payload.get("workspace_roots")
        folder = _text(payload, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else "")
        self.folder = os.path.abspath(folder.replace("\0", ""))
        self.launch_folder = (
            os.environ.get("CLAUDE_PROJECT_DIR") if self.host == CLAUDE else ""
        ) or self.folder
        self.prompt = _typed(_text(payload, "prompt"))
        listed = payload.get("tool_calls")
        calls = listed if isinstance(listed, list) else ([payload] if "tool_name" in payload else [])
        self.calls = [Call(call, self.folder, self.host) for call in calls if isinstance(call, dict)]

    @property
    def ends_session(self) -> bool:
        return self.name.lower() == "sessionend"

    @property
    def can_inject(self) -> bool:
        return self.host != CURSOR or self.name in _CURSOR_INJECTS

    @property
    def can_tell_user(self) -> bool:
        return self.host != CURSOR and not self.ends_session


def _typed(prompt: str) -> str:
    """What a person typed. Gemini puts our own start text in front of it."""
    while prompt.lstrip().startswith("<hook_context>") and "</hook_context>" in prompt:
        prompt = prompt.partition("</hook_context>")[2]
    return "" if prompt.lstrip().startswith(_MACHINE_MADE) else prompt.strip()


class Reply:
    """`context` is for the model and `message` for the user. `new_input` replaces a tool call's input."""

    def __init__(self, context: str = "", message: str = "", new_input: dict[str, Any] | None = None) -> None:
        self.context = context
        self.message = message
        self.new_input = new_input

    def to_json(self, event: Event) -> str:
        """Empty if there is nothing to say."""
        if event.host == CURSOR:
            return json.dumps({"additional_context": self.context}) if self.context else ""
        specific = {"additionalContext": self.context, "updatedInput": self.new_input}
        specific = {key: value for key, value in specific.items() if value}
        reply: dict[str, Any] = {"systemMessage": self.message} if self.message else {}
        if specific:
            reply["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
        return json.dumps(reply) if reply else ""
