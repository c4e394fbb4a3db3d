"""The words of a text that could stand for a topic, and so be a domain's keywords."""

import re

from acc_hooks.notes.words import keywords, terms

# About the notes themselves, and not about a subject.
_ABOUT_MEMORY = """memory memories index user feedback project reference notes misc miscellaneous md general other
domain knowledge architecture gotcha lesson learning convention tip pattern instruction root preference
subsystem cross cutting"""
# These come up in prompts whatever the work is about.
_ROUTINE = """commit push pull merge branch git pr verify confirm review install update upgrade validate workflow
cleanup rebase revert resolve retry url version dev fixme todo wip"""
_NO_TOPIC = keywords.forms_in(f"{_ABOUT_MEMORY} {_ROUTINE}")
_VERB_OR_ADVERB = r"[a-z]{2,}[^e]ed|[a-z]{4,}[^bip]ly"
_KATAKANA_WORD = r"[\u30a1-\u30fa][\u30a1-\u30faー]{2,}"
_HAN_RUN = r"[\u3400-\u9fff]+"
_HANGUL_WORD = r"[\uac00-\ud7af]{2,}"
_CJK_WORD = f"{_KATAKANA_WORD}|{_HAN_RUN}|{_HANGUL_WORD}"
_HAN_LETTERS = range(2, 6)  # a longer run is a phrase, and nothing marks the words in it


def _is_telling_cjk(word: str) -> bool:
    if re.fullmatch(_HAN_RUN, word) and len(word) not in _HAN_LETTERS:
        return False
    return any(map(keywords.is_distinctive, terms.pieces(word)))


def _is_telling(word: str) -> bool:
    if word[0].isdigit() or not keywords.is_distinctive(word) or re.fullmatch(_VERB_OR_ADVERB, word):
        return False
    return keywords.base_form(word) not in _NO_TOPIC


def cjk_words(source: str) -> set[str]:
    """Whole ones. The pairs of letters that search works with are no words."""
    return set(re.findall(_CJK_WORD, " ".join(terms.words_in(source))))


def in_text(source: str) -> dict[str, str]:
    """The spelling of each, by its base form."""
    without_extensions = re.sub(
        r"(?i)(?<=\w)\.[a-z]{1,4}\b|\b(pre|post|non|re|multi|anti|semi|co)-", " ", source
    )
    spellings = {}
    for word in terms.words_in(without_extensions):
        for piece in filter(None, terms.pieces(word)):
            if not terms.is_unspaced(piece) and _is_telling(piece):
                spellings[keywords.base_form(piece)] = piece
    return spellings | {word: word for word in sorted(cjk_words(source)) if _is_telling_cjk(word)}


def all_forms(source: str) -> set[str]:
    """Return the forms of every word in a text, telling or not."""
    return keywords.forms_in(source) | cjk_words(source)
