"""Find the domain for a name or a project, or plan a new one."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import partial

from acc_hooks.base import remotes, text
from acc_hooks.base.checkout import Checkout
from acc_hooks.base.errors import AccError
from acc_hooks.notes import index, markdown
from acc_hooks.notes.router import Domain
from acc_hooks.stores.indexes import StoreIndexes


@dataclass
class Home:
    """Where a domain's notes go. `row` is the router row that it still needs, if it is new."""

    name: str
    folder: str
    index: str
    row: str = ""


def _existing(domain: Domain) -> Home:
    return Home(domain.name, domain.folder or domain.index[: domain.index.rfind("/") + 1], domain.index)


def _new(layout: StoreIndexes, names: list[str], load_when: str) -> Home:
    taken = {path.partition("/")[0].lower() for path in layout.indexes} | {
        d.name.lower() for d in layout.domains
    }
    name = next(name for name in itertools.chain(names, text.numbered(names[0])) if name not in taken)
    path = f"{name}/{index.ROOT}"
    return Home(name, f"{name}/", path, index.row_for(name, path, [load_when]))


def of_project(layout: StoreIndexes, identities: list[str], folder_name: str) -> list[Domain]:
    """The domains with the project's `repo:`, or else one that has its name and no `repo:`."""
    by_repo = [
        domain
        for domain in layout.domains
        if any(remotes.same_repo(wanted, actual) for wanted in domain.repos for actual in identities)
    ]
    names = {markdown.slug(name.rpartition("/")[2]) for name in (folder_name, *identities[:1])}
    return by_repo or [
        d for d in layout.domains if not d.repos and d.folder and markdown.slug(d.name) in names
    ]


def _repo_entry(identity: str) -> str:
    is_nested = identity.count("/") > 2 and "." in identity.partition("/")[0]
    return f"repo:{identity if is_nested else remotes.short_name(identity)}"  # in nested groups, two names may repeat


def home_for_project(layout: StoreIndexes, identities: list[str], folder_name: str) -> Home:
    if found := of_project(layout, identities, folder_name):
        return _existing(found[0])
    if not identities:
        return _new(layout, [markdown.slug(folder_name) or "project"], folder_name)
    repo = _repo_entry(identities[0])
    return _new(layout, [markdown.slug(repo.rpartition("/")[2]) or "project", markdown.slug(repo[5:])], repo)


def started_for(layout: StoreIndexes, checkout: Checkout) -> Home | None:
    """The project's domain, if its folder has files but no router row leads there yet."""
    identities = checkout.identities()
    home = home_for_project(layout, identities, checkout.name) if identities else None
    if (
        home is None
        or home.index in layout.listed
        or not any(p.startswith(home.folder) for p in layout.paths)
    ):
        return None
    return Home(
        home.name,
        home.folder,
        home.index,
        home.row or index.row_for(home.name, home.index, [_repo_entry(identities[0])]),
    )


def home_named(layout: StoreIndexes, name: str) -> Home:
    wanted = markdown.slug(name)
    if not wanted or ".." in name or name.startswith(("/", "~")):
        raise AccError(f"{name!r} cannot name a domain.", "Use a word or two, such as `payments`.")
    for domain in layout.domains:
        if wanted in (markdown.slug(domain.name), markdown.slug(domain.folder)):
            return _existing(domain)
    return _new(layout, [wanted], name)


def add_lines(layout: StoreIndexes, home: Home, lines: list[str]) -> None:
    """List notes in a domain's index, which is created and routed to if it is new."""
    if lines:
        layout.store.edit(home.index, lambda source: index.with_lines(source or f"# {home.name}\n", lines))
    if home.row:
        layout.store.edit(layout.root, partial(index.with_rows, rows=[home.row]))
