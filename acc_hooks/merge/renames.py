"""Tell which new file is a deleted one under another name."""

from collections import Counter
from collections.abc import Callable, Iterable

from acc_hooks.base import encoding, text
from acc_hooks.notes import markdown
from acc_hooks.notes.frontmatter import Document

_SHARED_PART = 0.5  # of the longer text


def _body_lines(data: bytes) -> set[str]:
    """Frontmatter and headings are much alike in all notes, so they are no evidence."""
    if encoding.is_binary(data):
        return set()
    lines = text.to_lines(Document(encoding.to_text(data)).body)
    return {line.strip() for line in lines if line.strip() and not markdown.heading(line)}


def _size(lines: set[str]) -> int:
    return sum(map(len, lines))


def _identical(gone: dict[str, bytes], new: dict[str, bytes]) -> dict[str, str]:
    by_content: dict[bytes, list[str]] = {}
    for path in sorted(new):
        by_content.setdefault(new[path], []).append(path)
    found = {}
    for path in sorted(gone):
        if gone[path].strip() and by_content.get(gone[path]):
            found[path] = by_content[gone[path]].pop(0)
    return found


def _alike(gone: dict[str, set[str]], new: dict[str, set[str]]) -> dict[str, str]:
    holders: dict[str, list[str]] = {}
    for path, lines in new.items():
        for line in lines:
            holders.setdefault(line, []).append(path)
    candidates = []
    for old_path, lines in gone.items():
        shared: Counter[str] = Counter()
        for line in lines:
            for path in holders.get(line, []):
                shared[path] += len(line)
        for path, size in shared.items():
            part = size / max(_size(lines), _size(new[path]))
            if part >= _SHARED_PART:
                candidates.append((part, old_path, path))
    found: dict[str, str] = {}
    taken = set()
    for _, old_path, path in sorted(candidates, reverse=True):
        if old_path not in found and path not in taken:
            found[old_path] = path
            taken.add(path)
    return found


def find(
    gone: dict[str, bytes], new: dict[str, bytes], other_notes: Callable[[], Iterable[bytes]]
) -> dict[str, str]:
    """The new path for each old one. A line that `other_notes` have too is boilerplate, and does not count."""
    found = _identical(gone, new)
    renamed_to = set(found.values())
    old_bodies = {path: _body_lines(data) for path, data in gone.items() if path not in found}
    new_bodies = {path: _body_lines(data) for path, data in new.items() if path not in renamed_to}
    if not _alike(old_bodies, new_bodies):
        return found
    boilerplate: set[str] = set()
    for data in other_notes():
        boilerplate.update(_body_lines(data))
    for lines in (*old_bodies.values(), *new_bodies.values()):
        lines.difference_update(boilerplate)
    return found | _alike(old_bodies, new_bodies)
