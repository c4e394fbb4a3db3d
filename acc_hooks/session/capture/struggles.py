"""A command that failed again and again has succeeded, so something was learned."""

import os
import zlib

from acc_hooks.hosts.events import Event
from acc_hooks.recall.giving import ledger

_REPEATED_FAILURES = 2
_MOST_NUDGES = 2  # in one context. Failing tests that then pass are ordinary work.
_MOST_TRACKED = 50
_SETTLED = -1  # in place of a count: a note covers the command, or the agent has been told
_NAME_CHARS = 60
# Their exit status is an answer, or they only stand beside the command that matters.
_LOOKUPS = (
    "cd ls cat head tail grep egrep rg find test [ [[ diff cmp which type stat echo printf sed awk wc sort tee true "
    "false sleep export set exit pwd pgrep jq mkdir done fi for acc"
).split()


def _name(commands: list[list[str]]) -> str:
    """A line's last command, as its program and subcommand. The fix is often another option or variable."""
    for program, *arguments in reversed(commands):
        name = os.path.basename(program)
        if name in _LOOKUPS or "=" in program:
            continue
        if "--help" in arguments:
            return ""
        operands = [word for word in arguments if word[:1].isalpha() and "=" not in word]
        count = 2 if operands[:1] in (["run"], ["compose"]) else 1
        return " ".join([name, *operands[:count]])[:_NAME_CHARS]
    return ""


def names_of(lines: list[list[list[str]]]) -> list[str]:
    return list(filter(None, map(_name, lines)))


def _key(name: str) -> str:
    """Hash a command's name, since a ledger holds no text of a command."""
    return f"{zlib.crc32(name.encode('utf-8', 'replace')):08x}"


def note_failures(event: Event, names: list[str], *, is_covered: bool) -> None:
    if not names:
        return
    with ledger.opened(event.session, event.agent) as record:
        counts = record["failures"]
        for key in set(map(_key, names)):
            count = counts.pop(key, 0)
            counts[key] = _SETTLED if is_covered or count == _SETTLED else count + 1
        record["failures"] = dict(list(counts.items())[-_MOST_TRACKED:])


def overcome(event: Event, names: list[str]) -> str:
    """The command among those that have just succeeded which is worth a remark; "" if none is."""
    if not names or ledger.read(event.session, event.agent)["failures"].keys().isdisjoint(map(_key, names)):
        return ""
    found = ""
    with ledger.opened(event.session, event.agent) as record:
        counts = record["failures"]
        for name in names:
            count = counts.get(_key(name), 0)
            if count >= _REPEATED_FAILURES:
                counts[_key(name)] = _SETTLED
                found = name
            elif count > 0:
                del counts[_key(name)]
        if not found or record["nudges"] >= _MOST_NUDGES:
            return ""
        record["nudges"] += 1
    return found
