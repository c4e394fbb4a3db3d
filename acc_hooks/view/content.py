"""What the page shows, as data. Secrets are taken out of the notes' text."""

import html
import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from markdown_it import MarkdownIt

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import excerpt, guard
from acc_hooks.notes.note import Note
from acc_hooks.recall import listing
from acc_hooks.recall.giving import usage
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.findings import ONLY_WHEN_VERBOSE
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.lookup import LinkedNotes
from acc_hooks.stores.memory import answers
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.sync import status as sync_status
from acc_hooks.sync.past import history
from acc_hooks.system import paths, program_name
from acc_hooks.system.time_limit import Isolated
from acc_hooks.upkeep import review, staleness

_SHOWN_CHARS = 50_000
_LATER_LINE_CHARS = 2000
_EVENTS = 200
_RENDER_SECONDS = 0.5
# Raw HTML stays text, and an image would be fetched from the network.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def _commands(store: Store, file: str, *, is_note: bool) -> dict[str, str]:
    """Return the commands that look after a file, by the names of their buttons."""
    quoted = shlex.quote(file)
    program = program_name.name()
    inside = f"cd {shlex.quote(store.root)} && {program}"  # a project's own store is found only from there
    found = {"Edit": f"${{EDITOR:-vi}} {quoted}"}
    if is_note and store.holds_memories:
        return {name: f"{program} {name.lower()} {quoted}" for name in ("Edit", "Verify", "Forget")}
    if is_note and store.is_routed:
        found["Verify"] = f"({inside} verify {quoted})"
    if not is_note:
        found["Fix"] = f"({inside} check --fix --store {shlex.quote(store.name)})"
    return found


def _as_html(body: str) -> str:
    """Text that takes too long to render, such as thousands of open brackets, is shown as it is written."""
    with Isolated("view", _RENDER_SECONDS):
        rendered: str = _MARKDOWN.render(body)
        return rendered
    return f"<pre>{html.escape(body)}</pre>"


def _numbered(note: Note, wanted: set[int]) -> list[tuple[int, str]]:
    """Number the lines of the note's start, and any `wanted` ones after that."""
    lines = text.to_lines(note.source)
    shown = text.to_lines(note.source[:_SHOWN_CHARS])
    later = [number for number in sorted(wanted) if len(shown) < number <= len(lines)]
    return [*enumerate(shown, 1), *((number, lines[number - 1][:_LATER_LINE_CHARS]) for number in later)]


def _file(linked: LinkedNotes, note: Note, marked: set[int], *, is_note: bool) -> dict[str, Any]:
    """Describe what a note and an index both have. `marked` are the lines that findings name."""
    store = linked.store
    return {
        "id": f"{store.name}:{note.path}",
        "store": store.name,
        "path": note.path,
        "file": paths.tilde(store.file(note.path)),
        "title": note.path,
        "links": {name: f"{store.name}:{path}" for name, path in linked.links(note).items() if path},
        "html": _as_html(excerpt.opening(note.body, _SHOWN_CHARS)),
        "lines": _numbered(note, marked),
        "frontmatter": note.document.block,
        "chars": len(note.source),
        "shown_chars": min(len(note.source), _SHOWN_CHARS),
        "commands": _commands(store, store.file(note.path), is_note=is_note),
        "how_to_remove": program_name.with_program_name(store.how_to_remove) if is_note else "",
    }


def _group_of_the_rest(store: Store) -> str:
    return "general" if store.is_loaded_by_host else store.name


def _facts(store: Store, note: Note, item: listing.ListedNote) -> dict[str, Any]:
    return {
        "title": store.title_of(note),
        "domain": item.domain,
        "group": f"{store.name}/{item.domain}" if item.domain else _group_of_the_rest(store),
        "type": item.type,
        "description": item.description,
        "age_days": item.age_days,
        "superseded": item.superseded,
        "status": note.text("status"),
        "guard": item.guard,
        "written_guard": guard.level_of(note),
        "is_routed": store.is_routed,
        "recalled_by": {
            "Cues": note.cues,
            "Keywords": store.keywords_of(note),
            "Paths": store.scopes_of(note),
            "Commands": note.items("commands"),
            "Only in": item.repos.split(),
        },
    }


