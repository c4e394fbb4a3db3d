"""Complete the record of where a store's changes were learned, with what no hook has seen."""

import os
import posixpath
import time
from collections.abc import Iterator
from typing import NamedTuple

from acc_hooks.base import clock, text
from acc_hooks.claims import sessions, sources, transcripts
from acc_hooks.claims.destinations import Destinations
from acc_hooks.claims.project import of_label
from acc_hooks.claims.sources import Sources
from acc_hooks.git.checkout import Checkout
from acc_hooks.notes.frontmatter import Document
from acc_hooks.sync.remote import last_pushed
from acc_hooks.sync.repo import Repo, differing
from acc_hooks.sync.sources import format_2
from acc_hooks.system import files
from acc_hooks.user import copies

_TRANSCRIPT_LAG_SECONDS = 120
_TELLING_CHARS = 8  # a shorter part of a line could be there by chance


class Version(NamedTuple):
    """A file's new text, and the one that it replaces. `earlier` is None for a new file."""

    text: str
    earlier: str | None

    @property
    def added_lines(self) -> list[str]:
        known = set(map(str.strip, text.to_lines(self.earlier or "")))
        lines = map(str.strip, text.to_lines(Document(self.text).body))
        return [line for line in lines if line not in known and any(map(str.isalnum, line))]


def labels_of_session(destinations: Destinations, session: str, folders: list[str]) -> list[str]:
    """List a session's projects, by what the hooks saw and by the `folders` that its transcript names."""
    labels = sessions.read(session)["projects"]
    is_known = sessions.is_known(session)
    for folder in folders:
        project = destinations.project_at(Checkout(folder))
        if project is None:
            is_known = True
        elif os.path.isdir(folder) or project.remotes or destinations.claimants(project):
            is_known = True
            labels.append(project.label)
    if not is_known:  # as when its checkout is gone, and the remotes with it
        return [sources.UNKNOWN]
    return destinations.significant(list(dict.fromkeys(labels)))


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)


def _has_written(said: str, version: Version) -> bool:
    """Whether the text of a tool call is among a file's changes. A call that was refused has left none."""
    added = version.added_lines
    if any(line in said for line in added):
        return True
    parts = [part for part in map(str.strip, text.to_lines(said)) if len(part) >= _TELLING_CHARS]
    new_parts = [part for part in parts if part not in (version.earlier or "")]
    return any(part in line for part in new_parts for line in added)


def _from_transcripts(
    repo: Repo, destinations: Destinations, versions: dict[str, Version], since: float
) -> Iterator[tuple[str, list[str]]]:
    """Each file that a tool call has named and written to, with the projects of that call's session."""
    store_name = os.path.basename(repo.root)
    for transcript in transcripts.changed_since(since - _TRANSCRIPT_LAG_SECONDS):
        written = set()
        for tool_input in transcripts.tool_inputs(transcript, store_name):
            named = str(tool_input.get("file_path") or tool_input.get("command") or "")
            said = "\n".join(_strings_in(tool_input))
            for path, version in versions.items():
                if store_name in named and posixpath.basename(path) in named and _has_written(said, version):
                    written.add(path)
        if written:
            session = os.path.basename(transcript).removesuffix(".jsonl")
            labels = labels_of_session(destinations, session, transcripts.working_folders(transcript))
            yield from ((path, labels) for path in written)


def _unpushed(repo: Repo, versions: dict[str, Version]) -> dict[str, Version]:
    """The uncommitted `versions`, and those in unpushed commits."""
    pushed = repo.tree(last_pushed(repo))
    head = repo.tree(repo.head())
    found = {}
    for name in {*versions, *(repo.in_store(path) for path in differing(pushed, head) if path in head)}:
        path = repo.prefix + name
        earlier = repo.read_text(path, pushed[path]) if path in pushed else None
        found[name] = Version(files.read_text(repo.worktree_path(path)), earlier)
    return found


def _follow_vanished(repo: Repo, destinations: Destinations, record: Sources, new_files: list[str]) -> None:
    """A held file that is gone may have been renamed by hand, to any of the new ones."""
    for path, labels in list(record["learned_in"].items()):
        if os.path.lexists(os.path.join(repo.root, path)):
            continue
        is_free = all(destinations.accepts(repo.root, of_label(label)) for label in labels)
        if not is_free and path not in record["allowed"]:
            for new in set(new_files) - record["learned_in"].keys():
                sources.add(record, new, labels)
        sources.forget(record, path)


def gather(repo: Repo, destinations: Destinations, versions: dict[str, Version]) -> Sources:
    """Bring the record up to date, and return it. `versions` are the uncommitted changes, by path in the store."""
    known = sources.load(repo.root)
    began = time.time()
    found: list[tuple[str, list[str]]] = []
    if versions:
        stored = [at for at in (known["looked_at"], known["began_at"]) if not clock.is_future(at)]
        since = next(filter(None, stored), 0.0 if known["began_at"] else began)
        found += _from_transcripts(repo, destinations, versions, since)
    if format_2.is_there(repo.root):
        held = format_2.held(repo.root, _unpushed(repo, versions), destinations.taken_by(repo.root))
        found += [(path, [sources.UNKNOWN]) for path in held]
    is_writable = files.can_write_in(os.path.dirname(sources.file_of(repo.root)))

    def edit(record: Sources) -> None:
        if record["is_in_doubt"] or not is_writable:
            found.extend((path, [sources.UNKNOWN]) for path in _unpushed(repo, versions))
            record["is_in_doubt"] = False
        _follow_vanished(
            repo, destinations, record, [path for path in versions if versions[path].earlier is None]
        )
        for path, labels in found:
            sources.add(record, path, labels)
        if versions:
            record["looked_at"] = began
        for path in list(record["formerly"]):
            if not copies.of(os.path.join(repo.root, path)):
                del record["formerly"][path]

    record = sources.change(repo.root, edit)
    if record["is_in_doubt"]:  # it could not be saved
        edit(record)
    else:
        format_2.retire(repo.root)
    return record


def forget_pushed(repo: Repo, pushed: str) -> None:
    """Drop the sources of files that are as the remote has them."""
    known = sources.load(repo.root)
    if not known["learned_in"] and not known["allowed"]:
        return
    tree = repo.tree(pushed)

    def edit(record: Sources) -> None:
        recorded = [repo.prefix + name for name in {*record["learned_in"], *record["allowed"]}]
        sent = repo.contents({path: tree[path] for path in recorded if path in tree})
        for path, data in sent.items():
            if repo.read_live(path) == data:
                sources.forget(record, repo.in_store(path))

    sources.change(repo.root, edit)
