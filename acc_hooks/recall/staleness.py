"""The notes most in need of a look, and why."""

from collections import Counter
from dataclasses import dataclass, field

from acc_hooks.base import english
from acc_hooks.git.project import ProjectGit
from acc_hooks.notes.note import Note, cited_files
from acc_hooks.recall.finding import citations
from acc_hooks.recall.finding.project_files import ProjectFiles
from acc_hooks.recall.giving import usage
from acc_hooks.recall.listing import listed
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores

_YEAR_DAYS = 365
_OLD_DAYS = 180
_MANY_DELIVERIES = 5
_MOST_FILES_NAMED = 3

# How much each reason adds to a note's need of a look.
_GONE_WEIGHT = 3
_CHANGED_WEIGHT = 2
_UNVERIFIED_WEIGHT = 1.5
_MOST_AGE_WEIGHT = 2  # age adds 1 a year, up to this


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


def _judge_citations(
    entry: Stale,
    note: Note,
    dated: float,
    place: ProjectStores,
    listing: ProjectFiles,
    changed: dict[str, int],
) -> None:
    cited = cited_files(note.body)
    gone = citations.deleted(place.checkout, listing, cited)
    if gone:
        entry.because(f"cites files that are gone: {', '.join(gone[:_MOST_FILES_NAMED])}", _GONE_WEIGHT)
    written_by = dated + note.date_slack
    newer = [path for path in cited if path not in gone and changed.get(path, 0) > written_by]
    if newer:
        named = ", ".join(newer[:_MOST_FILES_NAMED])
        entry.because(f"cites files that changed since: {named}", _CHANGED_WEIGHT)


def stale(place: ProjectStores, stores: list[Store] | None = None) -> list[Stale]:
    """Cited files are judged only inside a project, and only for notes that apply to it."""
    deliveries = Counter(usage.deliveries())
    in_project = bool(place.checkout.git_dir) and place.root != place.personal_root
    listing = ProjectFiles(place.checkout, afresh=in_project)
    changed = {}
    if in_project:
        changed = ProjectGit(place.root).last_changed()
    found = []
    for store in filter(lambda store: store.is_routed, stores or place.routed):
        notes = store.notes()
        for item in listed(store, notes):
            note = notes[item.path]
            entry = Stale(item.path, item.file, item.age_days)
            if item.age_days > _OLD_DAYS:
                weight = min(item.age_days / _YEAR_DAYS, _MOST_AGE_WEIGHT)
                entry.because(f"old: {english.plural(item.age_days, 'day')}", weight)
            if in_project and place.matches_repos(item.repos):
                _judge_citations(entry, note, item.dated, place, listing, changed)
            times = deliveries[item.file]
            if store.holds_memories and times >= _MANY_DELIVERIES and not note.text("verified"):
                entry.because(f"delivered {times} times and never verified", _UNVERIFIED_WEIGHT)
            if entry.reasons:
                found.append(entry)
    return sorted(found, key=lambda entry: (-entry.need, -entry.age_days, entry.file))
