"""Gemini CLI."""

import os
import re
import zlib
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
    read_settings,
    text_in,
)
from acc_hooks.system import files, paths

_FOOTER_CHARS = 500
_SUMMARY_OPENING = b'"text":"<state_snapshot>'
# Gemini escapes these two signs in a hook's text.
_ESCAPES = "(Above, &lt; stands for the less-than sign and &gt; for the greater-than sign. Type the signs.)"
# A hook cannot waive Gemini's question before a write, but a policy can.
_INBOX_POLICY = r"""# Written by acc-hooks: the agent may leave a note in its inbox.
[[rule]]
toolName = "write_file"
argsPattern = '"file_path":"[^"]*/\.acc-inbox-[0-9a-f]+/[^/"]+\.md"'
decision = "allow"
priority = 1
"""


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    variables = Variables(config="GEMINI_CLI_HOME", shell="GEMINI_CLI")
    events = {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "AfterTool": TOOLS,
        "AfterAgent": STOP,
        "SessionEnd": STOP,
    }
    other_events = {"BeforeTool": TOOLS}
    allows_comments = True
    may_start_late = True
    start_survives_resume = False
    folders_setting = ("context", "includeDirectories")
    event_names = EventNames(before_tool="BeforeTool", turn_end="AfterAgent")
    tools = Tools(
        reading=("read_file", "read_many_files"),
        writing=("write_file", "replace"),
        guard_matcher="run_shell_command|write_file|replace",
    )
    timeout_units_per_second = 1000

    @property
    def folder(self) -> str:
        """Return the config folder. Gemini's variable stands for the home folder, and not for this one."""
        return os.path.join(os.environ.get(self.variables.config) or paths.home(), ".gemini")

    def companions(self) -> dict[str, str]:
        return {os.path.join(self.folder, "policies", "acc-hooks.toml"): _INBOX_POLICY}

    def obstacles(self) -> list[str]:
        switches = read_settings(self.settings_file, allows_comments=True).get("hooksConfig")
        if isinstance(switches, dict) and switches.get("enabled") is False:
            return [f"{paths.tilde(self.settings_file)} sets hooksConfig.enabled to false, so no hook runs."]
        return []

    def folder_for_copies(self, transcript: str) -> str:
        """Return the project's temporary folder. An included folder would be listed to the model in every project."""
        inner = paths.relative(transcript, os.path.join(self.folder, "tmp")) if transcript else ""
        if not inner or "/" not in inner:
            return ""
        return os.path.join(self.folder, "tmp", inner.partition("/")[0], paths.APP)

    def own_memory_folder(self, transcript: str) -> str:
        beside = self.folder_for_copies(transcript)
        return os.path.join(os.path.dirname(beside), "memory") if beside else ""

    def has_old_memories(self) -> bool:
        return os.path.isdir(os.path.join(self.folder, "tmp"))

    def last_summary(self, transcript: str) -> str:
        """Find the last summary in the transcript. PreCompress is of no use, since it fires before every turn."""
        _, found, after = (files.read_bytes(transcript) or b"").rpartition(_SUMMARY_OPENING)
        summary, _, _ = after.partition(b"</state_snapshot>")
        return str(zlib.crc32(summary)) if found else ""

    def failed_output(self, call: dict[str, Any], command: str) -> str:
        output = text_in(call, "tool_response") or text_in(call.get("tool_response"), "llmContent")
        if re.search(r"(?m)^Exit Code: [1-9]", output[-_FOOTER_CHARS:]):
            return output.partition("Output: ")[2].rpartition("\nExit Code: ")[0]
        return super().failed_output(call, command)

    def _is_interactive(self) -> bool | None:
        from acc_hooks.hosts.clients import client_process

        return client_process.is_interactive(self.name, ("-p", "--prompt"))

    def is_attended(self) -> bool:
        is_in_ci = "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS"))
        return not is_in_ci and bool(self._is_interactive())

    def loses_prompt_after_start(self) -> bool:
        """Headless, it puts a start's text in front of the prompt. On a resume, it drops a message that starts so."""
        return self._is_interactive() is False

    def can_ask_user(self) -> bool:
        """Tell whether there is a terminal. A headless run would wait for the answer for ever."""
        return self.is_attended()

    def small_model(self) -> list[str]:
        return ["gemini", "--skip-trust", "-m", "flash-lite", "-e", "none", "-p", "Reply with JSON only."]

    def render(self, event: str, reply: Reply) -> dict[str, Any]:
        if reply.question:
            return {"decision": "ask", "reason": reply.question, "systemMessage": reply.question}
        if not reply.refusal:
            if "<" in reply.context or ">" in reply.context:
                reply = Reply(f"{reply.context}\n\n{_ESCAPES}", reply.message)
            return super().render(event, reply)
        # Beside a refusal it passes no context on, so the reason has to carry that.
        reason = f"{reply.refusal}\n\n{reply.context}".strip()
        return {"decision": "deny", "reason": reason, **super().render(event, Reply(message=reply.message))}
