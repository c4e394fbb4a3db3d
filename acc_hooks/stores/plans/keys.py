"""Ticket keys, and the one file that each stands for."""

import os
import re

from acc_hooks.base.errors import AccError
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


def mentioned(root: str, source: str) -> list[str]:
    """The paths of the tickets that a prompt or a branch name mentions, in any letter case."""
    boards = [name for name in files.names_in(root) if is_key(f"{name}-1")]
    if not boards or "-" not in source:
        return []
    any_board = "|".join(board.lower() for board in boards)
    # Whole words only, and no version number: neither "repay-2" nor "pay-2.1" names PAY-2.
    pattern = rf"(?<![a-z0-9])(?:{any_board})-[0-9]{{1,12}}(?![a-z0-9]|\.[0-9])"
    distinct = list(dict.fromkeys(re.findall(pattern, source.lower())))
    found = []
    for key in distinct[:_MOST_MENTIONS]:
        path = _existing_path(root, boards, key)
        if path:
            found.append(path)
    return found