def _findings(place: ProjectStores, store: Store) -> list[dict[str, Any]]:
    return [
        {
            "note": f"{store.name}:{found.path}",
            "store": store.name,
            "file": paths.tilde(os.path.normpath(store.file(found.path))),
            **vars(found),
            "severity": found.rule.severity,
            "remedy": program_name.with_program_name(found.rule.remedy),
        }
        for found in review.findings(place, store)
        if found.code not in ONLY_WHEN_VERBOSE
    ]


def _activity(place: ProjectStores, only: Collection[str]) -> dict[str, Any]:
    roots = [store.root for store in place.named(only)]
    totals: Counter[str] = Counter()
    try:
        events = sync_status.activity(place, "", _EVENTS, only)
        for repo in sync_status.repos(place):
            if repo.root in roots:
                totals += history.counts_by_machine(repo)
    except AccError:  # no store, or none with a history
        events = []
    return {"activity": events, "changes_by_machine": totals.most_common()}


def _without_secrets(note: Note) -> Note:
    return Note(note.path, text.printable(secrets.redacted(note.source)))


def _waiting(place: ProjectStores, stores: list[Store]) -> list[str]:
    """List what only the user can settle."""
    synced = [store.root for store in stores if store.root in sync_status.pushed_roots(place)]
    problems = [problem for root in synced for problem in sync_status.standing(place, root).problems]
    said = [f"{problem['message']} {problem['hint']}" for problem in problems]
    said += [answers.waiting_line(place.destinations, store) for store in WaitingStore.all_with_files()]
    return [program_name.with_program_name(secrets.redacted(line)) for line in said]


def _upkeep(place: ProjectStores, store: Store) -> list[dict[str, Any]]:
    found = []
    for item in review.items(place, store) if store.holds_memories else []:
        kind = review.KINDS[item.kind]
        files = [shlex.quote(store.file(path)) for path in item.paths]
        command = kind.command.format(*files, store=shlex.quote(store.name))
        found.append(
            {
                "heading": kind.heading,
                "notes": [f"{store.name}:{path}" for path in item.paths],
                "detail": secrets.redacted(item.detail),
                "command": f"{program_name.name()} {command}",
            }
        )
    return found


def gathered(place: ProjectStores, only: Collection[str]) -> dict[str, Any]:
    stores = place.named(only)
    deliveries = Counter(usage.deliveries())
    reasons = {entry.file: entry.reasons for entry in staleness.stale(place, stores)}
    data: dict[str, Any] = {"notes": [], "indexes": [], "findings": [], "upkeep": []}
    for store in stores:
        linked = LinkedNotes(store)
        shown = {path: _without_secrets(note) for path, note in linked.notes.items()}
        listed = {item.path: item for item in listing.listed(store, shown)}
        findings = _findings(place, store)
        marked = defaultdict(set)
        for finding in findings:
            marked[finding["path"]].add(finding["line"])
        for path, note in shown.items():
            item = listed.get(path)
            file = _file(linked, note, marked[path], is_note=item is not None)
            if item:
                use = {"deliveries": deliveries[item.file], "stale": reasons.get(item.file, [])}
                data["notes"].append(file | _facts(store, note, item) | use)
            else:
                data["indexes"].append(file)
        data["findings"] += findings
        data["upkeep"] += _upkeep(place, store)
    data["shared_stores"] = [store.name for store in stores if store.may_be_shared]
    return {**data, "waiting": _waiting(place, stores), **_activity(place, only)}


def secrets_in_names(data: dict[str, Any]) -> set[str]:
    """Find the secrets in paths. These recur in ids, links and findings, so they are taken out of the whole page."""
    found = set()
    for path in {entry["path"] for entry in data["notes"] + data["indexes"] + data["findings"]}:
        found |= {path[slice(*secret.span)] for secret in secrets.find(path)}
    return found
