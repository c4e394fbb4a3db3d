"""Hold a session's end until its notes are pushed, since a container may end with it."""

from __future__ import annotations

import os
import time

from acc_hooks.base import limits
from acc_hooks.base.checkout import Checkout
from acc_hooks.hosts import launcher, memory_folder
from acc_hooks.hosts.events import Event
from acc_hooks.hosts.known import CLAUDE, CODEX, GEMINI, HOSTS
from acc_hooks.stores.place import Place
from acc_hooks.sync import state

_POLL_SECONDS = 0.05
_JUST_FAILED_SECONDS = 120
_MARGIN_SECONDS = 0.5  # for our own start and exit, within the host's limit
_UNSET_SECONDS = 1.5  # what Claude Code allows a plugin, or a hook without a `timeout`
_CODEX_SECONDS = 3


def _wired_timeout(event: Event) -> float | None:
    hooks = memory_folder.read_settings(HOSTS[event.host].settings_file).get("hooks")
    try:
        handlers = [handler for group in hooks["SessionEnd"] for handler in group["hooks"]]  # type: ignore[index]
        return float(next(filter(launcher.is_ours, handlers))["timeout"])
    except (LookupError, TypeError, ValueError, StopIteration):
        return None


def _allowed_seconds(event: Event) -> float:
    """How long the host lets this hook run."""
    if event.host not in HOSTS:
        return _UNSET_SECONDS
    override = os.environ.get("CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS", "")
    wired = _wired_timeout(event)
    if event.host == CLAUDE and override.isdigit():
        return min(int(override) / 1000, wired or limits.EXIT_HOOK_SECONDS)
    if wired is None:
        return _UNSET_SECONDS
    if event.host == GEMINI:
        return wired / 1000
    if event.host == CODEX:
        return min(wired, _CODEX_SECONDS)
    return wired


def _has_unpushed(root: str, known: state.State) -> bool:
    return bool(known["unpushed"]) or known["snapshot"] != state.snapshot(root, state.files_fingerprint(root))


def awaited(event: Event, place: Place) -> list[str]:
    """The stores whose push is worth waiting for."""
    session_goes_on = event.reason in ("clear", "resume")
    if session_goes_on or not place.settings["sync.exit_wait_seconds"]:
        return []
    found = []
    for root in filter(os.path.isdir, place.synced_roots):
        known = state.load(root)
        has_just_failed = known["failures"] and time.time() - known["failed_at"] < _JUST_FAILED_SECONDS
        has_remote = Checkout(os.path.realpath(root)).remote_urls()
        if has_remote and not has_just_failed and _has_unpushed(root, known):
            found.append(root)
    return found


def _is_settled(root: str, began: float) -> bool:
    """The turn's own sync may get there before the one that we started."""
    known = state.load(root)
    if max(known["started_at"], known["failed_at"]) >= began:
        return True
    return known["synced_at"] >= began and not _has_unpushed(root, known)


def wait(event: Event, place: Place, roots: list[str], began: float) -> None:
    allowed = min(_allowed_seconds(event), limits.EXIT_HOOK_SECONDS) - _MARGIN_SECONDS
    deadline = time.monotonic() + min(place.settings["sync.exit_wait_seconds"], allowed)
    while roots and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        roots = [root for root in roots if not _is_settled(root, began)]
