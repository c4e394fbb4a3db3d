"""Which named store a project belongs to. Only the user's own config can say."""

from __future__ import annotations

import os

from acc_hooks.base import paths, remotes
from acc_hooks.base.checkout import Checkout, ancestors, is_repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from acc_hooks.base.hints import Settings, StoreEntry


def is_folder(pattern: str) -> bool:
    return pattern.startswith(("/", "~"))


def _is_like(text: str, pattern: str) -> bool:
    """A `*` stands for any text, slashes included. `fnmatch` would compile a regex in every hook."""
    first, *pieces = pattern.split("*")
    if not pieces:
        return text == first
    if not text.startswith(first):
        return False
    rest = text[len(first) :]
    for piece in pieces[:-1]:
        _, found, rest = rest.partition(piece) if piece else ("", "*", rest)
        if not found:
            return False
    return rest.endswith(pieces[-1])


def _is_at_or_under(path: str, pattern: str) -> bool:
    return _is_like(path, pattern) or _is_like(path, f"{pattern}/*")


def covers_repo(pattern: str, identity: str) -> bool:
    """`pattern` is `owner/*`, `owner/name`, `host`, `host/owner/*` or a URL."""
    wanted = remotes.identity(pattern)
    wanted_host, _, wanted_path = wanted.partition("/")
    host, _, path = identity.partition("/")
    if _is_at_or_under(identity, wanted):
        return True
    if "." in wanted_host:
        is_alias = "." not in host  # an ssh alias, or a `repo:owner/name` that names no host
        return is_alias and bool(wanted_path.strip("*")) and covers_repo(wanted_path, identity)
    parts = path.split("/")
    return any(_is_at_or_under("/".join(parts[start:]), wanted) for start in range(len(parts)))


def covers_folder(pattern: str, folder: str) -> bool:
    wanted = paths.absolute(pattern)
    spellings = ((os.path.abspath(folder), wanted), (os.path.realpath(folder), os.path.realpath(wanted)))
    return any(_is_at_or_under(path, claimed.rstrip("/")) for path, claimed in spellings)


def _origins(checkout: Checkout) -> list[str]:
    """Its own, and that of each repo around it, since a submodule is part of the work."""
    outer = [Checkout(folder) for folder in ancestors(checkout.root)[1:] if is_repo(folder)]
    return [identity for each in (checkout, *outer) for identity in each.origins()]


def covers(patterns: list[str], checkout: Checkout) -> bool:
    if not patterns:
        return False
    folders = (checkout.folder, checkout.main_root)
    identities = _origins(checkout)
    for pattern in patterns:
        if is_folder(pattern) and any(covers_folder(pattern, folder) for folder in folders):
            return True
        if any(covers_repo(pattern, identity) for identity in identities):
            return True
    return False


def exist(settings: Settings) -> bool:
    return any(entry["repos"] for entry in settings["stores"].values())


def claimant(settings: Settings, checkout: Checkout) -> str:
    """The name of the store that gets what is learned in a checkout; "" for the personal one."""
    entries = settings["stores"]
    names = [name for name, entry in entries.items() if covers(entry["repos"], checkout)]
    return min(names, key=lambda name: entries[name]["read_only"], default="")


def store_at(settings: Settings, root: str) -> tuple[str, StoreEntry] | None:
    """The named store in a folder."""
    for name, entry in settings["stores"].items():
        if paths.relative(paths.absolute(entry["path"]), root) == "":
            return name, entry
    return None


def accepted_by(settings: Settings, root: str) -> str:
    """The store whose claimed projects may write to the synced store in a folder; "" for none."""
    named = store_at(settings, root)
    if named:
        return named[0]
    is_plans = settings["plans.path"] and paths.relative(paths.absolute(settings["plans.path"]), root) == ""
    return settings["plans.claim"] if is_plans else ""


def is_read_only(settings: Settings, root: str) -> bool:
    """`store.read_only` is for machines such as CI, and so covers the plans too."""
    named = store_at(settings, root)
    return named[1]["read_only"] if named else settings["store.read_only"]
