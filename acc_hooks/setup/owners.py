"""Settle where each owner's notes go, and bring the user's other stores to this machine."""

import os
from collections.abc import Sequence

from acc_hooks.base import english
from acc_hooks.claims import patterns, setup_file, sources
from acc_hooks.claims.destinations import UNDECIDED
from acc_hooks.claims.project import UNREADABLE, Project, of_label
from acc_hooks.claims.setup_file import PERSONAL, PLANS, SetupFile
from acc_hooks.git import remotes
from acc_hooks.git.checkout import Checkout
from acc_hooks.hosts import locate_store
from acc_hooks.hosts.registry import DEFAULT_HOST
from acc_hooks.setup import claimed_notes, named_stores, repos
from acc_hooks.setup.claimed_notes import Belongings
from acc_hooks.setup.console import Console
from acc_hooks.setup.imports import old_memories
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import answers
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.sync.sources import settling
from acc_hooks.system import locks, paths, records
from acc_hooks.user import config

_WORK = "work"
_EACH = "each"
_LATER = "later"


def current(personal_root: str) -> ProjectStores:
    """The stores as they are now. During a first install, no setting names the personal one yet."""
    return ProjectStores(os.getcwd(), personal_root, {**locate_store.settings(), "store.path": personal_root})


def answer_personal(root: str, wanted: Sequence[str], console: Console) -> None:
    new = [pattern for pattern in wanted if pattern not in SetupFile(root).values(PERSONAL, setup_file.REPOS)]
    if new and not console.dry_run:
        with locks.writing(root):
            SetupFile(root).add(PERSONAL, setup_file.REPOS, new)
    if new:
        console.did("Chose", "choose", f"the personal store for the notes of {', '.join(new)}.")


def adopt(root: str, console: Console) -> None:
    found = settling.adopt_owners(current(root))
    if found:
        console.did("Kept", "keep", f"syncing the notes of {', '.join(found)}, which the remote has already.")


def move_answered(root: str, console: Console) -> list[str]:
    """Move waiting notes to their stores, and return the folders of those."""
    moved = answers.move_answered(current(root))
    for project, store, count in moved:
        console.did(
            "Moved", "move", f"{english.plural(count, 'note')} on {project.name} to the {store.name} store."
        )
    return list(dict.fromkeys(store.root for _, store, _ in moved))


def add_store(
    root: str, request: named_stores.Request, console: Console, *, move: bool | None
) -> Belongings | None:
    """Add a named store, and bring in what belongs to it. Returns what the personal store had of that."""
    named_stores.add(current(root), request, console)
    place = current(root)
    settling.share_setup(place)
    move_answered(root, console)
    if not place.settings["stores"][request.name]["repos"]:
        return None
    return claimed_notes.offer(current(root), request.name, console, move=move)


def add_plans(root: str, folder: str, url: str, console: Console) -> str:
    """Set up the plans, and return their folder. Those begun in a claimed project belong to its store."""
    is_first = not config.load()["plans.path"]
    plans = repos.init_plans(root, folder, url, console)
    place = current(root)
    shared = place.destinations.shared
    is_joining = remotes.identity(url) in map(remotes.identity, shared.values(PLANS, setup_file.REMOTE))
    claims = shared.values(PLANS, setup_file.CLAIM) if is_joining else place.claimants
    if is_first and claims and not place.settings["plans.claim"]:
        config.store("plans.claim", claims[0])
        console.did(
            "Gave", "give", f"the plans to the projects of the store {claims[0]}, as `plans.claim` says."
        )
    settling.share_setup(current(root))
    return plans


