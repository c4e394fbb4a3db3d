"""What `acc remember` and `acc edit` do when a note goes to another store."""

import os

from acc_hooks.base.errors import AccError
from acc_hooks.cli.common import caller, output, saving
from acc_hooks.cli.common.output import report
from acc_hooks.hosts import locate_store
from acc_hooks.notes.note import Note, dated_as
from acc_hooks.recall.cache import catalog
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.lookup import Outlines
from acc_hooks.stores.memory import domains, filing, moving, write
from acc_hooks.stores.memory import edit as editing
from acc_hooks.sync.api import commit_apart
from acc_hooks.sync.sources import release
from acc_hooks.system import paths


def check(store: Store, note_type: str, *, force: bool) -> None:
    """Refuse what a store that was chosen by name cannot take, or not without the user's word."""
    if store.is_read_only and store.may_be_shared:
        hint = f"`acc store add {store.name} --no-read-only` changes that. Nothing was written."
        raise AccError(f"The store {store.name} is read-only.", hint)
    if note_type != "user" or not store.may_be_shared:
        return
    question = f"This note is about you, and everyone who has the store {store.name} can read it."
    if not force and not output.console().confirm(f"{question} Share it?", default=False):
        raise AccError(question, "`--force` shares it all the same. Nothing was written.")


def move(
    place: ProjectStores,
    outlines: Outlines,
    old: Note,
    new: Note,
    target: Store,
    *,
    domain: str | None,
    dated: float,
    force: bool,
) -> None:
    source = place.need_target()
    is_users_move = place.has_users_word or not locate_store.is_run_by_agent()
    belongs_to = place.destinations.taken_by(source.root)
    is_between_equals = (
        belongs_to == place.destinations.taken_by(target.root) and not source.is_for_one_project
    )
    if not is_users_move and not (is_between_equals and place.accepts(target, place.learned_in)):
        caller.need_users_word()
    place.refuse_to_weaken_guard(old, None)
    check(target, new.stated_type, force=force)
    layout = StoreIndexes(target)
    home = domains.like(layout, StoreIndexes(source), new)
    if domain is not None:
        home = write.home_for(place, layout, domain)
    protection.refuse_to_weaken(source, target, {old.path: home.folder + os.path.basename(old.path)})
    was_committed = filing.committed_text(source, old.path) is not None
    with commit_apart(source.root, place.settings, "move", may_delete=True):
        # Corrections are made first and are never committed here.
        editing.apply(source, outlines, old, Note(old.path, dated_as(new.source, dated)), None)
        moved = moving.move_note(source, old.path, target, home)
    release.drop_other_labels(place, target, moved)
    if is_users_move:
        release.allow(place, target, moved)
    catalog.catch_up(target, catalog.hook_deadline())
    file = target.file(moved)
    lines = [f"Moved {old.path} to {paths.tilde(file)}, and listed it in {home.index}."]
    if was_committed:
        lines.append(f"Its earlier text stays in the history of the {source.name} store.")
    result = {"path": moved, "file": file, "moved_from": old.path, "store": target.name, "changed": True}
    report(result, lines + saving.finish(place, target, Note(moved, new.source)))
