"""Get what a task calls for to the subagent that is given it.

The task's text comes with PreToolUse, and the subagent's context can be reached at SubagentStart, but no
field ties the two together. A lone task is queued for the next subagent of its type. Tasks that are given
at once start in no fixed order, so their notes are appended to their own prompts instead.
"""

import os
import time

from acc_hooks.base import clock
from acc_hooks.hosts.base import Reply
from acc_hooks.hosts.events import Event
from acc_hooks.recall import routing
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.giving import delivery, ledger
from acc_hooks.recall.giving.ledger import Ledger, QueuedTask
from acc_hooks.session import deliver
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import records

_DEFAULT_TYPE = "general-purpose"
_SIBLING_SECONDS = 0.12
_QUEUED_SECONDS = 600
_TASK_CAP = 4000  # the rest of the host's cap is for the indexes that a subagent starts with


def _queue(record: Ledger) -> list[QueuedTask]:
    record["tasks"] = [
        t for t in record["tasks"] if isinstance(t, dict) and clock.is_recent(t["at"], _QUEUED_SECONDS)
    ]
    return record["tasks"]


def before_task(event: Event, place: ProjectStores) -> Reply:
    call = next((call for call in event.calls if call.task), None)
    if call is None:
        return Reply()
    task: QueuedTask = {
        "id": call.id,
        "type": call.input.get("subagent_type") or _DEFAULT_TYPE,
        "at": time.time(),
    }
    with ledger.opened(event.session) as record:
        _queue(record).append(task)
    own = ledger.blank()
    offers = routing.route(place, routing.Work(call.task), catalog.hook_deadline())
    delivered = delivery.deliver(offers, place, own, _TASK_CAP, event.adapter.size)
    if not delivered:
        return Reply()
    wording = delivery.render(delivered)
    message = deliver.announcement(event, place, delivered)
    time.sleep(max(task["at"] + _SIBLING_SECONDS - time.time(), 0))
    with ledger.opened(event.session) as record:
        alike = [queued for queued in _queue(record) if queued["type"] == task["type"]]
        if alike == [task]:
            alike[0]["wording"] = wording
            alike[0]["seen"] = own["seen"]
            alike[0]["given"] = own["given"]
            return Reply(message=message)
    with ledger.opened(event.session, call.id) as record:
        record["seen"] = own["seen"]
        record["given"] = own["given"]
        deliver.label(record, event, place)
        record["agent"] = f"{task['type']}, in its task"
    return Reply(message=message, new_input={**call.input, "prompt": f"{call.task}\n\n{wording}"})


def take_task(event: Event) -> tuple[str, dict[str, int]]:
    """Take the text that was queued for a starting subagent, with the notes in it."""
    with ledger.opened(event.session) as record:
        queue = _queue(record)
        task = next((queued for queued in queue if queued["type"].lower() == event.agent_type.lower()), None)
        record["tasks"] = [queued for queued in queue if queued is not task]
    if task is None:
        return "", {}
    with ledger.opened(event.session, event.agent) as record:
        record["given"] += task.get("given", [])
    return task.get("wording", ""), task.get("seen", {})


def after_tools(event: Event) -> None:
    finished = {call.id for call in event.calls if call.task}
    if finished:  # a task that was refused never starts, and must not be taken by the next subagent
        with ledger.opened(event.session) as record:
            started_later = {call.id for call in event.calls if call.input.get("run_in_background")}
            record["tasks"] = [t for t in _queue(record) if t["id"] not in finished - started_later]
    if event.agent:
        with ledger.opened(event.session, event.agent) as record:
            if not record["task_known"]:
                record["task_known"] = True
                record["seen"] |= _seen_in_prompt(event)


def _seen_in_prompt(event: Event) -> dict[str, int]:
    """Return the notes that were put in a subagent's task. A file beside the transcript names that call."""
    meta = os.path.join(
        event.transcript.removesuffix(".jsonl"), "subagents", f"agent-{event.agent}.meta.json"
    )
    call_id = records.load(meta, toolUseId="")["toolUseId"]
    seen: dict[str, int] = {}
    if call_id:
        seen = records.load(ledger.path_of(event.session, call_id), seen={})["seen"]
    return seen
