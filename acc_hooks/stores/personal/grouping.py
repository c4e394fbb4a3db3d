"""Sort index entries into topics: by their headings, then by shared words, then by links."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from acc_hooks.notes import keywords, markdown, terms

_FEWEST = 3
_MOST = 50  # about what one delivery holds
_SHORT_INDEX = 30
_MOST_TOPICS = 60
_MOST_KEYWORDS = 8
_NO_TOPIC = keywords.forms_in(
    "memory memories index user feedback project reference notes misc miscellaneous md"
)


@dataclass(eq=False)
class Item:
    """An entry that may move.

    `words` maps the base form of each distinctive word in its summary to the spelling. `named` has the forms
    in its title, and `mentioned` those in the whole note.
    """

    path: str
    heading: str
    links: set[str]
    numbers: list[int]
    words: dict[str, str]
    named: set[str]
    mentioned: set[str]


def words_of(source: str) -> dict[str, str]:
    without_extensions = re.sub(r"(?<=\w)\.[a-z]{1,4}\b", "", source)
    pieces = (piece for word in terms.words_in(without_extensions) for piece in terms.pieces(word))
    usable = (p for p in pieces if p and keywords.is_distinctive(p) and not p[0].isdigit())
    return {form: piece for piece in usable if (form := keywords.base_form(piece)) not in _NO_TOPIC}


def _by_heading(items: list[Item]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        title = item.heading.lstrip("# ")
        is_generic = all(
            keywords.base_form(word.lower()) in _NO_TOPIC
            or word.lower() in ("general", "other", "and")
            or word.isdigit()
            for word in terms.words_in(title)
        )
        if not is_generic and markdown.slug(title):
            groups.setdefault(title, []).append(item)
    titles_only = len(groups) == 1 and items[0].heading.startswith("# ")
    return {} if titles_only else {title: group for title, group in groups.items() if len(group) > 1}


def _by_word(items: list[Item], most_groups: int) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    largest = min(max(_MOST, 0.4 * len(items)), 5 * _MOST)  # a word that more entries share is no topic
    while len(groups) < most_groups:
        counts = Counter(form for item in items for form in item.words)
        in_titles = Counter(form for item in items for form in item.named)
        # A word that people put in titles is more of a topic than one that merely comes up.
        fitting = [
            (n + 2 * in_titles[form], form)
            for form, n in counts.items()
            if _FEWEST <= n <= largest and (in_titles[form] > 1 or n > 5)
        ]
        if not fitting:
            break
        form = max(fitting)[1]
        members = [item for item in items if form in item.words]
        groups[Counter(item.words[form] for item in members).most_common(1)[0][0]] = members
        items = [item for item in items if form not in item.words]
    return groups


def ungrouped(items: list[Item], groups: dict[str, list[Item]]) -> list[Item]:
    placed = {item for group in groups.values() for item in group}
    return [item for item in items if item not in placed]


def topics(items: list[Item]) -> dict[str, list[Item]]:
    groups = _by_heading(items)
    # Shared words are a guess, which a short index can do without.
    guessed = (
        _by_word(ungrouped(items, groups), _MOST_TOPICS - len(groups)) if len(items) > _SHORT_INDEX else {}
    )
    for name, members in guessed.items():
        groups.setdefault(name, []).extend(members)
    topic_of = {item.path: name for name, group in groups.items() for item in group}
    cited_from = {
        link: name for name, group in groups.items() for item in group for link in sorted(item.links)
    }
    for item in ungrouped(items, groups):
        near = [topic_of[link] for link in sorted(item.links) if link in topic_of]
        if joined := (Counter(near).most_common(1)[0][0] if near else cited_from.get(item.path)):
            groups[joined].append(item)
    return groups


def keywords_for(name: str, group: list[Item], everywhere: Counter[str]) -> list[str]:
    """The name, and the words that are mostly this group's, chosen to cover as many entries as they can."""
    counts = Counter(form for item in group for form in item.words)
    mentions = Counter(form for item in group for form in item.mentioned)
    own = {form for form, count in counts.items() if count > 1 and mentions[form] >= 0.75 * everywhere[form]}
    chosen = words_of(name)
    uncovered = [item for item in group if chosen.keys().isdisjoint(item.words)]
    while len(chosen) < _MOST_KEYWORDS and (left := own - chosen.keys()):
        gains = Counter(form for item in uncovered for form in item.words)
        form = max(left, key=lambda form: (gains[form], counts[form], len(form), form))
        chosen[form] = next(item.words[form] for item in group if form in item.words)
        uncovered = [item for item in uncovered if form not in item.words]
    return list(chosen.values()) or [name.lower()]
