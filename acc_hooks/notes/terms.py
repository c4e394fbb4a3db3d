"""Text to search terms: stemmed, without accents, with identifiers split and CJK in pairs."""

from __future__ import annotations

import re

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
_porter: list[sqlite3.Connection] = []


def _script(character: str) -> str:
    if character < "\u3040":
        return ""
    if character <= "\u309f":
        return "hiragana"
    if character <= "\u30ff":
        return "katakana"
    if "\uac00" <= character <= "\ud7af":
        return "hangul"
    return "han" if "\u3400" <= character <= "\u9fff" or character >= "\U00020000" else ""


def is_cjk(term: str) -> bool:
    return bool(_script(term[0]))


def _runs(word: str) -> list[tuple[str, str]]:
    runs: list[tuple[str, str]] = []
    for character in word:
        script = _script(character)
        if runs and runs[-1][0] == script:
            runs[-1] = (script, runs[-1][1] + character)
        else:
            runs.append((script, character))
    return runs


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
    return [*parts, "".join(parts)] if len(parts) > 1 else parts


def pieces(word: str) -> list[str]:
    """A word in lower case, without accents, and split if it is an identifier or CJK."""
    if word.isascii():
        return _identifier_parts(word) if len(word) <= _LONGEST_WORD else []
    found = []
    for script, run in _runs(word):
        if not script:
            found += [_unaccented(part) for part in _identifier_parts(run[:_LONGEST_WORD].replace("İ", "I"))]
        elif script != "hiragana":  # which is mostly grammar
            found += [run[n : n + 2] for n in range(max(len(run) - 1, 1))]
    return found


def _plain_stem(word: str) -> str:
    """For a word that Porter cannot read. Slavic words change their ending with every case."""
    if "\u0430" <= word[0] <= "\u045f":
        return re.sub(_CYRILLIC_ENDING, "", word, count=1)[:_CYRILLIC_STEM_LETTERS]
    return word[:_STEM_LETTERS] if word.isalpha() else word


def _learn_stems(words: set[str]) -> None:
    english = [word for word in words if word.isascii() and word.isalpha()]
    learned = {word: word if word.isascii() else _plain_stem(word) for word in words}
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
    try:
        _porter[0].execute("INSERT INTO words(rowid, text) VALUES (1, ?)", [" ".join(english)])
        stems = _porter[0].execute("SELECT term, offset FROM stems").fetchall()
    finally:
        _porter[0].rollback()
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
    new = {word: [p for p in pieces(word) if p and p not in FILLER] for word in set(words).difference(_known)}
    _learn_stems({part for parts in new.values() for part in parts}.difference(_stems))
    for word, parts in new.items():
        compound = len(parts) > 1 and word.isascii() and parts[-1] == word.lower().replace("_", "")
        _known[word] = [_stems[part] for part in parts]
        if compound and len(parts[-1]) > _STEM_LETTERS + 1:
            _known[word][-1] = parts[-1]  # cut short, it would be no more than its first part
    return [term for word in words for term in _known[word]]
