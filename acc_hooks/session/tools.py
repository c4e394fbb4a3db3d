"""The agent has used tools, or is about to."""

import os
from functools import partial

from acc_hooks.base import budget, text
from acc_hooks.guards import guard_list
from acc_hooks.hosts.base import CAP, Reply
from acc_hooks.hosts.events import Call, Event
from acc_hooks.recall import routing
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.finding import turn
from acc_hooks.recall.giving import ledger
from acc_hooks.session import deliver, notices, rewinds, whereabouts
from acc_hooks.session.writes import inbox
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import Offer
from acc_hooks.stores.registry import KINDS
from acc_hooks.system import files, list_files, paths, posix, program_name
from acc_hooks.system.time_limit import Isolated

_FEEDBACK_UNITS = 4000
_FOLLOWING_SECONDS = 2
_ONLY_NAME_FILES = ("glob", "ls", "list", "list_directory")
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")  # a rule may rightly go there


class _Batch:
    """What some tool calls did. `read` are the files that the agent has seen whole."""

    def __init__(self, event: Event, place: ProjectStores) -> None:
        self._roots = [store.root for store in place.routed]
        self.work = routing.Work()
        self.read: list[str] = []
        self.opened: list[str] = []  # the files of which it has seen any part
        self.written: list[str] = []
        self.writes: list[tuple[Call, str]] = []  # each written file, after its call
        self.failed: list[list[list[str]]] = []  # for each line, the words of its commands
        self.succeeded: list[list[list[str]]] = []
        self.remarks: list[str] = []  # for the agent
        self.news: list[str] = []  # for the user
        self.sought: list[str] = []  # the files that commands failed to show
        self.renamed: list[str] = []
        self.corrected: list[str] = []
        self.may_have_saved = False  # by our own command, or over MCP
        for call in event.calls:
            if not call.was_held:
                known = len(self.written)
                self._add(call, call.folder)
                self.writes += [(call, file) for file in self.written[known:]]

    def _add(self, call: Call, folder: str) -> None:
        self.work.files += call.files
        if call.tool not in _ONLY_NAME_FILES:
            self.opened += call.files
        if call.reads:
            self.read += call.files
        elif call.writes:
            self.written += call.files
        if call.tool.endswith("remember") or "acc" in call.command:
            self.may_have_saved = True
        if not call.command:
            if call.error:  # of a command that was started earlier
                self.work.errors.append(call.error)
            return
        line = self.work.add_command(call.command, folder)
        self.written += line.written
        if not call.error:
            self.read += line.shown
            self.opened += line.shown
            hides_its_status = "|" in call.command or call.input.get("run_in_background")
            if not hides_its_status:
                self.succeeded.append(line.commands)
            return
        self.failed.append(line.commands)
        self.sought += line.shown
        if not self._is_in_a_store([folder, *line.files]):  # or else its output is the notes themselves
            self.work.errors.append(call.error)

    def _is_in_a_store(self, named: list[str]) -> bool:
        return any(paths.relative(path, root) is not None for path in named for root in self._roots)


def _concerns_memory(place: ProjectStores, file: str) -> bool:
    return place.syncs(file) or any(kind.watches(file) for kind in KINDS.values())


def _may_be_index(file: str) -> bool:
    return "index" in file.lower() or file.endswith("MEMORY.md")


def _is_note(place: ProjectStores, file: str) -> bool:
    name = os.path.basename(file)
    is_in_a_store = _concerns_memory(place, file) and any(store.holds_note(name) for store in place.known)
    if not is_in_a_store or not os.path.isfile(file):
        return False
    from acc_hooks.notes.indexes import index

    return not index.is_index(name, files.read_text(file))


def _remarks_on_writes(event: Event, place: ProjectStores, written: list[str]) -> list[str]:
    memories = [file for file in dict.fromkeys(written) if _concerns_memory(place, file)]
    if not memories:
        return []
    from acc_hooks.session.writes import feedback

    for store in place.routed:
        catalog.catch_up(store, catalog.hook_deadline())
        guard_list.current(store)
    return feedback.on_writes(event, place, memories)


def _remarks_on_struggles(
    event: Event, place: ProjectStores, batch: _Batch, offers: list[Offer]
) -> list[str]:
    if not place.settings["capture.nudge"] or not batch.work.commands:
        return []
    from acc_hooks.session.capture import struggles

    is_covered = any(offer.is_about_command for offer in offers)
    struggles.note_failures(event, struggles.names_of(batch.failed), is_covered=is_covered)
    name = struggles.overcome(event, struggles.names_of(batch.succeeded))
    if not name or is_covered:
        return []
    from acc_hooks.session.capture import asked

    how = asked.how_to_save(event, place)
    if not how:
        return []
    return [
        f"acc-hooks: `{name}` failed repeatedly and now works, and no note covered it. "
        f"If the cause is not plain from the code and could come back, it may be worth a note: {how}"
    ]


