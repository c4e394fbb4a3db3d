"""Import a tracker's own JSON: a Jira issue search, or `gh issue list --json`."""

import json
import re
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from acc_hooks import secrets
from acc_hooks.base import encoding, text
from acc_hooks.base.errors import AccError
from acc_hooks.notes.frontmatter import Document, Value
from acc_hooks.stores.base import Store
from acc_hooks.stores.plans import keys, rich_text, write
from acc_hooks.system import locks, paths

# The tracker owns these. It only seeds the others.
_REFRESHED = ("status", "status_category", "priority")
_TYPE_LABELS = ("bug", "feature", "enhancement", "epic", "task")
_GITHUB_DEFAULT_LIMIT = 30
_JIRA_FIELDS = "key,summary,status,issuetype,priority,parent,issuelinks,description"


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
    """The text under these nested keys, on one line and without secrets. None if it is missing or empty."""
    for name in path:
        value = (value or {}).get(name)
    if not isinstance(value, str | None):
        raise TypeError
    if not value:
        return None
    return secrets.redacted(text.one_line(value))


def _jira_blockers(links: list[dict[str, Any]]) -> list[str]:
    blockers = []
    for link in links:
        relation = _word(link, "type", "inward") or ""  # such as "is blocked by"
        if "block" in relation.lower() and "inwardIssue" in link:
            blockers.append(keys.checked(link["inwardIssue"]["key"]))
    return blockers


def _from_jira(issue: dict[str, Any]) -> Issue:
    given = issue["fields"]
    fields: dict[str, Value | None] = {
        "summary": _word(given, "summary"),
        "type": _word(given, "issuetype", "name"),
        "epic": _word(given, "parent", "key") or _word(given, "epic", "key"),
        "blocked_by": _jira_blockers(given.get("issuelinks") or []),
    }
    if "status" in given:
        is_done = _word(given, "status", "statusCategory", "key") == "done"
        fields["status"] = _word(given, "status", "name")
        fields["status_category"] = "done" if is_done else None
    if "priority" in given:
        fields["priority"] = _word(given, "priority", "name")
    described = given.get("description") or ""
    return Issue(keys.checked(issue["key"]), fields, rich_text.markdown_of(described))


def _repo_of(issue: dict[str, Any]) -> str:
    """Return an issue's repo as `owner/name`, or "" if it is not given."""
    in_url = re.search(r"([^/]+/[^/]+)/(?:issues|pull)/\d+$", issue.get("url") or "")
    if in_url:
        return in_url[1].lower()
    return (_word(issue, "repository", "nameWithOwner") or "").lower()


def _from_github(issue: dict[str, Any], board: str) -> Issue:
    repo = _repo_of(issue)
    prefix = board or keys.board_for(repo) or "GH"

    def key_of(other: dict[str, Any]) -> str:
        """Return the key of a blocker or a parent. It may be in another repo, even one of the same name."""
        other_repo = _repo_of(other)
        own_prefix = prefix
        if repo and other_repo and other_repo != repo:
            is_namesake = keys.board_for(other_repo).lower() == prefix.lower()
            own_prefix = keys.board_for(other_repo)
            if is_namesake or not own_prefix:
                own_prefix = keys.board_for(f"gh{other_repo.replace('/', '')}")
        return keys.checked(f"{own_prefix}-{other['number']}")

    labels = [(_word(label, "name") or "").lower() for label in issue.get("labels") or []]
    kinds = (label for label in labels if label in _TYPE_LABELS)
    fields: dict[str, Value | None] = {
        "summary": _word(issue, "title"),
        "type": _word(issue, "issueType", "name") or next(kinds, None),
        "url": _word(issue, "html_url") or _word(issue, "url"),
    }
    blockers = issue.get("blockedBy") or []
    if isinstance(blockers, dict):
        blockers = blockers.get("nodes") or []
    fields["blocked_by"] = [key_of(blocker) for blocker in blockers]
    parent = issue.get("parent")
    if parent:
        fields["epic"] = key_of(parent)
    if "state" in issue:
        fields["status"] = issue["state"].lower()
    return Issue(keys.checked(f"{prefix}-{issue['number']}"), fields, issue.get("body") or "")


