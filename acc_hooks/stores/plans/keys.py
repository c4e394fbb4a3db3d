"""Ticket keys, and the one file that each stands for."""

import os
import re

from acc_hooks.base.errors import AccError
from acc_hooks.git.checkout import Checkout
from acc_hooks.system import files, paths

_KEY = r"[A-Za-z][A-Za-z0-9_]{0,29}-[0-9]{1,12}"
_MOST_MENTIONS = 50


def is_key(word: str) -> bool:
    return bool(re.fullmatch(_KEY, word))


def checked(word: str) -> str:
    """Refuse a key with anything but letters, digits, `_` and one hyphen, so that it can never name a path."""
    if not is_key(word):
        raise AccError(f"{word!r} is not a ticket key.", "A key looks like PAY-213. Nothing was changed.")
    return word.upper()


def board_of(key: str) -> str:
    board, _, _number = key.rpartition("-")
    return board.lower()


def path_of(key: str) -> str:
    return f"{board_of(key)}/{key.upper()}.md"


def _existing_path(root: str, boards: list[str], key: str) -> str | None:
    """Find a ticket's file by its lower-case key. Its folder may be in any case, and its name in upper or lower."""
    for board in boards:
        if board.lower() != board_of(key):
            continue
        for name in (key.upper(), key):
            path = f"{board}/{name}.md"
            if os.path.isfile(paths.contained(root, path) or ""):
                return path
    return None


def board_for(repo: str) -> str:
    """Return the board of a GitHub repo's issues, or "" if its name starts with no letter."""
    name = re.sub(r"[^a-z0-9]", "", repo.lower().rpartition("/")[2])
    return name[:30] if name[:1].isalpha() else ""


def _boards(root: str) -> list[str]:
    return [name for name in files.names_in(root) if is_key(f"{name}-1")]


def in_text(root: str, source: str) -> list[str]:
    """List the keys of existing boards that a text has, in any letter case."""
    any_board = "|".join(board.lower() for board in _boards(root))
    # Whole words only, and no version number: neither "repay-2" nor "pay-2.1" names PAY-2.
    pattern = rf"(?<![a-z0-9])(?:{any_board})-[0-9]{{1,12}}(?![a-z0-9]|\.[0-9])"
    found = re.findall(pattern, source.lower()) if any_board else []
    return [key.upper() for key in dict.fromkeys(found)][:_MOST_MENTIONS]


def of_branch(root: str, checkout: Checkout) -> list[str]:
    """List the keys in a branch's name. `42-fix-the-cart` names an issue of the repo itself."""
    branch = checkout.branch()
    number = re.search(r"(?:^|/)(?:issue-?|#)?([0-9]{1,9})(?:$|[-_](?![0-9]))", branch)
    own = [f"{board_for(repo)}-{number[1]}" for repo in checkout.current_identities()] if number else []
    in_capitals = re.findall(r"(?<![A-Za-z0-9])[A-Z][A-Z0-9]{1,29}-[0-9]{1,12}(?![.0-9])", branch)
    return in_text(root, " ".join([branch, *own])) or in_capitals


def mentioned(root: str, source: str) -> list[str]:
    """List the paths of the tickets that a text mentions."""
    boards = _boards(root)
    return list(filter(None, (_existing_path(root, boards, key.lower()) for key in in_text(root, source))))
