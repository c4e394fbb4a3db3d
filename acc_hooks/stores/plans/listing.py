"""The compact list of tickets."""

from __future__ import annotations

import json
from typing import Any

from acc_hooks.base import budget, text
from acc_hooks.stores.base import Store
from acc_hooks.stores.plans.tickets import Ticket, is_ready, tickets_in

_ROW_BYTES = 200


def _row(ticket: Ticket) -> dict[str, Any]:
    criteria = ticket.criteria()
    row: dict[str, Any] = {
        "key": ticket.key,
        **{name: text.one_line(ticket.note.text(name), 24) for name in ("status", "type", "priority")},
        "epic": text.one_line(ticket.epic, 24),
        "done": sum(ticked for ticked, _ in criteria),
        "total": len(criteria),
        "summary": "",
    }
    room = max(
        _ROW_BYTES - budget.utf8_size(json.dumps(row, ensure_ascii=False, separators=(",", ":"))) - 1, 20
    )
    summary = text.one_line(ticket.note.description)
    if budget.utf8_size(summary) > room:
        summary = summary.encode("utf-8", "replace")[: room - 3].decode("utf-8", "ignore").rstrip() + "…"
    return {**row, "summary": summary}


def rows(
    store: Store, *, board: str = "", status: str = "", epic: str = "", ready: bool = False
) -> list[dict[str, Any]]:
    """Filters ignore letter case, and take spaces, `-` and `_` for the same."""

    def fits(wanted: str, actual: str) -> bool:
        loose = str.maketrans("_ ", "--")
        return not wanted or wanted.lower().translate(loose) == actual.lower().translate(loose)

    tickets = tickets_in(store.notes())
    return [
        _row(ticket)
        for ticket in tickets.values()
        if fits(board, ticket.board) and fits(status, ticket.status) and fits(epic, ticket.epic)
        if not ready or is_ready(ticket, tickets)
    ]
