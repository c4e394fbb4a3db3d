"""What Claude Code's transcripts say of a session. They are written even when no hook of ours runs."""

import glob
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from acc_hooks.base import limits
from acc_hooks.system import files, paths

_WORKING_FOLDER = rb'(?<!\\)"cwd":\s*("(?:[^"\\]|\\.)+")'


def _matching(*patterns: str) -> list[str]:
    config_folders = {
        paths.absolute("~/.claude"),
        paths.absolute(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"),
    }
    found = []
    for folder in sorted(config_folders):
        for pattern in patterns:
            found += glob.glob(f"{glob.escape(folder)}/projects/*/{pattern}")
    return found


def working_folders(transcript: str) -> list[str]:
    """Those that a transcript names near its start. The first is the one that the session began in."""
    try:
        head = files.read_bytes(transcript, limits.NOTE_BYTES) or b""
    except OSError:
        return []
    found = []
    for quoted in dict.fromkeys(re.findall(_WORKING_FOLDER, head)):
        try:
            found.append(json.loads(quoted).replace("\0", ""))
        except ValueError:
            continue
    return found


def folders_of_session(session: str) -> list[str]:
    """Return the folders that a session's transcript names; none if it is gone."""
    if not re.fullmatch(r"[\w-]+", session):
        return []
    return [folder for transcript in _matching(f"{session}.jsonl") for folder in working_folders(transcript)]


def changed_since(moment: float) -> list[str]:
    return [file for file in _matching("*.jsonl", "*/subagents/*.jsonl") if files.mtime(file) >= moment]


def _inputs_in(line: bytes) -> list[dict[str, Any]]:
    """Return the tool inputs in one line of a transcript, passing over what is unknown."""
    try:
        blocks = json.loads(line)["message"]["content"]
        return [dict(block["input"]) for block in blocks if block["type"] == "tool_use"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def tool_inputs(transcript: str, mentioning: str) -> Iterator[dict[str, Any]]:
    """The input of each tool call whose record has that text."""
    wanted = mentioning.encode("utf-8", "replace")
    try:
        with open(transcript, "rb") as lines:
            for line in lines:
                if wanted in line and b'"tool_use"' in line:
                    yield from _inputs_in(line)
    except OSError:
        return
