"""The rules that hold for a file of any store."""

from __future__ import annotations

from collections.abc import Iterator

from acc_hooks.base import limits, text
from acc_hooks.base.isolation import Isolated
from acc_hooks.base.progress import tracked
from acc_hooks.notes import conflicts, frontmatter, secrets
from acc_hooks.notes.frontmatter import Document
from acc_hooks.notes.note import Note
from acc_hooks.stores.findings import Finding


def content(note: Note) -> Iterator[Finding]:
    for secret in secrets.find(note.source):
        yield Finding(note.path, secret.line, "ACC012", f"This line holds {secret.kind}.")
    if line := conflicts.marker_line(note.source):
        yield Finding(note.path, line, "ACC013", "git left conflict markers here.")
    if line := conflicts.unsettled_line(note.source):
        yield Finding(note.path, line, "ACC014", "Two machines wrote this differently, and both were kept.")
    elif conflicts.is_copy(note.path):
        yield Finding(note.path, 1, "ACC014", "This is the second of two files that could not be merged.")


def _sloppy_fields(document: Document) -> list[frontmatter.Field]:
    """The fields that a YAML parser would refuse, or cut at a `#`."""
    found = []
    for field in document.fields:
        value = field.value()
        is_cut = isinstance(value, str) and " #" in value and value in text.one_line(" ".join(field.lines))
        is_bare = field.lines[0].partition(":")[2].strip()[:1] not in ("'", '"', "|", ">")
        own = "\n".join(line.removeprefix(field.indent) for line in field.lines)
        if (is_cut and is_bare) or frontmatter.yaml_problem(own):
            found.append(field)
    return found


def syntax(note: Note) -> Iterator[Finding]:
    document = note.document
    globs = len(note.items("paths")) + len(note.items("scope"))
    if globs > limits.GLOBS_PER_FILE:
        yield Finding(
            note.path, 1, "ACC017", f"It has {globs} globs, and only {limits.GLOBS_PER_FILE} are used."
        )
    if document.problem:
        yield Finding(note.path, 1, "ACC010", f"The frontmatter cannot be read: {document.problem}.")
    elif problem := frontmatter.yaml_problem(document.block):
        line = min(document.opening + 2 + problem[0], document.body_start - 1)
        yield Finding(note.path, line, "ACC009", f"Strict YAML rejects the frontmatter: {problem[1]}.")
    elif " #" in document.block:
        for field in _sloppy_fields(document):
            yield Finding(note.path, field.start + 1, "ACC009", f"YAML cuts `{field.key}` short at its ` #`.")


def quoted(source: str) -> str:
    """`source` with its sloppy values quoted, if that makes it valid and changes no value."""
    document, repaired = Document(source), source
    for field in _sloppy_fields(document):
        if len(field.lines) == 1 and isinstance(value := field.value(), str | list):
            repaired = frontmatter.with_field(repaired, field.key, value)
    after = Document(repaired)
    return (
        repaired
        if after.values() == document.values() and not frontmatter.yaml_problem(after.block)
        else source
    )


def line_of(note: Note, needle: str) -> int:
    return note.source.count("\n", 0, max(note.source.find(needle), 0)) + 1


def is_sloppy(note: Note) -> bool:
    """Whether strict YAML would reject or cut its frontmatter."""
    return any(finding.code == "ACC009" for finding in syntax(note))


def of_files(notes: dict[str, Note], skipped: dict[str, str]) -> Iterator[Finding]:
    """`skipped` has the reason for each file that was not read."""
    for path, reason in skipped.items():
        yield Finding(path, 1, "ACC016", f"It is not read, because {reason}.")
    for note in tracked(list(notes.values()), "Checking"):
        found: list[Finding] = []
        with Isolated("check", limits.FILE_SECONDS) as attempt:
            found = [*content(note), *syntax(note)]
        if attempt.problem:
            yield Finding(note.path, 1, "ACC016", f"It is not checked, because {attempt.problem}.")
        yield from found
