"""The text of a local memory: timestamped entries among five standing sections."""

from __future__ import annotations

import re

from acc_hooks.base import encoding, english, files, limits, text
from acc_hooks.base.budget import Measure, utf16_length
from acc_hooks.notes import excerpt, markdown

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass

STANDING = ("Gotchas", "Invariants", "Decisions", "Tried & Rejected", "Open Questions")
_LONG = 128 * limits.KIB
_TIME = r"\d{4}-\d\d-\d\d"


def readable(file: str) -> str:
    """For delivery: nothing of a file that is not UTF-8, and of a long one no more than could ever fit."""
    try:
        data = files.read_bytes(file, limits.COMMITTED_FILE_BYTES) or b""
    except OSError:
        return ""
    if len(data) > limits.COMMITTED_FILE_BYTES or not encoding.is_utf8_text(data):
        return ""
    source = encoding.readable(data)
    return source if len(source) < _LONG else fitted(source, _LONG)[0]


def standing_name(title: str) -> str | None:
    loose = " ".join(re.findall(r"\w+", title.lower())).replace(" and ", " ")
    return next((name for name in STANDING if name.lower().replace(" & ", " ") == loose), None)


def is_entry(part: markdown.Section) -> bool:
    return bool(re.match(_TIME, part.title))


def parts_of(source: str) -> list[markdown.Section]:
    return [part for part in markdown.sections(text.to_lines(source)) if part.text.strip()]


def standing(source: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for part in parts_of(source):
        if name := standing_name(part.title):
            found[name] = f"{found.get(name, '')}\n{part.body}".strip("\n")
    return found


def fitted(source: str, room: int, size: Measure = utf16_length) -> tuple[str, str]:
    """Standing sections, then the newest entries, then the rest, as far as they fit; and what was left out."""
    parts = parts_of(source)
    lasting = [part.text for part in parts if standing_name(part.title)]
    entries = sorted(filter(is_entry, parts), key=lambda part: (part.title, part.start), reverse=True)
    rest = [*entries, *(part for part in parts if not is_entry(part) and not standing_name(part.title))]
    # However long the standing sections are, the newest entry keeps a share.
    leading = [*lasting, *(part.text for part in rest[:1])]
    wanted = [size(block) + 2 for block in leading]
    shares = excerpt.shares(wanted, room + 2)
    kept = [excerpt.opening(block, share - 2, size) for block, share in zip(leading, shares, strict=True)]
    was_cut = sum(wanted) > room + 2
    room -= sum(wanted)
    left = rest[1:]
    while left and not was_cut and size(left[0].text) <= room:
        kept.append(left.pop(0).text)
        room -= size(kept[-1]) + 2
    omitted = [english.plural(len(left), "older entry", "older entries")] if left else []
    omitted += ["the ends of long sections"] if was_cut else []
    return "\n\n".join(filter(None, kept)), " and ".join(omitted)


def defused(entry: str) -> str:
    """Text that cannot pass for a heading, or swallow the next one in an open code fence."""
    lines = text.to_lines(text.printable(re.sub(r"\r\n?|[\u2028\u2029\x85]", "\n", entry)).strip())
    quoted = markdown.fenced([*lines, ""])
    for number, line in enumerate(lines):
        if re.match(r" {0,3}##\s" if quoted[number] else r" {0,3}(#{1,6}(\s|$)|[-=]+\s*$)", line):
            lines[number] = f"\\{line.lstrip()}"
    return "\n".join(lines + markdown.closing_fence(lines))


def with_entry(source: str, heading: str, entry: str) -> str:
    lines = text.to_lines(source)
    lines += markdown.closing_fence(lines)
    markdown.insert_block(lines, len(lines), [f"## {heading}", "", defused(entry)])
    return text.from_lines(lines)


def with_bullet(source: str, name: str, entry: str) -> str:
    lines = text.to_lines(source)
    first, *more = text.to_lines(defused(markdown.bullet(entry) or entry))
    fenced_first = first.startswith(("```", "~~~"))
    item = [
        "-" if fenced_first else f"- {first}",
        *(f"  {line}".rstrip() for line in ([first] if fenced_first else []) + more),
    ]
    own = next((part for part in markdown.sections(lines) if standing_name(part.title) == name), None)
    if own is None:
        return with_entry(source, name, "\n".join(item))
    lines[own.last_filled : own.last_filled] = item if own.body.strip() else ["", *item]
    return text.from_lines(lines)
