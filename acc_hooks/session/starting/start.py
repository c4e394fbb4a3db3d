"""A session or a subagent starts."""

import os
import time

from acc_hooks.base import budget, limits, text
from acc_hooks.base.errors import Problem
from acc_hooks.git.checkout import Checkout
from acc_hooks.guards import guard_list
from acc_hooks.hosts import launcher, project_memory, wired
from acc_hooks.hosts.base import CAP, NativeMemory, Reply
from acc_hooks.hosts.events import Event
from acc_hooks.hosts.registry import DEFAULT_HOST
from acc_hooks.recall import routing
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.giving import ledger
from acc_hooks.session import background_sync, deliver, guard, notices, whereabouts
from acc_hooks.session.capture import guidance
from acc_hooks.session.starting import briefing, moved_origin, subagents
from acc_hooks.session.writes import inbox
from acc_hooks.stores import indexes, provenance
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.plans import keys
from acc_hooks.sync import state
from acc_hooks.system import paths, program_name
from acc_hooks.system.time_limit import Isolated
from acc_hooks.upkeep import expired, reminder

_AGENTS_WITHOUT_INDEX = ("Explore", "Plan")
_ONLY_FOR_THE_USER = (state.FROM_ELSEWHERE, state.USER_NOTE)  # it names a file that may be another project's
_PLAN_UNITS = 4000
_MOST_PROBLEMS = 4
_START_STORE_SECONDS = 2.5
_POLL_SECONDS = 0.015


def _has_pulled(root: str, since: float) -> bool:
    """Tell whether the sync has fetched the remote's notes, or has given up, as when it is offline."""
    known = state.load(root)
    return max(known["pulled_at"], known["started_at"]) >= since


def _sync_and_wait(place: ProjectStores) -> None:
    """The host loads the index after this hook, so what arrives meanwhile makes that load."""
    began = time.time()
    awaited = []
    for root in filter(os.path.isdir, place.synced_roots):
        has_remote = Checkout(os.path.realpath(root)).remote_urls()
        is_wanted = has_remote and place.synced_store(root).applies_here
        if is_wanted and not state.failed_recently(state.load(root)):
            awaited.append(root)
        if has_remote or state.is_due(root, place.settings["sync.fetch_minutes"]):
            background_sync.start(place, root)
    deadline = time.monotonic() + min(place.settings["start.wait_seconds"], limits.START_WAIT_SECONDS)
    while awaited and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        awaited = [root for root in awaited if not _has_pulled(root, began)]


def _as_synced(event: Event, place: ProjectStores) -> ProjectStores:
    """The stores once more, since a claim or an answer may just have arrived."""
    now = place.at(place.checkout.folder)
    now.folder = place.folder
    whereabouts.identify(event, now)
    return now


def _list_guards(place: ProjectStores) -> None:
    guard_list.forget_missing_stores()
    guard_list.add_words(guard.telling_words(place))
    for store in place.routed:
        guard_list.current(store)
        routing.isolated(store, lambda _: [], catalog.hook_deadline())


def _unlist_expired(place: ProjectStores) -> None:
    for store in place.routed:
        if store.holds_memories:
            with Isolated("expiry", _START_STORE_SECONDS):
                expired.unlist(store, catalog.hook_deadline())


def _redirected(place: ProjectStores, memory: NativeMemory) -> Problem:
    where = "its default folder"
    if memory.folder:
        where = paths.tilde(memory.folder)
    cause = f"{DEFAULT_HOST.title} keeps its memory"
    if memory.set_in:
        cause = f"{paths.tilde(memory.set_in)} points {DEFAULT_HOST.store_setting}"
    hint = f"Remove that setting to use {paths.tilde(place.personal_root)}."
    if memory.set_in in ("", DEFAULT_HOST.settings_file):
        hint = "Run `acc install`."
    return state.problem("redirected", f"{cause} at {where}, which is not synced.", hint, memory.folder)


def setup_problems(place: ProjectStores, memory: NativeMemory | None) -> list[Problem]:
    if not place.personal_root:
        return []
    own_roots = [place.personal_root, *(store.root for store in place.memories if store.applies_here)]
    if memory and memory.enabled and not any(map(memory.uses, own_roots)):
        return [_redirected(place, memory)]
    if not place.personal:
        message = (
            f"The store {paths.tilde(place.personal_root)} does not exist, so nothing is recalled or synced."
        )
        hint = "Run `acc install`."
        if os.path.islink(place.personal_root):
            hint = f"It is a link to {os.readlink(place.personal_root)}. Is that disk mounted?"
        return [state.problem("missing", message, hint)]
    return []


def _outdated_wiring(event: Event) -> list[str]:
    """Said at every start, since a guard that holds nothing must not be forgotten."""
    host = event.adapter
    if not host.events or not wired.is_outdated(host):
        return []
    return [
        f"{paths.tilde(host.settings_file)} lacks hooks that this release needs, so some features are off. "
        f"Run `acc install{launcher.host_option(host.name)}`."
    ]


def _for_agent(problem: Problem) -> Problem:
    """Quote a problem, which may have a server's words in it. Most are not the agent's to settle."""
    if problem["code"] in state.AGENT_CAN_SETTLE:
        return problem
    message = f"The last run reports {provenance.in_quotes(text.one_line(problem['message'], 300))}"
    return {**problem, "message": message, "hint": "That is for the user to settle; `acc status` says how."}


