"""The compact list of tickets."""

import json
from typing import Any

from acc_hooks.base import budget, text
from acc_hooks.stores.base import Store
from acc_hooks.stores.plans.tickets import Ticket, is_ready, tickets_in

_ROW_BYTES = 200
_FIELD_CHARS = 24
_LEAST_SUMMARY_BYTES = 20
_ELLIPSIS_BYTES = 3


def _row(ticket: Ticket) -> dict[str, Any]:
    criteria = ticket.criteria()
    row: dict[str, Any] = {
        "key": ticket.key,
        "status": text.one_line(ticket.note.text("status"), _FIELD_CHARS),
        "type": text.one_line(ticket.note.text("type"), _FIELD_CHARS),
        "priority": text.one_line(ticket.note.text("priority"), _FIELD_CHARS),
        "epic": text.one_line(ticket.epic, _FIELD_CHARS),
        "done": sum(ticked for ticked, _ in criteria),
        "total": len(criteria),
        "summary": "",
    }
    used = budget.utf8_size(json.dumps(row, ensure_ascii=False, separators=(",", ":"))) + len(",")
    room = max(_ROW_BYTES - used, _LEAST_SUMMARY_BYTES)
    summary = text.one_line(ticket.note.description)
    if budget.utf8_size(summary) > room:
        start = summary.encode("utf-8", "replace")[: room - _ELLIPSIS_BYTES]
        summary = start.decode("utf-8", "ignore").rstrip() + "…"
    return {**row, "summary": summary}


def rows(
    store: Store, *, board: str = "", status: str = "", epic: str = "", ready: bool = False
) -> list[dict[str, Any]]:
    """Filters ignore letter case, and take spaces, `-` and `_` for the same."""

    def fits(wanted: str, actual: str) -> bool:
        loose = str.maketrans("_ ", "--")
        return not wanted or wanted.lower().translate(loose) == actual.lower().translate(loose)

    tickets = tickets_in(store.notes())
    found = []
    for ticket in tickets.values():
        is_wanted = fits(board, ticket.board) and fits(status, ticket.status) and fits(epic, ticket.epic)
        if is_wanted and (not ready or is_ready(ticket, tickets)):
            found.append(_row(ticket))
    return found
