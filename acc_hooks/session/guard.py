"""A command is about to run, or a file to be changed. Most calls meet no guard and no store, and end here."""

import os

from acc_hooks.base import text
from acc_hooks.guards import guard_list
from acc_hooks.guards.guard import Guard
from acc_hooks.hosts.base import CAP, Reply
from acc_hooks.hosts.events import Call, Event
from acc_hooks.shell import needles
from acc_hooks.stores.base import Store
from acc_hooks.stores.folder import is_note_path
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import paths


def _may_change(call: Call, path_needles: list[str]) -> bool:
    """Whether any part of a guarded path is named, or could be behind a wildcard or in a removed folder."""
    named = "\n".join(paths.spellings(call.files)) if call.writes else ""
    if call.script:
        if any(sign in call.script for sign in ("*", "{", "find ", "rm ")):
            return True
        named += f"\n{call.folder}\n{needles.unquoted(call.script)}"
    return bool(named) and any(
        part.lower() in named.lower() for needle in path_needles for part in needle.split("/")
    )


def _may_hold(guards: dict[str, Guard], call: Call) -> bool:
    line = needles.unquoted(call.script)
    path_needles: list[str] = []
    for guard in guards.values():
        path_needles += guard["paths"].values()
        if line and any(needles.may_run(line, wanted) for wanted in guard["commands"].values()):
            return True
    return bool(path_needles) and _may_change(call, path_needles)


def _needs_a_look(call: Call, place: ProjectStores, guards: dict[Store, dict[str, Guard]]) -> bool:
    if call.writes and any(paths.relative(file, place.root) is None for file in call.files):
        return True  # another checkout has stores of its own
    return any(_may_hold(each, call) for each in guards.values())


def _may_weaken(call: Call, place: ProjectStores, guards: dict[Store, dict[str, Guard]]) -> bool:
    named = " ".join([call.script, call.folder, *paths.spellings(call.files)])
    words = ["acc ", "acc-hooks ", *(os.path.basename(store.root) for store, own in guards.items() if own)]
    return any(guards.values()) and any(word in named for word in words)


def before_reading(event: Event, place: ProjectStores) -> Reply:
    """Let the agent open a note of a store that applies here. A link that leads out of it is no note."""
    reply = Reply()
    calls = [call for call in event.calls if call.tool in event.adapter.tools.reading]
    if not event.adapter.can_permit or len(event.calls) != 1 or not calls or not calls[0].files:
        return reply
    file = os.path.realpath(calls[0].files[0])
    store = place.holder_of(file)
    if store and (store.applies_here or store is place.lessons):
        path = paths.relative(file, store.root) or ""
        reply.permits = is_note_path(path) and not place.is_withheld(file)
    return reply


def _of_stores(event: Event, place: ProjectStores, call: Call) -> Reply:
    """Keep a write in the store that it belongs in."""
    if call.writes and any(map(place.syncs, paths.spellings(call.files))):
        from acc_hooks.session.writes import before_writes

        return before_writes.respond(event, place, call)
    if call.writes and event.adapter.needs_inbox:
        from acc_hooks.session.writes import inbox

        return inbox.before_write(event, call)
    if call.command and any(word in f"{call.folder}\n{call.script}" for word in telling_words(place)):
        from acc_hooks.session.writes import before_commands

        return before_commands.respond(event, place, call)
    return Reply()


def telling_words(place: ProjectStores) -> list[str]:
    """A call without any of these names no store, and runs no command of ours."""
    roots = paths.spellings(place.synced_roots)
    return sorted({"acc ", "acc-", ".md", *map(os.path.basename, roots)})


def _both(earlier: Reply, later: Reply) -> Reply:
    """Add an earlier check's question and text to a later one's reply, unless that refuses the call."""
    if not later.refusal:
        later.question = "\n".join(filter(None, [earlier.question, later.question]))
        later.context = text.paragraphs(earlier.context, later.context)
        later.permits = later.permits and not later.question
    return later


def _add_picks(event: Event, place: ProjectStores, reply: Reply) -> None:
    from acc_hooks.session import deliver, picks

    room = CAP - event.adapter.size(f"{reply.context}\n\n")
    picked = deliver.reply_with(event, place, picks.take(event, place, may_wait=True), room)
    reply.context = text.paragraphs(reply.context, picked.context)
    reply.message = picked.message


def respond(event: Event, place: ProjectStores) -> Reply:
    call = next((call for call in event.calls if call.script or call.writes), None)
    if call is None:
        return before_reading(event, place)
    held = Reply()
    guards = {store: guard_list.current(store, is_hasty=True) for store in place.routed}
    if _needs_a_look(call, place, guards):
        from acc_hooks.session import holding

        held = holding.respond(event, place, call)
    if not held.refusal and _may_weaken(call, place, guards):
        from acc_hooks.session import weakening

        held = _both(held, weakening.respond(event, guards, call))
    if held.refusal:
        return held
    reply = _both(held, _of_stores(event, place, call))
    if place.settings["recall.ask_model"] and event.adapter.injects_before_tool and not event.agent:
        _add_picks(event, place, reply)
    return reply
