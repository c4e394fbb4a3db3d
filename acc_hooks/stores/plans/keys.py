"""Ticket keys, and the one file that each stands for."""

from __future__ import annotations

import os
import re

from acc_hooks.base import files, paths
from acc_hooks.base.errors import AccError

_KEY = r"[A-Za-z][A-Za-z0-9_]{0,29}-[0-9]{1,12}"
_MOST_MENTIONS = 50


def is_key(word: str) -> bool:
    return bool(re.fullmatch(_KEY, word))


def checked(word: str) -> str:
    """Only letters, digits, `_` and one hyphen, so that a key can never name a path."""
    if not is_key(word):
        raise AccError(f"{word!r} is not a ticket key.", "A key looks like PAY-213. Nothing was changed.")
    return word.upper()


def board_of(key: str) -> str:
    return key.rpartition("-")[0].lower()


def path_of(key: str) -> str:
    return f"{board_of(key)}/{key.upper()}.md"


def mentioned(root: str, source: str) -> list[str]:
    """The paths of the tickets that a prompt or a branch name mentions, in any letter case."""
    boards = [name for name in files.names_in(root) if is_key(f"{name}-1")]
    if not boards or "-" not in source:
        return []
    pattern = (
        rf"(?<![a-z0-9])(?:{'|'.join(board.lower() for board in boards)})-[0-9]{{1,12}}(?![a-z0-9]|\.[0-9])"
    )
    found = []
    for key in list(dict.fromkeys(re.findall(pattern, source.lower())))[:_MOST_MENTIONS]:
        folders = (board for board in boards if board.lower() == board_of(key))
        spellings = [f"{folder}/{name}.md" for folder in folders for name in (key.upper(), key)]
        found += [path for path in spellings if os.path.isfile(paths.contained(root, path) or "")][:1]
    return found
