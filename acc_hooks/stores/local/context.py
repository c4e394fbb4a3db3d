"""What governs a path: its chain of `AGENTS.md` contracts and its memory, within a size limit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from acc_hooks import secrets
from acc_hooks.base import budget
from acc_hooks.notes import excerpt
from acc_hooks.stores.local import boundaries, entries
from acc_hooks.stores.local.memory import Memory
from acc_hooks.system import files, paths


@dataclass
class Context:
    """What `acc context` prints. `memory` is None unless it was asked for. `omitted` says what was left out."""

    contracts: list[dict[str, str]]
    memory: dict[str, Any] | None
    omitted: list[str]


def _memory_section(memory: Memory, contents: str | None) -> dict[str, Any]:
    section: dict[str, Any] = {"exists": memory.exists, "path": memory.path, "provenance": memory.provenance}
    if contents is None:
        return section
    return {**section, "contents": contents, **entries.standing(contents)}


def gather(
    memory: Memory, path: str, limit: int, size_of: Callable[[Context], int], *, with_memory: bool
) -> Context:
    """The most that fits. `size_of` gives the bytes that a context takes once it is printed."""
    chain = boundaries.contracts(memory.root, path)[::-1]
    contracts = {name: files.read_text(paths.contained(memory.root, name)) for name in chain}
    notes = None
    if with_memory and memory.exists and memory.is_utf8:
        notes = secrets.redacted(memory.read())
    notes_bytes = budget.utf8_size(notes or "")
    wanted = [budget.utf8_size(source) for source in contracts.values()]
    wanted.append(notes_bytes)

    def within(room: int) -> Context:
        *contract_shares, notes_share = excerpt.shares(wanted, room)
        kept = {}
        for name, share in zip(chain, contract_shares, strict=True):
            kept[name] = excerpt.opening(contracts[name], share, budget.utf8_size)
        omitted = [f"the end of {name}" for name in chain if kept[name] != contracts[name]]
        contents = notes
        if notes and notes_share < notes_bytes:
            contents, left_out = entries.fitted(notes, notes_share, budget.utf8_size)
            if left_out:
                omitted.append(f"{left_out} of {memory.path}")
        listed = [{"path": name, "contents": source} for name, source in kept.items()]
        section = None
        if with_memory:
            section = _memory_section(memory, contents)
        return Context(contracts=listed, memory=section, omitted=omitted)

    whole = within(sum(wanted) + len(wanted))
    if size_of(whole) <= limit:
        return whole
    # Printing adds headings and escapes, so the largest room that fits is found by bisection.
    low = 0
    high = limit
    while low < high:
        middle = (low + high + 1) // 2
        if size_of(within(middle)) <= limit:
            low = middle
        else:
            high = middle - 1
    return within(low)
