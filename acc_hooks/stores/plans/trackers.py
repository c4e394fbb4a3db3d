"""Import a tracker's own JSON: a Jira issue search, or `gh issue list --json`."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from acc_hooks.base import encoding, files, locks, paths, text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import markdown, secrets
from acc_hooks.notes.frontmatter import Document, Value
from acc_hooks.stores.base import Store
from acc_hooks.stores.plans import keys, rich_text, write

# The tracker owns these. It only seeds the others.
_REFRESHED = ("status", "status_category", "priority")


@dataclass
class Issue:
    key: str
    fields: dict[str, Value | None]
    description: str


@dataclass
class Imported:
    created: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)


def _word(value: Any, *path: str) -> str | None:
    for name in path:
        value = (value or {}).get(name)
    if not isinstance(value, str | None):
        raise TypeError
    return secrets.redacted(text.one_line(value)) if value else None


def _from_jira(issue: dict[str, Any]) -> Issue:
    given = issue["fields"]
    blocking = (
        link for link in given.get("issuelinks") or [] if "block" in (_word(link, "type", "inward") or "")
    )
    fields: dict[str, Value | None] = {
        "summary": _word(given, "summary"),
        "type": _word(given, "issuetype", "name"),
        "epic": _word(given, "parent", "key") or _word(given, "epic", "key"),
        "blocked_by": [
            keys.checked(link["inwardIssue"]["key"]) for link in blocking if "inwardIssue" in link
        ],
    }
    if "status" in given:
        is_done = _word(given, "status", "statusCategory", "key") == "done"
        fields |= {"status": _word(given, "status", "name"), "status_category": "done" if is_done else None}
    if "priority" in given:
        fields["priority"] = _word(given, "priority", "name")
    described = given.get("description") or ""
    # Version 2 of the API gives wiki markup, and version 3 a document.
    return Issue(
        keys.checked(issue["key"]),
        fields,
        rich_text.from_wiki_markup(described)
        if isinstance(described, str)
        else rich_text.markdown_of(described),
    )


def _from_github(issue: dict[str, Any], board: str) -> Issue:
    repo = re.search(r"/([A-Za-z][^/]*)/issues/\d+$", issue.get("url") or "")
    prefix = board or (re.sub(r"[^A-Za-z0-9]", "", repo[1])[:30] if repo else "GH")
    labels = [(_word(label, "name") or "").lower() for label in issue.get("labels") or []]
    kinds = (label for label in labels if label in ("bug", "feature", "enhancement", "epic", "task"))
    fields: dict[str, Value | None] = {
        "summary": _word(issue, "title"),
        "type": _word(issue, "issueType", "name") or next(kinds, None),
        "url": _word(issue, "url"),
    }
    blockers = issue.get("blockedBy") or []
    blockers = blockers.get("nodes") or [] if isinstance(blockers, dict) else blockers
    fields["blocked_by"] = [keys.checked(f"{prefix}-{blocker['number']}") for blocker in blockers]
    if parent := issue.get("parent"):
        fields["epic"] = keys.checked(f"{prefix}-{parent['number']}")
    if "state" in issue:
        fields["status"] = issue["state"].lower()
    return Issue(keys.checked(f"{prefix}-{issue['number']}"), fields, issue.get("body") or "")


def _nested(description: str) -> str:
    """The description, with its headings below the ticket's own."""
    lines = text.to_lines(secrets.redacted(text.printable(description)))
    headings = (
        not quoted and markdown.heading(line)
        for line, quoted in zip(lines, markdown.fenced(lines), strict=True)
    )
    lines = [
        f"### {found[1]}" if found and found[0] < 3 else line
        for line, found in zip(lines, headings, strict=True)
    ]
    return "\n".join(lines + markdown.closing_fence(lines))


def parse(data: bytes, board: str = "") -> list[Issue]:
    hint = "Nothing was changed. Give a Jira issue search, or `gh issue list --json number,title,state,url`."
    try:
        found = json.loads(encoding.readable(data))
    except (ValueError, RecursionError) as error:
        raise AccError(f"The input is not JSON: {error}.", hint) from None
    listed = found.get("issues", [found]) if isinstance(found, dict) else found
    if not isinstance(listed, list):
        raise AccError("The input holds no list of issues.", hint)
    issues = []
    for number, given in enumerate(listed, 1):
        try:
            issue = _from_jira(given) if "key" in given else _from_github(given, board)
            issues.append(Issue(issue.key, issue.fields, _nested(issue.description)))
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
            why = f"has no {error}" if isinstance(error, KeyError) else "has an unexpected shape"
            raise AccError(f"Issue {number} of the input {why}.", hint) from None
    return issues


def merge_into(store: Store, issues: list[Issue]) -> Imported:
    """Create the missing tickets and refresh the status of the others. No body is touched."""
    result = Imported()
    with locks.writing(store.root):
        existing = write.paths_by_key(store)
        for issue in issues:  # whatever would be refused is refused before the first write
            paths.inside(store.root, path := existing.get(issue.key, keys.path_of(issue.key)))
            (document := Document(store.text(path))).refuse_if_unreadable(path)
            urls = {
                str(url).lower() for url in (document.values().get("url"), issue.fields.get("url")) if url
            }
            if len(urls) > 1:
                message = f"{issue.key} is the ticket of another issue: {' and '.join(sorted(urls))}."
                raise AccError(message, "Choose another key prefix with `--board`. Nothing was changed.")
        for issue in {issue.key: issue for issue in issues}.values():
            if issue.key in existing:
                path = existing[issue.key]
                owned = {name: value for name, value in issue.fields.items() if name in _REFRESHED}
                changed = store.edit(path, partial(write.with_fields, path, owned))
                (result.updated if changed else result.unchanged).append(issue.key)
            else:
                given = {name: value for name, value in issue.fields.items() if value}
                source = write.template({"summary": issue.key, "type": "task", **given}, issue.description)
                made = files.create(store.file(keys.path_of(issue.key)), source)
                (result.created if made else result.unchanged).append(issue.key)
    return result
