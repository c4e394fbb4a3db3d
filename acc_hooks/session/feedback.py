"""Tell the agent at once what is wrong with a note that it just wrote. A good write gets silence."""

from __future__ import annotations

import os
from collections.abc import Iterator

from acc_hooks.base import files, paths, text
from acc_hooks.base.errors import AccError
from acc_hooks.hosts.events import Event
from acc_hooks.notes import index, secrets, similar
from acc_hooks.notes.note import Note
from acc_hooks.notes.terms import terms
from acc_hooks.recall import catalog
from acc_hooks.recall.ranking import Weights
from acc_hooks.stores import check_text
from acc_hooks.stores.findings import INFO, Finding
from acc_hooks.stores.graph import check as graph_check
from acc_hooks.stores.graph.nodes import Graph, is_graph
from acc_hooks.stores.layout import Layout
from acc_hooks.stores.personal import domains
from acc_hooks.stores.personal.check import is_fact
from acc_hooks.stores.place import GRAPH_FOLDER, LEGACY_FOLDERS, Place
from acc_hooks.stores.store import Store
from acc_hooks.sync import views

_MOST_FINDINGS = 6


def _twin(store: Store, place: Place, note: Note) -> Note | None:
    def alike(found: catalog.Catalog) -> list[str]:
        searched = Weights(found, terms(note.body or note.description)).searched()
        return [row["path"] for row in found.best(searched, 6, place.is_one_of)]

    paths_alike = catalog.consult(store, alike, catalog.hook_deadline())
    return similar.nearest(note, (Note(path, store.text(path)) for path in paths_alike))


def _on_note(store: Store, place: Place, note: Note) -> Iterator[str]:
    file = store.file(note.path)
    if twin := _twin(store, place, note):
        yield f"{file} is a near-duplicate of {store.file(twin.path)}. One merged note would serve better."
    layout = Layout(store, names={note.path: note.name})
    own = domains.started_for(layout, place.checkout)
    own = own if own and note.path.startswith(own.folder) else None
    if note.path not in layout.listed and not note.is_superseded:
        home = own.index if own else layout.home_of(note.path)
        line = index.line_for(note.title, index.relative(home, note.path), "hook")
        yield f"{file} is not indexed yet. It needs a line in {store.file(home)}: {line}"
    if own:
        yield f"{store.file(layout.root)} needs this router row, or other projects get the note too: {own.row}"


def _before_edit(event: Event, store: Store, path: str) -> str | None:
    """The file as it was: the edit undone if the call tells how, or else as it was last committed."""
    source = store.text(path)
    calls = [
        call
        for call in event.calls
        if call.writes and any(paths.relative(f, store.root) == path for f in call.files)
    ]
    edits = [(call.input.get("new_string"), call.input.get("old_string")) for call in reversed(calls)]
    if edits and all(
        isinstance(new, str) and isinstance(old, str) and source.count(new) == 1 for new, old in edits
    ):
        for new, old in edits:
            source = source.replace(str(new), str(old))
        return source
    from acc_hooks.base.project_git import ProjectGit

    try:
        done = ProjectGit(store.root).attempt("cat-file", "blob", f"HEAD:./{path}")
    except AccError:
        return None
    return None if done.status else text.readable(done.out)


def _on_graph(event: Event, store: Store, notes: dict[str, Note], edited: list[str]) -> Iterator[str]:
    earlier = {path: note for path, note in notes.items() if path not in edited}
    earlier |= {p: Note(p, source) for p in edited if (source := _before_edit(event, store, p)) is not None}

    def faults(version: dict[str, Note]) -> list[Finding]:
        of_text = [
            f
            for p in edited
            if p in version
            for rule in (check_text.content, check_text.syntax)
            for f in rule(version[p])
        ]
        return of_text + list(graph_check.findings(Graph(version)))

    known = {(f.path, f.code, f.message) for f in faults(earlier)}
    new = [f for f in faults(notes) if (f.path, f.code, f.message) not in known and f.rule.severity != INFO]
    if Graph(earlier).index_path not in earlier:  # a new index answers only for its own lines
        new = [f for f in new if f.path in edited]
    for finding in sorted(new, key=lambda f: f.rule.severity)[:_MOST_FINDINGS]:
        said = secrets.redacted(finding.message)
        yield f"{store.file(finding.path)}:{finding.line} {finding.code}: {said} {finding.rule.remedy}"


def _on_project_files(event: Event, place: Place, written: list[str]) -> Iterator[str]:
    inner = [path for file in written if (path := paths.relative(file, place.root))]
    notes = place.graph.read_all()[0] if place.graph and inner else {}
    if not place.graph or not notes or not is_graph(notes):
        return
    if legacy := [
        path for path in inner if path.startswith(tuple(f"{folder}/" for folder in LEGACY_FOLDERS))
    ]:
        yield (
            f"{legacy[0]} is in a legacy folder. This project keeps its knowledge in {GRAPH_FOLDER}/, where "
            '`acc node add "RULE" --path PATH` merges it into the right node.'
        )
    if edited := [p.removeprefix(f"{GRAPH_FOLDER}/") for p in inner if p.startswith(f"{GRAPH_FOLDER}/")]:
        yield from _on_graph(event, place.graph, notes, edited)


def on_writes(event: Event, place: Place, written: list[str]) -> list[str]:
    said = []
    synced = [file for file in written if place.syncs(file)]
    for file in synced:
        path = paths.relative(file, place.personal_root) if place.personal else None
        if path:
            views.touch(place.personal_root, event.session)
        if found := secrets.find(source := files.read_text(file)):
            said.append(
                f"{file}:{found[0].line} holds a secret ({found[0].kind}), so the file is neither synced nor recalled "
                f"until that is removed. {secrets.ALLOW_HINT}"
            )
        elif (
            place.personal
            and path
            and source
            and place.personal.holds_note(path)
            and is_fact(note := Note(path, source))
        ):
            said += _on_note(place.personal, place, note)
    if others := [file for file in written if file not in synced]:
        said += _on_project_files(event, place.at(os.path.dirname(others[0])), others)
    return [f"acc-hooks: {line}" for line in said]
