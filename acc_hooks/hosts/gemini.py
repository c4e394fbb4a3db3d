"""Gemini CLI."""

from __future__ import annotations

import os
import re

from acc_hooks.base import paths
from acc_hooks.hosts.base import PROMPT, START, STOP, TOOLS, Host, Reply, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOOTER_CHARS = 500


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    config_variable = "GEMINI_CLI_HOME"
    events = {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "AfterTool": TOOLS,
        "AfterAgent": STOP,
        "SessionEnd": STOP,
    }
    other_events = {"BeforeTool": TOOLS}
    before_tool_event = "BeforeTool"
    turn_end_event = "AfterAgent"
    reading_tools = ("read_file", "read_many_files")
    writing_tools = ("write_file", "replace")
    shell_variable = "GEMINI_CLI"
    guarded_tools = "run_shell_command|write_file|replace"
    timeout_units_per_second = 1000

    @property
    def folder(self) -> str:
        """Its variable stands for the home folder, and not for the config folder itself."""
        return os.path.join(os.environ.get(self.config_variable) or paths.home(), ".gemini")

    def resembles(self, payload: dict[str, Any]) -> bool:
        return "timestamp" in payload

    def failed_output(self, call: dict[str, Any], command: str) -> str:
        output = text_in(call, "tool_response") or text_in(call.get("tool_response"), "llmContent")
        if re.search(r"(?m)^Exit Code: [1-9]", output[-_FOOTER_CHARS:]):
            return output.partition("Output: ")[2].rpartition("\nExit Code: ")[0]
        return super().failed_output(call, command)

    def is_attended(self) -> bool:
        from acc_hooks.hosts import client_process

        is_in_ci = "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS"))
        return not is_in_ci and client_process.is_interactive(self.name, ("-p", "--prompt"))

    def can_ask_user(self) -> bool:
        """A headless run would wait for the answer for ever."""
        return self.is_attended()

    def render(self, event: str, reply: Reply) -> dict[str, Any]:
        if reply.question:
            return {"decision": "ask", "reason": reply.question, "systemMessage": reply.question}
        if not reply.refusal:
            return super().render(event, reply)
        # Beside a refusal it passes no context on, so the reason has to carry that.
        reason = f"{reply.refusal}\n\n{reply.context}".strip()
        return {"decision": "deny", "reason": reason, **super().render(event, Reply(message=reply.message))}
