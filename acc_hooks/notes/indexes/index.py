"""Index files: lines that point at notes, and router rows that point at other indexes."""

import posixpath
import re
from collections.abc import Collection
from functools import lru_cache

from acc_hooks.base import text
from acc_hooks.notes import markdown

ROOT = "MEMORY.md"
EMPTY = "# Memory\n"
ROUTER_HEADER = ["| Domain | Index | Load when |", "|---|---|---|"]
_MOST_REMEMBERED_INDEXES = 1024
_TITLE_CHARS = 80
SUMMARY_CHARS = 120
_MOST_WORDS_BEFORE_LINK = 3  # with more, an item only mentions the note in passing
_PREAMBLE_LINES = 8
_MOST_PROSE_PER_ENTRY = 3  # in lines
_LINK = (
    r"\[((?>(?:[^\[\]]++|\[[^\[\]]*+\])*))\]"
    r"""\(\s*(?:<([^<>]+)>|((?:[^()"]|\([^()]*\)){1,400}?))(?:\s+"[^"]*")?\s*\)"""
)
_WIKI = r"\[\[([^\[\]|#]{1,200})(?:[|#][^\[\]]*)?\]\]"
_BARE_NAME = r"[`*]*([^\s`*|\[\]()]{1,300}\.(?i:md))[`*]*(?![\w/])"


class Link:
    """A link in an index. `target` is relative to the index's folder. For a `[[wiki link]]` it is a note's name."""

    def __init__(self, title: str, target: str, source: str, *, wiki: bool = False) -> None:
        self.title = title
        self.target = target
        self.source = source
        self.wiki = wiki

    @property
    def anchor(self) -> str:
        """The `#part` after the target, if there is one."""
        found = re.search(r"#[^\s()\[\]|]*(?=[^\[(]*$)", self.source)
        if found:
            return found[0]
        return ""


class Entry:
    """A list item or table row with at least one link. It spans `lines[start:end]`."""

    def __init__(self, links: list[Link], start: int, line: str, heading: str) -> None:
        self.links = links
        self.target = links[0].target
        self.start = start
        self.end = start + 1
        self.heading = heading
        self.line = line
        self.is_row = line.lstrip().startswith("|")

    @property
    def summary(self) -> str:
        """What the line says after its first link."""
        _, _, rest = self.line.partition(self.links[0].source)
        return rest.strip().lstrip("*—–-:| ").strip()


def unescaped(target: str) -> str:
    if "%" not in target:
        return target
    from urllib.parse import unquote

    return unquote(target)


def _local_target(raw: str) -> str | None:
    target = unescaped(raw.strip().partition("#")[0].replace("\\", "/"))
    if not target or "://" in target or not target.lower().endswith((".md", "/")):
        return None
    return posixpath.normpath(target)


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]


def _inline_links(line: str) -> list[Link]:
    found = []
    for match in re.finditer(_LINK, line):
        in_code = line.count("`", 0, match.start()) % 2 == 1
        if in_code:
            continue
        title, target_in_angles, plain_target = match.groups()
        target = _local_target(target_in_angles or plain_target)
        if target:
            found.append(Link(title, target, match[0]))
    return found


def _leading_name(part: str) -> Link | None:
    """The `[[wiki link]]` or plain file name that a list item or table cell starts with."""
    if "[[" in part:
        wiki = re.match(r"\**" + _WIKI, part)
        if wiki:
            return Link(wiki[1], wiki[1].strip(), wiki[0], wiki=True)
    bare = re.match(_BARE_NAME, part)
    if bare:
        target = _local_target(bare[1])
        if target:
            return Link(bare[1], target, bare[0])
    return None


def links_in(line: str) -> list[Link]:
    """The local links on one line. A list item or table cell may also start with a plain file name."""
    if "](" in line:
        found = _inline_links(line)
        if found:
            return found
    is_row = line.lstrip().startswith("|")
    parts = cells(line) if is_row else [markdown.bullet(line) or ""]
    for part in parts:
        name = _leading_name(part)
        if name:
            return [name]
    return []


