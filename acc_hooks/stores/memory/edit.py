"""Correct a note and its index lines together."""

import posixpath
from dataclasses import dataclass, field
from functools import partial

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.claims import sources
from acc_hooks.merge import conflicts
from acc_hooks.merge.three_way import merge_text
from acc_hooks.notes import frontmatter, guard, relinking
from acc_hooks.notes.frontmatter import Value
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.notes.note import Note, dated_as, stamped
from acc_hooks.notes.words.terms import terms
from acc_hooks.stores import protection
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.lookup import Outlines
from acc_hooks.stores.memory import domains, moving, write
from acc_hooks.system import files, locks, paths


@dataclass
class Correction:
    """None leaves a part as it is. An empty value among the `keys` removes that key."""

    text: str | None = None
    description: str | None = None
    keys: dict[str, Value] = field(default_factory=dict)


@dataclass
class Edited:
    path: str
    moved_from: str = ""
    indexes: list[str] = field(default_factory=list)  # those that changed
    lines: list[str] = field(default_factory=list)  # its index lines, as they now stand
    old_lines: list[str] = field(default_factory=list)
    has_conflict: bool = False
    repos_before: list[str] = field(default_factory=list)  # to which its folder limited it
    repos: list[str] = field(default_factory=list)
    is_archived: bool = False


def _is_outdated(summary: str, old: Note, new: Note) -> bool:
    """Whether a summary says something that the note's body no longer does."""
    topic = {term for term in terms(f"{old.name} {old.stem}") if term.isalpha()}
    dropped = set(terms(old.body)) - set(terms(new.body)) - topic
    return not dropped.isdisjoint(terms(summary))


def _with_body(note: Note, body: str) -> str:
    if not note.document.has_frontmatter:
        return text.from_lines([body.strip()])
    return text.from_lines([*note.document.head, "", body.strip()])


def corrected(note: Note, correction: Correction) -> str:
    """The note's new text. A description that the new body outdates gives way to the body's first sentence."""
    note.document.refuse_if_unreadable(note.path)
    source = note.source
    description = correction.description
    if correction.text is not None:
        if frontmatter.Document(correction.text).has_frontmatter:
            raise AccError("The text starts with frontmatter.", "Give only the body. Nothing was changed.")
        source = _with_body(note, text.printable(correction.text))
        if description is None and _is_outdated(note.text("description"), note, Note(note.path, source)):
            description = ""
    if description is not None:
        summary = description.strip() or write.first_sentence(Note(note.path, source).body)
        source = frontmatter.with_field(source, "description", summary)
    for key, value in correction.keys.items():
        source = frontmatter.with_field(source, key, value or None, nested=True)
    return source


def finished(old: Note, source: str, dated: float) -> Note:
    """The new version, with its date. It is as old as it was, `dated`, unless its fact has changed."""
    new = Note(old.path, source)
    new.document.refuse_if_unreadable(old.path)
    if not new.body.strip() and (old.body.strip() or not source.strip()):
        raise AccError("The note would be empty.", "Nothing was changed. `acc forget` removes a note.")
    if secrets.find(source) and not secrets.find(new.body):
        raise AccError(
            "The note's description or another key holds a secret.", "Correct that too. Nothing was changed."
        )
    secrets.refuse(source)
    write.refuse_unusable(source, set(new.items("paths")) - set(old.items("paths")))
    if source == old.source:
        return new
    if new.text("expires") != old.text("expires"):
        write.refuse_unreadable_date(new)
    if list(guard.faults(new)) != list(guard.faults(old)):
        write.refuse_idle_guard(new)
    was_derived = old.text("description") == write.first_sentence(old.body)
    if was_derived and new.description == old.description and new.body != old.body:
        source = frontmatter.with_field(source, "description", write.first_sentence(new.body))
    if (new.body, new.description) == (old.body, old.description):
        return Note(old.path, dated_as(source, dated))
    if new.text("verified") == old.text("verified"):
        # What was verified is no longer what it says.
        source = frontmatter.with_field(source, "verified", None)
    return Note(old.path, stamped(source))


def _new_summary(summary: str, old: Note, new: Note) -> str:
    """Update an index line's summary, keeping as much as can be of what someone wrote by hand."""
    if new.description != old.description and old.description and old.description in summary:
        return summary.replace(old.description, new.description)
    clauses = summary.split("; ")
    outdated = [clause for clause in clauses if _is_outdated(clause, old, new)]
    if new.description == old.description and not outdated:
        return summary
    opening = new.description
    if not new.text("description") and new.body.startswith("#"):  # that would only be its title
        _, _, below_title = new.body.partition("\n")
        opening = write.first_sentence(below_title) or opening
    elif new.description == old.description:
        opening = write.first_sentence(new.body)
    replaced = outdated or clauses[:1]
    return "; ".join([opening, *(clause for clause in clauses if clause not in replaced)])