def _opening(
    event: Event, place: ProjectStores, parts: list[briefing.Part], fixed: str, closing: str, handlers: int
) -> list[str]:
    """Share out, among the handlers, the indexes that this context lacks. The first gets `fixed` and `closing`."""
    size = event.adapter.size
    rooms = [CAP] * handlers
    rooms[0] -= size(f"{fixed}\n\n\n\n{closing}")
    with ledger.opened(event.session, event.agent) as record:
        deliver.label(record, event, place)
        parts = [part for part in parts if not ledger.has_seen(record, part.file, part.file)]
        pages = briefing.Pages(parts, rooms, size)
        for file, taken in pages.sizes.items():
            ledger.mark(record, file, file)
            ledger.note_given(record, file, "index, at the start", taken, "the start")
        if fixed:
            ledger.note_given(record, "guidance", "at the start", size(fixed), "the start")
    first, *others = pages.texts
    texts = [text.paragraphs(fixed, first, closing), *others]
    return [budget.whole_lines(text.printable(page), CAP, size) for page in texts]


def _start_subagent(event: Event, place: ProjectStores, handlers: int) -> list[Reply]:
    if not event.can_inject:
        return [Reply()]
    for_task, seen = subagents.take_task(event)
    with ledger.opened(event.session, event.agent) as record:
        record["seen"] |= seen
    loaded = briefing.store_loaded_by(event.adapter, place, event.launch_folder)
    if event.agent_type in _AGENTS_WITHOUT_INDEX:
        loaded = None
    parts = briefing.index_parts(place, loaded)
    return [Reply(page) for page in _opening(event, place, parts, "", for_task, handlers)]


def _context(event: Event, place: ProjectStores, fixed: str, handlers: int) -> list[str]:
    loaded = briefing.store_loaded_by(event.adapter, place, event.launch_folder)
    parts = briefing.index_parts(place, loaded)
    folder_for_copies = event.adapter.folder_for_copies(event.transcript)
    if folder_for_copies:
        from acc_hooks.session import host_copies

        host_copies.drop_outdated(place, folder_for_copies)
        host_copies.make(event, place, [part.file for part in parts])
        for part in parts:
            part.title = host_copies.pointing_at_them(event, place, part.title)
    named = keys.of_branch(place.plans.root, place.checkout) if place.plans else []
    plans = routing.named_in(place, " ".join([place.checkout.branch(), *named]), "the branch")
    if event.source == "fork":  # it has a new id but its parent's context, so all this counts as given
        _opening(event, place, parts, "", "", handlers)
        deliver.give(event, place, plans, CAP)
    plan = deliver.give(event, place, plans, _PLAN_UNITS)
    pages = _opening(event, place, parts, fixed, plan, handlers)
    loaded_by_host = [
        store.file(indexes.as_first_read(store).root) for store in filter(None, [loaded, place.personal])
    ]
    deliver.remember_views(event, loaded_by_host + [part.file for part in parts])
    return pages


def _keeps_context(event: Event) -> bool:
    if event.source not in ("resume", "fork"):
        return False
    if event.adapter.start_survives_resume:
        return True
    return event.adapter.loses_prompt_after_start() and ledger.read(event.session)["has_late_start"]


def _start_session(event: Event, place: ProjectStores, handlers: int) -> list[Reply]:
    keeps_context = _keeps_context(event)
    if not keeps_context:
        ledger.renew(event.session)
    if not event.is_compaction:
        _sync_and_wait(place)
        place = _as_synced(event, place)
    _list_guards(place)
    _unlist_expired(place)

    problems = background_sync.problems(place)
    memory = event.adapter.native_memory(event.launch_folder)
    problems[f"{place.root}/.claude"] = setup_problems(place, memory) + state.folder_problems()
    for_agent: list[Problem] = []
    # The agent is told only of what it may put right from here.
    elsewhere = [
        store.root
        for store in place.synced
        if not place.accepts(store, place.learned_in) or not store.applies_here
    ]
    for root, found in problems.items():
        if root not in elsewhere:
            for_agent += [
                _for_agent(problem) for problem in found if problem["code"] not in _ONLY_FOR_THE_USER
            ]
    trouble = [f"Memory sync: {line}" for line in state.as_lines(for_agent, _MOST_PROBLEMS)]
    if not event.can_tell_user:
        trouble += [f"Tell the user: {line}" for line in _outdated_wiring(event)]
    fixed = program_name.with_program_name("\n".join(trouble))
    if not keeps_context:
        fixed = text.paragraphs(guidance.at_start(place, inbox.offered_to(event, place)), fixed)

    answers = [Reply(page) for page in _context(event, place, fixed, handlers)]
    if event.can_tell_user and not event.is_compaction:
        lines = [background_sync.news_for_user(problems), notices.of_waiting_notes(event, place)]
        is_seen = place.lessons and place.lessons.exists and not event.adapter.hides_messages()
        due = reminder.line(place.lessons) if place.lessons and is_seen else ""
        news = (due, *_outdated_wiring(event), *moved_origin.notices(place))
        lines += [f"acc-hooks: {line}" for line in news if line]
        message = program_name.with_program_name("\n".join(filter(None, lines)))
        answers[0].message = notices.added_to(message, event, place)
    # This comes last, since it acts only from the next session.
    if event.adapter.store_setting and event.source == "startup":
        project_memory.follow_claim(place)
    return answers


def _put_off(event: Event, answers: list[Reply]) -> None:
    """Leave the text for `late_start` to give with the next prompt or tool call."""
    with ledger.opened(event.session, event.agent) as record:
        record["late_start"] = text.paragraphs(*(reply.context for reply in answers))
    for reply in answers:
        reply.context = ""


def replies(event: Event, place: ProjectStores, handlers: int) -> list[Reply]:
    """One for each of the `handlers`, or fewer."""
    if event.starts_subagent:
        return _start_subagent(event, place, handlers)
    if not event.is_compaction and not event.adapter.loses_prompt_after_start():
        return _start_session(event, place, handlers)
    answers = _start_session(event, place, event.adapter.start_handlers)
    _put_off(event, answers)
    return answers[:1]
