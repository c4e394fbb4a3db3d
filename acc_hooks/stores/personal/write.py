"""Write and remove single notes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from acc_hooks.base import files, limits, locks, paths, text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import frontmatter, globs, index, markdown, secrets, similar
from acc_hooks.notes.note import Note, utc
from acc_hooks.stores.base import Store
from acc_hooks.stores.check_notes import layout_of
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.personal import domains

_SENTENCE_END = r"(?<=[.!?])\s|(?<=。)|\n\s*\n"
_DESCRIPTION_CHARS = 150
_STEM_CHARS = 48
_QUOTE_CHARS = 200


@dataclass
class Draft:
    body: str
    name: str = ""
    description: str = ""
    type: str = "project"
    domain: str = ""
    paths: Sequence[str] = ()
    keywords: Sequence[str] = ()

    def source(self, name: str) -> str:
        prose = self.body.strip().lstrip("#-* ")
        first_sentence, *_ = re.split(_SENTENCE_END, prose, maxsplit=1)
        return frontmatter.compose(
            {
                "name": name,
                "description": self.description or text.one_line(first_sentence, _DESCRIPTION_CHARS),
            },
            {
                "node_type": "memory",
                "type": self.type,
                "paths": list(self.paths),
                "keywords": list(self.keywords),
                "modified": utc("%Y-%m-%dT%H:%M:%S.000Z"),
            },
            text.printable(self.body),
        )


def _refuse_unfit(draft: Draft) -> None:
    if not draft.body.strip():
        raise AccError("The note is empty.", "Give its text as an argument, or on standard input.")
    secrets.refuse(
        "\n".join([draft.body, draft.name, draft.description, draft.domain, *draft.keywords, *draft.paths])
    )
    source = draft.source("draft")
    if len(source.encode()) > limits.NOTE_BYTES - limits.KIB or frontmatter.Document(source).problem:
        raise AccError(
            "The note is over the limit of 1 MiB, or 16 KiB of frontmatter.", "Nothing was written."
        )
    if ".." in draft.name or "/" in draft.name:
        raise AccError(f"{draft.name!r} cannot name a note.", "Use `--domain` to put it in a folder.")
    for glob in draft.paths:
        if not globs.to_regex(glob):
            raise AccError(f"`{glob}` cannot be used as a glob.", "Nothing was written.")


def _home(place: ProjectStores, layout: StoreIndexes, domain: str) -> domains.Home:
    if not domain:
        return domains.Home("Memory", "", layout.root)
    own = domains.home_for_project(layout, place.checkout.identities(), place.checkout.name)
    is_own = place.checkout.git_dir and markdown.slug(domain) == markdown.slug(own.name)
    if is_own:
        return own
    return domains.home_named(layout, domain)


def remember(place: ProjectStores, draft: Draft, *, force: bool = False) -> tuple[str, str]:
    """Write a note and its index line. Returns their files' paths in the store."""
    _refuse_unfit(draft)
    store = place.need_personal()
    with locks.writing(store.root):
        layout = StoreIndexes(store)
        home = _home(place, layout, draft.domain)
        unnamed = Note("", draft.source("draft"))
        stem = markdown.slug(draft.name) or markdown.slug(unnamed.description, _STEM_CHARS) or "note"
        if not force:
            _refuse_repeat(layout, unnamed, f"{home.folder}{stem}.md", named=bool(draft.name))
        if index.has_index_name(f"{stem}.md"):
            stem = f"note-{stem}-fact"
        taken = {path.lower() for path in layout.paths}
        for name in text.numbered(stem):
            note = Note(f"{home.folder}{name}.md", draft.source(name))
            if note.path.lower() in taken:
                continue
            if files.create(paths.inside(store.root, note.path), note.source):
                break
        line = index.line_for(note.title, index.relative(home.index, note.path), note.description)
        domains.add_lines(layout, home, [line])
    return note.path, home.index


def _refuse_repeat(layout: StoreIndexes, new: Note, path: str, *, named: bool) -> None:
    store = layout.store
    repos = layout.repos_of(path)
    visible = (note for note in store.notes().values() if layout.repos_of(note.path) in ([], repos))
    hint = "Edit that note, or add `--force` to write another. Nothing was written."
    twin = similar.nearest(new, visible)
    if twin:
        said = text.one_line(secrets.redacted(twin.body or twin.description), _QUOTE_CHARS)
        raise AccError(
            f'{paths.tilde(store.file(twin.path))} says nearly the same, or the opposite: "{said}"', hint
        )
    if named and path in layout.paths:
        raise AccError(f"{paths.tilde(store.file(path))} exists.", hint)


def forget(store: Store, path: str) -> list[str]:
    """Remove a note and its index lines. Returns the indexes that changed."""
    with locks.writing(store.root):
        listings = layout_of(store, store.notes()).listed.get(path, [])
        # Lines go first, so that no reader follows one to a missing file.
        for source, _, link, _ in listings:
            store.edit(source, partial(index.without, unwanted={link.target}))
        files.remove(store.file(path))
    return sorted({listing.source for listing in listings})
