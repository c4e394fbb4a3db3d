"""Pure edits to the text of a node or of the index. Each changes only the lines that it must."""

import textwrap
from collections.abc import Iterable

from acc_hooks.base import text
from acc_hooks.notes import frontmatter, markdown
from acc_hooks.notes.note import utc
from acc_hooks.stores.graph import rules
from acc_hooks.stores.graph.nodes import NodeEntry, entries_in, index_lines

_WIDTH = 120
_SUBHEADING_LEVELS = (3, 4, 5, 6)
_CONCERNS = (
    "build", "testing", "ci", "release", "versioning", "security", "logging", "tooling", "lint", "deploy",
)  # fmt: skip


def new_index(project: str) -> str:
    return (
        f"# Memory graph: {project}\n\n"
        "Each line below is a node, kept in `<id>.md` beside this file. Open only the nodes whose scope\n"
        "matches your task. Merge what you learn into the right node, as a rule and not as a story.\n"
    )


def new_node(node_id: str, scopes: list[str]) -> str:
    head: dict[str, frontmatter.Value] = {
        "node": node_id,
        "scope": ", ".join(scopes),
        "updated": utc("%Y-%m"),
    }
    return frontmatter.compose(head, {}, f"# {node_id}")


def touched(source: str) -> str:
    return frontmatter.with_field(source, "updated", utc("%Y-%m"))


def entry_lines(entry: str) -> list[str]:
    return textwrap.wrap(
        entry,
        _WIDTH,
        initial_indent="- ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _under(source: str, title: str, order: tuple[str, ...], new: list[str]) -> str:
    """Add lines at the end of a section, which is made in its place in `order` if it is missing."""
    lines = text.to_lines(source)
    parts = markdown.sections(lines)
    own = next((part for part in parts if rules.canonical(part.title, order) == title), None)
    if own:
        # The lines go above any subheading, which would relabel them.
        opening, *_ = markdown.sections(own.lines, _SUBHEADING_LEVELS)
        at = own.start + opening.last_filled
        if opening.last_filled > 1:
            lines[at:at] = new
        else:
            lines[at:at] = ["", *new]
    else:
        later_titles = order[order.index(title) :]
        later = (part.start for part in parts if rules.canonical(part.title, order) in later_titles)
        markdown.insert_block(lines, next(later, len(lines)), [f"## {title}", "", *new])
    return text.from_lines(lines)


def with_entry(source: str, section: str, lines: list[str]) -> str:
    return _under(source, section, rules.SECTIONS, lines)


def empty_sections(lines: list[str]) -> list[markdown.Section]:
    return [part for part in markdown.sections(lines) if part.title and not part.body.strip()]


def without_lines(source: str, numbers: Iterable[int], standard: tuple[str, ...]) -> str:
    """Remove lines, and each of the `standard` headings that is left with nothing under it."""
    gone = set(numbers)
    lines = [line for number, line in enumerate(text.to_lines(source)) if number not in gone]
    for part in reversed(empty_sections(lines)):
        if rules.canonical(part.title, standard):
            del lines[part.start : part.end]
    if lines == text.to_lines(source):
        return source
    return text.from_lines(lines).rstrip("\n") + "\n"


def without_entries(source: str, unwanted: Iterable[NodeEntry]) -> str:
    numbers: list[int] = []
    for entry in unwanted:
        numbers += range(entry.start, entry.end)
    return without_lines(source, numbers, rules.SECTIONS)


def sorted_sections(source: str, order: tuple[str, ...]) -> str:
    """Standard sections go in order, and equal headings are joined. Others keep their places."""
    head, *parts = markdown.sections(text.to_lines(source))
    standard = [part for part in parts if rules.canonical(part.title, order)]
    ranked = sorted(standard, key=lambda part: order.index(rules.canonical(part.title, order)))
    if ranked == standard and len({part.title for part in standard}) == len(standard):
        return source
    blocks: dict[str, str] = {}
    for slot in parts:
        part = slot
        if slot in standard:
            part = ranked.pop(0)
        if part.title in blocks:
            blocks[part.title] += f"\n{part.body}"
        else:
            blocks[part.title] = part.text
    return "\n\n".join(filter(None, [head.text, *blocks.values()])) + "\n"


def default_summary(source: str) -> str:
    """Make a summary from a node's first entry that has no date."""
    document = frontmatter.Document(source)
    entries = (entry.text for entry in entries_in(document.lines, document.body_start))
    summary = next((entry for entry in entries if not rules.date_in(entry)), "work in flight")
    return text.one_line(summary.replace("`", "").rstrip("."), rules.SUMMARY_CHARS)


def group_for(node_id: str, scopes: list[str]) -> str:
    if scopes and all(scope.startswith("ext:") for scope in scopes):
        return rules.INTEGRATIONS
    everywhere = all(scope == "." or scope.startswith("*") for scope in scopes)
    if everywhere or node_id in _CONCERNS:
        return rules.CROSS_CUTTING
    return rules.SUBSYSTEMS


def with_index_line(source: str, node_id: str, scopes: list[str], summary: str) -> str:
    """Rewrite the node's line where it stands, or add one to its group."""
    new = f"- [[{node_id}]] `{', '.join(scopes) or '.'}` — {summary}".removesuffix(" — ")
    old = next((line for line in index_lines(source) if line.id == node_id), None)
    if old is None:
        return _under(source, group_for(node_id, scopes), rules.GROUPS, [new])
    if old.scopes == scopes and old.summary == summary:
        return source
    lines = text.to_lines(source)
    lines[old.start : old.end] = [new]
    return text.from_lines(lines)
