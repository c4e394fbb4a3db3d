"""Run one hook. Whatever happens, it prints valid JSON or nothing, soon, and exits 0."""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from acc_hooks import __version__
from acc_hooks.base import limits
from acc_hooks.base.errors import AccError
from acc_hooks.git.repo_folders import git_root
from acc_hooks.hosts import locate_store, registry
from acc_hooks.hosts.base import GUARD, PROMPT, START, STOP, TOOLS, Reply
from acc_hooks.hosts.events import Event
from acc_hooks.session import whereabouts
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import log, paths, posix, processes

PROBE = "acc_hooks_probe"
_FOLDERS = "acc_hooks_folders"
_PLUGIN = "--plugin"
_SECONDS = 4
_START_SECONDS = 8  # beside its wait for a sync
_USUAL_EVENTS = {
    START: "SessionStart",
    PROMPT: "UserPromptSubmit",
    GUARD: "PreToolUse",
    TOOLS: "PostToolBatch",
    STOP: "Stop",
}


class _Overdue(BaseException):
    """Raised when a hook's time is up. Not an Exception, so that nothing on the way up can swallow it."""


def _give_up(*_: object) -> None:
    raise _Overdue


def _payload() -> dict[str, Any] | None:
    data = sys.stdin.buffer.read(limits.HOOK_INPUT_BYTES + 1)
    if len(data) > limits.HOOK_INPUT_BYTES:
        while sys.stdin.buffer.read(limits.MIB):
            pass  # so that the host's write does not fail
        log.write("hook", f"Input over {limits.HOOK_INPUT_BYTES // limits.MIB} MiB was skipped.")
        return None
    try:
        found = json.loads(data.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _place(event: Event) -> ProjectStores:
    """The agent's folder follows its `cd`. Outside any project, the one that it was launched in still counts."""
    place = locate_store.place_at(event.folder)
    has_moved = event.launch_folder != event.folder
    if has_moved and (place.syncs(place.root) or not git_root(event.folder)):
        place = place.at(event.launch_folder)
        place.folder = event.folder
    return place


def _is_wired_directly(event: Event) -> bool:
    """Whether the host's settings run us too, in which case the plugin has nothing to add."""
    host = registry.HOSTS.get(event.host, registry.DEFAULT_HOST)
    return host.is_wired and os.path.exists(paths.launcher())


def _option(arguments: list[str], name: str) -> str:
    if name not in arguments[:-1]:
        return ""
    return arguments[arguments.index(name) + 1]


def _start(event: Event, place: ProjectStores, arguments: list[str]) -> Reply:
    from acc_hooks.hosts import launcher, wired
    from acc_hooks.session.starting import start_pages

    def compose(count: int) -> list[Reply]:
        from acc_hooks.session.starting import start

        return start.replies(event, place, count)

    if _PLUGIN in arguments:
        parts = list(range(start_pages.FIRST, event.adapter.start_handlers + 1))
    else:
        parts = wired.start_parts(event.adapter, event.name)
    number = int(_option(arguments, launcher.PART_OPTION) or start_pages.FIRST)
    return start_pages.page(event, number, parts, compose)


def _handler(moment: str, arguments: list[str]) -> Callable[[Event, ProjectStores], Reply]:
    """Import and return the function for one moment."""
    if moment == START:
        return lambda event, place: _start(event, place, arguments)
    if moment == PROMPT:
        from acc_hooks.session.prompt import respond
    elif moment == GUARD:
        from acc_hooks.session.guard import respond
    elif moment == TOOLS:
        from acc_hooks.session.tools import respond
    else:
        from acc_hooks.session.stop import respond
    return respond


def _allow_time(moment: str, event: Event, place: ProjectStores) -> None:
    """Extend the time limit of the two hooks that may wait for a sync."""
    if moment == START:
        wait = min(place.settings["start.wait_seconds"], limits.START_WAIT_SECONDS)
        posix.interrupt_after(_START_SECONDS + int(wait), _give_up)
    elif event.ends_session:
        posix.interrupt_after(limits.EXIT_HOOK_SECONDS, _give_up)


def _readable_folders(place: ProjectStores) -> list[str]:
    """List the folders that the agent may open in this project, for a host that asks."""
    stores = [*(store for store in place.synced if store.applies_here), place.lessons]
    return list(dict.fromkeys(store.root for store in stores if store))


def _answer(moment: str, arguments: list[str]) -> str:
    payload = _payload()
    can_do_without = moment == STOP  # a sync needs to know nothing
    if os.environ.get(processes.HOOKS_OFF) or (payload is None and not can_do_without):
        return ""
    payload = payload or {}
    event = Event(payload, _option(arguments, "--host"))
    event.name = event.name or _USUAL_EVENTS[moment]
    is_its_event = event.is_before_tool if moment == GUARD else registry.moment_of(event.name) == moment
    if not is_its_event:
        return ""
    if _PLUGIN in arguments and _is_wired_directly(event):
        return ""
    respond = _handler(moment, arguments)
    place = _place(event)
    if payload.get(PROBE):
        processes.load_dependencies()
        if moment == START:
            import acc_hooks.session.starting.start  # noqa: F401  (to show that it loads)
        return json.dumps({PROBE: __version__})
    _allow_time(moment, event, place)
    whereabouts.identify(event, place)
    if payload.get(_FOLDERS):
        return json.dumps({_FOLDERS: _readable_folders(place)})
    if event.adapter.may_start_late and moment in (PROMPT, TOOLS) and not event.is_before_tool:
        from acc_hooks.session.starting import late_start

        respond = partial(late_start.around, respond)
    try:
        answer = event.adapter.render(event.name, respond(event, place))
    finally:
        if not event.is_before_tool:
            whereabouts.withdraw_questions(event)
    return json.dumps(answer) if answer else ""


def is_complete() -> bool:
    """Tell `hooks/works.py` whether the libraries load. Its import of this module has tested our own code."""
    return processes.has_dependencies()


def run(moment: str) -> None:
    try:
        paths.leave_deleted_folder()
        posix.interrupt_after(_SECONDS, _give_up)
        answer = _answer(moment, sys.argv[1:])
        posix.interrupt_after(0, _give_up)
        sys.stdout.write(answer)
        sys.stdout.flush()
    except _Overdue as error:
        overdue = AccError("It took too long, and gave up.")
        log.failure(f"{moment} hook", overdue.with_traceback(error.__traceback__))
    except BaseException as error:
        log.failure(f"{moment} hook", error)
    finally:
        os._exit(0)  # Python's own clean-up would add a tenth to the hook's time
