"""Lines for the user on what has happened to their notes."""

from acc_hooks.base import text
from acc_hooks.guards import guard_changes
from acc_hooks.hosts.events import Event
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import paths, program_name


def _of_guards(event: Event, place: ProjectStores) -> list[str]:
    if event.agent:  # the user may not see a subagent's lines, so these wait for the session's own next hook
        return []
    lines = []
    for store in place.routed:
        lines += guard_changes.untold(store)
    return lines


def of_saved(place: ProjectStores, files: list[str], corrected: list[str] | None = None) -> list[str]:
    if not files:
        return []
    from acc_hooks.session.writes import saved

    return saved.lines(place, files, corrected or [])


def added_to(message: str, event: Event, place: ProjectStores, news: list[str] | None = None) -> str:
    """Add to `message` the `news`, and a line for each guard that changed."""
    if not event.can_tell_user:
        return message
    lines = [f"acc-hooks: {line}" for line in (news or []) + _of_guards(event, place)]
    if not lines:
        return message
    return text.printable("\n".join(filter(None, [message, *map(program_name.with_program_name, lines)])))


def of_waiting_notes(event: Event, place: ProjectStores) -> str:
    """Tell the user, once for each owner, that a project's notes stay on this machine."""
    store = place.lessons
    project = place.lesson_project
    if not store or not project or not store.is_for_one_project or event.adapter.hides_messages():
        return ""
    if not store.note_paths():
        return ""
    from acc_hooks.stores.memory import answers
    from acc_hooks.sync import state

    remedy = answers.remedy(place.destinations, project)
    problem = state.problem("waiting", f"Notes on {project.name} stay on this machine.", remedy)
    lines = state.as_lines(state.untold(paths.data("waiting", paths.key(remedy)), [problem]))
    return program_name.with_program_name("".join(f"acc-hooks: {line}" for line in lines))
