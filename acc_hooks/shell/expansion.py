"""Expand a word as the shell would, as far as the command line itself tells."""

import re

from acc_hooks.git.repo_folders import git_root

_MOST_VALUES = 32
_LONGEST_WORD = 1000
_EXPANDABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}|\$\(([^()]*)\)")

# The values of each variable by its name, and of each substitution by its command
Known = dict[str, list[str]]


def known_in(folder: str) -> Known:
    return {
        "HOME": ["~"],
        "PWD": ["."],
        "pwd": ["."],
        "mktemp -d": ["/tmp/new"],
        "git rev-parse --show-toplevel": [git_root(folder) or folder],
    }


def of_variables(word: str, known: Known) -> list[str]:
    """Return the words that one may stand for. What is not known stays as it is written."""
    words = [word]
    for found in _EXPANDABLE.finditer(word[:_LONGEST_WORD]):
        values = known.get(found[found.lastindex or 0]) or [found[0]]
        longer = [each.replace(found[0], value, 1) for each in words for value in values]
        words = [each for each in longer[:_MOST_VALUES] if len(each) <= _LONGEST_WORD] or words
    return words


def of_braces(word: str) -> list[str]:
    if "{" not in word or len(word) > _LONGEST_WORD:
        return [word]
    import bracex

    try:
        return bracex.expand(word, keep_escapes=True, limit=_MOST_VALUES)
    except bracex.ExpansionLimitException:
        return [re.sub(r"\{.*\}", "*", word)]
