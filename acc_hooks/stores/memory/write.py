"""Write and remove single notes."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from acc_hooks import secrets
from acc_hooks.base import limits, text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import frontmatter, globs, guard, markdown, similar
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import LEARNED_IN, MODIFIED_LAYOUT, Note, utc
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.note_rules import layout_of
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import domains, moving
from acc_hooks.system import locks, paths
from acc_hooks.user import user_files

_SENTENCE_END = r"(?<=[.!?])\s|(?<=。)|\n\s*\n"
_DESCRIPTION_CHARS = 150
_STEM_CHARS = 48
_QUOTE_CHARS = 200


# Gives some of a store's notes, among which is any that nearly repeats a note.
Alike = Callable[[Store, Note], Iterable[Note]]


def first_sentence(body: str) -> str:
    """What stands in for a description."""
    prose = body.strip().lstrip("#-* ")
    sentence, *_ = re.split(_SENTENCE_END, prose, maxsplit=1)
    return text.one_line(sentence, _DESCRIPTION_CHARS)


@dataclass
class Draft:
    body: str
    name: str = ""
    description: str = ""
    type: str = "project"
    domain: str = ""
    paths: Sequence[str] = ()
    keywords: Sequence[str] = ()
    cues: Sequence[str] = ()
    commands: Sequence[str] = ()
    repos: Sequence[str] = ()
    recall: str = ""
    guard: str = ""
    expires: str = ""
    supersedes: Sequence[str] = ()
    learned_in: Sequence[str] = ()

    def source(self, name: str) -> str:
        return frontmatter.compose(
            {"name": name, "description": self.description or first_sentence(self.body)},
            {
                "node_type": "memory",
                "type": self.type,
                "cues": list(self.cues),
                "paths": list(self.paths),
                "keywords": list(self.keywords),
                "commands": list(self.commands),
                "supersedes": list(self.supersedes),
                "repos": list(self.repos),
                "guard": self.guard,
                "recall": self.recall,
                "expires": self.expires,
                LEARNED_IN: list(self.learned_in),
                "modified": utc(MODIFIED_LAYOUT),
            },
            text.printable(self.body),
        )


def refuse_unusable(source: str, path_globs: Iterable[str]) -> None:
    if (
        len(source.encode("utf-8", "replace")) > limits.NOTE_BYTES - limits.KIB
        or frontmatter.Document(source).problem
    ):
        raise AccError(
            "The note is over the limit of 1 MiB, or 16 KiB of frontmatter.", "Nothing was written."
        )
    for glob in path_globs:
        if not globs.to_regex(glob.removeprefix("!")):
            raise AccError(f"`{glob}` cannot be used as a glob.", "Nothing was written.")


def refuse_idle_guard(note: Note) -> None:
    for fault in guard.faults(note):
        raise AccError(f"{fault} It would never hold the calls that you mean.", "Nothing was written.")


def refuse_unreadable_date(note: Note) -> None:
    if note.text("expires") and not note.expires_at:
        raise AccError(
            f"`expires: {note.text('expires')}` is no date.", "Give it as YYYY-MM-DD. Nothing was written."
        )


def _refuse_unfit(draft: Draft) -> None:
    if not draft.body.strip():
        raise AccError("The note is empty.", "Give its text as an argument, or on standard input.")
    listed = [*draft.keywords, *draft.paths, *draft.cues, *draft.commands, *draft.repos]
    secrets.refuse("\n".join([draft.body, draft.name, draft.description, draft.domain, *listed]))
    refuse_unusable(draft.source("draft"), draft.paths)
    refuse_idle_guard(Note("", draft.source("draft")))
    refuse_unreadable_date(Note("", draft.source("draft")))
    if ".." in draft.name or "/" in draft.name:
        raise AccError(f"{draft.name!r} cannot name a note.", "Use `--domain` to put it in a folder.")


def home_for(place: ProjectStores, layout: StoreIndexes, domain: str) -> domains.Home:
    if not domain:
        return domains.root_of(layout)
    secrets.refuse(domain)
    own = domains.home_for_project(layout, place.checkout.identities(), place.checkout.name)
    is_own = place.project and markdown.slug(domain) == markdown.slug(own.name)
    if is_own:
        return own
    return domains.home_named(layout, domain)


def _every_note(store: Store, _: Note) -> Iterable[Note]:
    return store.notes().values()


def remember(
    place: ProjectStores, draft: Draft, *, by_agent: bool, force: bool = False, alike: Alike = _every_note
) -> tuple[str, str]:
    """Write a note and its index line. Returns their files' paths in the store.

    A person chooses the domain. An agent's fact about a project is filed under that project.
    """
    _refuse_unfit(draft)
    store = place.need_target()
    draft.learned_in = place.labels_for(store, place.learned_in)
    with locks.writing(store.root):
        layout = StoreIndexes(store)
        home = home_for(place, layout, draft.domain)
        unnamed = Note("", draft.source("draft"))
        for old in filter(None, (layout.names.linked(name, home.index) for name in unnamed.supersedes)):
            place.refuse_to_weaken_guard(Note(old, store.text(old)), unnamed)
        if by_agent and not draft.domain:
            home = domains.home_for_note(layout, unnamed, place.lesson_project)
        stem = markdown.slug(draft.name) or markdown.slug(unnamed.description, _STEM_CHARS) or "note"
        if not force:
            if draft.name:
                _refuse_taken_name(layout, f"{home.folder}{stem}.md")
            _refuse_repeat(layout, unnamed, f"{home.folder}{stem}.md", alike(store, unnamed))
        if index.has_index_name(f"{stem}.md") or stem == "readme":
            stem = f"note-{stem}-fact"
        taken = {path.lower() for path in layout.paths}
        for name in text.numbered(stem):
            note = Note(f"{home.folder}{name}.md", draft.source(name))
            if note.path.lower() in taken:
                continue
            if store.create(note.path, note.source):
                break
        domains.add_lines(
            layout, home, [] if note.is_expired else protection.index_lines(store, [note], home.index)
        )
        place.record_writes(store, [note.path])
    return note.path, home.index


def _edit_hint(path: str) -> str:
    return f"`acc edit {shlex.quote(path)} --text TEXT` corrects it, and `--force` writes another. Nothing was written."


def _refuse_taken_name(layout: StoreIndexes, path: str) -> None:
    """However the name is spelled."""
    for known in layout.paths - layout.indexes.keys():
        if known.lower().replace("_", "-") == path.lower().replace("_", "-"):
            raise AccError(f"{paths.tilde(layout.store.file(known))} exists.", _edit_hint(known))


def _refuse_repeat(layout: StoreIndexes, new: Note, path: str, others: Iterable[Note]) -> None:
    repos = layout.repos_of(path)
    visible = (note for note in others if layout.repos_of(note.path) in ([], repos))
    twin = similar.nearest(new, visible)
    if twin:
        said = text.one_line(secrets.redacted(twin.body or twin.description), _QUOTE_CHARS)
        raise AccError(
            f'{paths.tilde(layout.store.file(twin.path))} says nearly the same, or the opposite: "{said}"',
            _edit_hint(twin.path),
        )


def forget(store: Store, path: str, names: dict[str, str] | None = None) -> tuple[list[str], list[str]]:
    """Remove a note and its index lines. `names` spares reading every note.

    Returns the indexes that changed, and the lists that still have it, since they may be notes.
    """
    with locks.writing(store.root):
        layout = StoreIndexes(store, names=names) if names else layout_of(store, store.notes())
        listings = layout.listed.get(path, [])
        # Lines go first, so that no reader follows one to a missing file.
        moving.drop_lines(layout, path)
        user_files.remove(store.file(path))
    lists = sorted({listing.source for listing in listings})
    changed = list(filter(layout.is_certain, lists))
    return changed, [source for source in lists if source not in changed]
