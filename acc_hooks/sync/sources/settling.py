"""Around each sync: share this machine's set-up, and act on the answers that have come."""

import os

from acc_hooks.base.errors import AccError
from acc_hooks.claims import patterns, sessions, setup_file, sources
from acc_hooks.claims.destinations import Destinations
from acc_hooks.claims.project import UNREADABLE, of_label
from acc_hooks.claims.setup_file import PERSONAL, PLANS, SetupFile
from acc_hooks.git import cache, remotes
from acc_hooks.git.checkout import Checkout
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import answers
from acc_hooks.sync.outgoing import checks
from acc_hooks.sync.remote import last_pushed
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.sources import check
from acc_hooks.system import locks, log, paths, records


def _share_remote(shared: SetupFile, name: str, root: str) -> None:
    urls = Checkout(os.path.realpath(root)).remote_urls()
    hosted = [url for url in urls if not remotes.is_local(url)]
    known = map(remotes.identity, shared.values(name, setup_file.REMOTE))
    if urls and set(known).isdisjoint(map(remotes.identity, urls)):
        shared.add(name, setup_file.REMOTE, (hosted or urls)[:1])


def share_setup(place: ProjectStores) -> None:
    """Put this machine's named stores and plans in the set-up file. It keeps them for as long as any machine does."""
    if not place.personal or place.personal.is_read_only:
        return
    with locks.writing(place.personal_root):
        shared = SetupFile(place.personal_root)
        for name, entry in place.settings["stores"].items():
            shared.add(name, setup_file.REPOS, entry["repos"])
            _share_remote(shared, name, paths.absolute(entry["path"]))
        if place.plans:
            _share_remote(shared, PLANS, place.plans.root)
        if shared.values(PLANS, setup_file.REMOTE) and place.settings["plans.claim"]:
            shared.add(PLANS, setup_file.CLAIM, [place.settings["plans.claim"]])


def _owners_on_remote(repo: Repo, destinations: Destinations, pushed: str) -> list[str]:
    """The patterns for the owners whose notes the remote has. A note with a label went there by its own right."""
    layout = StoreIndexes(Store(repo.root))
    notes = {path: blob for path, blob in repo.tree(pushed).items() if checks.is_note(repo, path)}
    labels = set()
    for path, data in repo.contents(notes).items():
        note = Note(repo.in_store(path), data.decode("utf-8", "replace"))
        if not note.learned_in:
            labels.update(check.labels_in(note, destinations, lambda: layout))
    found = set()
    seen_here = cache.every_remote()
    for project in map(of_label, labels - {sources.UNKNOWN}):
        # A router row names no host, and an owner of that name elsewhere is someone else.
        with_hosts = [each for each in seen_here if remotes.is_among(project.remotes, [each])]
        project.remotes = with_hosts or project.remotes
        if not destinations.claimants(project):
            found.update(destinations.open_owners(project))
    return sorted(set(map(patterns.for_owner, found - {UNREADABLE})))


def adopt_owners(place: ProjectStores) -> list[str]:
    """Answer for the owners whose notes the remote has already, once for each store. Returns the new answers."""
    record_file = paths.data("setup", "adopted.json")
    root = place.personal_root
    if (
        not place.personal
        or not sessions.are_seen()
        or root in records.load(record_file, stores=[])["stores"]
    ):
        return []
    if not Checkout(os.path.realpath(root)).remote_urls():
        return []
    repo = Repo(root, place.settings)
    pushed = last_pushed(repo)
    if not pushed or place.personal.is_read_only:
        return []
    # With a set-up file on the remote, a release that asks has been at work, and the question is settled.
    found = []
    if repo.prefix + setup_file.NAME not in repo.tree(pushed):
        found = _owners_on_remote(repo, Destinations(place.settings, root), pushed)
    with locks.writing(root):
        SetupFile(root).add(PERSONAL, setup_file.REPOS, found)
    with records.Shared(record_file, stores=[]) as record:
        record["stores"].append(root)
    return found


def run(place: ProjectStores) -> list[Store]:
    """Move waiting notes on, and return the stores that got some. A failure leaves them where they are."""
    try:
        share_setup(place)
        adopt_owners(place)
    except (AccError, OSError) as error:
        log.failure("set-up", error)
    return list(
        {target.root: target for _, target, _ in answers.move_answered(place.at(place.folder))}.values()
    )
