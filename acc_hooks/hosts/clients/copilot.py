"""GitHub Copilot CLI. Given Claude Code's event names, it sends payloads that are much like Claude Code's."""

import re
from typing import Any

from acc_hooks.hosts.base import (
    PROMPT,
    START,
    STOP,
    TOOLS,
    EventNames,
    Host,
    Reply,
    Tools,
    Variables,
    renamed,
    text_in,
)

_INPUT_KEYS = {
    "file_text": "content",
    "old_str": "old_string",
    "new_str": "new_string",
    "view_range": "limit",
    "input": "command",  # what is typed into a running shell
}
_FAILED_FOOTER = r"<[^<>]*exit code [1-9]\d*>\s*\Z"


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    file_name = "hooks/acc-hooks.json"
    owns_file = True
    variables = Variables(config="COPILOT_HOME", shell="COPILOT_CLI", session="COPILOT_AGENT_SESSION_ID")
    events = {
        "SessionStart": START,
        "SubagentStart": START,
        "PreCompact": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": TOOLS,
        "PostToolUse": TOOLS,
        "Stop": STOP,
        "SessionEnd": STOP,
    }
    event_names = EventNames(compaction="PreCompact")
    may_start_late = True
    tools = Tools(
        task=(),  # a subagent's task arrives as its prompt
        output=("read_bash",),
        guard_matcher="Bash|Edit|Write|powershell|write_bash|write_powershell",
    )
    start_handlers = 4
    start_survives_resume = False  # the new start's text takes the old one's place
    can_permit = True

    def matcher(self, event: str) -> str:
        return "Read" if event == self.event_names.before_tool else ""

    def normalised(self, payload: dict[str, Any]) -> dict[str, Any]:
        found = dict(payload)
        found["session_id"] = text_in(payload, "parent_agent_id", "session_id", "sessionId")
        if "agentName" in payload:
            found.setdefault("hook_event_name", self.event_names.subagent_start)
        if "agent_id" in payload and payload.get("hook_event_name") == self.event_names.turn_end:
            found["hook_event_name"] = "SubagentStop"
        given = payload.get("tool_input")
        found["tool_input"] = {"command": given} if isinstance(given, str) else renamed(given, _INPUT_KEYS)
        found.setdefault("tool_response", text_in(payload.get("tool_result"), "text_result_for_llm"))
        return found

    def failed_output(self, call: dict[str, Any], command: str) -> str:
        output, count = re.subn(_FAILED_FOOTER, "", text_in(call, "tool_response"))
        return output if count else ""

    def is_attended(self) -> bool:
        from acc_hooks.hosts.clients import client_process

        return bool(client_process.is_interactive(self.name, ("-p", "--prompt")))

    def can_ask_user(self) -> bool:
        return self.is_attended()

    def can_tell_user(self, event: str) -> bool:
        return False

    def render(self, event: str, reply: Reply) -> dict[str, Any]:
        """Render a reply with Claude Code's inner fields at the top level."""
        answer = super().render(event, reply)
        answer |= answer.pop("hookSpecificOutput", {})
        answer.pop("hookEventName", None)
        if reply.context and event == self.event_names.subagent_start:
            # This goes in front of the subagent's prompt, on which notes are then routed.
            answer["additionalContext"] = f"<hook_context>{reply.context}</hook_context>"
        return answer
