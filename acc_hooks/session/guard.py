"""A command is about to run, or a file to be changed. Most calls match no guard, and end in this file."""

from __future__ import annotations

from acc_hooks.base import paths, scan
from acc_hooks.hosts.base import Reply
from acc_hooks.recall import guard_list
from acc_hooks.shell import needles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.hints import GuardList
    from acc_hooks.hosts.events import Call, Event
    from acc_hooks.stores.locate import ProjectStores

_SIGNS_OF_WRITING = (
    ">",
    "tee",
    "mv",
    "rm",
    "touch",
    "truncate",
    "unlink",
    "cp",
    "install",
    "rsync",
    "ln",
    "sed",
    "perl",
)


def _may_change(call: Call, path_needles: list[str]) -> bool:
    """Whether any part of a guarded path is named, or could be behind a wildcard."""
    named = "\n".join(paths.spellings(call.files)) if call.writes else ""
    if call.script and any(sign in call.script for sign in _SIGNS_OF_WRITING):
        if "*" in call.script:
            return True
        named += f"\n{call.folder}\n{needles.unquoted(call.script)}"
    return bool(named) and any(part in named for needle in path_needles for part in needle.split("/"))


def _may_hold(known: GuardList, call: Call) -> bool:
    line = needles.unquoted(call.script)
    path_needles: list[str] = []
    for guard in known["guards"].values():
        path_needles += guard["paths"].values()
        if line and any(needles.may_run(line, wanted) for wanted in guard["commands"].values()):
            return True
    return bool(path_needles) and _may_change(call, path_needles)


def _needs_a_look(call: Call, place: ProjectStores) -> bool:
    if call.writes and any(paths.relative(file, place.root) is None for file in call.files):
        return True  # another checkout has stores of its own
    for store in place.routed:
        known = guard_list.load(store.root)
        if _may_hold(known, call) or known["fingerprint"] != scan.fingerprint(store.all_stamps()):
            return True
    return False


def respond(event: Event, place: ProjectStores) -> Reply:
    call = next((call for call in event.calls if call.script or call.writes), None)
    if call is None or not _needs_a_look(call, place):
        return Reply()
    from acc_hooks.session import holding

    return holding.respond(event, place, call)
