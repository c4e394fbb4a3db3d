"""Turn Jira's rich text into Markdown."""

import re
from typing import Any

import pyadf

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.notes.note import utc

Node = dict[str, Any]

_INLINE = ("text", "hardBreak", "status")
_INLINE_PARENTS = ("paragraph", "heading", "codeBlock", "taskItem")
_CELLS = ("tableHeader", "tableCell")
_LISTS = ("bulletList", "orderedList", "listItem", "taskList")
# pyadf refuses other nodes, or drops their text.
_CONVERTED = {"doc", "blockquote", "panel", "table", "tableRow", *_INLINE, *_INLINE_PARENTS, *_CELLS, *_LISTS}
_TEXT_ATTRIBUTES = ("title", "text", "url", "shortName", "alt")


def _converted(blocks: list[Node]) -> str:
    try:
        return str(pyadf.Document({"type": "doc", "version": 1, "content": blocks}).to_markdown())
    except pyadf.PyADFError as error:
        raise AccError(f"A description cannot be read: {text.one_line(str(error), 200)}") from None


def _text_of(node: Node) -> list[Node]:
    """Return the text that a node, such as a mention or a date, has in its attributes."""
    attributes = node.get("attrs") or {}
    words = [str(attributes[key]) for key in _TEXT_ATTRIBUTES if attributes.get(key)]
    if node["type"] == "date":
        words = [utc("%Y-%m-%d", int(attributes["timestamp"]) / 1000)]
    return [{"type": "text", "text": words[0]}] if words else []


def _convertible(node: Node, parent: str = "") -> list[Node]:
    """Replace each node that pyadf cannot convert with its text and its children."""
    kind = node["type"]
    holder = kind if kind in _CONVERTED else parent
    children = [each for child in node.get("content") or [] for each in _convertible(child, holder)]
    if kind in _CELLS:  # a row has to stay on one line
        line = text.one_line(_converted(children)).replace("|", "\\|")
        children = [{"type": "paragraph", "content": [{"type": "text", "text": line}]}]
    if kind == parent == "taskList":  # which pyadf would take for one more task
        return children
    if kind in _CONVERTED:
        return [{**node, "content": children} if children else node]
    if parent in _INLINE_PARENTS:
        return _text_of(node) + children
    inline = _text_of(node) + [child for child in children if child["type"] in _INLINE]
    blocks = [child for child in children if child["type"] not in _INLINE]
    return [{"type": "paragraph", "content": inline}, *blocks] if inline else blocks


def _from_wiki_markup(source: str) -> str:
    """Convert only code blocks, numbered lists and headings. Full converters also reword commands, such as `--`."""
    parts = re.split(r"\s*\{(?:code|noformat)(?::[^}]*)?\}\s*", source)
    for number, part in enumerate(parts):
        is_code = number % 2 == 1  # the same tag opens and closes a block
        if is_code:
            parts[number] = f"```\n{part}\n```"
        else:
            listed = re.sub(r"(?m)^#(#*) ", lambda depth: "   " * len(depth[1]) + "1. ", part)
            parts[number] = re.sub(r"(?m)^h[1-6]\. ", "### ", listed)
    return "\n\n".join(parts)


def markdown_of(described: str | Node) -> str:
    """Convert a description. Version 2 of the API gives wiki markup, and version 3 a document."""
    if isinstance(described, str):
        return _from_wiki_markup(described)
    return _converted(_convertible(described)[0].get("content") or [])
