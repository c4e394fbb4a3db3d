"""Guards that will not do what they say."""

from collections.abc import Iterator

from acc_hooks.notes import guard, guard_levels
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.findings import Finding
from acc_hooks.stores.checks.note_rules import layout_of
from acc_hooks.stores.checks.text_rules import line_of


def findings(store: Store, notes: dict[str, Note]) -> Iterator[Finding]:
    guarded = [note for note in notes.values() if note.text("guard") or note.text("guards")]
    if not guarded:
        return
    layout = layout_of(store, notes)
    for note in guarded:
        line = line_of(note, "guard:")
        for fault in guard.faults(note):
            yield Finding(note.path, line, "ACC020", fault)
        level = guard.level_of(note)
        is_retired = (guard.is_retired(note) and not note.is_expired) or layout.is_archived(note.path)
        if level and (is_retired or note.is_index):
            yield Finding(
                note.path, line, "ACC020", "The guard is in an index, or a superseded or archived note."
            )
        if level != guard.level_of(note, came_with_project=store.lives_in_project):
            yield Finding(note.path, line, "ACC021", f"`guard: {level}` acts as `{guard_levels.WARN}`.")
