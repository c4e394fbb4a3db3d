"""The three-way merge of one file. Every result is checked, and one that fails gives way to both versions."""

from acc_hooks.base import encoding, text
from acc_hooks.merge import conflicts, joining, verifier
from acc_hooks.merge.conflicts import Machines
from acc_hooks.merge.head import MergedHead, merge_head
from acc_hooks.merge.lines import merge_lines
from acc_hooks.notes.frontmatter import Document
from acc_hooks.notes.indexes import index

_RULE_FILES = (".gitignore", ".gitattributes", ".acc-setup.txt")
_LINE_FORMATS = (".md", ".markdown", ".txt", *_RULE_FILES)


def merge_file(
    path: str, base: bytes | None, first: bytes, second: bytes, machines: Machines
) -> bytes | None:
    """The merged content, or None if the two versions cannot share one file."""
    if first in (base, second):
        return second
    if second == base:
        return first
    if encoding.is_binary(first) or encoding.is_binary(second):
        return None
    old = None
    if base is not None:
        old = encoding.to_text(base)
    merged = merge_text(path, old, encoding.to_text(first), encoding.to_text(second), machines)
    if not path.lower().endswith(_LINE_FORMATS) and conflicts.MARK in merged:
        return None  # labels would break JSON or a script
    only_second_restyled = base is not None and _style(first) == _style(base) != _style(second)
    styled_like = second if only_second_restyled else first
    return encoding.encode_like(styled_like, merged)


def _style(data: bytes) -> bytes:
    """A sample that is equal for two files with the same encoding and line ending."""
    return encoding.encode_like(data, "é\n")


def merge_text(path: str, base: str | None, first: str, second: str, machines: Machines) -> str:
    """Merge two versions of a file, and check the result. `base` is None when both sides created the file."""
    if first in (base, second):
        return second
    if second == base:
        return first
    if base is None and path.endswith(_RULE_FILES):
        base = ""
    is_index = index.is_index(path, first) or index.is_index(path, second)
    documents = [Document(version) for version in (base or "", first, second)]
    if any(document.problem for document in documents):
        head = MergedHead([], ([], []))
        bodies = [document.lines for document in documents]
    else:
        head = _checked_head(*documents)
        bodies = [document.lines[document.body_start :] for document in documents]
    old_body, first_body, second_body = bodies
    base_body = None if base is None else old_body
    is_joining = is_index and not old_body
    if is_joining:
        first_body, second_body = joining.aligned(first_body, second_body, machines)
    body = _checked_body(base_body, first_body, second_body, machines, is_index)
    lines = head.lines + (joining.spaced(body) if is_joining else body)
    if any(head.disputed):
        first_machine, second_machine = machines
        first_keys, second_keys = head.disputed
        lines += ["", *conflicts.block((first_machine, first_keys), (second_machine, second_keys))]
    return text.from_lines(conflicts.flattened(lines))


def _checked_body(
    base: list[str] | None, first: list[str], second: list[str], machines: Machines, is_index: bool
) -> list[str]:
    merged = merge_lines(base, first, second, machines, is_index=is_index)
    if verifier.body_faults(base, first, second, merged, is_index=is_index):
        return conflicts.both_versions(first, second, machines)
    return merged


def _checked_head(old: Document, first: Document, second: Document) -> MergedHead:
    merged = merge_head(old, first, second)
    first_keys, second_keys = merged.disputed
    written = merged.lines + first_keys + second_keys
    if not any(verifier.head_faults(old.head, side.head, written) for side in (first, second)):
        return merged
    only_first = [line for line in first.head if line not in second.head]
    only_second = [line for line in second.head if line not in first.head]
    return MergedHead(first.head, (only_first, only_second))
