"""Gather the notes, findings and activity, and put them in the page. Note text is never trusted."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
import time
from typing import Any

from markdown_it import MarkdownIt

from acc_hooks.base import files, text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import excerpt, secrets
from acc_hooks.recall import listing
from acc_hooks.stores import check
from acc_hooks.stores.base import Store
from acc_hooks.stores.findings import ONLY_WHEN_VERBOSE
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.lookup import LinkedNotes
from acc_hooks.sync import status as sync_status

_SHOWN_CHARS = 50_000
_EVENTS = 200
# Raw HTML stays text, and an image would be fetched from the network.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def _notes(store: Store) -> list[dict[str, Any]]:
    linked = LinkedNotes(store)
    found = []
    for item in listing.listed(store, linked.notes):
        note = linked.notes[item.path]
        body = excerpt.opening(text.printable(secrets.redacted(note.body)), _SHOWN_CHARS)
        found.append(
            {
                "id": f"{store.name}:{item.path}",
                "title": secrets.redacted(store.title_of(note)),
                "group": item.domain or store.default_group,
                "path": item.path,
                "type": item.type,
                "description": item.description,
                "age_days": item.age_days,
                "links": {name: f"{store.name}:{path}" for name, path in linked.links(note).items() if path},
                "html": _MARKDOWN.render(body),
            }
        )
    return found


def _findings(place: ProjectStores, store: Store) -> list[dict[str, Any]]:
    return [
        {
            "note": f"{store.name}:{found.path}",
            **vars(found),
            "severity": found.rule.severity,
            "remedy": found.rule.remedy,
        }
        for found in check.check(place, store)
        if found.code not in ONLY_WHEN_VERBOSE
    ]


def _asset(name: str) -> str:
    return files.read_text(os.path.join(os.path.dirname(__file__), name))


def _allowed(source: str) -> str:
    """The hash by which the page's Content Security Policy allows this inline script or style."""
    digest = hashlib.sha256(source.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def render(place: ProjectStores) -> str:
    stores = place.stores()
    try:
        activity = sync_status.activity(place, "", _EVENTS)
    except AccError:  # no store, or none with a history
        activity = []
    written = time.time()
    notes = []
    for store in stores:
        notes += _notes(store)
    findings = []
    for store in stores:
        findings += _findings(place, store)
    data = {"written": written, "notes": notes, "findings": findings, "activity": activity}
    script = _asset("map.js") + _asset("page.js")
    style = _asset("page.css")
    parts = {
        "policy": f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}",
        "style": style,
        "script": script,
        "data": json.dumps(data).replace("<", "\\u003c"),  # so that a note cannot close the script element
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _asset("page.html"))
