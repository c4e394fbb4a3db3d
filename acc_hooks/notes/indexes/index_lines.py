"""Rewrite the words and the links of index entries, keeping whatever else their authors put there."""

import posixpath
import textwrap
from collections.abc import Collection

from acc_hooks.base import text
from acc_hooks.notes.indexes import index
from acc_hooks.notes.relinking import rebased

_DASHES = (" — ", " – ", " - ")


def _summary_cell(entry: index.Entry) -> str:
    """Return the summary of an entry in a table: its longest cell without a link."""
    return max(
        (cell for cell in index.cells(entry.line) if entry.links[0].source not in cell), key=len, default=""
    )


def summary_of(entry: index.Entry) -> str:
    """What an entry says of its note. A remark before the dash, such as a date, is not part of it."""
    if entry.is_row:
        return _summary_cell(entry)
    _, _, after = entry.line.partition(entry.links[0].source)
    for dash in _DASHES:
        remark, found, summary = after.partition(dash)
        if found and remark.strip("* ")[:1] in ("", "("):
            return summary.strip()
    return entry.summary


def _with_summary(entry: index.Entry, summary: str) -> str:
    old = summary_of(entry)
    if summary == old:
        return entry.line
    summary = index.as_summary(summary, len(old) + index.SUMMARY_CHARS)
    if entry.is_row:
        summary = summary.replace("|", "\\|")
    if not old:
        return entry.line if entry.is_row else f"{entry.line.rstrip()} — {summary}"
    before, _, after = entry.line.rpartition(old)
    return before + summary + after


def _own_entries(lines: list[str], target: str) -> list[index.Entry]:
    """List a note's entries, the last first, so that each can be replaced in turn."""
    found = [entry for entry in index.entries(lines) if entry.target == target]
    return [entry for entry in reversed(found) if index.is_only_about(entry, entry.links[0])]


def reworded(source: str, target: str, title: str, summary: str) -> str:
    """An index in which the entries that are about `target` have this title and hook."""
    lines = text.to_lines(source)
    for entry in _own_entries(lines, target):
        line = _with_summary(entry, summary)
        link = entry.links[0]
        if title != link.title and "](" in link.source:
            line = line.replace(link.source, index.link(index.as_title(title), target), 1)
        lines[entry.start : entry.end] = [line]
    return text.from_lines(lines)


def without_entry(source: str, target: str) -> str:
    """Remove a note's entry, with the lines that are nested under it."""
    lines = text.to_lines(source)
    for entry in _own_entries(lines, target):
        own = index.with_nested_lines(entry, lines)
        del lines[own.start : own.stop]
    return text.from_lines(lines)


def carried(source: str, entry: index.Entry, old_index: str, new_index: str, target: str) -> list[str]:
    """An entry's lines, word for word, for another index in which its note is at `target`."""
    link = entry.links[0]
    new_link = link.source if link.wiki else index.link(link.title, target)
    if entry.is_row:
        others = [cell for cell in index.cells(entry.line) if cell and cell != link.source]
        return [f"- {new_link} — {'; '.join(others)}".removesuffix(" — ")]
    lines = text.to_lines(source)
    own = index.with_nested_lines(entry, lines)
    first, *nested = text.to_lines(textwrap.dedent(text.from_lines(lines[own.start : own.stop])))
    rebased_lines = text.to_lines(rebased(text.from_lines(nested), old_index, new_index))
    return [first.replace(link.source, new_link, 1), *rebased_lines]


def without_notes(source: str, index_path: str, notes: Collection[str]) -> str:
    """An index that says nothing of these notes, which are given by their paths from the store's root."""
    linked = index.targets(source)
    spellings = {index.relative(index_path, note) for note in notes}
    spellings |= {posixpath.basename(note).removesuffix(".md") for note in notes}  # as in a `[[wiki link]]`
    for target in linked & spellings:
        source = without_entry(source, target)
    return index.without(source, spellings)


def as_before(source: str, earlier: str, targets: Collection[str]) -> str:
    """An index whose entries for these targets read as they do in `earlier`, or are gone if they are not there."""
    lines = text.to_lines(source)
    old_lines = text.to_lines(earlier)
    changed = index.targets(source).intersection(targets)
    for target in changed:
        old = [index.with_nested_lines(entry, old_lines) for entry in _own_entries(old_lines, target)]
        wording = old_lines[old[-1].start : old[-1].stop] if old else []
        for entry in _own_entries(lines, target):
            own = index.with_nested_lines(entry, lines)
            lines[own.start : own.stop] = wording
    return text.from_lines(lines) if changed else source
