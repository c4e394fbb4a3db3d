"""The user's decision on files that are held for where their text was learned."""

import hashlib
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from acc_hooks import secrets
from acc_hooks.base import encoding, text
from acc_hooks.base.errors import AccError
from acc_hooks.claims import sources
from acc_hooks.claims.destinations import UNDECIDED
from acc_hooks.claims.project import of_label
from acc_hooks.claims.setup_file import PERSONAL
from acc_hooks.claims.sources import Sources
from acc_hooks.notes import frontmatter, markdown
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import LEARNED_IN, Note, labelled
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import domains, moving, write
from acc_hooks.sync import api as sync_api
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.outgoing import checks
from acc_hooks.system import files, locks, paths
from acc_hooks.user import user_files

_STEM_CHARS = 48
_NOT_SHOWN = "-"  # in place of a digest


@dataclass
class Withheld:
    """A file that waits for the user's word.

    `data` is what the file held when it was looked at, and `reasons` are those that the user can waive.
    """

    store: Store
    path: str
    data: bytes
    committed: bytes | None
    reasons: tuple[str, ...]

    @property
    def file(self) -> str:
        return self.store.file(self.path)

    def goes_by(self, name: str) -> bool:
        file_name = posixpath.basename(self.path)
        stem, _ = posixpath.splitext(file_name)
        return name in (self.path, file_name, stem) or paths.relative(paths.absolute(name), self.file) == ""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def is_index(self) -> bool:
        return index.has_index_name(self.path) and index.is_index(self.path, encoding.to_text(self.data))

    @property
    def lines(self) -> list[str]:
        """All that is new since the last commit, and so all that a release lets go."""
        if encoding.is_binary(self.data):
            return [f"({len(self.data):,} bytes that are not text)"]
        known = set(text.to_lines(encoding.to_text(self.committed or b"")))
        new = [
            line for line in text.to_lines(encoding.to_text(self.data)) if line.strip() and line not in known
        ]
        if not self.is_index:
            return new
        return [line for line in new if not self._lists_a_new_note(line, known)]

    def _lists_a_new_note(self, line: str, known: set[str]) -> bool:
        """Tell whether an index line is that of a new note. Such a line goes wherever its note does."""
        links = index.links_in(line)
        is_there = links and files.stamp(self.store.file(index.resolve(self.path, links[0].target)))
        return bool(is_there) and links[0].target not in index.targets("\n".join(known))


def withheld(place: ProjectStores) -> list[Withheld]:
    """Notes come before indexes."""
    found = []
    for store in place.synced:
        try:
            planned = sync_api.planned_changes(store.root, place.settings)
        except Stopped:
            continue  # `acc status` says what is wrong with that store
        repo = planned.repo
        for path in sorted(planned.withheld, key=lambda path: (checks.notes_first(path), path)):
            reasons = planned.withheld[path].to_waive
            committed = repo.read(path, planned.status.in_store[path])
            if reasons and not planned.withheld[path].follows_notes:
                found.append(
                    Withheld(store, repo.in_store(path), repo.read_live(path) or b"", committed, reasons)
                )
    return found


def named(waiting: list[Withheld], name: str) -> Withheld:
    found = [item for item in waiting if name == item.path] or [
        item for item in waiting if item.goes_by(name)
    ]
    if len(found) != 1:
        problem = f"Several withheld files go by {name}." if found else f"There is no {name} to release."
        raise AccError(
            problem, "`acc release` lists what waits for your word, and `acc status` all that is withheld."
        )
    return found[0]


def listing(items: list[Withheld]) -> list[str]:
    lines = []
    for item in items:
        lines.append(paths.tilde(item.file))
        lines += [f"  + {line}" for line in text.to_lines(secrets.redacted(text.from_lines(item.lines)))]
    return lines


def note_shown(shown: list[Withheld], but_not: Sequence[Withheld] = ()) -> None:
    """The user has seen these as they are now. There was no room for those in `but_not`."""
    digests = [(item, item.digest) for item in shown] + [(item, _NOT_SHOWN) for item in but_not]

    def edit(store: Store, record: Sources) -> None:
        record["shown"].update({item.path: digest for item, digest in digests if item.store is store})

    for store in {item.store for item, _ in digests}:
        sources.change(store.root, partial(edit, store))


def unseen(chosen: list[Withheld], *, is_everything: bool) -> list[Withheld]:
    """Those that have changed since they were shown. `--all` after a listing does not reach what came later."""
    shown = {item.store.root: sources.load(item.store.root)["shown"] for item in chosen}
    was_listed = is_everything and any(shown.values())
    found = []
    for item in chosen:
        digest = shown[item.store.root].get(item.path)
        if digest != item.digest and (digest or was_listed):
            found.append(item)
    return found


