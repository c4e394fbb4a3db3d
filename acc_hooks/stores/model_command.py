"""Ask the model command of the user's own config."""

import json
import os
import re
import shlex
import tempfile
from collections.abc import Sequence
from typing import Any

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.system import processes
from acc_hooks.user.config import Settings

CLAUDE = (
    "claude",
    "-p",
    "--tools",
    "",
    "--strict-mcp-config",
    "--no-session-persistence",
    "--settings",
    '{"disableAllHooks": true, "autoMemoryEnabled": false}',
)
_COMPLAINT_CHARS = 200
_HINT = "Nothing was written. `acc config set engine.command COMMAND` chooses the model. It runs in an empty folder."


def ask(settings: Settings, prompt: str, default: Sequence[str] = CLAUDE) -> str:
    """Run the user's model command with the prompt on its standard input, and return the reply."""
    seconds = settings["engine.timeout_seconds"]
    try:
        words = [os.path.expanduser(word) for word in shlex.split(settings["engine.command"]) or default]
        # An empty folder, so that the model's client loads nothing from the project.
        with tempfile.TemporaryDirectory() as folder:
            done = processes.run(words, prompt, seconds, folder, **{processes.HOOKS_OFF: "1"})
    except (OSError, ValueError) as error:
        raise AccError(f"The model command could not be started: {error}.", _HINT) from None
    if done is None:
        raise AccError(f"The model timed out after {seconds:g} seconds.", _HINT)
    if done.status:
        said = text.one_line(secrets.redacted(done.err or done.out), _COMPLAINT_CHARS)
        raise AccError(f"The model command failed with status {done.status}. {said}".strip(), _HINT)
    return done.out.strip()


def json_in(reply: str) -> Any:
    """The reply's JSON, which models like to wrap in a code fence or a sentence. None if there is none."""
    in_fences = re.findall(r"(?s)```(?:json)?\s(.*?)```", reply)
    in_braces = re.findall(r"(?s)\{.*\}", reply)
    for candidate in (reply, *in_fences, *in_braces):
        try:
            return json.loads(candidate)
        except (ValueError, RecursionError):
            continue
    return None


def garbled(expected: str) -> AccError:
    return AccError(f"The model's reply was not {expected}.", _HINT)
