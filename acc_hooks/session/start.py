"""A session or a subagent starts."""

from __future__ import annotations

import os
import time

from acc_hooks.base import command, limits, paths, text
from acc_hooks.base.checkout import Checkout
from acc_hooks.hosts.events import NO_SESSION, Event, Reply
from acc_hooks.hosts.known import CAP, CLAUDE, HOSTS
from acc_hooks.hosts.memory_folder import AutoMemory
from acc_hooks.notes import host_cap
from acc_hooks.recall import by_address, ledger
from acc_hooks.session import briefing, giving, inbox, subagents, syncing
from acc_hooks.stores.layout import Layout
from acc_hooks.stores.place import Place
from acc_hooks.sync import state

_AGENTS_WITHOUT_INDEX = ("Explore", "Plan")
_PLAN_UNITS = 4000


def _sync_and_wait(place: Place) -> None:
    """The host loads the index after this hook, so what arrives meanwhile makes that load."""
    began, awaited = time.time(), []
    for root in filter(os.path.isdir, place.synced_roots):
        if Checkout(os.path.realpath(root)).remote_urls():
            awaited += [] if state.failed_recently(state.load(root)) else [root]
            syncing.start(place, root)
        elif state.is_due(root, place.settings["sync.fetch_minutes"]):
            syncing.start(place, root)
    deadline = time.monotonic() + min(place.settings["start.wait_seconds"], limits.START_WAIT_SECONDS)
    while awaited and time.monotonic() < deadline:
        time.sleep(0.015)
        awaited = [
            r for r in awaited if max((known := state.load(r))["pulled_at"], known["started_at"]) < began
        ]


def setup_problems(place: Place, memory: AutoMemory | None) -> list[state.Problem]:
    if not place.personal_root:
        return []
    if memory and memory.enabled and not memory.uses(place.personal_root):
        where = paths.tilde(memory.folder) if memory.folder else "its default folder"
        cause = (
            f"{paths.tilde(memory.set_in)} points autoMemoryDirectory"
            if memory.set_in
            else "Claude Code keeps its memory"
        )
        is_users_own = memory.set_in in ("", HOSTS[CLAUDE].settings_file)
        hint = (
            "Run `acc install`."
            if is_users_own
            else f"Remove that setting to use {paths.tilde(place.personal_root)}."
        )
        return [state.problem("redirected", f"{cause} at {where}, which is not synced.", hint, memory.folder)]
    if not place.personal:
        message = (
            f"The store {paths.tilde(place.personal_root)} does not exist, so nothing is recalled or synced."
        )
        return [state.problem("missing", message, "Run `acc install`.")]
    return []


def _for_agent(problem: state.Problem) -> state.Problem:
    """Whether to allow deletions or change a remote is not the agent's to decide."""
    settles = problem["code"] in state.AGENT_CAN_SETTLE
    return (
        problem if settles else {**problem, "hint": "That is for the user to settle; `acc status` says how."}
    )


def _tidy_suggestion(layout: Layout | None) -> list[str]:
    """Once, and again only after the index has been shorter."""
    if not layout:
        return []
    is_full = host_cap.fullness(layout.indexes.get(layout.root, "")) >= host_cap.NEARLY_FULL
    message = f"{layout.root} is close to or past the size that Claude Code loads."
    suggestion = state.problem("tidy", message, "`acc tidy` moves its lines into domain indexes.")
    return state.wording(state.untold(layout.store.file(layout.root), ([suggestion] if is_full else [])))


def _opening(event: Event, parts: list[briefing.Part], fixed: list[str], room: int) -> str:
    """The fixed text, and each index that this context does not have yet."""
    fixed = [block for block in fixed if block]
    with ledger.opened(event.session, event.agent) as record:
        parts = [part for part in parts if not ledger.has_seen(record, part.file, part.file)]
        blocks = briefing.fitted(parts, room - sum(text.cost(block) + 2 for block in fixed))
        for part, block in zip(parts, blocks, strict=True):
            ledger.mark(record, part.file, part.file)
            ledger.note_given(record, part.file, "index, at the start", text.cost(block))
        if fixed:
            ledger.note_given(record, "guidance", "at the start", text.cost("\n\n".join(fixed)))
    return text.whole_lines(text.printable("\n\n".join([*fixed, *blocks])), room)


def _subagent(event: Event, place: Place, host_has_index: bool) -> Reply:
    for_task, seen = subagents.take_task(event)
    with ledger.opened(event.session, event.agent) as record:
        record["seen"] |= seen
    layout = Layout(place.personal) if place.personal else None
    parts = briefing.indexes(
        place, layout, host_has_index=host_has_index and event.agent_type not in _AGENTS_WITHOUT_INDEX
    )
    opening = _opening(event, parts, [], CAP - text.cost(for_task) - 2)
    return Reply("\n\n".join(filter(None, [opening, for_task])))


def respond(event: Event, place: Place) -> Reply:
    memory = AutoMemory(event.launch_folder) if event.host == CLAUDE else None
    host_has_index = bool(memory and place.personal and memory.loads_index_of(place.personal_root))
    if event.name.lower() == "subagentstart":
        return _subagent(event, place, host_has_index) if event.can_inject else Reply()
    keeps_context = event.source in ("resume", "fork")
    if not keeps_context:
        ledger.renew(event.session)
    _sync_and_wait(place)

    layout = Layout(place.personal) if place.personal else None
    problems = {**syncing.problems(place), f"{place.root}/.claude": setup_problems(place, memory)}
    trouble = state.wording([_for_agent(problem) for found in problems.values() for problem in found], 4)
    tidy = _tidy_suggestion(layout)
    own_inbox = "" if event.host == CLAUDE or event.session == NO_SESSION else inbox.folder_of(event, place)
    guidance = "" if keeps_context else briefing.guidance(place, layout, own_inbox)
    fixed = [guidance, command.spelled("\n".join([*(f"Memory sync: {line}" for line in trouble), *tidy]))]
    parts = briefing.indexes(place, layout, host_has_index=host_has_index)
    plans = by_address.plans(place, place.checkout.branch(), "the branch")
    if event.source == "fork":  # it has a new id, but its parent's context
        _opening(event, parts, [], CAP)
        giving.give(event, place, plans, CAP)
    plan = giving.give(event, place, plans, min(_PLAN_UNITS, CAP // 2))
    opening = _opening(event, parts, fixed, CAP - text.cost(plan) - 2)
    if layout:
        giving.remember_views(event, place, [layout.store.file(layout.root), *(part.file for part in parts)])
    news = (
        [syncing.news_for_user(problems), *(command.spelled(f"acc-hooks: {x}") for x in tidy)]
        if event.can_tell_user
        else []
    )
    return Reply("\n\n".join(filter(None, [opening, plan])), "\n".join(filter(None, news)))
