"""The projects that a session has worked in. They decide where its notes go."""

from acc_hooks.claims import sessions
from acc_hooks.git.checkout import Checkout
from acc_hooks.git.repo_folders import git_root
from acc_hooks.hosts.events import NO_SESSION, Event
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import paths


def identify(event: Event, place: ProjectStores) -> None:
    """Record the session's projects: the folder that it was launched in, and the one that it is in now."""
    projects = [place.project]
    if event.launch_folder != place.checkout.folder and not place.syncs(event.launch_folder):
        projects.insert(0, place.destinations.project_at(Checkout(event.launch_folder)))
    labels = [project.label for project in projects if project]
    # Without an id, one session cannot be told from another.
    everywhere = labels if event.session == NO_SESSION else sessions.with_projects(event.session, labels)
    if everywhere != place.learned_in:
        place.learn_in(everywhere)


def _label_of(place: ProjectStores, file: str, *, was_written: bool) -> str:
    """Return the label of the project that a file draws the session into, or "".

    A look at a library's source does not count, unless the session has no repo of its own.
    """
    store = place.holder_of(file)
    if store:
        name = place.destinations.taken_by(store.root)
        is_of_a_claim = (
            not store.applies_here and store is not place.lessons and name in place.destinations.claims
        )
        return place.destinations.label_for_store(name) if is_of_a_claim and not was_written else ""
    root = git_root(file)
    if root == place.root or paths.relative(file, paths.data()) is not None:
        return ""
    project = place.destinations.project_at(Checkout(root or file.rpartition("/")[0] or "/"))
    if project is None:
        return ""
    is_at_work_there = root and (was_written or not place.checkout.git_dir)
    return project.label if is_at_work_there or place.destinations.claimants(project) else ""


def add_opened(event: Event, place: ProjectStores, read: list[str], written: list[str]) -> None:
    """Files that the agent has seen or changed may lie in other projects."""
    labels = [_label_of(place, file, was_written=file in written) for file in dict.fromkeys(read + written)]
    if any(labels):
        place.learn_in(sessions.with_projects(event.session, list(filter(None, labels))))


def withdraw_questions(event: Event) -> None:
    """The user's word on one of our commands holds for one call."""
    if sessions.read(event.session)["commands"]:
        with sessions.opened(event.session) as record:
            record["commands"] = []
