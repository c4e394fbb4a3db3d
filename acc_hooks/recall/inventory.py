"""Every note with its age, and the ones most in need of a look."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass, field

from acc_hooks.base import files, text
from acc_hooks.base.project_git import ProjectGit
from acc_hooks.notes import secrets
from acc_hooks.notes.note import DATE_KEYS, Note, cited_files
from acc_hooks.recall import catalog, citations, usage
from acc_hooks.stores.layout import Layout
from acc_hooks.stores.place import Place
from acc_hooks.stores.store import GRAPH, PERSONAL, Store

_DAY = 86400
_OLD_DAYS = 180
_OFTEN = 5


@dataclass
class Listed:
    store: str
    path: str
    file: str
    name: str
    type: str
    domain: str
    description: str
    dated: float
    age_days: int
    superseded: bool
    repos: str  # those that it is limited to


def listed(store: Store, notes: dict[str, Note]) -> list[Listed]:
    """The notes that are no indexes."""
    rows = {row["path"]: dict(row) for row in catalog.consult(store, catalog.Catalog.everything)}
    layout = Layout(store, notes if store.kind in (PERSONAL, GRAPH) else [])
    found = []
    for path, note in notes.items():
        if path not in layout.indexes:
            row = rows.get(path, {})
            dated = row.get("dated") or files.mtime(store.file(path))
            name, description = secrets.redacted(note.name), secrets.redacted(note.description)
            about = (name, note.type, layout.domain_of(path), description)
            age = max(int((time.time() - dated) // _DAY), 0)
            standing = (row.get("role") == catalog.SUPERSEDED, row.get("repos", ""))
            found.append(Listed(store.kind, path, store.file(path), *about, dated, age, *standing))
    return found


@dataclass
class Stale:
    path: str
    file: str
    age_days: int
    reasons: list[str] = field(default_factory=list)
    need: float = 0

    def because(self, reason: str, weight: float) -> None:
        self.reasons.append(reason)
        self.need += weight


def _judge_citations(entry: Stale, note: Note, dated: float, place: Place, changed: dict[str, int]) -> None:
    cited = cited_files(note.body)
    if gone := citations.gone(place.checkout, cited):
        entry.because(f"cites files that are gone: {', '.join(gone[:3])}", 3)
    # A date without a time stands for its whole day, and one without a day for its month.
    said = next((value for key in DATE_KEYS if (value := note.text(key))), "")
    slack = {10: _DAY, 7: 31 * _DAY}.get(len(said), 0)
    if newer := [path for path in cited if path not in gone and changed.get(path, 0) > dated + slack]:
        entry.because(f"cites files that changed since: {', '.join(newer[:3])}", 2)


def stale(place: Place) -> list[Stale]:
    """Cited files are judged only inside a project, and only for notes that apply to it."""
    deliveries = Counter(usage.deliveries())
    in_project = bool(place.checkout.git_dir) and place.root != place.personal_root
    changed = ProjectGit(place.root).last_changed() if in_project else {}
    found = []
    for store in place.routed:
        notes = store.read_all()[0]
        for item in listed(store, notes):
            note, entry = notes[item.path], Stale(item.path, item.file, item.age_days)
            if item.age_days > _OLD_DAYS:
                entry.because(f"old: {text.plural(item.age_days, 'day')}", min(item.age_days / 365, 2))
            if in_project and place.is_one_of(item.repos):
                _judge_citations(entry, note, item.dated, place, changed)
            if store.kind == PERSONAL and deliveries[item.file] >= _OFTEN and not note.text("verified"):
                entry.because(f"delivered {deliveries[item.file]} times and never verified", 1.5)
            if entry.reasons:
                found.append(entry)
    return sorted(found, key=lambda entry: (-entry.need, -entry.age_days, entry.file))