def entries(lines: list[str]) -> list[Entry]:
    found: list[Entry] = []
    heading = ""
    for number, line in enumerate(markdown.visible(lines)):
        if markdown.heading(line):
            heading = line.strip()
            continue
        links = links_in(line)
        if links:
            found.append(Entry(links, number, line, heading))
        elif found and found[-1].end == number and _is_wrapped(line):
            found[-1].end += 1
            found[-1].line += f" {line.strip()}"
    return found


@lru_cache(maxsize=_MOST_REMEMBERED_INDEXES)
def entries_in(source: str) -> tuple[Entry, ...]:
    """Parse a whole index, with a cache: one command asks for the same file several times."""
    return tuple(entries(text.to_lines(source)))


def _is_wrapped(line: str) -> bool:
    return line.startswith((" ", "\t")) and bool(line.strip()) and markdown.bullet(line) is None


def targets(source: str) -> set[str]:
    found: set[str] = set()
    for entry in entries(text.to_lines(source)):
        found.update(link.target for link in entry.links)
    return found


def resolve(index_path: str, target: str) -> str:
    """A link's target as a path from the store's root."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(index_path), target))


def relative(index_path: str, path: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(index_path)}")


def has_index_name(path: str) -> bool:
    _, _, name = path.lower().rpartition("/")
    if name in ("memory.md", "_index.md", "index.md"):
        return True
    if name.startswith(("index-", "index_")):
        return name.endswith(".md")
    return name.endswith(("-index.md", "_index.md"))


def has_reserved_name(path: str) -> bool:
    """Whether its name alone makes a file an index."""
    return posixpath.basename(path).lower() in ("memory.md", "_index.md")


def may_list_old_lines(path: str) -> bool:
    """Tell whether a file's name marks it as an archive, such as `MEMORY-archive.md` or `memory_2024.md`."""
    name = posixpath.basename(path).lower()
    return name.startswith("memory") or "archive" in name


def has_only_entries(source: str) -> bool:
    """Whether every line is a heading, a list item with a link, or part of a table."""
    lines = text.to_lines(source)
    listed = {
        number for entry in entries_in(source) if _is_item(entry) for number in range(entry.start, entry.end)
    }
    others = (line for number, line in enumerate(lines) if number not in listed)
    return all(not line.strip() or line.startswith(("#", "|")) for line in others)


def is_index(path: str, source: str) -> bool:
    """Guess whether a file is an index: `search-index.md` may be a note. The guess permits no edit."""
    has_such_a_name = has_index_name(path) or may_list_old_lines(path)
    if has_reserved_name(path):
        return True
    return looks_like_one(path, source) and (has_such_a_name or has_only_entries(source))


def looks_like_one(path: str, source: str) -> bool:
    named = has_index_name(path)
    if not named and (source.startswith("---") or "](" not in source):
        return False
    from acc_hooks.notes.frontmatter import Document

    document = Document(source)
    lines = text.to_lines(document.body)
    filled = [line for line in markdown.visible(lines) if line.strip() and not markdown.heading(line)]
    listed = sum(entry.end - entry.start for entry in entries(lines) if entry.is_row or _is_item(entry))
    if named and not document.has_frontmatter:
        prose = len(filled) - listed
        return not filled or (listed > 0 and prose <= max(_PREAMBLE_LINES, _MOST_PROSE_PER_ENTRY * listed))
    if document.has_frontmatter and document.values().get("description"):
        return listed > 0 and has_only_entries(document.body)
    is_mostly_entries = listed >= len(filled) / 2
    return listed > 0 and is_mostly_entries


def _is_item(entry: Entry) -> bool:
    return markdown.bullet(entry.line) is not None


def escaped(target: str) -> str:
    for character in '%# ()"|':
        target = target.replace(character, f"%{ord(character):02X}")
    return target


