"""What past sessions were given, read from their ledgers."""

import os
from dataclasses import dataclass

from acc_hooks.base.errors import AccError
from acc_hooks.claims.sessions import LEDGER_DAYS
from acc_hooks.recall.giving import ledger
from acc_hooks.recall.giving.ledger import Ledger
from acc_hooks.system import files, paths, records


@dataclass
class Delivery:
    """One thing that a session was given. `agent` names the subagent that got it, and is "" for the session itself."""

    at: float
    agent: str
    path: str
    kind: str
    trigger: str
    in_full: bool
    chars: int


@dataclass
class Session:
    id: str
    at: float
    chars: int
    deliveries: list[Delivery]
    picked: list[str]  # by a model


def _ledgers() -> dict[str, list[str]]:
    """The ledger files of each session, its subagents' too. The session that was last active comes first."""
    folder = paths.state("sessions")
    found: dict[str, list[str]] = {}
    for name in sorted(files.names_in(folder), key=lambda name: -files.mtime(os.path.join(folder, name))):
        session_key, _, _ = name.partition(".")
        if session_key:
            found.setdefault(session_key, []).append(os.path.join(folder, name))
    return found


def _deliveries(record: Ledger) -> list[Delivery]:
    found = []
    for item in filter(ledger.is_whole, record["given"]):
        found.append(
            Delivery(
                at=item.get("at", 0.0),
                agent=record["agent"],
                path=item["path"],
                kind=item["why"].removesuffix(ledger.POINTER),
                trigger=item.get("trigger", item["why"]),
                in_full=not item["why"].endswith(ledger.POINTER),
                chars=item["chars"],
            )
        )
    return found


def _session(ledger_files: list[str], loaded: list[Ledger]) -> Session:
    deliveries = []
    for record in loaded:
        deliveries += _deliveries(record)
    return Session(
        id=max(record["session"] for record in loaded),
        at=files.mtime(ledger_files[0]),
        chars=sum(delivery.chars for delivery in deliveries),
        deliveries=sorted(deliveries, key=lambda delivery: delivery.at),
        picked=[file for record in loaded for file in record["picked"]],
    )


def _loaded(ledger_files: list[str]) -> list[Ledger]:
    return [records.load(file, **ledger.blank()) for file in ledger_files]


def latest_in(project_root: str) -> Session | None:
    for ledger_files in _ledgers().values():
        loaded = _loaded(ledger_files)
        if any(os.path.realpath(project_root) in record["projects"] for record in loaded):
            return _session(ledger_files, loaded)
    return None


def with_id(wanted: str) -> Session:
    """Find a session by the start of its id."""
    ledgers = _ledgers()
    if paths.key(wanted) in ledgers:
        own = ledgers[paths.key(wanted)]
        return _session(own, _loaded(own))
    sessions = [_session(ledger_files, _loaded(ledger_files)) for ledger_files in ledgers.values()]
    found = [session for session in sessions if session.id.startswith(wanted)]
    if len(found) > 1:
        raise AccError(f"Several sessions' ids start with {wanted}.", "Give more of it.")
    if not found:
        hint = f"Records are kept for {LEDGER_DAYS} days, on the machine where the session ran."
        raise AccError(f"There is no record of a session {wanted}.", hint)
    return found[0]