def _new_title(title: str, old: Note, new: Note) -> str:
    if new.name != old.name and title in (old.name, old.title):
        return new.title
    return new.description if _is_outdated(title, old, new) else title


def reword_lines(layout: StoreIndexes, old: Note, new: Note) -> list[str]:
    """Bring a note's index lines up to date, and return the indexes that changed. The caller holds the lock."""
    changed = []
    for source, entry, link, _ in layout.listed.get(old.path, []):
        if not index.is_only_about(entry, link) or protection.is_more_secret_than(
            layout.store, old.path, source
        ):
            continue
        title = _new_title(link.title, old, new)
        summary = _new_summary(index_lines.summary_of(entry), old, new)
        if (title, summary) == (link.title, index_lines.summary_of(entry)):
            continue
        change = partial(index_lines.reworded, target=link.target, title=title, summary=summary)
        if layout.edit(source, change):
            changed.append(source)
    return changed


def destination(place: ProjectStores, outlines: Outlines, path: str, domain: str) -> domains.Home:
    """Where `--domain` leads. Refuses to overwrite a file there."""
    store = place.need_target()
    layout = StoreIndexes(store, names=outlines.by_path)
    home = write.home_for(place, layout, domain)
    new_path = home.folder + posixpath.basename(path)
    if new_path != path and new_path.lower() in {known.lower() for known in layout.paths}:
        raise AccError(f"{paths.tilde(store.file(new_path))} exists.", "Nothing was changed.")
    protection.refuse_to_weaken(store, store, {path: new_path})
    return home


def with_age_kept(note: Note, home: domains.Home, dated: float) -> Note:
    """A note that moves gets a new commit, from which its age would otherwise be counted."""
    if home.folder + posixpath.basename(note.path) == note.path:
        return note
    return Note(note.path, dated_as(note.source, dated))


def _move(layout: StoreIndexes, outlines: Outlines, note: Note, home: domains.Home, result: Edited) -> None:
    """Move a note and its index line to `home`, or only list it there."""
    store = layout.store
    listings = layout.listed.get(note.path, [])
    path = home.folder + posixpath.basename(note.path)
    if path != note.path:
        sources.change(store.root, partial(sources.follow, old=note.path, new=path))
        files.rename(paths.inside(store.root, note.path), paths.inside(store.root, path))
        store.edit(path, partial(relinking.rebased, old_path=note.path, new_path=path, exists=store.has))
        moving.relink(store, outlines.linking_to(note.path), note, Note(path, note.source))
        result.path = path
        result.moved_from = note.path
    elif any(listing.source == home.index for listing in listings):
        return
    lines = []
    target = index.relative(home.index, path)
    for source, entry, link, _ in listings:
        if index.is_only_about(entry, link) and layout.is_certain(source):
            if not protection.lost_by(store, store, {source: home.index}):
                lines += index_lines.carried(layout.indexes[source], entry, source, home.index, target)
            store.edit(source, partial(index_lines.without_entry, target=link.target))
        else:
            store.edit(source, partial(index.following, source, renamed={note.path: path}))
    domains.add_lines(
        layout, home, lines or protection.index_lines(store, [Note(path, note.source)], home.index)
    )
    result.indexes += [listing.source for listing in listings] + [home.index]


def apply(store: Store, outlines: Outlines, old: Note, new: Note, home: domains.Home | None) -> Edited:
    """What an agent or a sync has changed since `old` was read is merged in."""
    result = Edited(old.path)

    def merged(current: str) -> str:
        if not current:  # it was removed meanwhile, and an edit outlives a removal
            return new.source
        return merge_text(old.path, old.source, new.source, current, ("acc edit", "another writer"))

    def layout() -> StoreIndexes:
        return StoreIndexes(store, names=outlines.by_path)

    with locks.writing(store.root):
        store.edit(old.path, merged)
        result.has_conflict = conflicts.MARK in store.text(old.path)
        before = layout()
        result.old_lines = [listing.entry.line.strip() for listing in before.listed.get(old.path, [])]
        result.repos_before = before.repos_of(old.path)
        result.indexes = reword_lines(before, old, new)
        now = layout()
        if new.is_expired:
            moving.drop_lines(now, old.path, with_prose=True)
            now = layout()
        elif home is None and old.path not in now.listed and not new.is_superseded:
            folder, slash, _ = old.path.rpartition("/")
            home = domains.Home("Memory", folder + slash, now.home_of(old.path))
        if home:
            _move(now, outlines, new, home, result)
            now = layout()
        result.lines = [listing.entry.line.strip() for listing in now.listed.get(result.path, [])]
        result.repos = now.repos_of(result.path)
        result.is_archived = now.is_archived(result.path)
    result.indexes = sorted(set(result.indexes))
    return result
