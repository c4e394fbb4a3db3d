"""Text to search terms: stemmed, without accents, with identifiers split and CJK in pairs."""

from __future__ import annotations

import re
from itertools import groupby

from acc_hooks.base.sqlite import sqlite3
from acc_hooks.notes.vocabulary import FILLER

_WORD = re.compile(r"\w+")
_LONGEST_WORD = 60
# Porter knows only English endings. Cutting long stems short serves the other languages.
_STEM_LETTERS = 7
_CYRILLIC_STEM_LETTERS = 6
_CYRILLIC_ENDING = (
    "(?<=...)(?:[аяыи]ми|[ое]го|[ое]му|[ое]в|[аеиоыя][мх]|[аеиуя]ть|[аяу][ею]т|[аеиоуыьюяії]+)(?:ся)?$"
)
_stems: dict[str, str] = {}
_known: dict[str, list[str]] = {}
_porter: list[sqlite3.Connection] = []  # holds the one connection, from its first use


def _script(character: str) -> str:
    if character < "\u3040":
        return ""
    if character <= "\u309f":
        return "hiragana"
    if character <= "\u30ff":
        return "katakana"
    if "\uac00" <= character <= "\ud7af":
        return "hangul"
    if "\u3400" <= character <= "\u9fff" or character >= "\U00020000":
        return "han"
    return ""


def is_cjk(term: str) -> bool:
    return bool(_script(term[0]))


def _runs(word: str) -> list[tuple[str, str]]:
    """Each stretch of a word that is in one script, after that script's name."""
    return [(script, "".join(characters)) for script, characters in groupby(word, _script)]


def _unaccented(word: str) -> str:
    import unicodedata

    letters = unicodedata.normalize("NFD", word.casefold().replace("ı", "i"))
    return unicodedata.normalize("NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f"))


def _identifier_parts(word: str) -> list[str]:
    """`retryCount` and `retry_count` both give retry, count and retrycount."""
    if "_" not in word and (word.islower() or word.istitle() or word.isupper() or word.isdigit()):
        return [word.lower()]
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", word)
    parts = [part for part in spaced.lower().split("_") if part]
    if len(parts) > 1:
        parts.append("".join(parts))
    return parts


def pieces(word: str) -> list[str]:
    """A word in lower case, without accents, and split if it is an identifier or CJK."""
    if word.isascii():
        if len(word) > _LONGEST_WORD:
            return []
        return _identifier_parts(word)
    found = []
    for script, run in _runs(word):
        if not script:
            found += [_unaccented(part) for part in _identifier_parts(run[:_LONGEST_WORD].replace("İ", "I"))]
        elif script != "hiragana":  # which is mostly grammar
            found += [run[n : n + 2] for n in range(max(len(run) - 1, 1))]
    return found


def _plain_stem(word: str) -> str:
    """For a word that Porter cannot read. Slavic words change their ending with every case."""
    is_cyrillic = "\u0430" <= word[0] <= "\u045f"
    if is_cyrillic:
        return re.sub(_CYRILLIC_ENDING, "", word, count=1)[:_CYRILLIC_STEM_LETTERS]
    if word.isalpha():
        return word[:_STEM_LETTERS]
    return word


def _learn_stems(words: set[str]) -> None:
    english = []
    learned = {}
    for word in words:
        if not word.isascii():
            learned[word] = _plain_stem(word)
            continue
        learned[word] = word
        if word.isalpha():
            english.append(word)
    if english:
        learned.update(_porter_stems(english))
    _stems.update(learned)


def _porter_stems(english: list[str]) -> dict[str, str]:
    """Borrow SQLite's Porter stemmer, which is reached only by indexing the words."""
    if not _porter:
        _porter.append(sqlite3.connect(":memory:", check_same_thread=False))
        _porter[0].executescript(
            "CREATE VIRTUAL TABLE words USING fts5(text, tokenize='porter ascii', content='', columnsize=0);"
            "CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)"
        )
    connection = _porter[0]
    try:
        connection.execute("INSERT INTO words(rowid, text) VALUES (1, ?)", [" ".join(english)])
        stems = connection.execute("SELECT term, offset FROM stems").fetchall()
    finally:
        connection.rollback()
    # Porter makes deploi of deploy, but deploy of deployment.
    return {english[position]: stem[:_STEM_LETTERS].replace("y", "i") for stem, position in stems}


def words_in(source: str) -> list[str]:
    if not source.isascii():
        import unicodedata

        source = unicodedata.normalize("NFKC", source)
    return _WORD.findall(source)


def terms(source: str) -> list[str]:
    """The terms of a text, in order."""
    words = words_in(source)
    new = {}
    all_parts: set[str] = set()
    for word in set(words).difference(_known):
        parts = [piece for piece in pieces(word) if piece and piece not in FILLER]
        new[word] = parts
        all_parts.update(parts)
    _learn_stems(all_parts.difference(_stems))
    for word, parts in new.items():
        compound = len(parts) > 1 and word.isascii() and parts[-1] == word.lower().replace("_", "")
        _known[word] = [_stems[part] for part in parts]
        if compound and len(parts[-1]) > _STEM_LETTERS + 1:
            _known[word][-1] = parts[-1]  # cut short, it would be no more than its first part
    found = []
    for word in words:
        found += _known[word]
    return found
