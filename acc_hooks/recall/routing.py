"""From what the agent is doing to what it should be offered, across all stores."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from acc_hooks.base import text
from acc_hooks.git.repo_folders import git_root
from acc_hooks.notes.words.overlap import NEAR_DUPLICATE, overlap
from acc_hooks.recall.cache import catalog
from acc_hooks.recall.cache.database import Catalog
from acc_hooks.recall.finding import by_file, corrections, triggers, turn
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.offers import CORRECTED, MOST_NOTES, Offer
from acc_hooks.system import paths
from acc_hooks.system.time_limit import Isolated

if TYPE_CHECKING:
    from acc_hooks.recall.finding.command_files import CommandLine

_PROMPT_END_CHARS = 8000
_MOST_FILES = 40
_MOST_RANKED_PATHS = 8
_PROMPT_MIDDLE_CHARS = 2**20
_MOST_ERRORS = 3
_MOST_NESTED_PROJECTS = 4
_FEWEST_COMPARED_TERMS = 5
_MOST_COMPARED_NOTES = 12
_TEXT_RANK_CEILING = 10  # a text match ranks below this, and an exact trigger does not
_STORE_SECONDS = 1.5


class Work:
    """What the agent is doing. `files` are absolute, `commands` are lines, and `errors` their output on failing."""

    def __init__(
        self,
        prompt: str = "",
        files: Sequence[str] = (),
        commands: Sequence[str] = (),
        errors: Sequence[str] = (),
    ) -> None:
        self.prompt = prompt
        self.files = list(files)
        self.commands = list(commands)
        self.errors = list(errors)
        self.turn = turn.blank()  # up to these files
        self.gists: dict[str, int] = {}  # of the notes that the context was given
        self.known_terms: set[str] = set()  # those of the prompt that some note has
        self.known_projects: list[str] = []  # the roots of those that the session has been in

    def add_command(self, typed: str, folder: str) -> CommandLine:
        """Add what a command line runs, and the files that it names."""
        from acc_hooks.recall.finding.command_files import CommandLine

        line = CommandLine(text.printable(typed), folder)
        self.files += line.files
        self.commands.append(typed)
        return line


def _shortened(prompt: str) -> str:
    """Cut a huge paste down to its ends, where the request is, and the errors between them."""
    if len(prompt) > 2 * _PROMPT_END_CHARS:
        from acc_hooks.recall.finding.failures import error_lines

        start = prompt[:_PROMPT_END_CHARS]
        middle = prompt[_PROMPT_END_CHARS:-_PROMPT_END_CHARS]
        end = prompt[-_PROMPT_END_CHARS:]
        prompt = "\n".join([start, *error_lines(middle[:_PROMPT_MIDDLE_CHARS]), end])
    return text.printable(prompt)


def mentioned_files(place: ProjectStores, prompt: str) -> list[str]:
    """An `@file` is attached with no tool event."""
    if "@" not in prompt:
        return []
    mentions = re.findall(r'(?<![\w.])@(?:"([^"\n]+)"|([^\s,;()"]+))', prompt)
    found = []
    for quoted, bare in mentions[:_MOST_FILES]:
        before_anchor, _, _ = bare.partition("#")  # @app.py#L10
        name = quoted or before_anchor.rstrip(".:!?'`")
        file = os.path.normpath(os.path.join(place.folder, os.path.expanduser(name)))
        looks_like_path = "/" in name or "." in name
        if looks_like_path or (name and os.path.exists(file)):
            found.append(file)
    return found


def _is_submodule(place: ProjectStores) -> bool:
    return "/modules/" in place.checkout.git_dir


def by_project(
    place: ProjectStores, touched: list[str], most: int = _MOST_FILES
) -> dict[ProjectStores, list[str]]:
    """Group files by their own checkouts. A submodule's file is its parent project's too."""
    places = {place.root: place}
    found: dict[ProjectStores, list[str]] = {place: []}
    for file in list(dict.fromkeys(touched))[:most]:
        if place.syncs(file):
            continue
        own = git_root(file) or place.root
        if paths.relative(own, place.root) != "" and own not in places:
            places[own] = place.at(own)
        holder = places.get(own, place)
        projects = {holder}
        if _is_submodule(holder):
            projects.add(place)
        for project in projects:
            path = paths.relative(file, project.root)
            if path:
                found.setdefault(project, []).append(text.printable(path))
    return found


def _by_words(found: Catalog, place: ProjectStores, work: Work, new: list[str]) -> list[Offer]:
    from acc_hooks.recall.finding.ranking import Ranking

    earlier = list(filter(None, (paths.relative(file, place.root) for file in work.turn["files"])))
    new = [path for path in new if path not in earlier][:_MOST_RANKED_PATHS]
    if not new and not work.prompt:
        return []
    ranking = Ranking(found, place, work.turn, earlier + new)
    work.known_terms.update(ranking.weights.of)
    offers = ranking.for_files(new)
    if work.prompt:
        offers += ranking.for_text(work.prompt, "the prompt") + triggers.by_keyword(found, place, work.prompt)
    return offers


def from_store(found: Catalog, place: ProjectStores, work: Work, paths_in_project: list[str]) -> list[Offer]:
    offers = corrections.of_given(found, work.gists)
    for path in paths_in_project:
        offers += triggers.by_path(found, place, path) + by_file.by_citation(found, place, path)
    if paths_in_project or work.prompt:
        offers += _by_words(found, place, work, paths_in_project)
    of_commands = []
    if work.commands:
        of_commands += triggers.by_command(found, place, work.commands)
    for output in work.errors[:_MOST_ERRORS]:
        from acc_hooks.recall.finding import failures

        of_commands += failures.by_error(found, place, output)
    for offer in of_commands:
        offer.is_about_command = True
    return offers + of_commands


def _merged(offers: list[Offer]) -> list[Offer]:
    """Best first, and each once. A note that several triggers found outranks one that only one did."""
    best: dict[str, Offer] = {}
    for offer in sorted(offers, key=lambda offer: (not offer.body, -offer.rank)):
        first = best.setdefault(offer.key, offer)
        first.is_about_command |= offer.is_about_command
        if first is not offer and offer.rank < _TEXT_RANK_CEILING:
            first.rank += offer.rank
    return sorted(best.values(), key=lambda offer: -offer.rank)


def _point_at_repeats(offers: list[Offer]) -> None:
    """A near-duplicate of a better note loses its body. It keeps its pointer, since it may differ in what matters."""
    in_full = [offer for offer in offers if offer.body and len(offer.terms) >= _FEWEST_COMPARED_TERMS]
    for better, other in combinations(in_full[:_MOST_COMPARED_NOTES], 2):
        if better.body and overlap(better.terms, other.terms) >= NEAR_DUPLICATE:
            other.body = ""
            other.why += f"; it is nearly the same as {os.path.basename(better.file)}"


def isolated(
    store: Store,
    question: Callable[[Catalog], list[Offer]],
    deadline: float | None,
    *,
    is_hasty: bool = False,
) -> list[Offer]:
    """Ask one store for offers. In a hook, a store that fails or takes too long costs only its own notes."""
    if deadline is None:
        return catalog.consult(store, question)
    with Isolated(f"{store.name} recall", _STORE_SECONDS) as attempt:
        return catalog.consult(store, question, deadline, is_hasty=is_hasty)
    if attempt.overran:
        catalog.build_in_background(store)
    return []


def named_in(place: ProjectStores, source: str, what: str) -> list[Offer]:
    """What a text asks for by name, such as a plan by its key. `what` says which text it is."""
    offers = []
    for store in place.stores():
        with Isolated(f"{store.name} recall", _STORE_SECONDS):
            offers += store.named_in(source, what)
    return offers


def _found_at(place: ProjectStores, touched: list[str]) -> list[Offer]:
    offers = []
    for store in place.stores():
        with Isolated(f"{store.name} recall", _STORE_SECONDS):
            for path in touched:
                offers += store.found_at(path)
    return offers


def nested_projects(place: ProjectStores, known: list[str]) -> list[ProjectStores]:
    """List the other repos that a prompt may be about: a submodule's parent, and those below that were touched."""
    roots = [root for root in known if paths.relative(root, place.root)]
    if _is_submodule(place):
        roots += filter(None, [git_root(os.path.dirname(place.root))])
    return [place.at(root) for root in roots[-_MOST_NESTED_PROJECTS:]]


