"""Keywords that a person chose. They match other forms of the same word, and nothing looser.

The search stemmer is too eager for this: it takes "contains" for "containers".
"""

from __future__ import annotations

import re

from acc_hooks.notes import terms
from acc_hooks.notes.vocabulary import EVERYDAY, FILLER

# An ending, and the fewest letters that must be left without it.
_ENDINGS = (("ment", 5), ("ion", 5), ("ing", 3), ("ed", 3))
_ROUTER_PROSE = "touch involve deal discuss concern debug investigate modify topic anything relate"


def _is_short(stem: str) -> bool:
    """In such a stem, a final e tells two words apart: strip and stripe."""
    return (
        len(stem) > 2
        and stem[-1] not in "aeiouwxy"
        and stem[-2] in "aeiou"
        and set(stem[:-2]).isdisjoint("aeiou")
    )


def base_form(word: str) -> str:
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "su":
        word = word[:-1]
    for ending, left in _ENDINGS:
        if word.endswith(ending) and len(stem := word[: -len(ending)]) >= left:
            word = f"{stem}e" if _is_short(stem) else stem
            break
    if len(word) > 3 and not (word[-1] == "e" and _is_short(word[:-1])):
        word = word.removesuffix("e")
        word = word[:-1] if word[-1] == word[-2] and word[-1].isalpha() else word
    return f"{word[:-1]}i" if len(word) > 2 and word[-1] == "y" else word


def forms_in(source: str) -> set[str]:
    return {base_form(piece) for word in set(terms.words_in(source)) for piece in terms.pieces(word) if piece}


_plain_forms: set[str] = set()


def is_distinctive(word: str) -> bool:
    if not _plain_forms:
        _plain_forms.update(forms_in(f"{EVERYDAY} {_ROUTER_PROSE}"))
    return len(word) > 1 and not word.isdigit() and word not in FILLER and base_form(word) not in _plain_forms


def is_literal(keyword: str) -> bool:
    """`c++`, `.net` and CJK words are found as they are written."""
    symbols = "+" in keyword or "#" in keyword or keyword.startswith((".", "-", "@", "/"))
    return symbols or any(map(terms.is_cjk, keyword))


def has_literal(source: str, keyword: str) -> bool:
    """Both are in lower case."""
    before, after = (c.isascii() and c.isalnum() for c in (keyword[0], keyword[-1]))
    return bool(
        re.search(
            ("(?<![a-z0-9])" if before else "") + re.escape(keyword) + ("(?![a-z0-9])" if after else ""),
            source,
        )
    )


def spellings(keyword: str) -> list[list[str]]:
    """A prompt names the keyword if it has all the forms of any one spelling."""
    words = [terms.pieces(word) for word in terms.words_in(keyword)]
    joined = [pieces[-1] for pieces in words if pieces]
    split = [piece for pieces in words for piece in pieces[:-1] or pieces]
    found = {
        tuple(base_form(word) for word in spelling if word) for spelling in (joined, split, ["".join(split)])
    }
    return [list(spelling) for spelling in sorted(found) if spelling]


def from_topic(topic: str) -> list[str]:
    """The keywords in an item of a router's cell, which may be a keyword or a piece of prose."""
    words = [word.strip("().:!?\"'") for word in topic.split()]
    if len(words) == 1 or (len(words) <= 3 and FILLER.isdisjoint(word.lower() for word in words)):
        if any(map(terms.is_cjk, topic)) and len(topic) > 6:
            runs = re.split(r"[\s\u3040-\u309f/]+|涉及|相关|関連|或者|问题|[或和与的时]", topic)
            return [run for run in runs if len(run) > 1]
        prose = len(words) > 1 and base_form(words[0].lower()) in forms_in(_ROUTER_PROSE)
        if not prose:
            return [topic]
    parts = (part for word in words for part in word.split("/"))
    return [part for part in parts if part and is_distinctive(part.lower())]
