"""The checker's command."""

from __future__ import annotations

import itertools
import os
from collections import Counter

import click

from acc_hooks.base import english, paths
from acc_hooks.cli import output
from acc_hooks.cli.output import Command, report, say
from acc_hooks.stores import check as checker
from acc_hooks.stores.base import Store
from acc_hooks.stores.findings import ERROR, INFO, ONLY_WHEN_VERBOSE, WARNING, Finding
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.registry import KINDS
from acc_hooks.sync import undoable

_MOST_OF_A_KIND = 20


def _shown_path(place: ProjectStores, store: Store, finding: Finding) -> str:
    """From the project's root for a project's store, and otherwise from the store's."""
    return os.path.relpath(store.file(finding.path), place.root) if store.lives_in_project else finding.path


def _print(place: ProjectStores, store: Store, findings: list[Finding], verbose: bool) -> None:
    """By rule, so that each remedy is said once."""
    say(f"{store.kind.capitalize()} store {paths.tilde(store.root)}")
    ordered = sorted(findings, key=lambda f: ((ERROR, WARNING, INFO).index(f.rule.severity), f.code))
    for code, group in itertools.groupby(ordered, lambda finding: finding.code):
        alike = list(group)
        for finding in alike if verbose else alike[:_MOST_OF_A_KIND]:
            where = _shown_path(place, store, finding) + (f":{finding.line}" if finding.line else "")
            say(f"{code} {where}: {finding.message}", f"  {finding.rule.severity:<7}")
        if not verbose and len(alike) > _MOST_OF_A_KIND:
            say(f"          and {len(alike) - _MOST_OF_A_KIND} more; --verbose lists them.")
        say(f"          → {alike[0].rule.remedy}")


@click.command(cls=Command)
@click.option("--fix", is_flag=True, help="Make the safe mechanical repairs first.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option("--verbose", is_flag=True, help="Show every finding.")
@click.option(
    "--store",
    "kinds",
    multiple=True,
    type=click.Choice(list(KINDS)),
    help="Only this store. Repeatable.",
)
def check(fix: bool, strict: bool, verbose: bool, kinds: tuple[str, ...]) -> None:
    """Check every store that applies here. Exits 1 on errors."""
    place = output.here()
    fixed, diagnostics = [], []
    stores = [store for store in place.stores() if not kinds or store.kind in kinds]
    for store in stores:
        fixed += [store.file(path) for path in undoable.fix(place, store)] if fix else []
        findings = [f for f in checker.check(place, store) if verbose or f.code not in ONLY_WHEN_VERBOSE]
        if findings:
            _print(place, store, findings, verbose)
        diagnostics += [
            {
                **output.diagnostic(
                    f.code, f.rule.severity, _shown_path(place, store, f), f.message, f.rule.remedy
                ),
                "line": f.line or None,
                "store": store.kind,
                "file": os.path.normpath(store.file(f.path)),
            }
            for f in findings
        ]
    counts = Counter(found["severity"] for found in diagnostics)
    summary = (
        f"{english.plural(counts[ERROR], 'error')}, {english.plural(counts[WARNING], 'warning')}."
        if counts
        else "No findings."
    )
    result = {
        "stores": {s.kind: s.root for s in stores},
        "fixed": fixed,
        "errors": counts[ERROR],
        "warnings": counts[WARNING],
    }
    report(result, [*(f"Fixed {paths.tilde(file)}" for file in fixed), summary], diagnostics)
    raise click.exceptions.Exit(int(bool(counts[ERROR] or (strict and counts[WARNING]))))
