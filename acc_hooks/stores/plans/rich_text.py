"""Jira's rich text, the Atlassian Document Format, as Markdown. An unknown node keeps its text."""

from __future__ import annotations

import re
from typing import Any

from acc_hooks.base import text
from acc_hooks.notes.note import utc

_MARKS = {"code": "`", "strong": "**", "em": "*", "strike": "~~"}
_INLINE_PARENTS = ("paragraph", "heading", "codeBlock", "taskItem", "decisionItem")
_LISTS = ("bulletList", "orderedList", "taskList", "decisionList")
_TICKET_HEADING_LEVEL = 2  # a description's headings go below the ticket's own sections
_DEEPEST_HEADING_LEVEL = 6
_MILLISECONDS_PER_SECOND = 1000


def _marked(node: dict[str, Any]) -> str:
    result: str = node["text"]
    for mark in node.get("marks") or []:
        if mark["type"] == "link":
            result = f"[{result}]({mark['attrs']['href']})"
        elif mark["type"] in _MARKS:
            sign = _MARKS[mark["type"]]
            result = f"{sign}{result}{sign}"
    return result


def _list(node: dict[str, Any]) -> str:
    lines = []
    first_number = (node.get("attrs") or {}).get("order", 1)
    for number, item in enumerate(node.get("content") or [], first_number):
        if node["type"] == "orderedList":
            marker = f"{number}. "
        elif item["type"] in _LISTS:
            marker = "  "
        else:
            marker = "- "
        first, *more = text.to_lines(markdown_of(item)) or [""]
        indent = " " * len(marker)
        lines.append(marker + first)
        lines += [indent + line for line in more if line]
    return "\n".join(lines)


def _table(node: dict[str, Any]) -> str:
    rows = []
    for row in node["content"]:
        rows.append([text.one_line(markdown_of(cell)).replace("|", "\\|") for cell in row["content"]])
    if rows:
        rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _leaf(kind: str, attributes: dict[str, Any]) -> str | None:
    """None unless the node is of a kind that has no content."""
    match kind:
        case "hardBreak":
            return "\n"
        case "rule":
            return "***"
        case "date":
            return utc("%Y-%m-%d", int(attributes["timestamp"]) / _MILLISECONDS_PER_SECOND)
        case "media" | "mediaInline":
            return f"(attachment {attributes.get('alt') or attributes.get('id', '')})"
    return None


def _container(kind: str, attributes: dict[str, Any], inner: str) -> str:
    match kind:
        case "heading":
            level = min(attributes.get("level", 1) + _TICKET_HEADING_LEVEL, _DEEPEST_HEADING_LEVEL)
            return f"{'#' * level} {inner}"
        case "codeBlock":
            return f"```{attributes.get('language') or ''}\n{inner}\n```"
        case "blockquote" | "panel":
            return "\n".join(f"> {line}".rstrip() for line in text.to_lines(inner))
        case "taskItem" | "blockTaskItem":
            box = "[x]" if attributes.get("state") == "DONE" else "[ ]"
            return f"{box} {inner}"
        case "expand" | "nestedExpand":
            return f"{attributes.get('title', '')}\n\n{inner}".strip()
    if inner:
        return inner
    # A mention, a link card or an emoji has its text in an attribute.
    return str(attributes.get("text") or attributes.get("url") or attributes.get("shortName") or "")


def markdown_of(node: dict[str, Any]) -> str:
    kind = node["type"]
    attributes = node.get("attrs") or {}
    if kind == "text":
        return _marked(node)
    if kind in _LISTS:
        return _list(node)
    if kind == "table":
        return _table(node)
    separator = "" if kind in _INLINE_PARENTS else "\n\n"
    children = map(markdown_of, node.get("content") or [])
    inner = separator.join(filter(None, children))
    leaf = _leaf(kind, attributes)
    if leaf is not None:
        return leaf
    return _container(kind, attributes, inner)


def _numbered_marker(hashes: re.Match[str]) -> str:
    """In wiki markup, "## " starts an item of a numbered list inside another."""
    depth = len(hashes[1]) - 1
    return "   " * depth + "1. "


def from_wiki_markup(source: str) -> str:
    """Only what would mean something else in Markdown: code blocks, numbered lists and headings."""
    parts = re.split(r"\s*\{(?:code|noformat)(?::[^}]*)?\}\s*", source)
    for number, part in enumerate(parts):
        is_code = number % 2 == 1  # the same tag opens and closes a block
        if is_code:
            parts[number] = f"```\n{part}\n```"
        else:
            listed = re.sub(r"(?m)^(#+) ", _numbered_marker, part)
            parts[number] = re.sub(r"(?m)^h[1-6]\. ", "### ", listed)
    return "\n\n".join(parts)
