"""A folder in the project where a sandboxed agent can leave a note. A hook moves it into the store.

Its name comes from the session's id, so a cloned project cannot bring notes of its own along in it.
"""

import os

from acc_hooks.claims import sessions
from acc_hooks.git.repo_folders import ancestors
from acc_hooks.hosts.base import Reply
from acc_hooks.hosts.events import NO_SESSION, Call, Event
from acc_hooks.recall.giving import ledger
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import paths


def _name(session: str) -> str:
    return f".acc-inbox-{paths.key(session)[-16:]}"


def folder_for(session: str, working_folder: str) -> str:
    """Return the session's inbox. It is under the working folder, where a sandbox lets the agent write."""
    return os.path.join(working_folder, _name(session))


def offered_to(event: Event, place: ProjectStores) -> str:
    """The inbox's folder, or "" where none is needed. Without a session's id, a project could guess its name."""
    if not event.adapter.needs_inbox or event.session == NO_SESSION:
        return ""
    folder = folder_for(event.session, place.folder)
    _remember(event.session, folder)
    return folder


def _remember(session: str, folder: str) -> None:
    """Record an inbox, since the agent may have changed folder by the time that it is collected."""
    with sessions.opened(session) as record:
        if folder not in record["inboxes"]:
            record["inboxes"].append(folder)


def _in_use(event: Event, place: ProjectStores) -> list[str]:
    """List the session's inboxes, even where none was offered: a command that a sandbox refuses names one."""
    worked_in = [event.launch_folder, *ledger.read(event.session)["projects"][:1], *ancestors(place.folder)]
    for call in event.calls:
        worked_in += [call.folder, *(os.path.dirname(os.path.dirname(file)) for file in call.files)]
    possible = sessions.read(event.session)["inboxes"] + [
        folder_for(event.session, each) for each in worked_in
    ]
    possible.append(event.adapter.own_memory_folder(event.transcript))
    return [
        folder for folder in dict.fromkeys(possible) if os.path.isdir(folder) and not os.path.islink(folder)
    ]


class Collected:
    def __init__(self) -> None:
        self.saved: list[str] = []  # the files in the store
        self.said: list[str] = []  # a line for the agent about each note


def move_in(event: Event, place: ProjectStores) -> Collected:
    result = Collected()
    if not place.personal or event.session == NO_SESSION:
        return result
    for folder in _in_use(event, place):
        from acc_hooks.session.writes import collecting

        _remember(event.session, folder)
        saved, said = collecting.collect(event, place, folder)
        result.saved += saved
        result.said += said
    return result


def before_write(event: Event, call: Call) -> Reply:
    """Let the agent put a note in its inbox without a question, and make that folder for it."""
    reply = Reply()
    offered = sessions.read(event.session)["inboxes"]
    for file in call.files if len(call.files) == 1 and not event.is_planning else []:
        folder = os.path.dirname(file)
        if folder in offered and file.endswith(".md") and not any(map(os.path.islink, (folder, file))):
            os.makedirs(folder, exist_ok=True)
            reply.permits = event.adapter.can_permit
    return reply
