"""Keywords that a person chose. They match other forms of the same word, and nothing looser.

The search stemmer is too eager for this: it takes "contains" for "containers".
"""

import re

from acc_hooks.notes.words import terms
from acc_hooks.notes.words.terms import EVERYDAY, FILLER

# An ending, and the fewest letters that must be left without it.
_VERB_ENDINGS = (("ing", 3), ("ed", 3))
_NOUN_ENDINGS = (("ment", 5), ("ion", 5))
# Without its s, each of these is another word.
_NOT_PLURAL = frozenset(
    """news windows rails pandas https means goods economics graphics physics ethics arms customs
    glasses cors""".split()
)
_ROUTER_PROSE = "touch involve deal discuss concern debug investigate modify topic anything relate"
_SHORTEST_STEM_LETTERS = 3
_MOST_KEYWORD_WORDS = 3  # more is prose
_LONGEST_CJK_KEYWORD_CHARS = 6


def _is_short(stem: str) -> bool:
    """Tell whether a stem is so short that a final e matters, as in strip and stripe."""
    if len(stem) < _SHORTEST_STEM_LETTERS:
        return False
    ends_in_vowel_and_consonant = stem[-2] in "aeiou" and stem[-1] not in "aeiouwxy"
    return ends_in_vowel_and_consonant and set(stem[:-2]).isdisjoint("aeiou")


def _without_ending(word: str, endings: tuple[tuple[str, int], ...]) -> str:
    for ending, fewest_letters in endings:
        if word.endswith(ending) and len(word) - len(ending) >= fewest_letters:
            stem = word.removesuffix(ending)
            if _is_short(stem):
                return f"{stem}e"  # "striped" is of stripe, and "stripped" of strip
            return stem
    return word


def base_form(word: str) -> str:
    is_plural = word.endswith("s") and not word.endswith(("ss", "us")) and word not in _NOT_PLURAL
    if is_plural and len(word) > _SHORTEST_STEM_LETTERS:
        word = word.removesuffix("s")
    word = _without_ending(word, _VERB_ENDINGS)
    word = _without_ending(word, _NOUN_ENDINGS)  # "partitioned" has both
    needs_its_e = word.endswith("e") and _is_short(word.removesuffix("e"))
    if len(word) > _SHORTEST_STEM_LETTERS and not needs_its_e:
        word = word.removesuffix("e")
        ends_in_double_letter = word[-1] == word[-2] and word[-1].isalpha()
        if ends_in_double_letter:
            word = word[:-1]
    if len(word) >= _SHORTEST_STEM_LETTERS and word.endswith("y"):
        return word.removesuffix("y") + "i"
    return word


def forms_in(source: str) -> set[str]:
    forms = set()
    for word in set(terms.words_in(source)):
        for piece in terms.pieces(word):
            if piece:
                forms.add(base_form(piece))
    return forms


_plain_forms: set[str] = set()


def is_distinctive(word: str) -> bool:
    if not _plain_forms:
        _plain_forms.update(forms_in(f"{EVERYDAY} {_ROUTER_PROSE}"))
    return len(word) > 1 and not word.isdigit() and word not in FILLER and base_form(word) not in _plain_forms


def is_literal(keyword: str) -> bool:
    """Tell whether a keyword is sought as it is written, as `c++`, `.net` and Chinese or Thai words are."""
    symbols = "+" in keyword or "#" in keyword or keyword.startswith((".", "-", "@", "/"))
    return symbols or any(map(terms.is_unspaced, keyword))


def has_literal(source: str, keyword: str) -> bool:
    """Both are in lower case."""
    pattern = re.escape(keyword)
    if _is_ascii_alphanumeric(keyword[0]):
        pattern = f"(?<![a-z0-9]){pattern}"
    if _is_ascii_alphanumeric(keyword[-1]):
        pattern = f"{pattern}(?![a-z0-9])"
    return bool(re.search(pattern, source))


def _is_ascii_alphanumeric(character: str) -> bool:
    return character.isascii() and character.isalnum()


def spellings(keyword: str) -> list[list[str]]:
    """A prompt names the keyword if it has all the forms of any one spelling."""
    joined = []
    split = []
    for word in terms.words_in(keyword):
        pieces = terms.pieces(word)  # `retryCount` gives retry, count, retrycount
        if pieces:
            joined.append(pieces[-1])
            split += pieces[:-1] or pieces
    found = set()
    for spelling in (joined, split, ["".join(split)]):
        found.add(tuple(base_form(word) for word in spelling if word))
    return [list(spelling) for spelling in sorted(found) if spelling]


def from_topic(topic: str) -> list[str]:
    """The keywords in an item of a router's cell, which may be a keyword or a piece of prose."""
    words = [word.strip("().:!?\"'") for word in topic.split()]
    is_short_phrase = len(words) <= _MOST_KEYWORD_WORDS and FILLER.isdisjoint(word.lower() for word in words)
    if len(words) == 1 or is_short_phrase:
        if any(map(terms.is_unspaced, topic)) and len(topic) > _LONGEST_CJK_KEYWORD_CHARS:
            runs = re.split(r"[\s\u3040-\u309f/]+|涉及|相关|関連|或者|问题|[或和与的时]", topic)
            return [run for run in runs if len(run) > 1]
        prose = len(words) > 1 and base_form(words[0].lower()) in forms_in(_ROUTER_PROSE)
        if not prose:
            return [topic]
    parts = "/".join(words).split("/")
    return [part for part in parts if part and is_distinctive(part.lower())]
