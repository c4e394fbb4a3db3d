"""Exact triggers: keywords, path globs, cited files and commands."""

import json

from acc_hooks.notes import globs
from acc_hooks.recall.cache.database import Catalog, TriggerRow
from acc_hooks.recall.cache.schema import COMMAND, INDEX, LITERAL, PATH, WORDS
from acc_hooks.recall.finding.offers import from_catalog
from acc_hooks.shell import needles
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import MOST_NOTES, TAGGED, Offer
from acc_hooks.system.time_limit import Isolated

_GLOB_SECONDS = 0.1
_MOST_OFFERED_NOTES = 4 * MOST_NOTES  # more than are delivered, since some will have been seen
_MOST_RANK_BONUS = 50  # what a more specific trigger can add to an offer's rank


def _offers(catalog: Catalog, place: ProjectStores, rows: list[TriggerRow], why: str) -> list[Offer]:
    """One for each note that applies here. `why` has a `{}` for the trigger's label."""
    first: dict[int, TriggerRow] = {}
    for row in rows:
        if place.matches_repos(row["repos"]):
            first.setdefault(row["note"], row)
    indexes = [row for row in first.values() if row["role"] == INDEX]
    notes = [row for row in first.values() if row["role"] != INDEX]
    offers = []
    for row in indexes + notes[:_MOST_OFFERED_NOTES]:
        reason = why.replace("{}", row["label"], 1)
        rank = TAGGED + min(row["rank"], _MOST_RANK_BONUS)
        offers.append(from_catalog(catalog, row["note"], reason, rank))
    return offers


def by_keyword(catalog: Catalog, place: ProjectStores, source: str) -> list[Offer]:
    from acc_hooks.notes.words import keywords

    forms = keywords.forms_in(source)
    lowered = source.lower()
    worded = catalog.triggers(WORDS, "needle IN (SELECT value FROM json_each(?))", json.dumps(list(forms)))
    rows = [row for row in worded if forms.issuperset(row["pattern"].split())]
    spelled = catalog.triggers(LITERAL, "instr(?, needle)", lowered)
    rows += [row for row in spelled if keywords.has_literal(lowered, row["pattern"])]
    return _offers(catalog, place, rows, 'the keyword "{}" came up')


def covering(rows: list[TriggerRow], path: str) -> list[TriggerRow]:
    """Return the rows whose glob covers a path. A glob that backtracks for too long does not match."""
    found = []
    for row in rows:
        with Isolated("glob", _GLOB_SECONDS):
            if globs.matches(row["pattern"], path):
                found.append(row)
    return found


def by_path(catalog: Catalog, place: ProjectStores, path: str) -> list[Offer]:
    """Offer the notes whose `paths` cover a file, which is given from the project's root."""
    rows = covering(catalog.triggers(PATH, "instr(?, needle)", path), path)
    offers = _offers(catalog, place, rows, f"`{{}}` covers {path}")
    return offers[: catalog.store.most_by_path]


def by_command(catalog: Catalog, place: ProjectStores, commands: list[str]) -> list[Offer]:
    """Offer the notes whose `commands` match one of these command lines."""
    declared = catalog.triggers(COMMAND, "label != ?", "")
    rows = []
    for line in commands:
        bare = needles.unquoted(line)
        possible = [row for row in declared if needles.may_run(bare, row["needle"])]
        if possible:
            rows += _run_by(line, place.folder, possible)
    return _offers(catalog, place, rows, "a command matched `{}`")


def _run_by(line: str, folder: str, rows: list[TriggerRow]) -> list[TriggerRow]:
    from acc_hooks.shell import patterns, runs
    from acc_hooks.shell.simple import TooLong

    try:
        found = runs.in_line(line, folder)
    except TooLong:
        return []
    matched = []
    for row in rows:
        command, *exceptions = row["pattern"].split("\n")
        pattern = patterns.Pattern(command, exceptions)
        if any(pattern.matches(run, loosely=True) for run in found):
            matched.append(row)
    return matched
