"""One pass over what a store's notes say. `acc tidy` reports it all, and `check`, `stale` and `enrich` their parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from acc_hooks import __version__
from acc_hooks.base import english
from acc_hooks.notes.indexes import host_cap
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.database import Catalog, NoteRow
from acc_hooks.recall.cache.schema import EXPIRED, NOTE, TRIGGERED
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks import check as checker
from acc_hooks.stores.checks.findings import Finding
from acc_hooks.stores.graph.nodes import is_graph
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import files, paths, records
from acc_hooks.upkeep import lacking_cues, pairs, staleness


class Kind(NamedTuple):
    heading: str
    remedy: str
    command: str  # the first step for one item, with a place for each of its files


# In order of harm
KINDS = {
    "contradiction": Kind(
        "May contradict each other",
        "`acc edit` or `acc forget` the wrong one, or `acc verify` both.",
        "edit {1}",
    ),
    "duplicate": Kind(
        "May say the same",
        "`acc edit NOTE --absorb OTHER` merges them, and `acc verify` of both keeps them.",
        "edit {0} --absorb {1}",
    ),
    "citation": Kind(
        "Cite files that are gone or changed",
        "Check each, then `acc verify`, `acc edit` or `acc forget` it.",
        "edit {0}",
    ),
    "expired": Kind(
        "Expired", "`acc forget` removes one, and `acc edit NOTE --expires DATE` renews it.", "forget {0}"
    ),
    "description": Kind(
        "Described as they no longer read", "`acc edit NOTE --description TEXT` corrects that.", "edit {0}"
    ),
    "cues": Kind("Without cues", "`acc enrich --apply` has a model write them.", "enrich --store {store}"),
    "index": Kind("Long indexes", "`acc tidy --apply` splits them by topic.", "tidy --store {store} --apply"),
}


@dataclass
class Item:
    kind: str
    paths: list[str]
    detail: str = ""


def _current(found: Catalog) -> list[NoteRow]:
    return found.notes("role IN (?, ?) AND path NOT LIKE '%readme.md'", NOTE, TRIGGERED)


def _pairs(found: Catalog) -> list[pairs.Pair]:
    """Compare the notes, unless that has been done since they last changed."""
    cache_file = paths.cache("pairs", paths.store_key(found.store.root))
    basis = [__version__, files.stamp(pairs.__file__), found.meta("fingerprint"), found.meta("next_expiry")]
    if not found.is_whole:
        return pairs.among(_current(found))
    return [
        pairs.Pair(*fields)
        for fields in records.cached(cache_file, basis, lambda: pairs.among(_current(found)))
    ]


def findings(place: ProjectStores, store: Store) -> list[Finding]:
    """Return all that `acc check` reports: the rules for each file, and the pairs."""
    found = checker.check(place, store)
    has_single_facts = store.holds_memories or (store.is_routed and not is_graph(store.notes()))
    for pair in catalog.consult(store, _pairs) if has_single_facts else []:
        if pair.is_duplicate:
            found.append(Finding(pair.path, 1, "ACC011", f"It says nearly the same as {pair.other}."))
        if pair.clash:
            found.append(Finding(pair.path, 1, "ACC023", f"It may contradict {pair.other}: {pair.clash}"))
    return sorted(found)


def _numbers(source: str) -> set[str]:
    return set(re.findall(r"(?<![\w.#-])\d+(?:\.\d+)*(?![\d-])", re.sub(r"(?<=\d),(?=\d{3})", "", source)))


def _misdescribed(note: NoteRow) -> Iterator[Item]:
    """Find a number that only the description or the index line still has."""
    in_text = _numbers(note["excerpt"])
    for what, summary in (("description", note["description"]), ("index line", note["summary"])):
        left_over = sorted(
            number for number in _numbers(summary) - in_text if f"{number}." not in " ".join(in_text)
        )
        if left_over and in_text and not note["is_verified"]:
            yield Item(
                "description",
                [note["path"]],
                f"Its {what} has {english.abbreviated_list(left_over)}, and its text does not.",
            )
            return


def items(place: ProjectStores, store: Store) -> list[Item]:
    """List what needs attention, in order of harm."""
    found = [
        Item("contradiction" if pair.clash else "duplicate", [pair.other, pair.path], pair.clash)
        for pair in catalog.consult(store, _pairs)
    ]
    found += [
        Item("citation", [path], "; ".join(why)) for path, why in staleness.citations_of(place, store).items()
    ]
    found += [
        Item("expired", [note["path"]])
        for note in catalog.consult(store, lambda it: it.notes("role = ?", EXPIRED))
    ]
    for note in catalog.consult(store, _current):
        found += _misdescribed(note)
    found += [Item("cues", [note.path]) for note in lacking_cues.find(place, store).notes]
    for path, source in StoreIndexes(store).indexes.items():
        if host_cap.fullness(source) >= host_cap.NEARLY_FULL:
            found.append(
                Item("index", [path], f"It has {host_cap.fullness(source):.0%} of what an agent is given.")
            )
    return sorted(found, key=lambda item: list(KINDS).index(item.kind))
