"""The one place that says where a project's notes go. Only the user's own config and set-up file have a say."""

import os
from functools import cached_property
from typing import TypedDict

from acc_hooks.claims import patterns, sessions, setup_file
from acc_hooks.claims import project as projects
from acc_hooks.claims.project import SPELLINGS, UNREADABLE, Project
from acc_hooks.claims.setup_file import PERSONAL, SetupFile
from acc_hooks.git import remotes
from acc_hooks.git.checkout import Checkout
from acc_hooks.git.repo_folders import is_repo
from acc_hooks.system import paths, records
from acc_hooks.user import config
from acc_hooks.user.config import Settings

# A destination is PERSONAL, the name of a named store, or this:
UNDECIDED = "undecided"
_OF_ANOTHER_REMOTE = (
    " (with another remote)"  # ends the name of a store that is not the one here of that name
)


class KnownClaims(TypedDict):
    """The patterns of each named store, as this machine last saw them."""

    configured: dict[str, list[str]]
    shared: dict[str, dict[str, list[str]]]  # by the personal store whose set-up file had them


def _known_claims_file() -> str:
    return paths.data("claims.json")


def addresses_of(root: str) -> list[str]:
    """The spellings of the remote that a store syncs with."""
    return next(iter(Checkout(os.path.realpath(root)).remote_addresses()), [])


def _is_same_owner(first: str, second: str) -> bool:
    first_host, _, first_name = first.partition("/")
    second_host, _, second_name = second.partition("/")
    if first in (second, second_name):  # a router row names no host
        return True
    if first_name != second_name or remotes.LOCAL in (first_host, second_host):
        return False
    from acc_hooks.claims.ssh_hosts import real_host

    return real_host(first_host) == real_host(second_host)


