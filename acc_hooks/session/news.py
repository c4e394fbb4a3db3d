"""Lines for the user on what has happened to their notes."""

from __future__ import annotations

from acc_hooks.base import english, paths, program_name, text
from acc_hooks.recall import guard_changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.hosts.events import Event
    from acc_hooks.stores.locate import ProjectStores


def _of_guards(event: Event, place: ProjectStores) -> list[str]:
    if event.agent:  # the user may not see a subagent's lines, so these wait for the session's own next hook
        return []
    lines = []
    for store in place.routed:
        lines += guard_changes.untold(store.root)
    return lines


def _of_saved(files: list[str]) -> list[str]:
    if not files:
        return []
    return [text.one_line(f"Saved {english.abbreviated_list(list(map(paths.tilde, dict.fromkeys(files))))}")]


def added_to(message: str, event: Event, place: ProjectStores, saved: list[str] | None = None) -> str:
    """`message`, followed by a line for the notes that were `saved`, and one for each guard that changed."""
    if not event.can_tell_user:
        return message
    lines = [f"acc-hooks: {line}" for line in _of_saved(saved or []) + _of_guards(event, place)]
    if not lines:
        return message
    return text.printable("\n".join(filter(None, [message, *map(program_name.with_program_name, lines)])))
