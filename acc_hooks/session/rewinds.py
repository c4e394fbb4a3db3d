"""Take back the deliveries that Esc or `/rewind` has dropped from Claude Code's conversation. No hook tells of these.

A prompt that replaces another has the same parent in the transcript. It is written there only after its own hook, so
that hook goes by two earlier signs: the last prompt has no answer, or the new one repeats it.
"""

import json
import re
from typing import Any, NamedTuple

from acc_hooks.base import limits
from acc_hooks.hosts.events import Event
from acc_hooks.recall.giving import ledger

_READ_BYTES = 8 * limits.MIB  # at the transcript's end
_USERS_RECORD = rb'"type": ?"user"'


class _Prompt(NamedTuple):
    at: int
    parent: object
    id: object
    content: Any


def _ending(transcript: str) -> bytes:
    try:
        with open(transcript, "rb") as file:
            file.seek(max(file.seek(0, 2) - _READ_BYTES, 0))
            return file.read()
    except (OSError, ValueError):
        return b""


def _prompts(data: bytes) -> list[_Prompt]:
    found = {}
    for match in re.finditer(_USERS_RECORD, data):
        start = data.rfind(b"\n", 0, match.start()) + 1
        line = data[start : data.find(b"\n", start) + 1]
        if b'"tool_result"' in line:
            continue
        try:
            record = json.loads(line)
            if not record.get("isMeta") and not record.get("isSidechain"):
                found[start] = _Prompt(
                    start, record["parentUuid"], record.get("promptId"), record["message"]["content"]
                )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue  # the format is no documented interface
    return list(found.values())


def _dropped_spans(data: bytes, prompts: list[_Prompt], event: Event) -> list[tuple[int, int]]:
    spans = []
    first_child: dict[str, int] = {}
    for prompt in prompts:
        start = first_child.setdefault(str(prompt.parent), prompt.at)
        if start != prompt.at:
            spans.append((start, prompt.at))
    if event.prompt and prompts:
        is_answered = re.compile(rb'"type": ?"assistant"').search(data, prompts[-1].at)
        alike = [prompt for prompt in prompts if str(prompt.content).strip() == event.prompt]
        if not is_answered or (alike == prompts[-1:] and event.adapter.may_rewind()):
            spans.append((prompts[-1].at, len(data)))
    return spans


def _is_dropped(file: str, data: bytes, spans: list[tuple[int, int]]) -> bool:
    """Tell whether the last mention of a file is in a dropped part. Other records only copy the conversation."""
    name = json.dumps(file, ensure_ascii=False).strip('"').encode("utf-8", "replace")
    at = data.rfind(name)
    while at >= 0:
        start = data.rfind(b"\n", 0, at) + 1
        if b'"parentUuid"' in data[start : data.find(b"\n", at)]:
            return any(first <= start < last for first, last in spans)
        at = data.rfind(name, 0, start)
    return False


def notice(event: Event) -> str:
    """Strike dropped deliveries off the ledger, once a turn. Returns the prompt if that has missed them."""
    known = ledger.read(event.session)
    is_settled = event.prompt_id and event.prompt_id == known["placed_prompt"]
    if event.agent or not known["seen"] or is_settled:
        return ""
    data = _ending(event.transcript)
    prompts = _prompts(data)
    spans = _dropped_spans(data, prompts, event)
    dropped = [
        key for key in known["seen"] if spans and _is_dropped(key.removeprefix(ledger.WEAK), data, spans)
    ]
    is_placed = bool(prompts) and prompts[-1].id == event.prompt_id
    if dropped or is_placed:
        with ledger.opened(event.session) as record:
            record["placed_prompt"] = event.prompt_id if is_placed else ""
            record["seen"] = {key: digest for key, digest in record["seen"].items() if key not in dropped}
            record["warned"] = [file for file in record["warned"] if file not in dropped]
    has_just_forked = dropped and spans[-1][1] == prompts[-1].at
    return prompts[-1].content if has_just_forked and isinstance(prompts[-1].content, str) else ""
