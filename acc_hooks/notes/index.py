"""Index files: lines that point at notes, and router rows that point at other indexes."""

from __future__ import annotations

import posixpath
import re

from acc_hooks.base import text
from acc_hooks.notes import markdown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

ROOT = "MEMORY.md"
ROUTER_HEADER = ["| Domain | Index | Load when |", "|---|---|---|"]
_LINK = (
    r"\[((?:[^\[\]]|\[[^\[\]]*\]){0,400})\]"
    r"""\(\s*(?:<([^<>]+)>|((?:[^()"]|\([^()]*\)){1,400}?))(?:\s+"[^"]*")?\s*\)"""
)
_WIKI = r"\[\[([^\[\]|#]{1,200})(?:[|#][^\[\]]*)?\]\]"
_BARE_NAME = r"[`*]*([^\s`*|\[\]()]{1,300}\.(?i:md))[`*]*(?![\w/])"


class Link:
    """`target` is relative to the index's folder. For a `[[wiki link]]` it is a note's name."""

    def __init__(self, title: str, target: str, source: str, *, wiki: bool = False) -> None:
        self.title = title
        self.target = target
        self.source = source
        self.wiki = wiki

    @property
    def anchor(self) -> str:
        """The `#part` after the target, if there is one."""
        found = re.search(r"#[^\s()\[\]|]*(?=[^\[(]*$)", self.source)
        return found[0] if found else ""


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
    def hook(self) -> str:
        return self.line.partition(self.links[0].source)[2].strip().lstrip("*—–-:| ").strip()


def _local_target(raw: str) -> str | None:
    target = raw.strip().partition("#")[0].replace("\\", "/")
    if "%" in target:
        from urllib.parse import unquote

        target = unquote(target)
    if not target or "://" in target or not target.lower().endswith((".md", "/")):
        return None
    return posixpath.normpath(target)


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]


def links_in(line: str) -> list[Link]:
    """The local links on one line. A list item or table cell may also start with a plain file name."""
    found = []
    for match in re.finditer(_LINK, line) if "](" in line else ():
        in_code = line.count("`", 0, match.start()) % 2
        if not in_code and (target := _local_target(match[2] or match[3])):
            found.append(Link(match[1], target, match[0]))
    if found:
        return found
    for part in cells(line) if line.lstrip().startswith("|") else [markdown.bullet(line) or ""]:
        if "[[" in part and (wiki := re.match(r"\**" + _WIKI, part)):
            return [Link(wiki[1], wiki[1].strip(), wiki[0], wiki=True)]
        if (bare := re.match(_BARE_NAME, part)) and (target := _local_target(bare[1])):
            return [Link(bare[1], target, bare[0])]
    return []


def entries(lines: list[str]) -> list[Entry]:
    found: list[Entry] = []
    heading = ""
    for number, line in enumerate(markdown.visible(lines)):
        if markdown.heading(line):
            heading = line.strip()
        elif links := links_in(line):
            found.append(Entry(links, number, line, heading))
        elif found and found[-1].end == number and _is_wrapped(line):
            found[-1].end += 1
            found[-1].line += f" {line.strip()}"
    return found


def _is_wrapped(line: str) -> bool:
    return line[:1] in (" ", "\t") and bool(line.strip()) and markdown.bullet(line) is None


def targets(source: str) -> set[str]:
    return {link.target for entry in entries(text.to_lines(source)) for link in entry.links}


