"""The notes most in need of a look, and why."""

import time
from collections import Counter
from dataclasses import dataclass, field

from acc_hooks.base import english
from acc_hooks.git.project import ProjectGit
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.schema import NOTE, TRIGGERED
from acc_hooks.recall.finding import changed_files, citations
from acc_hooks.recall.finding.project_files import ProjectFiles
from acc_hooks.recall.giving import usage
from acc_hooks.recall.listing import listed
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import files

_YEAR_DAYS = 365
_OLD_DAYS = 180
_MANY_DELIVERIES = 5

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


def citations_of(place: ProjectStores, store: Store) -> dict[str, dict[str, float]]:
    """Judge the files that notes cite, as recall does. Returns each note's reasons for a look, with their weights."""
    checkout = place.checkout
    if not checkout.git_dir or place.syncs(place.root):
        return {}
    listing = ProjectFiles(checkout, afresh=True)
    git = ProjectGit(place.root)
    times: dict[str, float] = {**git.last_changed(), **dict.fromkeys(git.uncommitted(), time.time())}
    found: dict[str, dict[str, float]] = {}
    for note in catalog.consult(
        store, lambda it: it.notes("role IN (?, ?) AND cites != ''", NOTE, TRIGGERED)
    ):
        if not place.matches_repos(note["repos"]):
            continue
        cited = note["cites"].split()
        true_at = min(files.mtime(store.file(note["path"])), (note["dated"] or 0) + note["date_slack"])
        for fate, weight, flagged in (
            ("are gone", _GONE_WEIGHT, citations.gone(checkout, cited, listing)),
            ("changed since", _CHANGED_WEIGHT, changed_files.since(checkout, cited, true_at, times)),
        ):
            if flagged:
                reason = f"cites files that {fate}: {english.abbreviated_list(flagged, 3)}"
                found.setdefault(note["path"], {})[reason] = weight
    return found


def stale(place: ProjectStores, stores: list[Store] | None = None) -> list[Stale]:
    """List the notes that need a look, the neediest first."""
    deliveries = Counter(usage.deliveries())
    found = []
    for store in filter(lambda store: store.is_routed, stores or place.routed):
        notes = store.notes()
        cited = citations_of(place, store)
        for item in listed(store, notes):
            entry = Stale(item.path, item.file, item.age_days)
            if item.age_days > _OLD_DAYS:
                weight = min(item.age_days / _YEAR_DAYS, _MOST_AGE_WEIGHT)
                entry.because(f"old: {english.plural(item.age_days, 'day')}", weight)
            for reason, weight in cited.get(item.path, {}).items():
                entry.because(reason, weight)
            if item.expired:
                entry.because("expired", _UNVERIFIED_WEIGHT)
            times = deliveries[item.file]
            if store.holds_memories and times >= _MANY_DELIVERIES and not notes[item.path].text("verified"):
                entry.because(f"recalled {times} times and never verified", _UNVERIFIED_WEIGHT)
            if entry.reasons:
                found.append(entry)
    return sorted(found, key=lambda entry: (-entry.need, -entry.age_days, entry.file))