def _from_tracker(issue: dict[str, Any], board: str) -> Issue:
    is_jira_without_fields = "fields" not in issue and (
        "key" in issue or issue.keys() <= {"id", "self", "expand"}
    )
    if issue and (is_jira_without_fields or ("fields" in issue and "key" not in issue)):
        hint = f"Ask Jira for them by adding `fields={_JIRA_FIELDS}` to the search. Nothing was changed."
        raise AccError("The issues have only their ids, and no fields.", hint)
    if "identifier" in issue:
        raise AccError("These look like Linear's issues, which cannot be imported.", "Nothing was changed.")
    if "key" in issue:
        return _from_jira(issue)
    return _from_github(issue, board)


def _why_partial(found: Any, count: int) -> str:
    """Say so if the tracker has, or may have, more issues than it gave."""
    if not isinstance(found, dict):
        is_a_page = count == _GITHUB_DEFAULT_LIMIT or (count and count % 100 == 0)
        return (
            f"That is exactly {count} issues, so there may be more. Raise `--limit`, or fetch every page."
            if is_a_page
            else ""
        )
    total = found.get("total") or found.get("total_count") or found.get("totalCount")
    has_more = found.get("isLast") is False or found.get("nextPageToken") or found.get("incomplete_results")
    if has_more or (isinstance(total, int) and total > count):
        return "That is only one page of the tracker's answer. Import the other pages too."
    return ""


def parse(data: bytes, board: str = "") -> tuple[list[Issue], str]:
    """Return the issues, and a warning if they may not be all."""
    hint = "Nothing was changed. Give a Jira issue search, or the output of `gh issue list --json`."
    try:
        found = json.loads(encoding.to_text(data))
    except (ValueError, RecursionError) as error:
        raise AccError(f"The input is not JSON: {error}.", hint) from None
    listed = found
    if isinstance(found, dict):
        listed = found.get("issues", found.get("items", [found]))
    if not isinstance(listed, list):
        raise AccError("The input holds no list of issues.", hint)
    issues = []
    for number, given in enumerate(listed, 1):
        try:
            if "pull_request" in given:  # which GitHub's REST API lists among the issues
                continue
            issue = _from_tracker(given, board)
            issues.append(Issue(issue.key, issue.fields, write.nested(issue.description, 3)))
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
            why = "has an unexpected shape"
            if isinstance(error, KeyError):
                why = f"has no {error}"
            raise AccError(f"Issue {number} of the input {why}.", hint) from None
    return issues, _why_partial(found, len(listed))


def _refuse_if_unsafe(store: Store, path: str, issue: Issue) -> None:
    """Refuse a ticket that is outside the store, cannot be read, or belongs to another issue."""
    paths.inside(store.root, path)
    document = Document(store.text(path))
    document.refuse_if_unreadable(path)
    given_urls = (document.values().get("url"), issue.fields.get("url"))
    urls = {str(url).lower() for url in given_urls if url}
    if len(urls) > 1:
        message = f"{issue.key} is the ticket of another issue: {' and '.join(sorted(urls))}."
        raise AccError(message, "Choose another key prefix with `--board`. Nothing was changed.")


def _refresh(store: Store, path: str, issue: Issue) -> bool:
    owned = {name: value for name, value in issue.fields.items() if name in _REFRESHED}
    return store.edit(path, partial(write.with_fields, path, owned))


def _create(store: Store, issue: Issue) -> bool:
    given = {name: value for name, value in issue.fields.items() if value}
    source = write.template({"summary": issue.key, "type": "task", **given}, issue.description)
    return store.create(keys.path_of(issue.key), source)


def merge_into(store: Store, issues: list[Issue]) -> Imported:
    """Create the missing tickets and refresh the status of the others. No body is touched."""
    result = Imported()
    with locks.writing(store.root):
        existing = write.paths_by_key(store)
        for issue in issues:  # whatever would be refused is refused before the first write
            path = existing.get(issue.key, keys.path_of(issue.key))
            _refuse_if_unsafe(store, path, issue)
        last_by_key = {issue.key: issue for issue in issues}
        for key, issue in last_by_key.items():
            if key in existing:
                if _refresh(store, existing[key], issue):
                    result.updated.append(key)
                else:
                    result.unchanged.append(key)
            elif _create(store, issue):
                result.created.append(key)
            else:
                result.unchanged.append(key)
    return result
