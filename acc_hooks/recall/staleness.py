"""The notes most in need of a look, and why."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from acc_hooks.base import english
from acc_hooks.base.project_git import ProjectGit
from acc_hooks.notes.note import DATE_KEYS, Note, cited_files
from acc_hooks.recall import citations, usage
from acc_hooks.recall.listing import listed
from acc_hooks.stores.locate import ProjectStores

_DAY = 86400
_OLD_DAYS = 180
_OFTEN = 5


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
    entry: Stale, note: Note, dated: float, place: ProjectStores, changed: dict[str, int]
) -> None:
    cited = cited_files(note.body)
    if gone := citations.gone(place.checkout, cited):
        entry.because(f"cites files that are gone: {', '.join(gone[:3])}", 3)
    # A date without a time stands for its whole day, and one without a day for its month.
    said = next((value for key in DATE_KEYS if (value := note.text(key))), "")
    slack = {10: _DAY, 7: 31 * _DAY}.get(len(said), 0)
    if newer := [path for path in cited if path not in gone and changed.get(path, 0) > dated + slack]:
        entry.because(f"cites files that changed since: {', '.join(newer[:3])}", 2)


def stale(place: ProjectStores) -> list[Stale]:
    """Cited files are judged only inside a project, and only for notes that apply to it."""
    deliveries = Counter(usage.deliveries())
    in_project = bool(place.checkout.git_dir) and place.root != place.personal_root
    changed = ProjectGit(place.root).last_changed() if in_project else {}
    found = []
    for store in place.routed:
        notes = store.notes()
        for item in listed(store, notes):
            note, entry = notes[item.path], Stale(item.path, item.file, item.age_days)
            if item.age_days > _OLD_DAYS:
                entry.because(f"old: {english.plural(item.age_days, 'day')}", min(item.age_days / 365, 2))
            if in_project and place.matches_repos(item.repos):
                _judge_citations(entry, note, item.dated, place, changed)
            if store.wants_verifying and deliveries[item.file] >= _OFTEN and not note.text("verified"):
                entry.because(f"delivered {deliveries[item.file]} times and never verified", 1.5)
            if entry.reasons:
                found.append(entry)
    return sorted(found, key=lambda entry: (-entry.need, -entry.age_days, entry.file))
