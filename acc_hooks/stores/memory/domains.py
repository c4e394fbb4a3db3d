"""Find the domain for a name or a project, or plan a new one."""

import itertools
from dataclasses import dataclass
from functools import partial

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.claims.project import Project
from acc_hooks.git import remotes
from acc_hooks.git.checkout import Checkout
from acc_hooks.notes import markdown
from acc_hooks.notes.indexes import index
from acc_hooks.notes.indexes.router import Domain
from acc_hooks.notes.note import Note
from acc_hooks.stores.indexes import StoreIndexes

GENERAL_TYPES = ("user", "feedback", "reference")
_PLAIN_IDENTITY_SLASHES = 2  # host/owner/name


@dataclass
class Home:
    """Where a domain's notes go. `row` is the router row that it still needs, if it is new."""

    name: str
    folder: str
    index: str
    row: str = ""


def _existing(domain: Domain) -> Home:
    parent, slash, _ = domain.index.rpartition("/")
    return Home(domain.name, domain.folder or parent + slash, domain.index)


def _is_topic_of_a_project(layout: StoreIndexes, domain: Domain) -> bool:
    is_nested = domain.source not in ("", layout.root)
    return is_nested and not domain.repos and bool(layout.repos_of_index(domain.index))


def _new(layout: StoreIndexes, names: list[str], load_when: str) -> Home:
    taken = {path.partition("/")[0].lower() for path in layout.indexes}
    taken |= {domain.name.lower() for domain in layout.domains if not _is_topic_of_a_project(layout, domain)}
    name = next(name for name in itertools.chain(names, text.numbered(names[0])) if name not in taken)
    path = f"{name}/{index.ROOT}"
    return Home(name, f"{name}/", path, index.row_for(name, path, [load_when]))


def of_project(layout: StoreIndexes, identities: list[str], folder_name: str) -> list[Domain]:
    """The domains with the project's `repo:`, or else one that has its name and no `repo:`."""
    by_repo = [domain for domain in layout.domains if remotes.is_among(domain.repos, identities)]
    if by_repo:
        return by_repo
    names = {_last_name(folder_name)}
    if identities:
        names.add(_last_name(identities[0]))
    unlimited = [domain for domain in layout.domains if domain.folder and not domain.repos]
    return [domain for domain in unlimited if markdown.slug(domain.name) in names]


def _last_name(path: str) -> str:
    _, _, name = path.rpartition("/")
    return markdown.slug(name)


def _repo_entry(identity: str) -> str:
    host, _, _ = identity.partition("/")
    is_nested = identity.count("/") > _PLAIN_IDENTITY_SLASHES and "." in host
    # `host/a/team/api` and `host/b/team/api` have the same short name.
    if is_nested or remotes.is_of_folder(identity):
        return f"repo:{identity}"
    return f"repo:{remotes.short_name(identity)}"


def root_of(layout: StoreIndexes) -> Home:
    return Home("Memory", "", layout.root)


def home_for_note(layout: StoreIndexes, note: Note, project: Project | None) -> Home:
    """Choose a note's domain: its project's, or the root if it says that it applies more widely."""
    is_general = note.stated_type in GENERAL_TYPES or note.items("repos")
    if project is None or is_general:
        return root_of(layout)
    return home_for_project(layout, *project.identities_and_name())


def home_for_project(layout: StoreIndexes, identities: list[str], folder_name: str) -> Home:
    if layout.store.is_for_one_project:
        return root_of(layout)
    found = of_project(layout, identities, folder_name)
    if found:
        return _existing(found[0])
    if not identities:
        return _new(layout, [markdown.slug(folder_name) or "project"], folder_name)
    repo = _repo_entry(identities[0])
    names = [_last_name(repo) or "project", markdown.slug(repo.removeprefix("repo:"))]
    if remotes.is_of_folder(identities[0]):
        names = [markdown.slug(folder_name) or "project"]
    return _new(layout, names, repo)


def started_for(layout: StoreIndexes, checkout: Checkout) -> Home | None:
    """The project's domain, if its folder has files but no router row leads there yet."""
    identities = checkout.identities()
    if not identities:
        return None
    home = home_for_project(layout, identities, checkout.name)
    if home.index in layout.listed:
        return None
    if not any(path.startswith(home.folder) for path in layout.paths):
        return None
    row = home.row or index.row_for(home.name, home.index, [_repo_entry(identities[0])])
    return Home(home.name, home.folder, home.index, row)


def _named(layout: StoreIndexes, wanted: str) -> Home | None:
    for domain in layout.domains:
        has_the_name = wanted in (markdown.slug(domain.name), markdown.slug(domain.folder))
        if has_the_name and not _is_topic_of_a_project(layout, domain):
            return _existing(domain)
    return None


def existing(layout: StoreIndexes, name: str) -> Home:
    """Find a domain by its name, or by the path of its index."""
    for domain in layout.domains:
        if domain.index == name:
            return _existing(domain)
    home = _named(layout, markdown.slug(name) or name)
    if home is None:
        raise AccError(f"There is no domain called {name}.", f"The router table in {layout.root} lists them.")
    return home


def home_named(layout: StoreIndexes, name: str) -> Home:
    wanted = markdown.slug(name)
    if not wanted or ".." in name or name.startswith(("/", "~")):
        raise AccError(f"{name!r} cannot name a domain.", "Use a word or two, such as `payments`.")
    return _named(layout, wanted) or _new(layout, [wanted], name)


def add_lines(layout: StoreIndexes, home: Home, lines: list[str]) -> None:
    """List notes in a domain's index, which is created and routed to if it is new."""
    if lines:
        layout.store.edit(home.index, lambda source: index.with_lines(source or f"# {home.name}\n", lines))
    if home.row:
        layout.store.edit(layout.root, partial(index.with_rows, rows=[home.row]))


def like(layout: StoreIndexes, other: StoreIndexes, note: Note) -> Home:
    """The home for a note of another store, which keeps it to the same project."""
    if other.store.project:
        return home_for_note(layout, note, other.store.project)
    repos = other.repos_of(note.path)
    for listing in other.listed.get(note.path, []):
        repos = repos or other.repos_of_index(listing.source)
    if repos:
        return home_for_project(layout, repos[:1], _last_name(repos[0]))
    folder, slash, _ = note.path.partition("/")
    if slash and markdown.slug(folder):
        return home_named(layout, folder)
    return root_of(layout)
