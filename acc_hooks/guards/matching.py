"""Which guards a call would run into."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from acc_hooks import secrets
from acc_hooks.base import english, text
from acc_hooks.base.errors import AccError
from acc_hooks.git.repo_folders import git_root
from acc_hooks.guards import guard_list
from acc_hooks.guards.guard import Guard
from acc_hooks.notes import globs
from acc_hooks.notes.guard_levels import LEVELS, WARN
from acc_hooks.notes.note import Note
from acc_hooks.recall import routing
from acc_hooks.shell import needles, runs, writes
from acc_hooks.shell.patterns import Pattern
from acc_hooks.shell.runs import Run
from acc_hooks.shell.simple import TooLong
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import TAGGED, Offer
from acc_hooks.system import paths
from acc_hooks.system.time_limit import Isolated

_GLOB_SECONDS = 0.5
_GIT_SECONDS = 1.5


def _offer(store: Store, path: str, guard: Guard, why: str) -> Offer:
    """Make the offer from the note itself. Someone else's only warns, if git can tell that in time."""
    note = Note(path, secrets.redacted(text.printable(store.text(path))))
    offer = Offer(
        f"{store.name} note", store.file(path), why, TAGGED, note.body or note.description, note.description
    )
    offer.dated = note.dated or offer.dated
    offer.guard = guard["level"]
    offer.is_note = True
    offer.from_project = store.lives_in_project
    if not note.body.startswith(note.description.removesuffix("…")):
        offer.headline = note.description
    if store.may_be_shared:
        from acc_hooks.recall.cache import authors

        authorship = (authors.of_notes(store.root, time.monotonic() + _GIT_SECONDS, path) or {}).get(path)
        offer.is_by_others = bool(authorship and authorship.has_others)
        offer.author = english.abbreviated_list(authorship.names) if authorship else ""
        if offer.is_by_others and not store.is_trusted:
            offer.guard = WARN
    offer.needs_verifying = offer.from_project or offer.is_by_others
    return offer


def _project_of(place: ProjectStores, folder: str) -> ProjectStores:
    """Return the stores of the checkout that a command runs in, or else the session's own."""
    root = git_root(folder)
    if not root or root == place.root or not os.path.isdir(folder):
        return place
    return place.at(root)


def _by_command(place: ProjectStores, guard: Guard, bare_line: str, found: list[Run]) -> Iterator[str]:
    for command, needle in guard["commands"].items():
        if needles.may_run(bare_line, needle):
            pattern = Pattern(command, guard["exempt_commands"])
            folders = {run.folder for run in found if pattern.matches(run)}
            if any(_project_of(place, folder).matches_repos(guard["repos"]) for folder in folders):
                yield f"it guards the command `{command}`"


def _by_words_alone(place: ProjectStores, guard: Guard, bare_line: str) -> Iterator[str]:
    for label, needle in (guard["commands"] | guard["paths"]).items():
        if needles.may_run(bare_line, needle.lower()) and place.matches_repos(guard["repos"]):
            yield f"it guards `{label}`, and the line is too long to check"


def _covers(glob: str, exceptions: list[str], path: str) -> bool:
    with Isolated("glob", _GLOB_SECONDS):
        regex = globs.to_regex(glob)
        return regex is not None and globs.matches(globs.excepting(regex, exceptions), path)
    return False


def _by_path(place: ProjectStores, guard: Guard, written: list[str]) -> Iterator[str]:
    for glob, needle in guard["paths"].items() if place.matches_repos(guard["repos"]) else []:
        for path in written:
            is_around_it = glob.removeprefix("./").lstrip("/").startswith(f"{path}/")
            is_around_it = is_around_it and os.path.isdir(os.path.join(place.root, path))
            if is_around_it or (needle in path and _covers(glob, guard["exempt_paths"], path)):
                yield f"it guards `{glob}`, which covers {path}"


def _in_removed_folders(place: ProjectStores, found: list[Run]) -> list[str]:
    """List the files that go with the project's folders. An untracked folder, such as a build's, is not entered."""
    removed = runs.written([run for run in found if writes.removes(run.words)])
    folders = [paths.relative(each, place.root) for each in removed if os.path.isdir(each)]
    pathspecs = [f":(literal){folder}" for folder in folders if folder]
    if not pathspecs or not place.checkout.git_dir:
        return []
    from acc_hooks.git.project import ProjectGit

    listing = ("ls-files", "-z", "--cached", "--others", "--directory", "--", *pathspecs)
    with suppress(AccError):
        names = ProjectGit(place.root).attempt(*listing, deadline=time.monotonic() + _GIT_SECONDS).out
        return [name for name in os.fsdecode(names).split("\0") if name]
    return []


def holding(place: ProjectStores, command: str, folder: str, written: Sequence[str]) -> list[Offer]:
    """Return the guards that hold a call, the strictest first. It runs `command` in `folder`, or changes `written`."""
    found: list[Run] | None = None
    with suppress(TooLong):
        found = runs.in_line(command, folder)
    bare_line = needles.unquoted(command)
    changed = paths.spellings([*written, *runs.written(found or [])])
    projects = routing.by_project(place, changed, most=len(changed))
    for run in found or []:
        there = _project_of(place, run.folder) if run.folder != folder else place
        if there.root not in (project.root for project in projects):
            projects[there] = []
    offers: dict[str, Offer] = {}
    for project, named in projects.items():
        inside = named + _in_removed_folders(project, found or [])
        for store in project.routed:
            for path, guard in guard_list.current(store, is_hasty=True).items():
                reasons = (
                    _by_words_alone(place, guard, bare_line)
                    if found is None
                    else _by_command(place, guard, bare_line, found)
                )
                why = next(chain(reasons, _by_path(project, guard, inside)), "")
                if why and store.file(path) not in offers:
                    offers[store.file(path)] = _offer(store, path, guard, why)
    return sorted(offers.values(), key=lambda offer: -LEVELS.index(offer.guard))
