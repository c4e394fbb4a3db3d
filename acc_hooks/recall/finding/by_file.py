"""The notes that a touched file brings without being declared for it: by citing it, or by the words in its path."""

from acc_hooks.recall.cache.database import Catalog, TriggerRow
from acc_hooks.recall.cache.schema import CITATION, MENTION
from acc_hooks.recall.finding import citations
from acc_hooks.recall.finding.offers import from_catalog
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import CITED, Offer

# A file that more notes cite than this is common ground, and says little about any one of them.
_MOST_CITERS = 3
# An agent touches many files, and a path is short, so its words need a far greater lead than a prompt's.
_PLAUSIBLE_LEAD = 0.7
_SURE_LEAD = 1.0
_MENTION_LEAD = 0.2  # what a note gains by naming the file in passing


def _names_folder(cited: str) -> bool:
    """Tell whether a cited path has a folder that says something. `src/index.ts` is in every project."""
    if citations.has_common_name(cited):
        cited = cited.removeprefix("src/")
    return "/" in cited


def _citing(catalog: Catalog, place: ProjectStores, path: str) -> list[TriggerRow]:
    """The citations that can mean only this file, where few notes make them."""
    _, _, name = path.rpartition("/")
    rows = []
    for kind in (CITATION, MENTION):
        for row in catalog.triggers(kind, "needle = ?", name):
            if f"/{path}".endswith(f"/{row['pattern']}") and place.matches_repos(row["repos"]):
                rows.append(row)
    by_folder = [row for row in rows if _names_folder(row["pattern"])]
    if by_folder or citations.has_common_name(path):
        rows = by_folder
    if len({row["note"] for row in rows}) > _MOST_CITERS:
        return []
    return rows


def by_citation(catalog: Catalog, place: ProjectStores, path: str) -> list[Offer]:
    """The notes that are about a file. `path` is from the project's root."""
    offers = []
    for row in _citing(catalog, place, path):
        if row["kind"] == CITATION:
            sure = _names_folder(row["pattern"]) or row["pattern"] == path
            why = f"it cites {row['label']}"
            offers.append(from_catalog(catalog, row["note"], why, CITED + row["rank"], sure=sure))
    return offers


def _telling_part(path: str) -> str:
    """Drop from a path what most projects have, such as `src/` and `index.ts`."""
    *folders, name = path.split("/")
    parts = [folder for folder in folders if folder != "src"]
    if not citations.has_common_name(name):
        parts.append(name)
    return "/".join(parts)


def by_words(catalog: Catalog, place: ProjectStores, path: str) -> list[Offer]:
    """The one note that matches the words in a path best, if it stands out."""
    from acc_hooks.recall.finding.ranking import Ranking

    words = _telling_part(path)
    if not words:
        return []
    ranking = Ranking(catalog, place, words)
    if max(ranking.leads.values(), default=0) + _MENTION_LEAD < _PLAUSIBLE_LEAD:
        return []
    citers = {row["note"] for row in _citing(catalog, place, path)}
    leads = dict(ranking.leads)
    for candidate in leads:
        if candidate.id in citers:
            leads[candidate] += _MENTION_LEAD
    best = max(leads, key=leads.__getitem__)
    if leads[best] < _PLAUSIBLE_LEAD:
        return []
    sure = ranking.leads[best] >= _SURE_LEAD
    return [from_catalog(catalog, best.id, f"it matches the words in {path}", leads[best], sure=sure)]
