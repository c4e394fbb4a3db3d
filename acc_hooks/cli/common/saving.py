"""What follows the saving of a note, whichever command or MCP tool saved it."""

from acc_hooks.base import english
from acc_hooks.cli.common import caller, output
from acc_hooks.guards import guard_changes, guard_list
from acc_hooks.hosts import launcher, wired
from acc_hooks.hosts.registry import HOSTS
from acc_hooks.notes import guard
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import answers
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.sync.sources import release

_TRIGGER_KEYS = ("keywords", "paths", "commands")


def _unreachable(note: Note) -> list[str]:
    if note.comes_only_by_triggers and not any(map(note.items, _TRIGGER_KEYS)):
        return ["It has no keywords, paths or commands, so only its index line and a search lead to it."]
    return []


def _kept_back(place: ProjectStores, store: Store, note: Note) -> list[str]:
    """What keeps a note that was just written from being pushed."""
    if store.is_read_only:
        return [f"The {store.name} store is read-only, so this stays on this machine."]
    if isinstance(store, WaitingStore):
        return [
            f"This project's notes stay on this machine. {answers.remedy(place.destinations, store.project)}"
        ]
    if store is place.personal and place.has_users_word and not place.accepts(store, place.learned_in):
        return [f"It goes to {answers.described(store)}, unlike what agents learn in this project."]
    may_be_held = note.is_about_the_user and store.may_be_shared
    may_be_held |= not place.has_users_word and not place.accepts(store, place.learned_in)
    if may_be_held and any(item.file == store.file(note.path) for item in release.withheld(place)):
        return ["It is withheld on this machine until the user says where it goes, with `acc release`."]
    return []


def _guard_lines(note: Note) -> list[str]:
    level = guard.level_of(note)
    if not level or guard.is_retired(note):
        return []
    triggers = [f"`{trigger}`" for trigger in note.items("commands") + note.items("paths")]
    lines = [f"Guard: {level} on {english.abbreviated_list(triggers)}."]
    for host in filter(wired.is_outdated, HOSTS.values()):
        command = f"acc install{launcher.host_option(host.name)}"
        lines.append(f"{host.title} may not apply it until you run `{command}`.")
    return lines


def finish(place: ProjectStores, store: Store, note: Note, old: Note | None = None) -> list[str]:
    """Put a guard into force at once, and leave word for the hooks. Returns remarks for whoever saved it."""
    caller.note_saved(place, store.file(note.path))
    versions = [note, old] if old else [note]
    if any(map(guard.level_of, versions)):
        guard_list.current(store)
        if output.has_terminal():
            guard_changes.count_as_told(store, [version.path for version in versions])
    return _unreachable(note) + _kept_back(place, store, note) + _guard_lines(note)
