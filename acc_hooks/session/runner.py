"""Run one hook. Whatever happens, it prints valid JSON or nothing, soon, and exits 0."""

from __future__ import annotations

import json
import os
import sys

from acc_hooks import __version__
from acc_hooks.base import limits, log, paths, processes, text
from acc_hooks.base.checkout import git_root
from acc_hooks.base.errors import AccError
from acc_hooks.hosts import known, memory_folder
from acc_hooks.hosts.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import Any

    from acc_hooks.stores.place import Place
else:
    import _signal as signal  # the same functions, without a millisecond of building enums

PROBE = "acc_hooks_probe"
_SECONDS = 4
_USUAL_EVENTS = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "tools": "PostToolBatch",
    "stop": "Stop",
}


class _Overdue(BaseException):
    """Not an Exception, so that nothing on the way up can swallow it."""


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


def _place(event: Event) -> Place:
    """The agent's folder follows its `cd`. Outside any project, the one that it was launched in still counts."""
    place = memory_folder.place_at(event.folder)
    if event.launch_folder != event.folder and (place.syncs(place.root) or not git_root(event.folder)):
        place = place.at(event.launch_folder)
        place.folder = event.folder
    return place


def _is_wired_directly(event: Event) -> bool:
    """Whether the host's settings run us too, in which case the plugin has nothing to add."""
    host = known.HOSTS.get(event.host, known.HOSTS[known.CLAUDE])
    return host.is_wired and os.path.exists(paths.launcher())


def _answer(moment: str, arguments: list[str]) -> str:
    payload = _payload()
    if os.environ.get(processes.HOOKS_OFF) or (payload is None and moment != known.STOP):
        return ""
    payload = payload or {}
    event = Event(payload, arguments[arguments.index("--host") + 1] if "--host" in arguments[:-1] else "")
    event.name = event.name or _USUAL_EVENTS[moment]
    if known.moment_of(event.name) != moment or ("--plugin" in arguments and _is_wired_directly(event)):
        return ""
    if event.host == known.CODEX:
        text.count_cost_in_bytes()  # its cap of 2,500 tokens is 10,000 bytes
    module = __import__(f"acc_hooks.session.{moment}", fromlist=["respond"])
    place = _place(event)
    if payload.get(PROBE):
        __import__(processes.WORKER)  # and with it every dependency
        return json.dumps({PROBE: __version__})
    if moment == known.START:
        signal.alarm(_SECONDS + 4 + int(min(place.settings["start.wait_seconds"], limits.START_WAIT_SECONDS)))
    if event.ends_session:
        signal.alarm(limits.EXIT_HOOK_SECONDS)
    answer: str = module.respond(event, place).to_json(event)
    return answer


def run(moment: str) -> None:
    try:
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_SECONDS)
        answer = _answer(moment, sys.argv[1:])
        signal.alarm(0)
        sys.stdout.write(answer)
        sys.stdout.flush()
    except _Overdue as error:
        log.failure(
            f"{moment} hook", AccError("It took too long, and gave up.").with_traceback(error.__traceback__)
        )
    except BaseException as error:
        log.failure(f"{moment} hook", error)
    finally:
        os._exit(0)  # Python's own clean-up would add a tenth to the hook's time