def offer_shared_stores(root: str, console: Console) -> list[str]:
    """Those that the user's other machines have. Returns the folders of the ones that were agreed to."""
    place = current(root)
    shared = place.destinations.shared
    names = [name for name in shared.named_stores if name not in place.settings["stores"]]
    if shared.values(PLANS, setup_file.REMOTE) and not place.settings["plans.path"]:
        names.append(PLANS)
    added = []
    for name in names:
        url = "".join(shared.values(name, setup_file.REMOTE)[-1:])
        claims = ", ".join(shared.values(name, setup_file.REPOS))
        what = "the plans" if name == PLANS else f"the store {name}"
        about = f"You use {what} on another machine" + (f", for {claims}" if claims else "")
        question = f"{about}. Sync it with {url} here too?" if url else f"{about}. Add it here too?"
        if not console.confirm(question, default=False):
            console.show(f"{about}. `{answers.command_to_join(place.destinations, name)}` sets it up here.")
        elif name == PLANS:
            added.append(add_plans(root, "", url, console))
        else:
            add_store(root, named_stores.Request(name, url), console, move=None)
            added.append(current(root).memory_named(name).root)
    return added


def _known_projects(place: ProjectStores) -> list[Project]:
    folders = old_memories.known_projects(DEFAULT_HOST.folder).values()
    found = [place.destinations.project_at(Checkout(folder)) for folder in folders]
    found += [store.project for store in WaitingStore.all_with_files()]
    for labels in sources.load(place.personal_root)["learned_in"].values():
        found += [of_label(label) for label in labels if label != sources.UNKNOWN]
    return list(filter(None, found))


def _open_owners(place: ProjectStores) -> dict[str, list[str]]:
    """The names of each owner's projects, for those of which the user has said nothing."""
    found: dict[str, set[str]] = {}
    for project in _known_projects(place):
        if place.destinations.of(project) == UNDECIDED:
            for owner in set(place.destinations.open_owners(project)) - {UNREADABLE}:
                found.setdefault(owner, set()).add(project.name)
    return {owner: sorted(names) for owner, names in sorted(found.items())}


def _choices(place: ProjectStores, owners: dict[str, list[str]], console: Console) -> dict[str, list[str]]:
    """The patterns for each store that the user chooses."""
    assert console.choose
    console.show(
        "Your agents have worked in projects of other owners. Their notes stay on this machine until you say:"
    )
    for owner, names in owners.items():
        console.show(f"  {owner.removeprefix(remotes.LOCAL)}: {english.abbreviated_list(names, 3)}")
    named = [name for name, entry in place.settings["stores"].items() if entry["repos"]]
    stores = list(dict.fromkeys([PERSONAL, _WORK, *named]))
    several = [_EACH] if len(owners) > 1 else []
    for_all = console.choose("Which store gets them?", [*stores, *several, _LATER], _LATER)
    chosen: dict[str, list[str]] = {}
    for owner in owners:
        name = for_all
        if for_all == _EACH:
            name = console.choose(f"Which store gets those of {owner}?", [*stores, _LATER], _LATER)
        pattern = patterns.for_owner(owner)
        chosen.setdefault(name, []).append(pattern)
    chosen.pop(_LATER, None)
    return chosen


def ask(root: str, console: Console) -> list[str]:
    """Ask at a terminal where each owner's notes go. Returns the folders of the named stores that were chosen."""
    if not console.choose or not console.enter:
        return []
    place = current(root)
    with records.Shared(paths.data("setup", "owners.json"), asked=[]) as record:
        owners = {
            owner: names for owner, names in _open_owners(place).items() if owner not in record["asked"]
        }
        record["asked"] += owners
    chosen = _choices(place, owners, console) if owners else {}
    answer_personal(root, chosen.pop(PERSONAL, []), console)
    for name, claims in chosen.items():
        url = ""
        if name not in place.settings["stores"]:
            url = console.enter(f"The remote of the store {name}, or Enter to keep it on this machine")
        add_store(root, named_stores.Request(name, url, claims), console, move=True)
    return [current(root).memory_named(name).root for name in chosen]


def report_waiting(root: str, console: Console) -> None:
    for store in WaitingStore.all_with_files():
        console.show(answers.waiting_line(current(root).destinations, store))