def link(title: str, target: str) -> str:
    title = text.one_line(title).replace("[", "(").replace("]", ")")
    return f"[{title}]({escaped(target)})"


def as_title(words: str) -> str:
    return text.one_line(words, _TITLE_CHARS)


def as_summary(words: str, width: int = SUMMARY_CHARS) -> str:
    return text.one_line(re.sub(_LINK, r"\1", words), width).replace("<!--", "<! --")


def line_for(title: str, target: str, summary: str) -> str:
    summary = as_summary(summary)
    line = f"- {link(as_title(title), target)}"
    if summary:
        return f"{line} — {summary}"
    return line


def row_for(domain: str, target: str, load_when: list[str]) -> str:
    cell = ", ".join(load_when).replace("|", "\\|")
    return f"| {domain.replace('|', ' ')} | {link(target, target)} | {cell} |"


def _section_under(lines: list[str], heading: str) -> markdown.Section | None:
    """Find the section under a heading's whole line. "" stands for the text before the first heading."""
    for section in markdown.sections(lines, (1, 2, 3, 4, 5, 6)):
        own_heading = ""
        if section.title:
            own_heading = section.lines[0].strip()
        if own_heading == heading:
            return section
    return None


def with_lines(source: str, new: list[str], heading: str | None = None) -> str:
    """Add list items under `heading` (made if missing), or after the last list of notes."""
    lines = text.to_lines(source)
    items = [entry for entry in entries(lines) if _is_item(entry)]
    if heading is None:
        peers = [entry for entry in items if not has_index_name(entry.target)]
    else:
        peers = [entry for entry in items if entry.heading == heading]
    if peers:
        at = with_nested_lines(peers[-1], lines).stop
        lines[at:at] = new
    elif heading is None:
        markdown.insert_block(lines, len(lines), new)
    else:
        section = _section_under(lines, heading)
        if section:
            markdown.insert_block(lines, section.last_filled, new)
        else:
            markdown.insert_block(lines, len(lines), [heading, "", *new])
    return text.from_lines(lines)


def _is_router_row(entry: Entry, width: int) -> bool:
    return entry.is_row and len(cells(entry.line)) == width and has_index_name(entry.target)


def _place_for_router(lines: list[str], found: list[Entry]) -> int:
    """Find the line for a new router: before the first `##` section and entry, and not inside a table."""
    _, *titled = markdown.sections(lines)
    at = len(lines)
    if titled:
        at = titled[0].start
    if found:
        at = min(at, found[0].start)
    while at and lines[at - 1].lstrip().startswith("|"):
        at -= 1
    return at


def with_rows(source: str, rows: list[str]) -> str:
    """Add router rows. A new table goes above the notes, where the host's cap cannot cut it off."""
    lines = text.to_lines(source)
    found = entries(lines)
    width = len(cells(rows[0]))
    peers = [entry for entry in found if _is_router_row(entry, width)]
    if peers:
        lines[peers[-1].end : peers[-1].end] = rows
    elif ROUTER_HEADER[0] in lines:
        at = lines.index(ROUTER_HEADER[0]) + len(ROUTER_HEADER)
        lines[at:at] = rows
    else:
        markdown.insert_block(lines, _place_for_router(lines, found), [*ROUTER_HEADER, *rows])
    return text.from_lines(lines)


def is_about(entry: Entry, note: Link) -> bool:
    """An item that only mentions the note in passing says something of its own."""
    if entry.is_row:
        return True
    before, _, _ = entry.line.partition(note.source)
    return _is_item(entry) and len(re.findall(r"\w+", before)) <= _MOST_WORDS_BEFORE_LINK


def is_only_about(entry: Entry, note: Link) -> bool:
    return len(entry.links) == 1 and is_about(entry, note)


