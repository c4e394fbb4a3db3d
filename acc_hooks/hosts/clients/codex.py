"""Codex CLI."""

import os
import re
from typing import Any

from acc_hooks.base import budget
from acc_hooks.hosts.base import PROMPT, START, STOP, TOOLS, Host, Tools, Variables, text_in
from acc_hooks.system import files, paths

_ONLY_LOOK = ("cat", "sed", "rg", "grep", "head", "tail", "nl")
_COMPLAINT = r"(?im)\b(error|fatal|failed|exception|panic|denied|refused|not found|no such)\b|Error:"
_NONE_OF_THEM = r"(?i)\b(0|no|zero) (\w+ )?(error|failed)\b|\b(error|failed)[:=] ?0\b"  # as in a test summary
_TELLING_CHARS = 2000  # at the end of the output


class Codex(Host):
    name = "codex"
    title = "Codex"
    file_name = "hooks.json"
    variables = Variables(config="CODEX_HOME", shell="CODEX_THREAD_ID", session="CODEX_THREAD_ID")
    events = {
        "SessionStart": START,
        "SubagentStart": START,
        "UserPromptSubmit": PROMPT,
        "PostToolUse": TOOLS,
        "Stop": STOP,
        "SessionEnd": STOP,
    }
    other_events = {"PreToolUse": TOOLS}
    tools = Tools(guard_matcher="Bash|apply_patch|Edit|Write")
    longest_exit_seconds = 3
    injects_before_tool = True
    install_notice = (
        "Codex runs a hook only once you have trusted it: start `codex`, type /hooks, and review ours."
    )

    def obstacles(self) -> list[str]:
        import tomllib

        file = os.path.join(self.folder, "config.toml")
        try:
            is_off = tomllib.loads(files.read_text(file))["features"]["hooks"] is False
        except (ValueError, LookupError, TypeError):
            return []
        return [f"{paths.tilde(file)} sets features.hooks to false, so no hook runs."] if is_off else []

    def failed_output(self, call: dict[str, Any], command: str) -> str:
        """Return the output of a command that seems to have failed. Codex gives no exit status."""
        reported = super().failed_output(call, command)
        program = "".join(command.split(maxsplit=1)[:1])
        if reported or program in _ONLY_LOOK:
            return reported
        output = text_in(call, "tool_response")
        ending = re.sub(_NONE_OF_THEM, "", output[-_TELLING_CHARS:])
        return output if re.search(_COMPLAINT, ending) else ""

    def is_attended(self) -> bool:
        from acc_hooks.hosts.clients import client_process

        return bool(client_process.is_interactive(self.name, ("exec", "e", "review")))

    def small_model(self) -> list[str]:
        """Return no command for a session whose options may have chosen another provider than the config's."""
        from acc_hooks.hosts.clients import client_process

        options = client_process.options_of(self.name)
        if options is None or options & {
            "-c",
            "--config",
            "-p",
            "--profile",
            "--oss",
            "--ignore-user-config",
        }:
            return []
        return [
            "codex",
            "exec",
            "--ephemeral",
            "--skip-git-repo-check",
            "-s",
            "read-only",
            "-m",
            "gpt-6-luna",
            "-",
        ]

    def size(self, text: str) -> int:
        """Measure text in bytes, since the cap of 2,500 tokens is 10,000 bytes."""
        return budget.utf8_size(text)
