"""Put the notes, findings and activity in one page. Note text is never trusted."""

import base64
import hashlib
import json
import os
import re
import time
from collections.abc import Collection

from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import files
from acc_hooks.view import content

_SCRIPTS = ("shared.js", "map.js", "panels.js", "list.js", "page.js")


def _asset(name: str) -> str:
    return files.read_text(os.path.join(os.path.dirname(__file__), name))


def _allowed(source: str) -> str:
    """The hash by which the page's Content Security Policy allows this inline script or style."""
    digest = hashlib.sha256(source.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def render(place: ProjectStores, only: Collection[str] = ()) -> str:
    """Make the page, by default of the stores that apply here."""
    data = {"written": time.time(), **content.gathered(place, only)}
    encoded = json.dumps(data)
    for number, secret in enumerate(sorted(content.secrets_in_names(data)), 1):
        encoded = encoded.replace(json.dumps(secret).strip('"'), f"[secret {number}]")
    script = "\n".join(map(_asset, _SCRIPTS))
    style = _asset("page.css")
    parts = {
        "policy": f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}",
        "style": style,
        "script": script,
        "data": encoded.replace("<", "\\u003c"),  # so that a note cannot close the script element
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _asset("page.html"))
