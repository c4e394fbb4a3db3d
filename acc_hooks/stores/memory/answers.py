"""What the user is told of notes that wait for an answer, and their move once there is one."""

import shlex

from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.claims import patterns, setup_file
from acc_hooks.claims.destinations import UNDECIDED, Destinations, addresses_of
from acc_hooks.claims.project import UNREADABLE, Project
from acc_hooks.git import remotes
from acc_hooks.git.repo_folders import is_repo
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import domains, moving
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.system import locks, log, paths

_LOCK_SECONDS = 30


def described(store: Store) -> str:
    """Describe a store, as in "the personal store, which syncs to example.org/me/memory"."""
    addresses = addresses_of(store.root)
    if not addresses:
        return f"the {store.name} store"
    return f"the {store.name} store, which syncs to {addresses[0].removeprefix(remotes.LOCAL)}"


def command_to_join(destinations: Destinations, name: str) -> str:
    """The one that sets up, on this machine, a store that another machine has."""
    urls = destinations.shared.values(name, setup_file.REMOTE)
    words = ["acc", "plan", "init"] if name == setup_file.PLANS else ["acc", "store", "add", name]
    return shlex.join([*words, "--remote", urls[-1]] if urls else words)


def remedy(destinations: Destinations, project: Project) -> str:
    """A sentence on how to give a project's notes a store."""
    name = destinations.of(project)
    if name in destinations.shared.named_stores:
        return f"Their store is {name}, which `{command_to_join(destinations, name)}` sets up here."
    owners = destinations.open_owners(project)
    if name == UNDECIDED and UNREADABLE in owners:
        folder = next(iter(project.folders), "*")
        if is_repo(paths.absolute(folder)):
            return "Git cannot read that project, so its owner is unknown. `git status` there says why."
        answer = f"acc install --repos {shlex.quote(folder)}"
        return f"That project is not found, so its owner is unknown. `{answer}` syncs them with your personal store."
    typed = [patterns.for_owner(owner) for owner in owners] or destinations.claims.get(name, [])
    repos = " ".join(f"--repos {shlex.quote(pattern)}" for pattern in typed)
    if name != UNDECIDED:
        return f"Their store is not set up here: `acc store add NAME --remote URL {repos}`."
    taken = {*destinations.claims, *destinations.shared.named_stores}
    free_name = next(each for each in text.numbered("work") if each not in taken)
    return (
        f"`acc install {repos}` syncs them with your personal store, "
        f"and `acc store add {free_name} --remote URL {repos}` with a store of their own."
    )


def waiting_line(destinations: Destinations, store: WaitingStore) -> str:
    stay = f"The notes on {store.project.name} stay on this machine ({note_count(store)} so far)."
    return f"{stay} {remedy(destinations, store.project)}"


def note_count(store: Store) -> int:
    return sum(not index.has_index_name(path) for path in store.note_paths())


def _move(waiting: WaitingStore, target: Store) -> None:
    for path in waiting.note_paths():
        note = Note(path, waiting.text(path))
        if note.is_about_the_user and not note.all_links:
            moving.move_note(waiting, path, target, domains.root_of(StoreIndexes(target)))
    home = domains.home_for_project(StoreIndexes(target), *waiting.project.identities_and_name())
    moving.move_folder(waiting, "", target, home)


def move_answered(place: ProjectStores) -> list[tuple[Project, Store, int]]:
    """Move the waiting notes of each project that has a store by now. Returns each with its store and its count."""
    moved = []
    for waiting in WaitingStore.all_with_files():
        project = waiting.project
        target = place.store_for(project)
        if isinstance(target, WaitingStore) or not target.exists:
            continue
        try:
            with locks.locked(paths.state("locks", "answers"), _LOCK_SECONDS, "moving notes"):
                count = note_count(waiting)
                if waiting.all_stamps():  # another process may have been first
                    _move(waiting, target)
                if count:
                    moved.append((project, target, count))
        except (AccError, OSError) as error:  # they go on waiting, and `acc status` lists them
            log.failure("moving notes", error)
    return moved
