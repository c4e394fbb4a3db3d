"""Jira's rich text, the Atlassian Document Format, as Markdown. An unknown node keeps its text."""

from __future__ import annotations

import re
from typing import Any

from acc_hooks.base import text
from acc_hooks.notes.note import utc

_MARKS = {"code": "`", "strong": "**", "em": "*", "strike": "~~"}
_INLINE_PARENTS = ("paragraph", "heading", "codeBlock", "taskItem", "decisionItem")
_LISTS = ("bulletList", "orderedList", "taskList", "decisionList")


def _marked(node: dict[str, Any]) -> str:
    result: str = node["text"]
    for mark in node.get("marks") or []:
        if mark["type"] == "link":
            result = f"[{result}]({mark['attrs']['href']})"
        elif sign := _MARKS.get(mark["type"]):
            result = f"{sign}{result}{sign}"
    return result


def _list(node: dict[str, Any]) -> str:
    lines = []
    for number, item in enumerate(node.get("content") or [], (node.get("attrs") or {}).get("order", 1)):
        marker = f"{number}. " if node["type"] == "orderedList" else "  " if item["type"] in _LISTS else "- "
        first, *more = text.to_lines(markdown_of(item)) or [""]
        lines += [marker + first, *(" " * len(marker) + line for line in more if line)]
    return "\n".join(lines)


def _table(node: dict[str, Any]) -> str:
    rows = [
        [text.one_line(markdown_of(c)).replace("|", "\\|") for c in row["content"]] for row in node["content"]
    ]
    rows[1:1] = [["---"] * len(row) for row in rows[:1]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def markdown_of(node: dict[str, Any]) -> str:
    kind, attributes = node["type"], node.get("attrs") or {}
    if kind == "text":
        return _marked(node)
    if kind in _LISTS or kind == "table":
        return _list(node) if kind in _LISTS else _table(node)
    inner = ("" if kind in _INLINE_PARENTS else "\n\n").join(
        filter(None, map(markdown_of, node.get("content") or []))
    )
    match kind:
        case "heading":
            return (
                f"{'#' * min(attributes.get('level', 1) + 2, 6)} {inner}"  # below the ticket's own sections
            )
        case "codeBlock":
            return f"```{attributes.get('language') or ''}\n{inner}\n```"
        case "blockquote" | "panel":
            return "\n".join(f"> {line}".rstrip() for line in text.to_lines(inner))
        case "taskItem" | "blockTaskItem":
            return f"[{'x' if attributes.get('state') == 'DONE' else ' '}] {inner}"
        case "hardBreak":
            return "\n"
        case "rule":
            return "***"
        case "date":
            return utc("%Y-%m-%d", int(attributes["timestamp"]) / 1000)
        case "media" | "mediaInline":
            return f"(attachment {attributes.get('alt') or attributes.get('id', '')})"
        case "expand" | "nestedExpand":
            return f"{attributes.get('title', '')}\n\n{inner}".strip()
    return inner or str(
        next((attributes[key] for key in ("text", "url", "shortName") if attributes.get(key)), "")
    )


def from_wiki_markup(source: str) -> str:
    """Only what would mean something else in Markdown: code blocks, numbered lists and headings."""
    parts = re.split(r"\s*\{(?:code|noformat)(?::[^}]*)?\}\s*", source)
    for number, part in enumerate(parts):
        listed = re.sub(r"(?m)^(#+) ", lambda found: "   " * (len(found[1]) - 1) + "1. ", part)
        parts[number] = f"```\n{part}\n```" if number % 2 else re.sub(r"(?m)^h[1-6]\. ", "### ", listed)
    return "\n\n".join(parts)
