"""Which guards a call would run into."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from acc_hooks.git.repo_folders import git_root
from acc_hooks.notes import guard_levels
from acc_hooks.recall import routing
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.cache.schema import COMMAND, PATH
from acc_hooks.recall.finding import triggers
from acc_hooks.recall.finding.offers import from_catalog
from acc_hooks.shell import needles, patterns, runs
from acc_hooks.shell.runs import Run
from acc_hooks.shell.simple import TooLong
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import TAGGED, Offer
from acc_hooks.system import paths


def _offer(catalog: Catalog, note_id: int, level: str, why: str) -> Offer:
    offer = from_catalog(catalog, note_id, why, TAGGED + guard_levels.LEVELS.index(level))
    offer.guard = level
    return offer


@dataclass
class _Line:
    text: str
    runs: list[Run]


def _project_of(place: ProjectStores, folder: str) -> ProjectStores:
    """Return the stores of the checkout that a command runs in, or else the session's own."""
    root = git_root(folder)
    if not root or root == place.root or not os.path.isdir(folder):
        return place
    return place.at(root)


def _by_command(catalog: Catalog, place: ProjectStores, line: _Line) -> list[Offer]:
    bare = needles.unquoted(line.text)
    rows = [
        row for row in catalog.triggers(COMMAND, "guard != ?", "") if needles.may_run(bare, row["needle"])
    ]
    if not rows:
        return []
    offers = []
    for row in rows:
        pattern = patterns.Pattern(row["pattern"])
        folders = {run.folder for run in line.runs if pattern.matches(*run)}
        if any(_project_of(place, folder).matches_repos(row["repos"]) for folder in folders):
            offers.append(
                _offer(catalog, row["note"], row["guard"], f"it guards the command `{row['label']}`")
            )
    return offers


def _by_words_alone(catalog: Catalog, place: ProjectStores, command: str) -> list[Offer]:
    """Return the guards whose words are all in a line that is too long to parse."""
    bare = needles.unquoted(command)
    rows = [
        row for row in catalog.triggers(COMMAND, "guard != ?", "") if needles.may_run(bare, row["needle"])
    ]
    rows += [row for row in catalog.triggers(PATH, "guard != ?", "") if row["needle"] in bare]
    return [
        _offer(
            catalog,
            row["note"],
            row["guard"],
            f"it guards `{row['label']}`, and the line is too long to check",
        )
        for row in rows
        if place.matches_repos(row["repos"])
    ]


def _by_path(catalog: Catalog, place: ProjectStores, written: list[str]) -> list[Offer]:
    guarded = [row for row in catalog.triggers(PATH, "guard != ?", "") if place.matches_repos(row["repos"])]
    offers = []
    for path in written:
        possible = [row for row in guarded if row["needle"] in path]
        is_folder = os.path.isdir(os.path.join(place.root, path))
        under_it = [
            row
            for row in guarded
            if is_folder and row["label"].lstrip("./").startswith(f"{path.lstrip('.')}/")
        ]
        for row in triggers.covering(possible, path) + under_it:
            why = f"it guards `{row['label']}`, which covers {path}"
            offers.append(_offer(catalog, row["note"], row["guard"], why))
    return offers


def holding(
    place: ProjectStores, command: str, folder: str, written: Sequence[str], deadline: float | None = None
) -> list[Offer]:
    """Return the guards that hold a call, the strictest first. It runs `command` in `folder`, or changes `written`."""
    offers = []
    if command:
        try:
            found = runs.in_line(command, folder)
            written = [*written, *runs.written(found)]
            question = partial(_by_command, place=place, line=_Line(command, found))
        except TooLong:
            question = partial(_by_words_alone, place=place, command=command)
        for store in place.routed:
            offers += routing.isolated(store, question, deadline, is_hasty=True)
    for project, paths_in_project in routing.by_project(place, paths.spellings(list(written))).items():
        for store in project.routed if paths_in_project else []:
            offers += routing.isolated(
                store, partial(_by_path, place=project, written=paths_in_project), deadline, is_hasty=True
            )
    first: dict[str, Offer] = {}
    for offer in offers:
        first.setdefault(offer.file, offer)
    return sorted(first.values(), key=lambda offer: -offer.rank)