def resolve(index_path: str, target: str) -> str:
    """A link's target as a path from the store's root."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(index_path), target))


def relative(index_path: str, path: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(index_path)}")


def has_index_name(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return name in ("memory.md", "_index.md", "index.md") or (
        name.endswith(".md")
        and (name.startswith(("index-", "index_")) or name.endswith(("-index.md", "_index.md")))
    )


def is_index(path: str, source: str) -> bool:
    """Tell an index from a note, such as `search-index.md`, whose name only looks like one."""
    if posixpath.basename(path).lower() in ("memory.md", "_index.md"):
        return True
    named = has_index_name(path)
    if not named and (source.startswith("---") or "](" not in source):
        return False
    from acc_hooks.notes.frontmatter import Document

    document = Document(source)
    lines = text.to_lines(document.body)
    filled = [line for line in markdown.visible(lines) if line.strip() and not markdown.heading(line)]
    listed = sum(entry.end - entry.start for entry in entries(lines) if entry.is_row or _is_item(entry))
    if named and not document.has_frontmatter:
        return listed > 0 or not filled
    return listed > 0 and listed * 2 >= len(filled)


def _is_item(entry: Entry) -> bool:
    return markdown.bullet(entry.line) is not None


def link(title: str, target: str) -> str:
    title = text.one_line(title).replace("[", "(").replace("]", ")")
    for character in '%# ()"|':
        target = target.replace(character, f"%{ord(character):02X}")
    return f"[{title}]({target})"


def line_for(title: str, target: str, hook: str) -> str:
    hook = text.one_line(re.sub(_LINK, r"\1", hook), 120).replace("<!--", "<! --")
    return f"- {link(text.one_line(title, 80), target)}" + (f" — {hook}" if hook else "")


def row_for(domain: str, target: str, load_when: list[str]) -> str:
    cell = ", ".join(load_when).replace("|", "\\|")
    return f"| {domain.replace('|', ' ')} | {link(target, target)} | {cell} |"


def with_lines(source: str, new: list[str], heading: str | None = None) -> str:
    """Add list items under `heading` (made if missing), or after the last list of notes."""
    lines = text.to_lines(source)
    items = [entry for entry in entries(lines) if _is_item(entry)]
    if heading is None:
        peers = [entry for entry in items if not has_index_name(entry.target)]
    else:
        peers = [entry for entry in items if entry.heading == heading]
    parts = markdown.sections(lines, (1, 2, 3, 4, 5, 6))
    if peers:
        lines[peers[-1].end : peers[-1].end] = new
    elif heading is None:
        markdown.insert_block(lines, len(lines), new)
    elif part := next((p for p in parts if (p.lines[0].strip() if p.title else "") == heading), None):
        markdown.insert_block(lines, part.last_filled, new)
    else:
        markdown.insert_block(lines, len(lines), [heading, "", *new])
    return text.from_lines(lines)


def with_rows(source: str, rows: list[str]) -> str:
    """Add router rows. A new table goes above the notes, where the host's cap cannot cut it off."""
    lines = text.to_lines(source)
    found = entries(lines)
    width = len(cells(rows[0]))
    peers = [e for e in found if e.is_row and len(cells(e.line)) == width and has_index_name(e.target)]
    if peers:
        lines[peers[-1].end : peers[-1].end] = rows
    elif ROUTER_HEADER[0] in lines:
        at = lines.index(ROUTER_HEADER[0]) + 2
        lines[at:at] = rows
    else:
        second_level = [part.start for part in markdown.sections(lines)[1:2]]
        at = min([len(lines), *second_level, *(entry.start for entry in found[:1])])
        while at and lines[at - 1].lstrip().startswith("|"):
            at -= 1
        markdown.insert_block(lines, at, [*ROUTER_HEADER, *rows])
    return text.from_lines(lines)


def without(source: str, unwanted: Collection[str]) -> str:
    """Drop the links to these targets, and each entry that has no other link."""
    lines = text.to_lines(source)
    doomed = [e for e in entries(lines) if any(link.target in unwanted for link in e.links)]
    for entry in reversed(doomed):
        gone = [link for link in entry.links if link.target in unwanted]
        # An item that only mentions the note in passing says something of its own.
        leads = _is_item(entry) and len(re.findall(r"\w+", entry.line.partition(gone[0].source)[0])) <= 3
        if len(gone) == len(entry.links) and (entry.is_row or leads):
            del lines[entry.start : entry.end]
            continue
        for dead in gone:
            quoted = re.escape(dead.source)
            line, count = re.subn(
                rf"{quoted}\s*[,;·]\s+(?=\[)|(?<=\))\s*[,;·]\s+{quoted}", "", lines[entry.start], count=1
            )
            lines[entry.start] = line if count else line.replace(dead.source, dead.title, 1)
    return text.from_lines(lines) if doomed else source


def reinstated(source: str, earlier: str, wanted: Collection[str]) -> str:
    """Put back the entries that `earlier` had for these targets, each under its old heading."""
    missing = set(wanted) - targets(source)
    old_lines = text.to_lines(earlier)
    groups: dict[str | None, list[str]] = {}
    for entry in entries(old_lines) if missing else ():
        back = [link for link in entry.links if link.target in missing]
        missing -= {link.target for link in back}
        if len(back) == len(entry.links):
            group = None if entry.is_row else entry.heading
            groups.setdefault(group, []).extend(old_lines[entry.start : entry.end])
        elif back:
            groups.setdefault(entry.heading, []).extend(f"- {link.source}" for link in back)
    for heading, lines in groups.items():
        source = with_rows(source, lines) if heading is None else with_lines(source, lines, heading)
    return source


def retargeted(source: str, moves: dict[str, str]) -> str:
    """Point the links to some targets at others."""
    lines = text.to_lines(source)
    moved = [(e, old) for e in entries(lines) for old in e.links if old.target in moves and not old.wiki]
    for entry, old in moved:
        lines[entry.start] = lines[entry.start].replace(old.source, link(old.title, moves[old.target]), 1)
    return text.from_lines(lines) if moved else source


def following(index_path: str, source: str, renamed: dict[str, str]) -> str:
    """An index with its links following the files that were renamed, given as paths from the store's root."""
    if not renamed:
        return source
    moves = {relative(index_path, old): relative(index_path, new) for old, new in renamed.items()}
    return retargeted(source, moves)


def linked_paths(indexes: dict[str, str]) -> set[str]:
    """Every path that these indexes, given as text by path, point at."""
    return {resolve(path, target) for path, source in indexes.items() for target in targets(source)}


def relinked(notes: Collection[str], earlier: dict[str, str], current: dict[str, str]) -> dict[str, str]:
    """The indexes that change when each note that is in none now gets its earlier entry back."""
    orphans = set(notes) - linked_paths(current) if notes else set()
    changed = {}
    for path, source in earlier.items() if orphans else ():
        wanted = {target for target in targets(source) if resolve(path, target) in orphans}
        if wanted:
            changed[path] = reinstated(current.get(path, ""), source, wanted)
            orphans -= {resolve(path, target) for target in wanted}
    return changed
