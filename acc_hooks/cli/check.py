"""The checker's command."""

import itertools
import os
from collections import Counter
from typing import Any

import click

from acc_hooks.base import english
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report, say
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks import check as checker
from acc_hooks.stores.checks.findings import ERROR, INFO, ONLY_WHEN_VERBOSE, WARNING, Finding
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync.past import undoable
from acc_hooks.system import paths
from acc_hooks.upkeep import review

_MOST_ERRORS_OF_A_KIND = 20
_MOST_OTHERS_OF_A_KIND = 5
_MATTERS_OF_FORM = ("ACC005", "ACC006", "ACC008", "ACC009")  # every note is found all the same
_GRAVEST_FIRST = (ERROR, WARNING, INFO)


def _shown_path(place: ProjectStores, store: Store, finding: Finding) -> str:
    """Return a finding's path, from the project's root for a project's store, and otherwise from the store's."""
    if store.lives_in_project:
        return os.path.relpath(store.file(finding.path), place.root)
    return finding.path


def _print(place: ProjectStores, store: Store, findings: list[Finding], verbose: bool) -> None:
    """Print the findings grouped by rule, so that each remedy is said once."""
    say(f"{store.name.capitalize()} store {paths.tilde(store.root)}")
    ordered = sorted(
        findings, key=lambda f: (_GRAVEST_FIRST.index(f.rule.severity), f.code in _MATTERS_OF_FORM, f.code)
    )
    for code, group in itertools.groupby(ordered, lambda finding: finding.code):
        alike = list(group)
        most = _MOST_ERRORS_OF_A_KIND if alike[0].rule.severity == ERROR else _MOST_OTHERS_OF_A_KIND
        shown = alike if verbose else alike[:most]
        for finding in shown:
            where = _shown_path(place, store, finding)
            if finding.line:
                where += f":{finding.line}"
            say(f"{code} {where}: {finding.message}", f"  {finding.rule.severity:<7}")
        if len(alike) > len(shown):
            say(f"          and {len(alike) - len(shown)} more; --verbose lists them.")
        say(f"          → {alike[0].rule.remedy}")


def _diagnostic(place: ProjectStores, store: Store, finding: Finding) -> dict[str, Any]:
    path = _shown_path(place, store, finding)
    return {
        **output.diagnostic(finding.code, finding.rule.severity, path, finding.message, finding.rule.remedy),
        "line": finding.line or None,
        "store": store.name,
        "file": os.path.normpath(store.file(finding.path)),
    }


def _summary(counts: Counter[str]) -> str:
    if not counts:
        return "No findings."
    return f"{english.plural(counts[ERROR], 'error')}, {english.plural(counts[WARNING], 'warning')}."


def _repaired(place: ProjectStores, store: Store) -> list[str]:
    try:
        return [store.file(path) for path in undoable.fix(place, store)]
    except checker.Harmful as harm:
        click.echo(f"Warning: {harm}", err=True)
        return []


@click.command(cls=Command)
@click.option("--fix", is_flag=True, help="Make the safe mechanical repairs first.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option("--verbose", is_flag=True, help="Show every finding.")
@click.option(
    "--store",
    "kinds",
    multiple=True,
    type=caller.StoreName(),
    help="Only this store. Repeatable.",
)
def check(fix: bool, strict: bool, verbose: bool, kinds: tuple[str, ...]) -> None:
    """Check every store that applies here. Exits 1 on errors."""
    place = caller.here()
    fixed = []
    diagnostics = []
    stores = place.named(kinds)
    for store in stores:
        if fix:
            fixed += _repaired(place, store)
        findings = [f for f in review.findings(place, store) if verbose or f.code not in ONLY_WHEN_VERBOSE]
        if findings:
            _print(place, store, findings, verbose)
        diagnostics += [_diagnostic(place, store, finding) for finding in findings]
    counts = Counter(found["severity"] for found in diagnostics)
    result = {
        "stores": {store.name: store.root for store in stores},
        "fixed": fixed,
        "errors": counts[ERROR],
        "warnings": counts[WARNING],
    }
    lines = [f"Fixed {paths.tilde(file)}" for file in fixed]
    lines.append(_summary(counts))
    report(result, lines, diagnostics)
    has_failed = counts[ERROR] > 0 or (strict and counts[WARNING] > 0)
    raise click.exceptions.Exit(int(has_failed))
