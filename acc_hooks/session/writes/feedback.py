"""Tell the agent at once what is wrong with a note that it just wrote. A good write gets silence."""

import os
from collections.abc import Iterator
from functools import partial

from acc_hooks import secrets
from acc_hooks.base.errors import AccError
from acc_hooks.hosts.events import Event
from acc_hooks.notes import similar
from acc_hooks.notes.note import Note
from acc_hooks.notes.words.terms import terms
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.finding.weighting import Weights
from acc_hooks.stores.base import Store, Written
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import filing
from acc_hooks.system import files, paths

_CANDIDATE_TWINS = 6


def _similar_note(place: ProjectStores, store: Store, note: Note) -> Note | None:
    def alike(found: Catalog) -> list[str]:
        searched = Weights(found, terms(note.body or note.description)).searched()
        return [row["path"] for row in found.best(searched, _CANDIDATE_TWINS, place.matches_repos)]

    candidates = catalog.consult(store, alike, catalog.hook_deadline())
    return similar.nearest(note, (Note(path, store.text(path)) for path in candidates))


def _with_edits_undone(event: Event, store: Store, path: str) -> str | None:
    """Return a file's text before this batch, or None if a call does not tell how to undo it."""
    source = store.text(path)
    calls = [call for call in event.calls if call.writes]
    calls = [call for call in calls if any(paths.relative(file, store.root) == path for file in call.files)]
    if not calls:
        return None
    for call in reversed(calls):
        new = call.input.get("new_string")
        old = call.input.get("old_string")
        if not isinstance(new, str) or not isinstance(old, str) or source.count(new) != 1:
            return None
        source = source.replace(new, old)
    return source


def text_before(event: Event, store: Store, path: str) -> str | None:
    undone = _with_edits_undone(event, store, path)
    if undone is not None:
        return undone
    try:
        return filing.committed_text(store, path)
    except AccError:  # git is not installed
        return None


def _ask_stores(event: Event, place: ProjectStores, stores: list[Store], written: list[str]) -> Iterator[str]:
    about = Written(written, place.checkout, partial(text_before, event), partial(_similar_note, place))
    for store in stores:
        yield from store.remarks_on(about)


def _on_synced_files(event: Event, place: ProjectStores, written: list[str]) -> Iterator[str]:
    clean = []
    for file in written:
        found = secrets.find(files.read_text(file))
        if found:
            yield (
                f"{file}:{found[0].line} holds a secret ({found[0].kind}), so the file is withheld "
                f"until that is removed. {secrets.ALLOW_HINT}"
            )
        else:
            clean.append(file)
    yield from _ask_stores(event, place, place.synced, clean)


def _on_project_files(event: Event, place: ProjectStores, written: list[str]) -> Iterator[str]:
    """Check the project's notes that were written, in whichever checkout they are."""
    holder = place.at(os.path.dirname(written[0]))
    stores = [store for store in holder.stores() if store.lives_in_project]
    return _ask_stores(event, holder, stores, written)


def on_writes(event: Event, place: ProjectStores, written: list[str]) -> list[str]:
    synced = [file for file in written if place.syncs(file)]
    others = [file for file in written if file not in synced]
    said = list(_on_synced_files(event, place, synced))
    if others:
        said += _on_project_files(event, place, others)
    return [f"acc-hooks: {line}" for line in said]
