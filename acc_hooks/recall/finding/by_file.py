"""What ties a touched file to notes that have no trigger for it: citations, and the globs among their cues."""

from collections.abc import Sequence
from typing import NamedTuple

from acc_hooks.recall.cache.database import Catalog, TriggerRow
from acc_hooks.recall.cache.schema import CITATION, CUE, MENTION, NOTE
from acc_hooks.recall.finding import citations, triggers
from acc_hooks.recall.finding.offers import from_catalog
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import CITED, Offer

# A file that more notes cite than this is common ground, and says little about any one of them.
_MOST_CITERS = 3


def _names_folder(cited: str) -> bool:
    """Tell whether a cited path has a folder that says something. `src/index.ts` is in every project."""
    if citations.has_common_name(cited):
        cited = cited.removeprefix("src/")
    return "/" in cited


class Claim(NamedTuple):
    """A note's tie to some files. `labels` has the glob or the citation for each."""

    weight: float
    labels: dict[str, str]


NO_CLAIM = Claim(0, {})


def claims(rows_by_path: dict[str, list[TriggerRow]]) -> dict[int, Claim]:
    """Weigh each note's best claim. A file that many notes claim says little about any one of them."""
    found: dict[int, Claim] = {}
    for path, rows in rows_by_path.items():
        labels = {row["note"]: row["label"] for row in rows if row["role"] == NOTE}
        for note_id, label in labels.items():
            known = found.get(note_id, NO_CLAIM)
            found[note_id] = Claim(max(known.weight, len(labels) ** -0.5), {**known.labels, path: label})
    return found


def cued(catalog: Catalog, place: ProjectStores, touched: Sequence[str]) -> dict[str, list[TriggerRow]]:
    found = {}
    for path in touched:
        rows = [
            row
            for row in catalog.triggers(CUE, "instr(?, needle)", path)
            if place.matches_repos(row["repos"])
        ]
        found[path] = triggers.covering(rows, path)
    return found


def citing(catalog: Catalog, place: ProjectStores, path: str) -> list[TriggerRow]:
    """Return the citations that can mean only this file."""
    _, _, name = path.rpartition("/")
    rows = []
    for kind in (CITATION, MENTION):
        for row in catalog.triggers(kind, "needle = ?", name):
            if f"/{path}".endswith(f"/{row['pattern']}") and place.matches_repos(row["repos"]):
                rows.append(row)
    by_folder = [row for row in rows if _names_folder(row["pattern"])]
    if by_folder or citations.has_common_name(path):
        return by_folder
    return rows


def by_citation(catalog: Catalog, place: ProjectStores, path: str) -> list[Offer]:
    """The notes that are about a file. `path` is from the project's root."""
    rows = citing(catalog, place, path)
    if len({row["note"] for row in rows}) > _MOST_CITERS:
        return []
    offers = []
    for row in rows:
        if row["kind"] == CITATION:
            sure = _names_folder(row["pattern"]) or row["pattern"] == path
            why = f"it cites {row['label']}"
            offers.append(from_catalog(catalog, row["note"], why, CITED + row["rank"], sure=sure))
    return offers


def telling_part(path: str) -> str:
    """Drop from a path what most projects have, such as `src/` and `index.ts`."""
    *folders, name = path.split("/")
    parts = [folder for folder in folders if folder != "src"]
    if not citations.has_common_name(name):
        parts.append(name)
    return "/".join(parts)