def with_nested_lines(entry: Entry, lines: list[str]) -> range:
    """The numbers of an entry's lines, and of those that are indented under it."""

    def indent(number: int) -> int:
        return len(lines[number]) - len(lines[number].lstrip())

    end = entry.end
    while end < len(lines) and lines[end].strip() and indent(end) > indent(entry.start):
        end += 1
    return range(entry.start, end)


def _unlinked(line: str, dead: Link) -> str:
    """One of a series of links goes with its comma. Any other leaves its title behind."""
    quoted = re.escape(dead.source)
    shorter, count = re.subn(rf"{quoted}\s*[,;·]\s+(?=\[)|(?<=\))\s*[,;·]\s+{quoted}", "", line, count=1)
    if count:
        return shorter
    return line.replace(dead.source, dead.title, 1)


def without(source: str, unwanted: Collection[str], *, with_prose: bool = False) -> str:
    """Drop the links to these targets, and each entry that has no other link. Prose stays, unless `with_prose`."""
    lines = text.to_lines(source)
    is_changed = False
    for entry in reversed(entries(lines)):
        gone = [link for link in entry.links if link.target in unwanted]
        if not gone:
            continue
        is_changed = True
        if len(gone) == len(entry.links) and (is_about(entry, gone[0]) or (with_prose and _is_item(entry))):
            del lines[entry.start : entry.end]
            continue
        for dead in gone:
            lines[entry.start] = _unlinked(lines[entry.start], dead)
    if not is_changed:
        return source
    return text.from_lines(lines)


def reinstated(source: str, earlier: str, wanted: Collection[str]) -> str:
    """Put back the entries that `earlier` had for these targets, each under its old heading."""
    missing = set(wanted) - targets(source)
    if not missing:
        return source
    old_lines = text.to_lines(earlier)
    groups: dict[str | None, list[str]] = {}  # by heading, with router rows under None
    for entry in entries(old_lines):
        back = [link for link in entry.links if link.target in missing]
        missing -= {link.target for link in back}
        if len(back) == len(entry.links):
            group = None if entry.is_row else entry.heading
            groups.setdefault(group, []).extend(old_lines[entry.start : entry.end])
        elif back:
            groups.setdefault(entry.heading, []).extend(f"- {link.source}" for link in back)
    for heading, lines in groups.items():
        if heading is None:
            source = with_rows(source, lines)
        else:
            source = with_lines(source, lines, heading)
    return source


def retargeted(source: str, moves: dict[str, str]) -> str:
    """Point the links to some targets at others."""
    lines = text.to_lines(source)
    is_changed = False
    for entry in entries(lines):
        for old in entry.links:
            if old.target in moves and not old.wiki:
                new = link(old.title, moves[old.target])
                lines[entry.start] = lines[entry.start].replace(old.source, new, 1)
                is_changed = True
    if not is_changed:
        return source
    return text.from_lines(lines)


def following(index_path: str, source: str, renamed: dict[str, str]) -> str:
    """An index with its links following the files that were renamed, given as paths from the store's root."""
    if not renamed:
        return source
    moves = {relative(index_path, old): relative(index_path, new) for old, new in renamed.items()}
    return retargeted(source, moves)


def linked_paths(indexes: dict[str, str]) -> set[str]:
    """Every path that these indexes, given as text by path, point at."""
    found: set[str] = set()
    for path, source in indexes.items():
        found.update(resolve(path, target) for target in targets(source))
    return found


def relinked(notes: Collection[str], earlier: dict[str, str], current: dict[str, str]) -> dict[str, str]:
    """The indexes that change when each note that is in none now gets its earlier entry back."""
    if not notes:
        return {}
    orphans = set(notes) - linked_paths(current)
    if not orphans:
        return {}
    changed = {}
    for path, source in earlier.items():
        wanted = {target for target in targets(source) if resolve(path, target) in orphans}
        if wanted:
            changed[path] = reinstated(current.get(path, ""), source, wanted)
            orphans -= {resolve(path, target) for target in wanted}
    return changed
