"""The user's decision on text that is held for where it may have come from."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass

from acc_hooks.base import encoding, files, locks, paths, text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import index, markdown
from acc_hooks.notes.note import Note
from acc_hooks.stores import origins
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.personal import domains, transfer, write
from acc_hooks.sync import api as sync_api
from acc_hooks.sync.origin import filing, judge
from acc_hooks.sync.repo import Repo

_STEM_CHARS = 48


@dataclass
class Held:
    store: Store
    path: str
    committed: bytes | None

    @property
    def file(self) -> str:
        return self.store.file(self.path)

    @property
    def lines(self) -> list[str]:
        """Those that are new since the last commit."""
        source = encoding.readable(files.read_bytes(self.file) or b"")
        return origins.added_lines(source, encoding.readable(self.committed or b"")) or [self.path]

    @property
    def doubtful_lines(self) -> list[str]:
        """Other sessions' lines may stand beside them."""
        record = origins.load(self.store.root)
        found = [
            line for line in self.lines if origins.origin_of(record, self.path, line) not in origins.FREE
        ]
        if index.has_index_name(self.path):
            return found
        return found or self.lines


def held(place: ProjectStores) -> list[Held]:
    """Notes come before indexes."""
    found = []
    for store in filter(lambda store: store.exists, place.synced):
        problems = sync_api.preview(store.root, place.settings).problems
        names = [
            problem["path"] for problem in problems if problem["code"] in (judge.HELD, judge.ABOUT_THE_USER)
        ]
        if not names:
            continue
        repo = Repo(store.root, place.settings)
        for name in sorted(set(names), key=index.has_index_name):
            path = repo.prefix + name
            found.append(Held(store.for_user(), name, repo.read(path, repo.tree(repo.head()).get(path))))
    return found


def named(waiting: list[Held], name: str) -> Held:
    found = [item for item in waiting if paths.relative(paths.absolute(name), item.file) == ""]
    for item in waiting if not found else []:
        stem, _ = posixpath.splitext(posixpath.basename(item.path))
        if name in (item.path, posixpath.basename(item.path), stem):
            found.append(item)
    if len(found) != 1:
        problem = f"Several held files go by {name}." if found else f"No held file goes by {name}."
        raise AccError(problem, "`acc release` lists them, with their paths.")
    return found[0]


def _own_index_lines(item: Held) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    layout = StoreIndexes(item.store)
    for source, entry, _, _ in layout.listed.get(item.path, []):
        lines = text.to_lines(layout.indexes[source])
        own = [lines[number] for number in index.with_nested_lines(entry, lines)]
        found.setdefault(source, []).extend(origins.own_lines("\n".join(own)))
    return found


def let_through(item: Held) -> None:
    """With its index lines."""
    by_file = {**_own_index_lines(item), item.path: item.lines}
    with origins.opened(item.store.root) as record:
        for path, lines in by_file.items():
            origins.note_write(record, path, lines, origins.RELEASED, is_index=False)


def _note_of_new_lines(item: Held) -> tuple[str, bytes]:
    """A name and a content. The rest of the note, and its name, are not the other store's."""
    draft = write.Draft("\n".join(item.lines))
    stem = markdown.slug(write.first_sentence(draft.body), _STEM_CHARS) or "note"
    return f"{stem}.md", draft.source(stem).encode("utf-8", "replace")


def _home_of_attachment(item: Held, target: Store) -> domains.Home | None:
    """Where the link of a note that has moved ahead of it leads."""
    for path in target.note_paths():
        if f"]({item.path})" in target.text(path):
            folder = posixpath.dirname(index.resolve(path, item.path))
            return domains.Home("Memory", f"{folder}/".lstrip("/"), index.ROOT)
    return None


def move(item: Held, target: Store) -> str:
    """Returns the file that now has the text. A note that was edited is left here as it was committed."""
    target = target.for_user(origins.RELEASED)
    source = item.store.text(item.path)
    root = StoreIndexes(target).root
    if index.is_index(item.path, source):
        doubtful = set(item.doubtful_lines)
        lines = [line for line in text.to_lines(source) if line.strip() in doubtful]
        filing.move_lines(item.store, item.path, lines, target)
        earlier = encoding.editable(item.committed or b"")
        reworded = index.targets(text.from_lines(lines)) & index.targets(earlier)
        with locks.writing(item.store.root):
            item.store.edit(item.path, lambda current: index.reinstated(current, earlier, reworded))
        return target.file(root)
    home = domains.like(StoreIndexes(target), StoreIndexes(item.store), Note(item.path, source))
    if not item.store.holds_note(item.path):
        home = _home_of_attachment(item, target) or home
    if item.committed is None:
        path = transfer.move_note(item.store, item.path, target, home)
    else:
        with locks.writing(target.root):
            data = files.read_bytes(item.file) or b""
            name, content = posixpath.basename(item.path), data
            if target.may_be_shared and item.store.holds_note(item.path):
                name, content = _note_of_new_lines(item)
            path = transfer.copy_in(target, home.folder, name, content)
            transfer.list_in(target, home, path, [])
        with locks.writing(item.store.root):
            if files.read_bytes(item.file) == data:
                files.write(item.file, item.committed)
    with origins.opened(item.store.root) as record:
        record["files"].pop(item.path, None)
    return target.file(path)
