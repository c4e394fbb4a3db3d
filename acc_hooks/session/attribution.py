"""Tell the sync where a session works, and which lines it has written. Without a claim, none of this runs."""

from __future__ import annotations

import itertools
import os
import re
import time

from acc_hooks.base import claims, files, paths
from acc_hooks.base.checkout import Checkout
from acc_hooks.stores import origins
from acc_hooks.sync.origin import presence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.hints import Origins
    from acc_hooks.hosts.events import Call, Event
    from acc_hooks.stores.base import Store
    from acc_hooks.stores.locate import ProjectStores

_MOST_FOLDERS = 64
_MOST_WORDS = 200
_MOST_OUTPUT_CHARS = 100_000
_TURN_SECONDS = 600  # between writing a note and listing it
_RACE_SECONDS = 60  # a younger doubt came from a sync that ran between the write and its hook


def _foreign_roots(event: Event, place: ProjectStores) -> list[str]:
    """The synced stores that must not get what this session knows."""
    seen = set(presence.session_record(event.session)["stores"])
    return [root for root in place.synced_roots if seen - {claims.accepted_by(place.settings, root)}]


def _claimants_of(place: ProjectStores, touched: list[str]) -> list[str]:
    """A claimed project may lie under the session's own folder, so every path counts."""
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in touched]
    found = []
    for folder in list(dict.fromkeys(folders))[:_MOST_FOLDERS]:
        holders = [store for store in place.synced if paths.relative(folder, store.root) is not None]
        if not holders and folder != place.folder:
            found.append(claims.claimant(place.settings, Checkout(folder)))
        found += [store.name for store in holders if not store.applies_here]
    return found


def looked_into(call: Call, place: ProjectStores) -> list[str]:
    """What a call has shown beside the files that it names: folders, the hits of a search, and stores by name."""

    def absolute(name: str) -> str:
        return os.path.normpath(os.path.join(call.folder, os.path.expanduser(name.replace("$HOME", "~"))))

    words = re.findall(r"[^\s\0'\"=;|&()<>]+", call.command)[:_MOST_WORDS]
    found = list(filter(os.path.isdir, map(absolute, words)))
    hits = re.findall(r"(?m)^[^\s\0:]*/[^\s\0:]+", call.output[:_MOST_OUTPUT_CHARS]) if not call.reads else []
    found += filter(os.path.isfile, map(absolute, list(dict.fromkeys(hits))[:_MOST_WORDS]))
    asked_for = [name for option, name in itertools.pairwise(words) if option == "--store"]
    asked_for += _texts(call.input, "store")
    return found + [store.root for store in place.synced if store.name in asked_for]


def identify(event: Event, place: ProjectStores, touched: list[str] | None = None) -> None:
    """Work out the origin of what the session writes. `touched` are files that it has looked at."""
    claimants = [place.claimant, place.origin, *_claimants_of(place, touched or [])]
    if event.launch_folder != event.folder:
        claimants.append(claims.claimant(place.settings, Checkout(event.launch_folder)))
    presence.note_claims(event.session, claimants, place.root)
    place.write_as(presence.origin_of(event.session, place.claimant))


def arrive(event: Event, place: ProjectStores, touched: list[str] | None = None) -> None:
    """Before the session can write anything more."""
    identify(event, place, touched)
    for root in _foreign_roots(event, place):
        presence.arrive(root, event.session)


def leave(event: Event, place: ProjectStores) -> None:
    from acc_hooks.sync import state

    for root in _foreign_roots(event, place):
        known = state.load(root)
        is_unchanged = known["snapshot"] == state.snapshot(root, state.files_fingerprint(root))
        presence.leave(root, event.session, is_all_seen=is_unchanged and not known["failures"])


def _texts(value: object, key: str) -> list[str]:
    """The values of a key in a tool's input, at any depth."""
    if isinstance(value, list):
        return [found for item in value for found in _texts(item, key)]
    if not isinstance(value, dict):
        return []
    own = value.get(key)
    return [own] if isinstance(own, str) else _texts(list(value.values()), key)


def _lines_by(call: Call, source: str, *, is_index: bool) -> tuple[list[str], list[str]]:
    """The lines of a file that a call has surely written, and those that it has written a part of."""
    replaced = "\n".join(_texts(call.input, "old_string"))
    inserted = "\n".join(_texts(call.input, "new_string"))
    whole = "" if is_index else "\n".join(_texts(call.input, "content"))
    said = set(origins.own_lines(f"{inserted}\n{whole}"))
    lines = origins.added_lines(source, replaced)
    exact = [line for line in lines if line in said or line in call.script]
    if whole and source.startswith("---"):  # the host rewrites the frontmatter
        head, _, _ = source.partition("\n---")
        exact += origins.own_lines(head)
    partly = []
    for fragment in origins.added_lines(inserted, replaced, source):
        partly += [line for line in lines if fragment in line]
    return exact, partly


def _is_settled_otherwise(record: Origins, path: str, line: str) -> bool:
    known = origins.known_here(record, path, line)
    if known is None or known[0] == origins.UNCLAIMED:
        return False
    origin, noted_at = known
    if origin != origins.IN_DOUBT and path in record["moved"] and path not in record["files"]:
        return False  # the claim was on an earlier note of the same name
    is_from_a_race = origin == origins.IN_DOUBT and time.time() - noted_at < _RACE_SECONDS
    return not is_from_a_race or path in record["files"]


def _entries_of_free_notes(call: Call, record: Origins, store: Store, path: str) -> list[str]:
    """A whole index holds other sessions' lines too. Those for the new notes of unclaimed ones are safe."""
    from acc_hooks.notes import index

    found = []
    for line in origins.own_lines("\n".join(_texts(call.input, "content"))):
        notes = [index.resolve(path, link.target) for link in index.links_in(line)]
        if notes and all(_is_new_and_free(record, store, note) for note in notes):
            found.append(line)
    return found


def _is_new_and_free(record: Origins, store: Store, path: str) -> bool:
    moved = record["moved"].get(path)
    if moved and moved["root"] == store.root and not os.path.lexists(store.file(path)):
        path = moved["path"]
    if time.time() - files.mtime(store.file(path)) > _TURN_SECONDS or path in record["files"]:
        return False
    lines = origins.own_lines(store.text(path))
    return bool(lines) and all(origins.origin_of(record, path, line) in origins.FREE for line in lines)


def note_write(call: Call, place: ProjectStores, file: str) -> None:
    """`file` is in a synced store."""
    from acc_hooks.notes import index

    store = next(store for store in place.synced if paths.relative(file, store.root) is not None)
    path = paths.relative(os.path.realpath(file), store.root) or ""
    source = files.read_text(store.file(path))
    is_index = index.has_index_name(path) and index.is_index(path, source)
    exact, partly = _lines_by(call, source, is_index=is_index)
    with origins.opened(store.root) as record:
        if not store.writer:
            if len(partly) > 1:  # some of them may be another session's
                partly = []
            if is_index:
                exact += _entries_of_free_notes(call, record, store, path)
            lines = [line for line in exact + partly if not _is_settled_otherwise(record, path, line)]
            origins.set_origin(record, path, lines, origins.UNCLAIMED)
        else:
            origins.note_write(record, path, exact, store.writer, is_index=is_index)
            origins.note_write(
                record, path, partly, origins.IN_DOUBT if is_index else store.writer, is_index=is_index
            )
