"""What governs a path: its chain of `AGENTS.md` contracts and its memory, within a size limit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from acc_hooks.base import budget, files, paths
from acc_hooks.notes import excerpt, secrets
from acc_hooks.stores.local import boundaries, entries
from acc_hooks.stores.local.memory import Memory


@dataclass
class Context:
    """`memory` is None unless it was asked for. `omitted` says what was left out."""

    contracts: list[dict[str, str]]
    memory: dict[str, Any] | None
    omitted: list[str]


def _memory_section(memory: Memory, contents: str | None) -> dict[str, Any]:
    section: dict[str, Any] = {"exists": memory.exists, "path": memory.path, "provenance": memory.provenance}
    return section if contents is None else {**section, "contents": contents, **entries.standing(contents)}


def gather(
    memory: Memory, path: str, limit: int, size_of: Callable[[Context], int], *, with_memory: bool
) -> Context:
    """The most that fits. `size_of` gives the bytes that a context takes once it is printed."""
    chain = boundaries.contracts(memory.root, path)[::-1]
    contracts = {name: files.read_text(paths.contained(memory.root, name)) for name in chain}
    notes = secrets.redacted(memory.read()) if with_memory and memory.exists and memory.is_utf8 else None
    wanted = [budget.utf8_size(source) for source in (*contracts.values(), notes or "")]

    def within(room: int) -> Context:
        *shares, share = excerpt.shares(wanted, room)
        kept = {
            name: excerpt.opening(contracts[name], s, budget.utf8_size)
            for name, s in zip(chain, shares, strict=True)
        }
        omitted = [f"the end of {name}" for name in chain if kept[name] != contracts[name]]
        contents = notes
        if notes and share < wanted[-1]:
            contents, left_out = entries.fitted(notes, share, budget.utf8_size)
            if left_out:
                omitted.append(f"{left_out} of {memory.path}")
        listed = [{"path": name, "contents": source} for name, source in kept.items()]
        return Context(listed, _memory_section(memory, contents) if with_memory else None, omitted)

    if size_of(whole := within(sum(wanted) + len(wanted))) <= limit:
        return whole
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if size_of(within(middle)) <= limit else (low, middle - 1)
    return within(low)
