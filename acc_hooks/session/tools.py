"""The agent has used tools, or is about to give a subagent a task."""

from __future__ import annotations

from acc_hooks.base import command, text
from acc_hooks.hosts.events import Event, Reply
from acc_hooks.hosts.known import CAP
from acc_hooks.recall import catalog, routing
from acc_hooks.session import giving, inbox
from acc_hooks.stores.place import GRAPH_FOLDER, LEGACY_FOLDERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.stores.place import Place

_FEEDBACK_UNITS = 2000


def _concerns_memory(place: Place, file: str) -> bool:
    in_project = any(f"/{folder}/" in file for folder in (GRAPH_FOLDER, *LEGACY_FOLDERS))
    return in_project or place.syncs(file)


def respond(event: Event, place: Place) -> Reply:
    if event.agent or any(call.task for call in event.calls):
        from acc_hooks.session import subagents

        if event.name == "PreToolUse":
            return subagents.before_task(event, place)
        subagents.after_tools(event)
    work = routing.Work()
    read: list[str] = []
    written: list[str] = []
    for call in event.calls:
        work.files += call.files
        if call.error:
            work.errors.append(call.error)
        (read if call.reads else written if call.writes else []).extend(call.files)
        if call.command:
            from acc_hooks.recall.shell import CommandLine

            line = CommandLine(text.printable(call.command), event.folder)
            work.files += line.files
            work.commands += line.commands
            read += [] if call.error else line.shown
            written += line.written
    giving.mark_read(event, place, read + written)
    giving.remember_views(
        event, place, [file for file in read if "index" in file.lower() or file.endswith("MEMORY.md")]
    )
    remarks = inbox.collect(event, place)
    if memories := [file for file in dict.fromkeys(written) if _concerns_memory(place, file)]:
        from acc_hooks.session import feedback

        remarks += feedback.on_writes(event, place, memories)
    said = text.whole_lines(text.printable(command.spelled("\n".join(remarks))), _FEEDBACK_UNITS)
    offers = routing.route(place, work, catalog.hook_deadline())
    given = giving.give(event, place, offers, CAP - text.cost(said) - 2)
    return Reply("\n\n".join(filter(None, [said, given])) if event.can_inject else "")
