"""Turn Jira's rich text into Markdown that fits under a ticket's own headings."""

from typing import Any

import jira2markdown
import pyadf

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import markdown

Node = dict[str, Any]

# pyadf refuses other nodes, or drops their text.
_CONVERTED = {
    *(
        "doc",
        "paragraph",
        "heading",
        "codeBlock",
        "blockquote",
        "panel",
        "text",
        "hardBreak",
        "date",
        "status",
    ),
    *(
        "bulletList",
        "orderedList",
        "listItem",
        "taskList",
        "taskItem",
        "table",
        "tableRow",
        "tableHeader",
        "tableCell",
    ),
}
_INLINE = ("text", "hardBreak", "date", "status")
_INLINE_PARENTS = ("paragraph", "heading", "codeBlock", "taskItem")
_TEXT_ATTRIBUTES = ("title", "text", "url", "shortName", "alt")
_HIGHEST_LEVEL = 3  # below the ticket's own sections


def _convertible(node: Node, *, is_inline: bool = False) -> list[Node]:
    """Replace each node that pyadf cannot convert with its text and its children."""
    kind = node["type"]
    children = []
    for child in node.get("content") or []:
        children += _convertible(
            child, is_inline=kind in _INLINE_PARENTS or (is_inline and kind not in _CONVERTED)
        )
    if kind in _CONVERTED:
        return [{**node, "content": children} if children else node]
    attributes = node.get("attrs") or {}
    own = [{"type": "text", "text": str(attributes[key])} for key in _TEXT_ATTRIBUTES if attributes.get(key)][
        :1
    ]
    if is_inline:
        return own + children
    inline = own + [child for child in children if child["type"] in _INLINE]
    blocks = [child for child in children if child["type"] not in _INLINE]
    return [{"type": "paragraph", "content": inline}, *blocks] if inline else blocks


def markdown_of(described: str | Node) -> str:
    """Convert a description. Version 2 of the API gives wiki markup, and version 3 a document."""
    if isinstance(described, str):
        source = jira2markdown.convert(described)
    else:
        try:
            source = pyadf.Document({**_convertible(described)[0], "version": 1}).to_markdown()
        except pyadf.PyADFError as error:
            raise AccError(f"A description cannot be read: {text.one_line(str(error), 200)}") from None
    lines = text.to_lines(source)
    for number, line in enumerate(markdown.visible(lines)):
        heading = markdown.heading(line)
        if heading:
            lines[number] = f"{'#' * max(heading[0], _HIGHEST_LEVEL)} {heading[1]}"
    return "\n".join(lines)
