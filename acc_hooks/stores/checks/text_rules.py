"""The rules that hold for a file of any store."""

from collections.abc import Iterator

from acc_hooks import secrets
from acc_hooks.base import encoding, limits, text
from acc_hooks.base.progress import tracked
from acc_hooks.merge import conflicts
from acc_hooks.notes import frontmatter
from acc_hooks.notes.frontmatter import Document
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.findings import Finding
from acc_hooks.system import files
from acc_hooks.system.time_limit import Isolated


def content(note: Note) -> Iterator[Finding]:
    for secret in secrets.find(note.source):
        yield Finding(note.path, secret.line, "ACC012", f"This line holds {secret.kind}.")
    line = conflicts.marker_line(note.source)
    if line:
        yield Finding(note.path, line, "ACC013", "git left conflict markers here.")
    line = conflicts.unsettled_line(note.source)
    if line:
        yield Finding(note.path, line, "ACC014", "Two machines wrote this differently, and both were kept.")
    elif conflicts.is_copy(note.path):
        yield Finding(note.path, 1, "ACC014", "This is the second of two files that could not be merged.")


def _sloppy_fields(document: Document) -> list[frontmatter.Field]:
    """The fields that a YAML parser would refuse, or cut at a `#`."""
    found = []
    for field in document.fields:
        value = field.value()
        is_cut = isinstance(value, str) and " #" in value and value in text.one_line(" ".join(field.lines))
        _, _, written = field.lines[0].partition(":")
        is_bare = not written.strip().startswith(("'", '"', "|", ">"))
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
        return
    problem = frontmatter.yaml_problem(document.block)
    if problem:
        line_in_block, reason = problem
        first_block_line = document.opening + 2  # below the `---`, and counted from 1
        line = min(first_block_line + line_in_block, document.body_start - 1)
        yield Finding(note.path, line, "ACC009", f"Strict YAML rejects the frontmatter: {reason}.")
    elif " #" in document.block:
        for field in _sloppy_fields(document):
            yield Finding(note.path, field.start + 1, "ACC009", f"YAML cuts `{field.key}` short at its ` #`.")


def quoted(source: str) -> str:
    """Quote the sloppy values in frontmatter, if that makes it valid and changes no value."""
    document = Document(source)
    repaired = source
    for field in _sloppy_fields(document):
        value = field.value()
        if len(field.lines) == 1 and isinstance(value, str | list):
            repaired = frontmatter.with_field(repaired, field.key, value)
    after = Document(repaired)
    if after.values() != document.values() or frontmatter.yaml_problem(after.block):
        return source
    return repaired


def line_of(note: Note, needle: str) -> int:
    """The line, from 1, where `needle` first stands; 1 if it is nowhere."""
    position = max(note.source.find(needle), 0)
    return note.source.count("\n", 0, position) + 1


def is_sloppy(note: Note) -> bool:
    """Whether strict YAML would reject or cut its frontmatter."""
    return any(finding.code == "ACC009" for finding in syntax(note))


def of_files(notes: dict[str, Note], skipped: dict[str, str]) -> Iterator[Finding]:
    """Check the text of each note, and report the files that were `skipped`."""
    for path, reason in skipped.items():
        yield Finding(path, 1, "ACC016", f"It is not read, because {reason}.")
    for note in tracked(list(notes.values()), "Checking"):
        found: list[Finding] = []
        with Isolated("check", limits.FILE_SECONDS) as attempt:
            found = [*content(note), *syntax(note)]
        if attempt.problem:
            yield Finding(note.path, 1, "ACC016", f"It is not checked, because {attempt.problem}.")
        yield from found


def encodings(store: Store, notes: dict[str, Note]) -> Iterator[Finding]:
    for path, note in notes.items():
        if not note.source.isascii() and encoding.is_legacy(files.read_bytes(store.file(path)) or b""):
            yield Finding(
                path, 1, "ACC022", "It is not UTF-8. It is read as Windows-1252, which may garble it."
            )
