"""Tell the user, once, when a project's notes are filed under another origin than the one it has now."""

from acc_hooks.base.errors import Problem
from acc_hooks.claims import patterns
from acc_hooks.git import cache, remotes
from acc_hooks.git.checkout import Checkout
from acc_hooks.stores import indexes
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.sync import state
from acc_hooks.system import paths
from acc_hooks.system.time_limit import Isolated

_STORE_SECONDS = 2.5


def _name(identity: str) -> str:
    return identity.rpartition("/")[2]


def _left_behind(store: Store, checkout: Checkout) -> list[Problem]:
    """Warn of notes under a former origin. A fresh clone knows none, so a repo of the same name is the hint."""
    current = checkout.current_identities()
    domains = [
        domain
        for domain in indexes.as_first_read(store).domains
        if domain.repos and not remotes.is_of_folder(domain.repos[0])
    ]
    if any(remotes.is_among(domain.repos, current) for domain in domains):
        return []
    found = []
    for domain in domains:
        where = f"{paths.tilde(store.file(domain.source))}, line {domain.line}"
        adding = f"add `repo:{remotes.short_name(current[0])}` to the row in {where}."
        if checkout.is_among(" ".join(domain.repos)):
            message = (
                f"This project's origin has moved from {domain.repos[0]}. Its notes go on in this checkout."
            )
            found.append(state.problem("moved", message, f"For other checkouts, {adding}", domain.index))
        elif _name(current[0]) in map(_name, domain.repos):
            message = f"There are notes for {domain.repos[0]}, which is not this project's origin."
            found.append(state.problem("namesake", message, f"If it has moved, {adding}", domain.index))
    return found


def _claimed_as_before(place: ProjectStores) -> list[Problem]:
    checkout = place.checkout
    if not place.claimants or not checkout.former_identities():
        return []
    name = place.claimants[0]
    origin = checkout.current_identities()[0]
    if any(
        patterns.is_folder(each) or patterns.covers_repo(each, origin)
        for each in place.destinations.claims[name]
    ):
        return []
    message = f'The store "{name}" claims this checkout only by its former origin.'
    hint = (
        f"`acc store add {name} --repos {remotes.short_name(origin)}` claims every checkout. "
        f"To end the claim, delete {paths.tilde(cache.remotes_file(checkout))}."
    )
    return [state.problem("claim", message, hint, origin)]


def notices(place: ProjectStores) -> list[str]:
    if place.checkout.has_unknown_origin:
        message = "Git cannot read this project, so the notes that belong to its repo are not recalled."
        unreadable = state.problem("unreadable", message, "`git status` there says why.")
        return state.as_lines(state.untold(place.checkout.common_dir, [unreadable]))
    if not place.checkout.current_identities() or place.syncs(place.root):
        return []
    found = _claimed_as_before(place)
    for store in place.memories:
        if store.applies_here:
            with Isolated(f"{store.name} domains", _STORE_SECONDS):
                found += _left_behind(store, place.checkout)
    return state.as_lines(state.untold(place.checkout.common_dir, found))