class Destinations:
    def __init__(self, settings: Settings, personal_root: str) -> None:
        self.settings = settings
        self.personal_root = personal_root
        self.shared = SetupFile(personal_root)
        self._known: KnownClaims = records.load(_known_claims_file(), configured={}, shared={})

    def _shared_claims(self) -> dict[str, list[str]]:
        """Those in the set-up file, and those that have left it without `acc store remove`."""
        found = {name: self.shared.values(name, setup_file.REPOS) for name in self.shared.named_stores}
        for name, earlier in self._known["shared"].get(self.personal_root, {}).items():
            ended = self.shared.values(name, setup_file.REMOVED)
            kept = [pattern for pattern in earlier if pattern not in ended]
            found[name] = list(dict.fromkeys(found.get(name, []) + kept))
        return found

    def _has_another_remote(self, name: str) -> bool:
        """Whether another machine uses this name for another repo, as after a change of job."""
        own = addresses_of(paths.absolute(self.settings["stores"][name]["path"]))
        shared = [remotes.address(url, "/") for url in self.shared.values(name, setup_file.REMOTE)]
        return bool(own) and not all(remotes.is_among([address], own) for address in shared)

    @cached_property
    def claims(self) -> dict[str, list[str]]:
        """The patterns of each store that has any, on whichever machine it was set up."""
        entries = self.settings["stores"]
        found = {name: list(entry["repos"]) for name, entry in entries.items()}
        for name, earlier in self._known["configured"].items():
            found[name] = list(dict.fromkeys(found.get(name, []) + earlier))
        for name, shared in self._shared_claims().items():
            new = [pattern for pattern in shared if pattern not in found.get(name, [])]
            is_namesake = new and name in entries and self._has_another_remote(name)
            key = name + _OF_ANOTHER_REMOTE if is_namesake else name
            found[key] = found.get(key, []) + new
        return {name: own for name, own in found.items() if own}

    @cached_property
    def _own_owners(self) -> list[str] | None:
        """Those of the personal remote; None where there is nothing to ask, as when that store is never pushed."""
        if not self.personal_root or self.settings["store.read_only"] or not sessions.are_seen():
            return None
        store = Checkout(os.path.realpath(self.personal_root))
        if not store.remote_urls() and not store.has_unknown_origin:
            return None
        return [remotes.owner(address) for address in next(iter(store.remote_addresses()), [])]

    def project_at(self, checkout: Checkout) -> Project | None:
        """Return the checkout's project. It includes the working folder where a claim names that."""
        project = projects.of_checkout(checkout)
        if project is None or paths.relative(checkout.folder, paths.absolute(project.folders[0])) == "":
            return project
        inner = Project([], [paths.tilde(checkout.folder)])
        for pattern in (pattern for own in self.claims.values() for pattern in own):
            if patterns.covers(pattern, inner) and not patterns.covers(pattern, project):
                return Project(project.remotes, project.folders + inner.folders)
        return project

    def significant(self, labels: list[str]) -> list[str]:
        """Pick the repos and claimed folders from a session's projects. Another folder counts only if it is alone."""
        found = []
        for label in labels:
            project = projects.of_label(label)
            has_repo = any(is_repo(paths.absolute(folder)) for folder in project.folders)
            if project.remotes or has_repo or self.claimants(project):
                found.append(label)
        return found or labels[:1]

    def label_for_store(self, name: str) -> str:
        """One that stands for any project that the store claims."""
        pattern, *_ = self.claims[name]
        if patterns.is_folder(pattern):
            return Project([], [pattern]).label
        return Project([remotes.identity(pattern)], []).label

    def claimants(self, project: Project) -> list[str]:
        """The stores that claim a project. The first gets its notes, and is not read-only if that can be helped."""
        names = [
            name for name, own in self.claims.items() if any(patterns.covers(each, project) for each in own)
        ]
        entries = self.settings["stores"]
        return sorted(names, key=lambda name: name in entries and entries[name]["read_only"])

    def _is_personal(self, remote: str, own_owners: list[str]) -> bool:
        answers = self.shared.values(PERSONAL, setup_file.REPOS)
        if remote == UNREADABLE:
            return "*" in answers and not self.claims
        if any(patterns.covers_remote(pattern, remote) for pattern in answers):
            return True
        owners = map(remotes.owner, remote.split(SPELLINGS))
        return any(_is_same_owner(owner, own) for owner in owners for own in own_owners)

    def open_owners(self, project: Project) -> list[str]:
        """The owners of an unclaimed project's remotes, of which the user has said nothing yet."""
        if not project.remotes:
            return []
        answers = self.shared.values(PERSONAL, setup_file.REPOS)
        if any(patterns.covers_a_folder_of(pattern, project) for pattern in answers):
            return []
        if self._own_owners is None:
            return [UNREADABLE] if self.claims and UNREADABLE in project.remotes else []
        others = [remote for remote in project.remotes if not self._is_personal(remote, self._own_owners)]
        return list(dict.fromkeys(remotes.owner(remote.split(SPELLINGS)[0]) for remote in others))

    def of(self, project: Project) -> str:
        claimants = self.claimants(project)
        if claimants:
            return claimants[0]
        return UNDECIDED if self.open_owners(project) else PERSONAL

    def taken_by(self, root: str) -> str:
        """The destination whose text the synced store in a folder may hold. A team's store takes personal text."""
        named = config.store_at(self.settings, root)
        if named and named[0] in self.claims:
            return named[0]
        plans = self.settings["plans.path"]
        is_plans = plans and paths.relative(paths.absolute(plans), root) == ""
        if is_plans and self.settings["plans.claim"]:
            return self.settings["plans.claim"]
        return PERSONAL

    def accepts(self, root: str, project: Project) -> bool:
        """Whether what was learned in a project may go into a store."""
        if paths.relative(root, paths.data("waiting")):
            return True  # nothing leaves such a store
        taken = self.taken_by(root)
        return taken == self.of(project) or taken in self.claimants(project)

    def lost_claim(self) -> tuple[str, str] | None:
        """The store and the pattern of a claim that has vanished without `acc store remove`."""
        entries = self.settings["stores"]
        for name, earlier in self._known["configured"].items():
            for pattern in earlier:
                if name not in entries or pattern not in entries[name]["repos"]:
                    return name, pattern
        for name, shared in self._shared_claims().items():
            for pattern in shared:
                if name not in entries and pattern not in self.shared.values(name, setup_file.REPOS):
                    return name, pattern
        return None

    def remember_claims(self, *, without: str = "") -> None:
        """Record today's claims, so that their loss is noticed. Those of the store `without` end."""
        with records.Shared(_known_claims_file(), configured={}, shared={}) as known:
            for name, entry in self.settings["stores"].items():
                if entry["repos"]:
                    known["configured"][name] = list(
                        dict.fromkeys(known["configured"].get(name, []) + entry["repos"])
                    )
            shared = {name: own for name, own in self._shared_claims().items() if own and name != without}
            if shared or self.personal_root in known["shared"]:
                known["shared"][self.personal_root] = shared
            known["configured"].pop(without, None)