def route(place: ProjectStores, work: Work, deadline: float | None = None) -> list[Offer]:
    offers = named_in(place, work.prompt, "the prompt")
    work.prompt = _shortened(work.prompt)
    files = work.files + mentioned_files(place, work.prompt)
    projects = by_project(place, files)
    nested = []
    if work.prompt:
        work.turn = turn.of_prompt(work.prompt)
        nested = nested_projects(place, work.known_projects)
    for project, touched in [*projects.items(), *((project, []) for project in nested)]:
        own = work if project is place or project in nested else Work()
        own.turn = work.turn
        has_question = touched or own.prompt or own.commands or own.errors or own.gists
        if has_question:
            question = partial(from_store, place=project, work=own, paths_in_project=touched)
            for store in project.routed:
                offers += isolated(store, question, deadline, is_hasty=not work.prompt)
        offers += _found_at(project, touched)
    offers = _merged([offer for offer in offers if not place.is_withheld(offer.file)])
    _point_at_repeats(offers)
    if not work.prompt:
        return offers
    # Chosen before the ledger is asked, so that a repeated prompt does not reach for ever weaker notes.
    surplus = [offer for offer in offers if offer.is_note and offer.rank < CORRECTED][MOST_NOTES:]
    return [offer for offer in offers if offer not in surplus]
