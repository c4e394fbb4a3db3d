"""Text to search terms: stemmed, without accents, with identifiers split, and unspaced scripts in pieces."""

import re
import unicodedata
from functools import cache
from itertools import groupby

import snowballstemmer

from acc_hooks.system import data_files

_VOCABULARY = data_files.lists("notes/words/vocabulary.txt")
FILLER = frozenset(_VOCABULARY["filler"])
EVERYDAY = " ".join(_VOCABULARY["everyday"])
_GOING_ON = " ".join(_VOCABULARY["going on"])
_ALPHABETIC = "alphabetic"  # an unspaced script whose single letters say little
_OPTIONAL_MARKS = "[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]"  # accents, and Hebrew and Arabic vowels
_ATTACHED_ARTICLE = "^(\u0627\u0644|\u05d4)(?=.{4})"  # of Arabic and Hebrew
_LONGEST_WORD = 60
# Porter knows only English endings. Cutting long stems short serves the other languages.
_STEM_LETTERS = 7
_CYRILLIC_STEM_LETTERS = 6
_CYRILLIC_VOWELS = (
    "аеиоуыьюяії"  # which the stemmer leaves where it does not know the ending, as in Ukrainian
)


def _script(character: str) -> str:
    """Name a character's script, if that is one which puts no space between words."""
    if character < "\u3040":
        is_thai_or_lao = "\u0e00" <= character <= "\u0eff"
        is_burmese_or_khmer = "\u1000" <= character <= "\u109f" or "\u1780" <= character <= "\u17ff"
        return _ALPHABETIC if is_thai_or_lao or is_burmese_or_khmer else ""
    if character <= "\u309f":
        return "hiragana"
    if character <= "\u30ff":
        return "katakana"
    if "\uac00" <= character <= "\ud7af":
        return "hangul"
    if "\u3400" <= character <= "\u9fff" or character >= "\U00020000":
        return "han"
    return ""


def is_unspaced(term: str) -> bool:
    return bool(_script(term[0]))


def _runs(word: str) -> list[tuple[str, str]]:
    """Each stretch of a word that is in one script, after that script's name."""
    return [(script, "".join(characters)) for script, characters in groupby(word, _script)]


def _unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold().replace("ı", "i"))
    bare = unicodedata.normalize("NFC", re.sub(_OPTIONAL_MARKS, "", letters))
    return re.sub(_ATTACHED_ARTICLE, "", bare)


def _identifier_parts(word: str) -> list[str]:
    """Split an identifier. `retryCount` and `retry_count` both give retry, count and retrycount."""
    if "_" not in word and (word.islower() or word.istitle() or word.isupper() or word.isdigit()):
        return [word.lower()]
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", word)
    parts = [part for part in spaced.lower().split("_") if part]
    if len(parts) > 1:
        parts.append("".join(parts))
    return parts


def _overlapping(run: str, size: int) -> list[str]:
    return [run[start : start + size] for start in range(max(len(run) - size + 1, 1))]


def pieces(word: str) -> list[str]:
    """A word in lower case, without accents, and split if it is an identifier or in an unspaced script."""
    if word.isascii():
        if len(word) > _LONGEST_WORD:
            return []
        return _identifier_parts(word)
    found = []
    for script, run in _runs(word):
        if not script:
            found += [_unaccented(part) for part in _identifier_parts(run[:_LONGEST_WORD].replace("İ", "I"))]
        elif script == _ALPHABETIC:
            for part in filter(None, re.split("|".join(_VOCABULARY["thai"]), run)):
                found += _overlapping(part, 4)
        elif script != "hiragana":  # which is mostly grammar
            found += _overlapping(run, 2)
    return found


def words_in(source: str) -> list[str]:
    """Split a text into words. A combining mark, such as a Hindi vowel sign, is part of its word."""
    marks = ""
    if not source.isascii():
        source = unicodedata.normalize("NFKC", source)
        marks = "".join(sorted(c for c in set(source) if unicodedata.category(c) in ("Mn", "Mc")))
    return re.findall(rf"\w[\w{marks}]*", source)


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    if word.isascii():
        # Porter makes deploi of deploy, but deploy of deployment.
        return str(snowballstemmer.stemmer("porter").stemWord(word) if len(word) > 2 else word)[
            :_STEM_LETTERS
        ].replace("y", "i")
    is_cyrillic = "\u0430" <= word[0] <= "\u045f"
    if is_cyrillic:
        return (
            str(snowballstemmer.stemmer("russian").stemWord(word)).rstrip(_CYRILLIC_VOWELS)[
                :_CYRILLIC_STEM_LETTERS
            ]
            or word
        )
    return word[:_STEM_LETTERS]


@cache
def _terms_of(word: str) -> list[str]:
    parts = [piece for piece in pieces(word) if piece and piece not in FILLER]
    stems = [_stem(part) for part in parts]
    is_compound = len(parts) > 1 and word.isascii() and parts[-1] == word.lower().replace("_", "")
    if is_compound and len(parts[-1]) > _STEM_LETTERS + 1:
        stems[-1] = parts[-1]  # cut short, it would be no more than its first part
    return stems


def terms(source: str) -> list[str]:
    """Return the terms of a text, in order."""
    return [term for word in words_in(source) for term in _terms_of(word)]


def says_enough(prompt: str) -> bool:
    """Tell a request from "go on" or "yes, continue with that", which have no subject of their own."""
    found = {term for term in terms(prompt) if not term.isdigit()} - set(terms(_GOING_ON))
    return len(found) >= 2 or not found <= set(terms(EVERYDAY))
