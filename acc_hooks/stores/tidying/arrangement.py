"""What an owner has said in an index beside its entries, and so which lines must stay or move together."""

import re
from dataclasses import dataclass

from acc_hooks.notes import markdown
from acc_hooks.notes.indexes import index

_ALWAYS_READ = (
    r"(?i)\b(always|must[- ](read|know|follow)|read (this |these |me )?first|start here|required reading|critical"
    r"|(every|each) (session|time|task)|important|pinned|essentials?|immer|wichtig\w*|siempre|sempre|toujours"
    r"|importantes?|всегда|важно\w*|her zaman)\b|必ず|常に|常時|必読|毎回|重要|必读|始终|总是|항상|필독|중요"
)


@dataclass
class Passage:
    """A section whose text speaks of the entries under it, as in "These are for the old cluster"."""

    heading: str
    numbers: range  # of its lines, with the heading and any subsections
    entry_starts: set[int]


def introduced(lines: list[str], starts: set[int]) -> set[int]:
    """The entries under a sentence such as "Only on staging:", which would mean less without it."""
    found = set()
    is_introduced = False
    for number, line in enumerate(lines):
        if number in starts:
            if is_introduced:
                found.add(number)
        elif line[:1].strip() and markdown.bullet(line) is None:
            is_past_preamble = number > min(starts, default=0) or any(map(markdown.heading, lines[1:number]))
            is_introduced = is_past_preamble and line.rstrip().endswith(":") and not markdown.heading(line)
    return found


def always_read(lines: list[str]) -> set[int]:
    """The lines under a heading that says to read them always, its subsections included."""
    found = set()
    pinned_level = 0
    for number, line in enumerate(markdown.visible(lines)):
        level, title = markdown.heading(line) or (0, "")
        if level and level <= pinned_level:
            pinned_level = 0
        is_title = number == 0 and level == 1
        if level and not pinned_level and not is_title and re.search(_ALWAYS_READ, title):
            pinned_level = level
        if pinned_level:
            found.add(number)
    return found


def _is_prose(line: str) -> bool:
    is_at_margin = bool(line[:1].strip())
    is_structure = line.startswith(("|", "#", "---", "***")) or markdown.bullet(line) is not None
    return is_at_margin and not is_structure and not index.links_in(line)


def passages(lines: list[str]) -> list[Passage]:
    """The outermost ones. Text under the index's title is about the whole, and makes none."""
    shown = markdown.visible(lines)
    starts = {entry.start for entry in index.entries(lines)}
    levels = {number: parsed[0] for number, parsed in enumerate(map(markdown.heading, shown)) if parsed}
    found: list[Passage] = []
    for start, level in levels.items():
        is_inside_last = found and start in found[-1].numbers
        if level == 1 or is_inside_last:
            continue
        later = [number for number in levels if number > start]
        own_end = min(later, default=len(lines))
        end = min((number for number in later if levels[number] <= level), default=len(lines))
        inside = {number for number in starts if start < number < end}
        before_last_entry = shown[start + 1 : min(own_end, max(inside, default=0))]
        if any(map(_is_prose, before_last_entry)):
            found.append(Passage(lines[start].strip(), range(start, end), inside))
    return found
