"""Merge notes into one."""

import re
from functools import partial

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.claims import sources
from acc_hooks.notes import frontmatter, guard, relinking
from acc_hooks.notes.frontmatter import Value
from acc_hooks.notes.guard_levels import LEVELS
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.notes.links import Names
from acc_hooks.notes.note import DATE_KEYS, LEARNED_IN, Note
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.lookup import Outlines
from acc_hooks.stores.memory import moving, write
from acc_hooks.stores.memory.edit import Correction
from acc_hooks.system import locks

_OF_ONE_NOTE = (
    "name",
    "description",
    "repos",
    "recall",
    "metadata",
    "originsessionid",
    "originSessionId",
    *DATE_KEYS,
)
_LISTS = ("keywords", "paths", "commands", "supersedes", LEARNED_IN)


def _paragraphs(body: str) -> list[str]:
    """Split a text, unless headings or code give its paragraphs their meaning."""
    return [body] if re.search(r"(?m)^(#|```|~~~)", body) else re.split(r"\n\s*\n", body)


def _with_every_sentence(store: Store, note: Note, others: list[Note]) -> str:
    """Add each paragraph that the note lacks, and each description or index line that says something of its own."""
    body = note.body
    layout = StoreIndexes(store)
    for other in others:
        moved = relinking.rebased(other.body, other.path, note.path, store.has)
        lines = [index_lines.summary_of(each.entry) for each in layout.listed.get(other.path, [])]
        for summary in (other.text("description"), *lines):
            if summary.rstrip(".…").lower() not in text.one_line(f"{note.description} {moved}").lower():
                moved = text.paragraphs(summary, moved)
        new = [paragraph for paragraph in _paragraphs(moved) if paragraph not in _paragraphs(body)]
        body = text.paragraphs(body, *new)
    return body


def _with_links(body: str, note: Note, everyone: list[Note]) -> str:
    """Add the links that a new wording leaves out, but for those among the merged notes."""
    merged = Names((each.path, each.name) for each in everyone)
    present = Note(note.path, body).all_links
    links = []
    for each in everyone:
        for link in each.all_links:
            if link not in present and not merged.linked(link, each.path):
                is_wiki = link in each.links
                links.append(f"[[{link}]]" if is_wiki else index.link(link, index.relative(note.path, link)))
    return text.paragraphs(body, f"See also {', '.join(dict.fromkeys(links))}." if links else "")


def _repos(store: Store, note: Note, others: list[Note]) -> dict[str, Value]:
    """Widen the note to the projects of the others."""
    layout = StoreIndexes(store)
    own, *theirs = (each.items("repos") or layout.repos_of(each.path) for each in (note, *others))
    for other, repos in zip(others, theirs, strict=True):
        if own and not repos:
            message = f"{other.path} applies in every project, and {note.path} does not."
            raise AccError(message, f"Have {other.path} absorb it. Nothing was changed.")
    wider = list(dict.fromkeys(own + [repo for repos in theirs for repo in repos]))
    return {"repos": wider} if own and wider != own else {}


def _keys(everyone: list[Note]) -> dict[str, Value]:
    keys: dict[str, Value] = {"cues": list(dict.fromkeys(cue for each in everyone for cue in each.cues))}
    for key in _LISTS:
        keys[key] = list(dict.fromkeys(item for each in everyone for item in each.items(key)))
    levels = set(map(guard.level_of, everyone))
    keys["guard"] = next((level for level in reversed(LEVELS) if level in levels), "")
    last = max(everyone, key=lambda each: each.expires_at or float("inf"))
    keys["expires"] = last.text("expires")
    if not all(each.comes_only_by_triggers for each in everyone):
        keys["recall"] = ""
    own = everyone[0]
    for other in everyone:
        for key, value in other.values.items():
            if key not in (*own.values, *keys, *_OF_ONE_NOTE) and isinstance(value, str | list):
                keys[key] = value
    return {key: value for key, value in keys.items() if frontmatter.as_list(value) != own.items(key)}


def correction(store: Store, note: Note, others: list[Note], given: Correction) -> Correction:
    """Return the change by which a note takes in others. What the user has `given` comes first."""
    for other in others:
        if other.path == note.path:
            raise AccError(f"{note.path} cannot absorb itself.", "Nothing was changed.")
        other.document.refuse_if_unreadable(other.path)
        protection.refuse_to_weaken(store, store, {other.path: note.path})
    everyone = [note, *others]
    for each in filter(guard.is_retired, everyone):
        raise AccError(
            f"{each.path} is expired, superseded or archived.", "Renew or forget it. Nothing was changed."
        )
    body = (
        _with_every_sentence(store, note, others)
        if given.text is None
        else _with_links(given.text, note, everyone)
    )
    return Correction(body, given.description, _keys(everyone) | _repos(store, note, others) | given.keys)


def carry_sources(store: Store, note: Note, others: list[Note]) -> None:
    """Record where the others' text was learned, so that what is withheld stays withheld in its new place."""
    known = sources.load(store.root)
    for other in others:
        labels = known["learned_in"].get(other.path)
        if labels and other.path not in known["allowed"]:
            sources.change(store.root, partial(sources.add, path=note.path, labels=labels))
            sources.change(store.root, lambda record: record["allowed"].pop(note.path, None))


def retire(store: Store, outlines: Outlines, note: Note, others: list[Note]) -> None:
    """Point the links to the absorbed notes at the merged one, and remove them."""
    gone = {other.path for other in others}
    for other in others:
        with locks.writing(store.root):
            linking = [
                path for path in {*outlines.linking_to(other.path), note.path} - gone if store.has(path)
            ]
            moving.relink(store, linking, other, note)
        write.forget(store, other.path, outlines.by_path)
