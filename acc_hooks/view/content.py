"""What the page shows, as data. Secrets are taken out of the notes' text."""

import html
import shlex
from collections import Counter
from collections.abc import Collection
from typing import Any

from markdown_it import MarkdownIt

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import excerpt
from acc_hooks.notes.note import Note
from acc_hooks.recall import listing
from acc_hooks.recall.giving import usage
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.findings import ONLY_WHEN_VERBOSE
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.lookup import LinkedNotes
from acc_hooks.sync import status as sync_status
from acc_hooks.sync.past import history
from acc_hooks.system import program_name
from acc_hooks.system.time_limit import Isolated
from acc_hooks.upkeep import review, staleness

_SHOWN_CHARS = 50_000
_EVENTS = 200
_RENDER_SECONDS = 0.5
# Raw HTML stays text, and an image would be fetched from the network.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def _commands(store: Store, file: str) -> dict[str, str]:
    """What looks after a note, by the name of its button."""
    quoted = shlex.quote(file)
    program = program_name.name()
    found = {"Edit": f"${{EDITOR:-vi}} {quoted}"}
    if store.is_routed:
        # A project's own store is found only from inside it.
        found["Verify"] = f"(cd {shlex.quote(store.root)} && {program} verify {quoted})"
    if store.holds_memories:
        found["Verify"] = f"{program} verify {quoted}"
        found["Edit"] = f"{program} edit {quoted}"
        found["Forget"] = f"{program} forget {quoted}"
    return found


def _as_html(body: str) -> str:
    """Text that takes too long to render, such as thousands of open brackets, is shown as it is written."""
    with Isolated("view", _RENDER_SECONDS):
        rendered: str = _MARKDOWN.render(body)
        return rendered
    return f"<pre>{html.escape(body)}</pre>"


def _file(linked: LinkedNotes, note: Note) -> dict[str, Any]:
    """What a note and an index both have."""
    store = linked.store
    return {
        "id": f"{store.name}:{note.path}",
        "store": store.name,
        "path": note.path,
        "title": note.path,
        "links": {name: f"{store.name}:{path}" for name, path in linked.links(note).items() if path},
        "html": _as_html(excerpt.opening(note.body, _SHOWN_CHARS)),
        "source": note.source[:_SHOWN_CHARS],
        "frontmatter": note.document.block,
        "chars": len(note.source),
        "is_cut": len(note.source) > _SHOWN_CHARS,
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
        "is_routed": store.is_routed,
        "recalled_by": {
            "Cues": note.cues,
            "Keywords": store.keywords_of(note),
            "Paths": store.scopes_of(note),
            "Commands": note.items("commands"),
            "Only in": item.repos.split(),
        },
        "commands": _commands(store, item.file),
    }


def _findings(place: ProjectStores, store: Store) -> list[dict[str, Any]]:
    return [
        {
            "note": f"{store.name}:{found.path}",
            "store": store.name,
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


def gathered(place: ProjectStores, only: Collection[str]) -> dict[str, Any]:
    stores = place.named(only)
    deliveries = Counter(usage.deliveries())
    reasons = {entry.file: entry.reasons for entry in staleness.stale(place, stores)}
    notes = []
    indexes = []
    findings = []
    for store in stores:
        linked = LinkedNotes(store)
        shown = {path: _without_secrets(note) for path, note in linked.notes.items()}
        listed = {item.path: item for item in listing.listed(store, shown)}
        for path, note in shown.items():
            item = listed.get(path)
            if item:
                use = {"deliveries": deliveries[item.file], "stale": reasons.get(item.file, [])}
                notes.append(_file(linked, note) | _facts(store, note, item) | use)
            else:
                indexes.append(_file(linked, note))
        findings += _findings(place, store)
    return {"notes": notes, "indexes": indexes, "findings": findings, **_activity(place, only)}


def secrets_in_names(data: dict[str, Any]) -> set[str]:
    """Find the secrets in paths. These recur in ids, links and findings, so they are taken out of the whole page."""
    found = set()
    for path in {entry["path"] for entry in data["notes"] + data["indexes"] + data["findings"]}:
        found |= {path[slice(*secret.span)] for secret in secrets.find(path)}
    return found
