"""The MCP tools, for clients without hooks. Each calls what its command calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from acc_hooks import __version__
from acc_hooks.base.errors import AccError, describe
from acc_hooks.cli.common import caller, saving
from acc_hooks.notes.note import Note
from acc_hooks.recall import search as searching
from acc_hooks.recall import show as recall_show
from acc_hooks.recall.cache import lookups
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import write
from acc_hooks.sync import api as sync_api
from acc_hooks.sync.past import undoable
from acc_hooks.user.config import Settings

_SYNC_TIMEOUT_SECONDS = 8

server = MCPServer(
    "acc-hooks",
    version=__version__,
    instructions=(
        "Notes that agents saved. Search them before a task, and verify what they say about the code. "
        "Those of the `graph` and `local` stores are the project's files, and not the user's own memory."
    ),
)


@contextmanager
def _place() -> Iterator[ProjectStores]:
    try:
        yield caller.here(by_agent=True)
    except (AccError, OSError) as error:
        fault = describe(error)
        raise ToolError(f"{fault.message} {fault.hint}".strip()) from None


def _stores(place: ProjectStores, name: str) -> list[Store]:
    found = place.named([name] if name else [])
    if name and not found:
        raise AccError(f"There is no store called {name}.")
    return found


def _synced(place: ProjectStores) -> dict[str, Any]:
    """Sync within less time than a background sync gets, since a client is waiting."""
    settings: Settings = {
        **place.settings,
        "sync.timeout_seconds": min(place.settings["sync.timeout_seconds"], _SYNC_TIMEOUT_SECONDS),
    }
    outcome = sync_api.sync(place.need_target().root, settings, sync_api.Options())
    return {"status": outcome.status, "problems": [problem["message"] for problem in outcome.problems]}


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def search(query: str, limit: int = 10, store: str = "") -> dict[str, Any]:
    """Search the notes and plans that apply to this project, or only the `store` of that name."""
    with _place() as place:
        hits = searching.search(_stores(place, store), query, max(limit, 1))
        return {"hits": [asdict(hit) for hit in hits if not place.is_withheld(hit.file)]}


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def show(note: str, store: str = "") -> dict[str, Any]:
    """Read one note by its name or path, with its age, links and backlinks."""
    with _place() as place:
        return recall_show.show(_stores(place, store), note)


@server.tool()
def remember(
    text: str,
    name: str = "",
    description: str = "",
    type: Literal["user", "feedback", "project", "reference"] = "project",
    domain: str = "",
    paths: list[str] | None = None,
    keywords: list[str] | None = None,
    force: bool = False,
    cues: list[str] | None = None,
    commands: list[str] | None = None,
    guard: Literal["", "warn", "ask", "block"] = "",
    expires: str = "",
) -> dict[str, Any]:
    """Save one lasting fact, and sync it. A secret is refused, and so is a repeat unless forced.

    Give `cues`: a few phrases for when it should come up (task, symptom, synonyms), and globs for its files.
    A `guard` holds a call that matches `commands` or `paths`, in clients that run our hooks.
    `expires` is the last day, as YYYY-MM-DD, of a fact that is true only for now.
    """
    with _place() as place:
        draft = write.Draft(text, name, description, type, domain, paths or (), keywords or (), cues or ())
        draft.commands = commands or ()
        draft.guard = guard
        draft.expires = expires
        path, index = write.remember(place, draft, by_agent=True, force=force, alike=lookups.alike)
        store = place.need_target()
        remarks = saving.finish(place, store, Note(path, store.text(path)))
        return {"path": path, "index": index, "store": store.name, "remarks": remarks, "sync": _synced(place)}


@server.tool()
def forget(note: str) -> dict[str, Any]:
    """Delete a note that is wrong, and sync that."""
    with _place() as place:
        outlines = lookups.holder_of(place, note)
        (gone,) = undoable.forget(place, outlines, [outlines.path_of(note)])
        return {**asdict(gone), "sync": _synced(place)}
