"""Who wrote the notes of a store that several people push to. Git's word is taken for it."""

import os
from typing import NamedTuple

from acc_hooks.base import text
from acc_hooks.git.project import ProjectGit
from acc_hooks.user import config, identity

_NAME_CHARS = 60


class Authorship(NamedTuple):
    names: list[str]  # the first author first
    has_others: bool  # than this user


def of_notes(root: str, deadline: float | None) -> dict[str, Authorship] | None:
    """Return who wrote each note, or None if git cannot tell. Fetched commits count: their files may be here."""
    git = ProjectGit(root)
    settings = {key: git.query("config", key) for key in ("author.email", "user.email")}
    own = identity.email("author", settings, identity.machine(config.load())).lower()
    options = ("-z", "--relative", "--no-renames", "--name-only", "--reverse", "--format=%x01%an%x02%ae")
    log = git.attempt("log", *options, "--branches", "--remotes", "--", ".", deadline=deadline)
    if log.status:
        return None
    found: dict[str, Authorship] = {}
    for commit in os.fsdecode(log.out).split("\x01")[1:]:
        author, *changed = commit.split("\0")
        name, _, email = author.partition("\x02")
        shown = text.one_line(text.printable(identity.shown(name, email)), _NAME_CHARS)
        for path in changed:
            earlier = found.get(path.lstrip("\n"), Authorship([], has_others=False))
            names = list(dict.fromkeys([*earlier.names, shown]))
            found[path.lstrip("\n")] = Authorship(names, earlier.has_others or email.lower() != own)
    return found
