"""A project as its owner is judged: by its remotes and its folder. A note carries this as a one-line label."""

import os

from acc_hooks.git import remotes
from acc_hooks.git.checkout import Checkout
from acc_hooks.git.repo_folders import ancestors, is_repo
from acc_hooks.system import paths

UNREADABLE = "?"  # in place of the remotes of a repo that git cannot read
SPELLINGS = "|"  # between the addresses of one remote
_ESCAPES = {"%": "%25", " ": "%20", ",": "%2C", "\n": "%0A"}


def _escaped(word: str) -> str:
    for sign, code in _ESCAPES.items():
        word = word.replace(sign, code)
    return word


def _unescaped(word: str) -> str:
    for sign, code in reversed(_ESCAPES.items()):
        word = word.replace(code, sign)
    return word


class Project:
    """A project's identity: its remotes, the origin first, and its folders, the main checkout first."""

    def __init__(self, remotes: list[str], folders: list[str]) -> None:
        self.remotes = remotes
        self.folders = folders

    @property
    def label(self) -> str:
        """Describe the project in one line, such as `example.org/acme/shop ~/code/shop`."""
        return " ".join(map(_escaped, self.remotes + self.folders))

    @property
    def name(self) -> str:
        """Short, for a sentence: `acme/shop`, or the folder."""
        known = [remote for remote in self.remotes if remote != UNREADABLE]
        if known:
            return "/".join(known[0].split(SPELLINGS)[0].split("/")[-2:])
        return next(iter(self.folders), "an unknown project")

    def identities_and_name(self) -> tuple[list[str], str]:
        """What its domain in a store is found by. The checkout knows best, if it is on this machine."""
        folder = paths.absolute(self.folders[0]) if self.folders else ""
        if os.path.isdir(folder):
            return Checkout(folder).identities(), Checkout(folder).name
        known = [
            remotes.identity(remote.split(SPELLINGS)[0]) for remote in self.remotes if remote != UNREADABLE
        ]
        return known + [remotes.of_folder(each) for each in self.folders[:1]], os.path.basename(self.name)


def of_checkout(checkout: Checkout) -> Project | None:
    """Return a checkout's project, or None in the home folder. A submodule also gets the repos around it."""
    folder = checkout.main_root if checkout.is_project else checkout.folder
    if paths.relative(paths.home(), folder) is not None:
        return None
    around = [Checkout(outer) for outer in ancestors(checkout.root)[1:] if is_repo(outer)]
    addresses = []
    for each in (checkout, *around):
        if not each.is_project:
            continue
        if each.has_unknown_origin:
            addresses.append(UNREADABLE)
        addresses += [SPELLINGS.join(spellings) for spellings in each.remote_addresses()]
    return Project(list(dict.fromkeys(addresses)), [paths.tilde(folder)])


def of_label(label: str) -> Project:
    """A repo that had no remote when the label was written, or could not be read, is asked again."""
    words = [_unescaped(word) for word in label.replace("\0", "").split()]
    folders = [word for word in words if word.startswith(("~", "/"))]
    addresses = [word for word in words if word not in folders]
    is_open = not addresses or UNREADABLE in addresses
    if is_open and folders and is_repo(paths.absolute(folders[0])):
        today = of_checkout(Checkout(paths.absolute(folders[0])))
        addresses = today.remotes if today else addresses
    return Project(addresses, folders)


def is_one_project(first: Project, second: Project) -> bool:
    """Whether two checkouts, perhaps on two machines, are of one project."""
    if first.remotes and second.remotes and UNREADABLE not in first.remotes:
        return first.name == second.name
    return bool(first.folders) and first.folders[:1] == second.folders[:1]
