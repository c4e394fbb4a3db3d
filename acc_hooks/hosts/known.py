"""The hosts that we wire ourselves into, and what each calls our four moments."""

from __future__ import annotations

import os

from acc_hooks.base import files, paths

CLAUDE, CODEX, GEMINI, CURSOR = "claude", "codex", "gemini", "cursor"
START, PROMPT, TOOLS, STOP = ("start", "prompt", "tools", "stop")
# The most that one hook injects. Past 10,000, Claude Code and Codex mangle the text.
CAP = 9800


class Host:
    """`events` maps each of the host's events to our moment."""

    def __init__(self, name: str, title: str, file_name: str, events: dict[str, str]) -> None:
        self.name = name
        self.title = title
        self.file_name = file_name
        self.events = events

    @property
    def folder(self) -> str:
        if self.name == GEMINI:
            return os.path.join(os.environ.get("GEMINI_CLI_HOME") or paths.home(), ".gemini")
        variable = "CODEX_HOME" if self.name == CODEX else "CLAUDE_CONFIG_DIR"
        return paths.absolute(os.environ.get(variable) or f"~/.{self.name}")

    @property
    def settings_file(self) -> str:
        return os.path.join(self.folder, self.file_name)

    @property
    def is_wired(self) -> bool:
        """By the file's text, so that one that no longer parses is not overlooked."""
        return f"{paths.APP}/hook" in files.read_text(self.settings_file)


HOSTS = {
    CLAUDE: Host(
        CLAUDE,
        "Claude Code",
        "settings.json",
        {
            "SessionStart": START,
            "SubagentStart": START,
            "UserPromptSubmit": PROMPT,
            "PreToolUse": TOOLS,  # only for a subagent's task
            "PostToolBatch": TOOLS,
            "Stop": STOP,
            "SessionEnd": STOP,
        },
    ),
    CODEX: Host(
        CODEX,
        "Codex",
        "hooks.json",
        {
            "SessionStart": START,
            "UserPromptSubmit": PROMPT,
            "PostToolUse": TOOLS,
            "Stop": STOP,
            "SessionEnd": STOP,
        },
    ),
    GEMINI: Host(
        GEMINI,
        "Gemini CLI",
        "settings.json",
        {
            "SessionStart": START,
            "BeforeAgent": PROMPT,
            "AfterTool": TOOLS,
            "AfterAgent": STOP,
            "SessionEnd": STOP,
        },
    ),
}
_ALSO_UNDERSTOOD = {"PostToolUseFailure": TOOLS, "beforeSubmitPrompt": PROMPT, "StopFailure": STOP}


def moment_of(event: str) -> str | None:
    """Cursor's names differ from Claude Code's in their first letter."""
    tables = [*(host.events for host in HOSTS.values()), _ALSO_UNDERSTOOD]
    return next(
        (moment for table in tables for name, moment in table.items() if name.lower() == event.lower()), None
    )
