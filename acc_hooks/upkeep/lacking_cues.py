"""Find the notes that have no cues."""

from typing import NamedTuple

from acc_hooks.notes.note import Note, cited_files
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.cache.schema import NOTE, WITHHELD
from acc_hooks.stores import project_layout
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores


class Lacking(NamedTuple):
    notes: list[Note]  # with no cue at all
    without_globs: list[Note]  # with only phrases, among those `in_project`
    in_project: set[str]  # the paths of the notes that apply to this project
    project_files: list[str]


def _has_globs(note: Note) -> bool:
    return any("*" in cue or cited_files(cue) for cue in note.glob_cues)  # `CI/CD` is none


def find(place: ProjectStores, store: Store, among: list[Note] | None = None) -> Lacking:
    rows = [row for row in catalog.consult(store, Catalog.everything) if row["role"] in (NOTE, WITHHELD)]
    project_files = []
    if place.project and place.checkout.git_dir and place.accepts(store, place.learned_in):
        # A project's file names must not reach the wrong store.
        project_files = project_layout.project_files(place.root)
    in_project = {row["path"] for row in rows if project_files and place.matches_repos(row["repos"])}
    if among is None:
        wanted = {row["path"] for row in rows}
        among = [note for path, note in store.notes().items() if path in wanted]
    with_phrases = [note for note in among if note.cues and note.path in in_project and not _has_globs(note)]
    return Lacking([note for note in among if not note.cues], with_phrases, in_project, project_files)