def let_through(item: Withheld) -> None:
    """Let a file sync. A new note is labelled, so that no machine takes it for a sign that its whole project may."""
    known = sources.load(item.store.root)["learned_in"].get(item.path, [])
    labels = [label for label in known if label != sources.UNKNOWN]
    if (
        item.committed is None
        and item.store.is_loaded_by_host
        and item.store.holds_note(item.path)
        and not item.is_index
    ):
        with locks.writing(item.store.root):
            item.store.edit(item.path, partial(labelled, labels=labels))

    def edit(record: Sources) -> None:
        sources.allow(record, item.path, item.reasons)
        record["shown"].pop(item.path, None)

    sources.change(item.store.root, edit)


def drop_other_labels(place: ProjectStores, target: Store, path: str) -> None:
    """Take other projects' names out of a note that has moved to a store which others read."""
    labels = Note(path, target.text(path)).learned_in
    kept = [label for label in labels if target.name in place.destinations.claimants(of_label(label))]
    if target.may_be_shared and kept != labels:
        sources.change(target.root, lambda record: sources.add(record, path, labels))
        with locks.writing(target.root):
            target.edit(path, lambda source: frontmatter.with_field(source, LEARNED_IN, kept or None))


def allow(place: ProjectStores, target: Store, path: str) -> None:
    """Record that the user has put a file in a store, wherever it was learned."""
    every_reason = [*place.destinations.claims, PERSONAL, UNDECIDED, sources.UNKNOWN, sources.ABOUT_THE_USER]
    sources.change(target.root, lambda record: sources.allow(record, path, every_reason))


def _home_in(target: Store, item: Withheld) -> domains.Home:
    layout = StoreIndexes(target)
    note = Note(item.path, encoding.to_text(item.data))
    if not item.store.holds_note(item.path):
        for path in target.note_paths():  # an attachment goes where the link of a note that went ahead leads
            if f"]({item.path})" in target.text(path):
                folder = posixpath.dirname(index.resolve(path, item.path))
                return domains.Home("Memory", f"{folder}/".lstrip("/"), layout.root)
    labels = note.learned_in or sources.load(item.store.root)["learned_in"].get(item.path, [])
    if labels and labels[0] != sources.UNKNOWN and "/" not in item.path:
        return domains.home_for_note(layout, note, of_label(labels[0]))
    return domains.like(layout, StoreIndexes(item.store), note)


def _move_new_lines(item: Withheld, target: Store) -> str:
    """Make a note of a file's new lines. The rest of the file, and its name, are not the other store's."""
    new = item.lines
    if not item.is_index:
        head = set(frontmatter.Document(encoding.to_text(item.data)).head)
        new = [line for line in new if line not in head or line.startswith("description:")]
    draft = write.Draft("\n".join(new) or "\n".join(item.lines))
    stem = markdown.slug(write.first_sentence(draft.body), _STEM_CHARS) or "note"
    home = _home_in(target, item)
    protection.refuse_to_weaken(item.store, target, {item.path: f"{home.folder}{stem}.md"})
    with locks.writing(target.root):
        path = moving.copy_in(
            target, home.folder, f"{stem}.md", draft.source(stem).encode("utf-8", "replace")
        )
        moving.list_in(target, home, path, [])
    earlier = encoding.to_text(item.committed or b"")

    def without_them(current: str) -> str:
        if not item.is_index:
            return earlier if current == encoding.to_text(item.data) else current
        kept = text.from_lines([line for line in text.to_lines(current) if line not in item.lines])
        return index.reinstated(kept, earlier, index.targets(text.from_lines(item.lines)))

    with locks.writing(item.store.root):
        item.store.edit(item.path, without_them)
    sources.change(item.store.root, lambda record: sources.forget(record, item.path))
    return path


def move(place: ProjectStores, item: Withheld, target: Store) -> str:
    """Move withheld text, and return the file that has it now. An edited file is left here as it was committed."""
    if item.committed is None and not item.is_index:
        path = moving.move_note(item.store, item.path, target, _home_in(target, item))
    elif item.store.holds_note(item.path):
        path = _move_new_lines(item, target)
    else:
        with locks.writing(target.root):
            path = moving.copy_in(
                target, _home_in(target, item).folder, posixpath.basename(item.path), item.data
            )
        user_files.replace(item.file, item.committed or b"")
    drop_other_labels(place, target, path)
    allow(place, target, path)
    return target.file(path)
