"""Tell the agent what its edit to the graph has broken."""

from collections.abc import Iterator

from acc_hooks import secrets
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store, Written
from acc_hooks.stores.checks import text_rules
from acc_hooks.stores.checks.findings import INFO, Finding
from acc_hooks.stores.graph import GRAPH_FOLDER, LEGACY_FOLDERS, check
from acc_hooks.stores.graph.nodes import Graph, is_graph
from acc_hooks.system import paths

_MOST_FINDINGS = 6
_GRAPH_PREFIX = f"{GRAPH_FOLDER}/"
_LEGACY_PREFIXES = tuple(f"{folder}/" for folder in LEGACY_FOLDERS)


def remarks_on(store: Store, written: Written) -> Iterator[str]:
    notes = store.notes()
    if not notes or not is_graph(notes):
        return
    in_project = [paths.relative(file, written.checkout.root) or "" for file in written.files]
    legacy = [path for path in in_project if path.startswith(_LEGACY_PREFIXES)]
    if legacy:
        yield (
            f"{legacy[0]} is in a legacy folder. This project keeps its knowledge in {GRAPH_FOLDER}/, where "
            '`acc node add "RULE" --path PATH` merges it into the right node.'
        )
    edited = [path.removeprefix(_GRAPH_PREFIX) for path in in_project if path.startswith(_GRAPH_PREFIX)]
    if not edited:
        return
    new = _new_findings(_as_they_were(store, notes, edited, written), notes, edited)
    for finding in sorted(new, key=lambda finding: finding.rule.severity)[:_MOST_FINDINGS]:
        said = secrets.redacted(finding.message)
        yield f"{store.file(finding.path)}:{finding.line} {finding.code}: {said} {finding.rule.remedy}"


def _as_they_were(
    store: Store, notes: dict[str, Note], edited: list[str], written: Written
) -> dict[str, Note]:
    earlier = {path: note for path, note in notes.items() if path not in edited}
    for path in edited:
        source = written.text_before(store, path)
        if source is not None:
            earlier[path] = Note(path, source)
    return earlier


def _findings(notes: dict[str, Note], edited: list[str]) -> Iterator[Finding]:
    for path in edited:
        if path in notes:
            yield from text_rules.content(notes[path])
            yield from text_rules.syntax(notes[path])
    yield from check.findings(Graph(notes))


def _new_findings(earlier: dict[str, Note], notes: dict[str, Note], edited: list[str]) -> Iterator[Finding]:
    """An edit shifts lines, so a finding's line does not make it new."""
    known = {(finding.path, finding.code, finding.message) for finding in _findings(earlier, edited)}
    index_is_new = Graph(earlier).index_path not in earlier
    for finding in _findings(notes, edited):
        if (finding.path, finding.code, finding.message) in known or finding.rule.severity == INFO:
            continue
        if finding.path in edited or not index_is_new:  # a new index answers only for its own lines
            yield finding
