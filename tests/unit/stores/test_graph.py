import pytest

from acc_hooks.notes.note import Note
from acc_hooks.stores.graph import rules
from acc_hooks.stores.graph.check import findings
from acc_hooks.stores.graph.nodes import Graph
from tests.support.texts import for_any_text


@for_any_text
def test_graph_findings_point_into_the_graphs_files(source):
    notes = {path: Note(path, source) for path in ("a.md", "MEMORY.md")}
    found = list(findings(Graph(notes)))
    assert found, "no text here is a valid node"
    for finding in found:
        assert 1 <= finding.line <= max(1, len(notes[finding.path].document.lines))


@pytest.mark.parametrize(
    ("status", "resolved"),
    [
        *(
            (x, True)
            for x in (
                "Cart rewrite merged.",
                "RESOLVED: flaky test",
                "[x] move",
                "Cache bug fixed in #12",
                "Fixed the cache",
            )
        ),
        *(
            (x, False)
            for x in (
                "Migrating to fixed-point",
                "Closed carts reappear",
                "Merged behind a flag, EU on Monday",
                "Not done",
            )
        ),
    ],
)
def test_only_a_verdict_resolves_a_status_line(status, resolved):
    assert (
        rules.is_resolved(f"2026-01-02: {status}") == rules.is_resolved(f"{status} (2026-01-02)") == resolved
    )


def test_real_parts_and_services_are_no_events():
    assert not rules.names_an_event("stage1", ["pipeline/stage1/**"])
    assert not rules.names_an_event("incident-io", ["ext:incident.io"])
    assert rules.names_an_event("black-friday-crash", ["apps/**"])
