"""Cursor. We do not wire it, but it can be set to run the hooks in Claude Code's settings."""

from typing import Any

from acc_hooks.hosts.base import PROMPT, START, STOP, TOOLS, EventNames, Host, Reply, Tools

_OWN_FIELDS = ("conversation_id", "workspace_roots", "cursor_version")


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    other_events = {
        "sessionStart": START,
        "subagentStart": START,
        "beforeSubmitPrompt": PROMPT,
        "preToolUse": TOOLS,
        "postToolUse": TOOLS,
        "stop": STOP,
        "sessionEnd": STOP,
    }
    event_names = EventNames(
        subagent_start="subagentStart", before_tool="preToolUse", session_end="sessionEnd"
    )
    tools = Tools(reading=("read", "read_file"))

    def recognises(self, payload: dict[str, Any]) -> bool:
        return any(field in payload for field in _OWN_FIELDS)

    def can_inject(self, event: str) -> bool:
        return event in ("sessionStart", "postToolUse")

    def can_tell_user(self, event: str) -> bool:
        return False

    def render(self, event: str, reply: Reply) -> dict[str, Any]:
        if reply.refusal:
            for_agent = f"{reply.refusal}\n\n{reply.context}"
            return {"permission": "deny", "user_message": reply.refusal, "agent_message": for_agent}
        if not reply.context:
            return {}
        return {"additional_context": reply.context}
