"""Hold a session's end until its notes are pushed, since a container may end with it."""

import os
import time

from acc_hooks.base import clock, text
from acc_hooks.git.checkout import Checkout
from acc_hooks.hosts import wired
from acc_hooks.hosts.events import Event
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync import state
from acc_hooks.sync.state import SyncState
from acc_hooks.system import paths, program_name
from acc_hooks.user import config

_SESSION_GOES_ON = ("clear", "resume")
_POLL_SECONDS = 0.05
_JUST_FAILED_SECONDS = 120
_MARGIN_SECONDS = 0.5  # for our own start and exit, within the host's limit


def _has_unpushed(root: str, known: SyncState) -> bool:
    return bool(known["unpushed"]) or known["snapshot"] != state.snapshot(root, state.files_fingerprint(root))


def _pushing(place: ProjectStores) -> list[str]:
    roots = [root for root in place.synced_roots if not config.is_read_only(place.settings, root)]
    return [root for root in filter(os.path.isdir, roots) if Checkout(os.path.realpath(root)).remote_urls()]


def awaited(event: Event, place: ProjectStores) -> list[str]:
    """The stores whose push is worth waiting for."""
    if event.reason in _SESSION_GOES_ON or not place.settings["sync.exit_wait_seconds"]:
        return []
    found = []
    for root in _pushing(place):
        known = state.load(root)
        has_just_failed = known["failures"] and clock.is_recent(known["failed_at"], _JUST_FAILED_SECONDS)
        if not has_just_failed and _has_unpushed(root, known):
            found.append(root)
    return found


def _is_settled(root: str, began: float) -> bool:
    """Tell whether the notes have gone, by our sync or by the turn's own."""
    known = state.load(root)
    if max(known["started_at"], known["failed_at"]) >= began:
        return True
    return known["synced_at"] >= began and not _has_unpushed(root, known)


def wait(event: Event, place: ProjectStores, roots: list[str], began: float) -> None:
    host = event.adapter
    allowed = host.exit_seconds(wired.timeout(host, host.event_names.session_end)) - _MARGIN_SECONDS
    deadline = time.monotonic() + min(place.settings["sync.exit_wait_seconds"], allowed)
    while roots and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        roots = [root for root in roots if not _is_settled(root, began)]


def _say(line: str) -> None:
    """The host shows nothing of this hook's reply, so this goes to the terminal, if there is one."""
    try:
        with open("/dev/tty", "a") as terminal:
            terminal.write(f"{program_name.with_program_name(text.printable(line))}\r\n")
    except OSError:
        pass


def tell_of_unpushed(event: Event, place: ProjectStores) -> None:
    """Tell the user that notes are unpushed, now and again at the next start if they still are."""
    if event.reason in _SESSION_GOES_ON or not place.settings["sync.exit_wait_seconds"]:
        return
    for root in _pushing(place):
        if _has_unpushed(root, state.load(root)):
            _say(f"acc-hooks: Notes in {paths.tilde(root)} are not pushed yet. `acc-sync` tries again.")
            state.mark_left_unpushed(root)
