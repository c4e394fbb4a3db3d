"""The agent has used tools, or is about to."""

from __future__ import annotations

from acc_hooks.base import budget, paths, program_name, text
from acc_hooks.hosts.base import CAP, Reply
from acc_hooks.hosts.events import Call, Event
from acc_hooks.recall import catalog, routing
from acc_hooks.session import deliver, inbox
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.registry import KINDS

_FEEDBACK_UNITS = 2000


class _Batch:
    """What some tool calls did. `read` are the files that the agent has seen whole."""

    def __init__(self, event: Event, place: ProjectStores) -> None:
        self._roots = [store.root for store in place.routed]
        self.work = routing.Work()
        self.read: list[str] = []
        self.written: list[str] = []
        for call in event.calls:
            if not call.was_held:
                self._add(call, event.folder)

    def _add(self, call: Call, folder: str) -> None:
        self.work.files += call.files
        if call.reads:
            self.read += call.files
        elif call.writes:
            self.written += call.files
        if not call.command:
            return
        line = self.work.add_command(call.command, folder)
        self.written += line.written
        if not call.error:
            self.read += line.shown
        elif not self._is_in_a_store([folder, *line.files]):  # or else its output is the notes themselves
            self.work.errors.append(call.error)

    def _is_in_a_store(self, named: list[str]) -> bool:
        return any(paths.relative(path, root) is not None for path in named for root in self._roots)


def _concerns_memory(place: ProjectStores, file: str) -> bool:
    return place.syncs(file) or any(kind.watches(file) for kind in KINDS.values())


def _may_be_index(file: str) -> bool:
    return "index" in file.lower() or file.endswith("MEMORY.md")


def _remarks(event: Event, place: ProjectStores, written: list[str]) -> str:
    remarks = inbox.collect(event, place)
    memories = [file for file in dict.fromkeys(written) if _concerns_memory(place, file)]
    if memories:
        from acc_hooks.session import feedback

        remarks += feedback.on_writes(event, place, memories)
    said = text.printable(program_name.with_program_name("\n".join(remarks)))
    return budget.whole_lines(said, _FEEDBACK_UNITS, event.adapter.size)


def _after_tools(event: Event, place: ProjectStores) -> Reply:
    batch = _Batch(event, place)
    deliver.mark_read(event, place, batch.read + batch.written)
    deliver.remember_views(event, place, list(filter(_may_be_index, batch.read)))
    said = _remarks(event, place, batch.written)
    offers = routing.route(place, batch.work, catalog.hook_deadline())
    if not event.can_inject:
        return Reply()
    reply = deliver.reply_with(event, place, offers, CAP - event.adapter.size(f"{said}\n\n"))
    reply.context = text.paragraphs(said, reply.context)
    return reply


def respond(event: Event, place: ProjectStores) -> Reply:
    has_task = any(call.task for call in event.calls)
    if event.is_before_tool and not has_task:
        return Reply()
    if event.agent or has_task:
        from acc_hooks.session import subagents

        if event.is_before_tool:
            return subagents.before_task(event, place)
        subagents.after_tools(event)
    return _after_tools(event, place)
