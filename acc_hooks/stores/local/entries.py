"""The text of a local memory: timestamped entries among five standing sections."""

import re

from acc_hooks.base import encoding, english, limits, text
from acc_hooks.base.budget import Measure, utf16_length
from acc_hooks.notes import excerpt, markdown
from acc_hooks.system import files

STANDING = ("Gotchas", "Invariants", "Decisions", "Tried & Rejected", "Open Questions")
_LONG_CHARS = 128 * limits.KIB
_GAP_CHARS = 2  # the blank line between two blocks
_TIME = r"\d{4}-\d\d-\d\d"
_SEED = rf"Cloned on {_TIME} from [^\n]+\.|Started on {_TIME}, with no origin\."
_HEADING_OR_UNDERLINE = r" {0,3}(#{1,6}(\s|$)|[-=]+\s*$)"
_SECTION_HEADING = r" {0,3}##\s"


def readable(file: str) -> str:
    """Read a file for delivery: nothing if it is not UTF-8, and no more than could ever fit."""
    try:
        data = files.read_bytes(file, limits.COMMITTED_FILE_BYTES) or b""
    except OSError:
        return ""
    if len(data) > limits.COMMITTED_FILE_BYTES or not encoding.is_utf8_text(data):
        return ""
    source = encoding.to_text(data)
    if len(source) < _LONG_CHARS:
        return source
    kept, _ = fitted(source, _LONG_CHARS)
    return kept


def standing_name(title: str) -> str | None:
    loose = " ".join(re.findall(r"\w+", title.lower())).replace(" and ", " ")
    for name in STANDING:
        if name.lower().replace(" & ", " ") == loose:
            return name
    return None


def is_entry(part: markdown.Section) -> bool:
    return bool(re.match(_TIME, part.title))


def parts_of(source: str) -> list[markdown.Section]:
    return [part for part in markdown.sections(text.to_lines(source)) if part.text.strip()]


def without_seed(source: str) -> str:
    """Drop the entry in which `acc init` records the clone. "" if only empty headings are left."""
    parts = parts_of(source)
    kept = [part for part in parts if not (is_entry(part) and re.fullmatch(_SEED, part.body.strip()))]
    if len(kept) == len(parts):
        return source
    rest = "\n\n".join(part.text for part in kept)
    says_something = any(
        line.strip() and not markdown.heading(line) for line in markdown.visible(text.to_lines(rest))
    )
    return rest if says_something else ""


def standing(source: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for part in parts_of(source):
        name = standing_name(part.title)
        if name:
            found[name] = f"{found.get(name, '')}\n{part.body}".strip("\n")
    return found


def fitted(source: str, room: int, size: Measure = utf16_length) -> tuple[str, str]:
    """Standing sections, then the newest entries, then the rest, as far as they fit; and what was left out."""
    parts = parts_of(source)
    leading = [part.text for part in parts if standing_name(part.title)]
    entries = sorted(filter(is_entry, parts), key=lambda part: (part.title, part.start), reverse=True)
    others = [part for part in parts if not is_entry(part) and not standing_name(part.title)]
    left = entries + others
    # However long the standing sections are, the newest entry keeps a share.
    if left:
        leading.append(left.pop(0).text)
    wanted = [size(block) + _GAP_CHARS for block in leading]
    room_with_gap = room + _GAP_CHARS  # no gap follows the last block
    kept = []
    for block, share in zip(leading, excerpt.shares(wanted, room_with_gap), strict=True):
        kept.append(excerpt.opening(block, share - _GAP_CHARS, size))
    was_cut = sum(wanted) > room_with_gap
    room -= sum(wanted)
    while left and not was_cut and size(left[0].text) <= room:
        block = left.pop(0).text
        kept.append(block)
        room -= size(block) + _GAP_CHARS
    omitted = []
    if left:
        omitted.append(english.plural(len(left), "older entry", "older entries"))
    if was_cut:
        omitted.append("the ends of long sections")
    return "\n\n".join(filter(None, kept)), " and ".join(omitted)


def defused(entry: str) -> str:
    """Text that cannot pass for a heading, or swallow the next one in an open code fence."""
    with_newlines = re.sub(r"\r\n?|[\u2028\u2029\x85]", "\n", entry)
    lines = text.to_lines(text.printable(with_newlines).strip())
    quoted = markdown.fenced([*lines, ""])
    for number, line in enumerate(lines):
        pattern = _SECTION_HEADING if quoted[number] else _HEADING_OR_UNDERLINE
        if re.match(pattern, line):
            lines[number] = f"\\{line.lstrip()}"
    return "\n".join(lines + markdown.closing_fence(lines))


def with_entry(source: str, heading: str, entry: str) -> str:
    lines = text.to_lines(source)
    lines += markdown.closing_fence(lines)
    markdown.insert_block(lines, len(lines), [f"## {heading}", "", defused(entry)])
    return text.from_lines(lines)


def _list_item(entry: str) -> list[str]:
    first, *more = text.to_lines(defused(markdown.bullet(entry) or entry))
    if first.startswith(("```", "~~~")):  # a fence needs a line of its own
        item = ["-"]
        more.insert(0, first)
    else:
        item = [f"- {first}"]
    return item + [f"  {line}".rstrip() for line in more]


def with_bullet(source: str, name: str, entry: str) -> str:
    lines = text.to_lines(source)
    item = _list_item(entry)
    own = next((part for part in markdown.sections(lines) if standing_name(part.title) == name), None)
    if own is None:
        return with_entry(source, name, "\n".join(item))
    if not own.body.strip():
        item.insert(0, "")
    lines[own.last_filled : own.last_filled] = item
    return text.from_lines(lines)
