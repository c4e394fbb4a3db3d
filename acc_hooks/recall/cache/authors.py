"""Who wrote the notes of a store that several people push to. Git's word is taken for it."""

import os
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.git.project import ProjectGit
from acc_hooks.system import paths
from acc_hooks.user import config, identity

_NAME_CHARS = 60


class Authorship(NamedTuple):
    names: list[str]  # the first author first
    has_others: bool  # than this user


def _own_emails(git: ProjectGit, deadline: float | None) -> set[str]:
    """List the user's addresses: this machine's, and those of their other machines, as the personal store has them."""
    settings = config.load()
    git_config = {key: git.query("config", key) for key in ("author.email", "user.email")}
    found = [identity.email("author", git_config, identity.machine(settings))]
    if os.path.isdir(paths.absolute(settings["store.path"] or "/nowhere")):
        personal = ProjectGit(paths.absolute(settings["store.path"]))
        found += os.fsdecode(
            personal.attempt("log", "-2000", "--format=%ae", "--", ".", deadline=deadline).out
        ).split()
    return {email.lower() for email in found}


def of_notes(root: str, deadline: float | None, only: str = "") -> dict[str, Authorship] | None:
    """Return who wrote each note, under any of its names; None if git cannot tell. Fetched commits count too."""
    git = ProjectGit(root)
    own = _own_emails(git, deadline)
    wanted = ("--follow", "--", f":(literal){only}") if only else ("--", ".")
    options = (
        "-z",
        "--relative",
        "-M",
        "--name-status",
        "--format=%x01%an%x02%ae",
        "--branches",
        "--remotes",
    )
    log = git.attempt("log", *options, *wanted, deadline=deadline)
    if log.status:
        return None
    found: dict[str, Authorship] = {}
    for commit in reversed(os.fsdecode(log.out).split("\x01")[1:]):
        author, *fields = commit.rstrip("\0").split("\0")
        name, _, email = author.partition("\x02")
        shown = text.one_line(text.printable(identity.shown(name, email)), _NAME_CHARS)
        changes = iter(fields)
        for status in map(str.strip, changes):
            old = next(changes, "")
            new = next(changes, "") if status.startswith(("R", "C")) else old
            earlier = found.get("" if status.startswith("C") else old, Authorship([], has_others=False))
            names = list(dict.fromkeys([*earlier.names, shown]))
            found[new] = (
                earlier
                if status == "R100"
                else Authorship(names, earlier.has_others or email.lower() not in own)
            )
    return found