def _saved_by(event: Event, place: ProjectStores, batch: _Batch) -> list[str]:
    found = [file for file in batch.written if _is_note(place, file)]
    if batch.may_have_saved:
        from acc_hooks.recall.giving import just_saved

        found += just_saved.take(place.root)
    if found or any(os.path.basename(file) in _INSTRUCTION_FILES for file in batch.written):
        from acc_hooks.session.capture import asked

        asked.settle(event)
    return found


def _follow_changes(event: Event, place: ProjectStores, batch: _Batch) -> None:
    """Bring index lines and links in step with the notes that were corrected, renamed or removed."""
    for store in filter(lambda store: store.holds_memories, place.routed):
        name = os.path.basename(store.root)
        may_have_removed = any(call.script and name in f"{call.folder} {call.script}" for call in event.calls)
        written = [file for file in batch.written if place.holder_of(file) is store]
        if not written and not may_have_removed:
            continue
        from acc_hooks.session.writes.following import Following

        following = Following(event, place, store, written)
        with Isolated("following", _FOLLOWING_SECONDS):
            if may_have_removed or not all(map(os.path.lexists, written)):
                following.removals()
            following.corrections()
        batch.remarks += [f"acc-hooks: {remark}" for remark in following.remarks]
        batch.news += following.news
        batch.renamed += following.renamed
        batch.corrected += following.corrected


def _file_away(event: Event, place: ProjectStores, batch: _Batch) -> None:
    """Note where the new text was learned, and move what belongs elsewhere."""
    in_stores = [(call, file) for call, file in batch.writes if place.syncs(file)]
    sought = [file for call in event.calls if not call.writes or call.was_held for file in call.files]
    missing = [file for file in sought + batch.sought if place.syncs(file) and not os.path.lexists(file)]
    if not in_stores and not missing:
        return
    from acc_hooks.session.writes import after_writes

    writes = after_writes.Writes(event, place, batch.renamed)
    for file in missing:
        writes.lead_to_filed_note(file)
    notes_first = sorted(in_stores, key=lambda write: _may_be_index(write[1]))
    new_names = {file: writes.add(call, file) for call, file in notes_first}
    batch.written = [new_names.get(file, file) for file in batch.written]
    batch.remarks += writes.remarks


def _save_approved_plan(event: Event, place: ProjectStores, batch: _Batch) -> None:
    for call in event.calls:
        if call.approved_plan and place.plans and place.plans.applies_here:
            from acc_hooks.stores.plans import approved

            file = approved.save(place, call.approved_plan, ledger.read(event.session)["ticket"])
            if file:
                batch.remarks.append(f"acc-hooks: The approved plan is saved in {file}.")
                batch.written.append(file)


def _after_tools(event: Event, place: ProjectStores) -> Reply:
    batch = _Batch(event, place)
    for store in place.routed if batch.work.commands else []:
        if list_files.is_large(store.root):  # in which a script's edit is not seen at once
            posix.run_orphaned(partial(list_files.current_fingerprint, store.root))
    if event.adapter.reports_batches:
        ledger.count_warnings_as_read(event.session, event.agent)
    batch.work.prompt = rewinds.notice(event)
    deliver.remember_views(event, batch.read)
    whereabouts.add_opened(event, place, batch.opened, batch.written)
    _follow_changes(event, place, batch)
    _file_away(event, place, batch)
    _save_approved_plan(event, place, batch)
    deliver.mark_read(event, place, batch.read + batch.written + [file for _, file in batch.writes])
    collected = inbox.move_in(event, place)
    remarks = batch.remarks + collected.said + _remarks_on_writes(event, place, batch.written)
    if collected.saved:
        catalog.catch_up(place.need_target(), catalog.hook_deadline())
    batch.work.turn = turn.with_files(event.session, event.agent, batch.work.files)
    batch.work.gists = ledger.read(event.session, event.agent)["gists"]
    deliver.note_projects(event, place, batch.work.files)
    offers = routing.route(place, batch.work, catalog.hook_deadline())
    if not event.can_inject:
        return Reply()
    if place.settings["recall.ask_model"] and not event.agent:
        from acc_hooks.session import picks

        offers = picks.take(event, place) + offers
    remarks += _remarks_on_struggles(event, place, batch, offers)
    said = text.printable(program_name.with_program_name("\n".join(remarks)))
    said = budget.whole_lines(said, _FEEDBACK_UNITS, event.adapter.size)
    reply = deliver.reply_with(event, place, offers, CAP - event.adapter.size(f"{said}\n\n"))
    reply.context = text.paragraphs(said, reply.context)
    saved = [file for file in collected.saved + _saved_by(event, place, batch) if file not in batch.renamed]
    news = batch.news + notices.of_saved(place, saved, batch.corrected)
    reply.message = notices.added_to(reply.message, event, place, news)
    return reply


def respond(event: Event, place: ProjectStores) -> Reply:
    has_task = any(call.task for call in event.calls)
    if event.is_before_tool and not has_task:
        from acc_hooks.session import guard

        return guard.before_reading(event, place)
    if event.agent or has_task:
        from acc_hooks.session.starting import subagents

        if event.is_before_tool:
            return subagents.before_task(event, place)
        subagents.after_tools(event)
    return _after_tools(event, place)
