"""Have a model pick notes for a prompt in the background, and hand them to the next hook."""

import os
import time
from functools import partial
from typing import TypedDict

from acc_hooks.base import clock
from acc_hooks.hosts.events import Event
from acc_hooks.recall import routing
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.cache.schema import NOTE
from acc_hooks.recall.finding.offers import from_catalog
from acc_hooks.recall.giving import ledger
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import ASKED_FOR, Offer
from acc_hooks.system import files, log, paths, posix, records

_WAIT_SECONDS = 2.5  # within the hook's own limit
_AWAITED_SECONDS = 20  # after the prompt. A model that takes longer is not waited for.
_BLANK = {"prompt_at": 0.0, "asked_at": 0.0, "files": []}


class Picks(TypedDict):
    """One session's record. While it exists, `hooks/no-guards.sh` lets the hook before a tool run."""

    prompt_at: float  # tells which prompt the picks are for
    asked_at: float  # the same, until the answer is in
    files: list[str]


def _file(session: str) -> str:
    return paths.state("picks", paths.key(session))


def _read(session: str) -> Picks:
    record: Picks = records.load(_file(session), **_BLANK)
    return record


def _pick(
    event: Event, place: ProjectStores, work: routing.Work, command: list[str], asked_at: float
) -> None:
    picked = []
    try:
        from acc_hooks.recall import picking

        picked = picking.pick(place, work, command)
    except Exception as error:
        log.failure("picking", error)
    with ledger.opened(event.session) as given:
        given["picked"] = list(dict.fromkeys(given["picked"] + picked))
    with records.Shared(_file(event.session), **_BLANK) as record:
        if record["prompt_at"] in (asked_at, 0):
            record.update(files=picked, asked_at=0.0)


def start(event: Event, place: ProjectStores, work: routing.Work) -> None:
    """Ask about a prompt that says enough. It reaches the new process in memory, and never through a file."""
    from acc_hooks.notes.words.terms import says_enough

    if not says_enough(work.prompt):
        return
    command = [] if place.settings["engine.command"] else event.adapter.small_model()
    asked_at = time.time()
    with records.Shared(_file(event.session), **_BLANK) as record:
        record.update(prompt_at=asked_at, asked_at=asked_at, files=[])
    posix.run_orphaned(partial(_pick, event, place, work, command, asked_at))


def _offers(wanted: list[str], found: Catalog) -> list[Offer]:
    in_store = [paths.relative(file, found.store.root) for file in wanted]
    notes = [note for path in in_store for note in found.notes("path = ? AND role = ?", path, NOTE)]
    return [from_catalog(found, note["id"], "a model picked it", ASKED_FOR) for note in notes]


def take(event: Event, place: ProjectStores, *, may_wait: bool = False) -> list[Offer]:
    """Return the picks that have come in. A call that `may_wait` does so once a turn."""
    if not os.path.exists(_file(event.session)):
        return []
    deadline = time.monotonic() + _WAIT_SECONDS
    while may_wait and time.monotonic() < deadline:
        if not clock.is_recent(_read(event.session)["asked_at"], _AWAITED_SECONDS):
            break
        time.sleep(0.03)
    with records.Shared(_file(event.session), **_BLANK):
        record = _read(event.session)
        if record["asked_at"] and not may_wait:
            records.save(_file(event.session), {**record, "files": []})
        else:
            files.remove(_file(event.session))
    offers = []
    for store in place.routed if record["files"] else []:
        offers += routing.isolated(store, partial(_offers, record["files"]), catalog.hook_deadline())
    return [offer for offer in offers if not place.is_withheld(offer.file)]


def drop(session: str) -> None:
    files.remove(_file(session))
