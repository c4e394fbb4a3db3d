"""Sort index entries into topics: by their headings, then by shared words, then by links."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from acc_hooks.notes import markdown
from acc_hooks.stores.tidying import telling_words

_FEWEST_ENTRIES = 3
_DELIVERY_ENTRIES = 50  # about what one delivery holds
# A word that more of a long index shares is no topic.
_LARGEST_SHARE = 0.4
_MOST_ENTRIES = 5 * _DELIVERY_ENTRIES
# A word that people put in titles is more of a topic than one that merely comes up.
_TITLE_WEIGHT = 2
_CHANCE_ENTRIES = 5  # so many may share a word by chance
_OWN_SHARE = 0.75  # of the notes that mention a word, for it to be one group's keyword
_SHORT_INDEX_ENTRIES = 30
_MOST_TOPICS = 60
_MOST_KEYWORDS = 8
NAMING_SHARE = 0.6  # likewise, for it to name a group: see `benchmarks/routing.py --tidy`
_COVERED_SHARE = 0.6  # of a group's entries that have one of its keywords, for these to route well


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


def without_count(title: str) -> str:
    """Drop the count from a heading such as "Testing (12 notes)"."""
    return re.sub(r"\s*[(\[]\d+[^)\]]*[)\]]\s*$", "", title)


def _tally(forms_by_item: Iterable[Iterable[str]]) -> Counter[str]:
    return Counter(itertools.chain.from_iterable(forms_by_item))


def _commonest(values: Iterable[str]) -> str:
    value, _count = Counter(values).most_common(1)[0]
    return value


def mentions_in(items: list[Item]) -> Counter[str]:
    return _tally(item.mentioned for item in items)


def _routes_well(title: str, group: list[Item], everywhere: Counter[str]) -> bool:
    """Tell whether keywords would lead to a group, by a word of its heading or else by those of its entries."""
    if telling_words.in_text(title):
        return True
    chosen = _chosen(title, group, everywhere)
    covered = [item for item in group if not chosen.keys().isdisjoint(item.words)]
    return len(covered) >= _COVERED_SHARE * len(group) and len(chosen) <= len(covered) / _FEWEST_ENTRIES


def _by_heading(items: list[Item], everywhere: Counter[str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        title = item.heading.lstrip("# ")
        if markdown.slug(title):
            groups.setdefault(title, []).append(item)
    titles_only = len(groups) == 1 and items[0].heading.startswith("# ")
    if titles_only:
        return {}
    found = {}
    for title, group in groups.items():
        is_one_topic = telling_words.in_text(title) or len(group) <= _SHORT_INDEX_ENTRIES
        if len(group) > 1 and is_one_topic and _routes_well(title, group, everywhere):
            found[title] = group
    return found


def _by_word(
    items: list[Item], most_groups: int, everywhere: Counter[str], share: float
) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    largest = min(max(_DELIVERY_ENTRIES, _LARGEST_SHARE * len(items)), _MOST_ENTRIES)
    while len(groups) < most_groups:
        counts = _tally(item.words for item in items)
        in_titles = _tally(item.named for item in items)
        fitting = []
        for form, count in counts.items():
            if not _FEWEST_ENTRIES <= count <= largest or count < share * everywhere[form]:
                continue
            if in_titles[form] > 1 or count > _CHANCE_ENTRIES:
                fitting.append((count + _TITLE_WEIGHT * in_titles[form], form))
        if not fitting:
            break
        _score, form = max(fitting)
        members = [item for item in items if form in item.words]
        spelling = _commonest(item.words[form] for item in members)
        groups[spelling] = members
        items = [item for item in items if form not in item.words]
    return groups


def ungrouped(items: list[Item], groups: dict[str, list[Item]]) -> list[Item]:
    placed = set(itertools.chain.from_iterable(groups.values()))
    return [item for item in items if item not in placed]


def topics(items: list[Item], naming_share: float = NAMING_SHARE) -> dict[str, list[Item]]:
    everywhere = mentions_in(items)
    groups = _by_heading(items, everywhere)
    # Shared words are a guess, which a short index can do without.
    if len(items) > _SHORT_INDEX_ENTRIES:
        guessed = _by_word(ungrouped(items, groups), _MOST_TOPICS - len(groups), everywhere, naming_share)
        for name, members in guessed.items():
            groups.setdefault(name, []).extend(members)
    _join_by_links(items, groups)
    return groups


def _join_by_links(items: list[Item], groups: dict[str, list[Item]]) -> None:
    """A leftover joins the topic that it links to most, or else one that links to it."""
    topic_of = {}
    cited_from = {}
    for name, group in groups.items():
        for item in group:
            topic_of[item.path] = name
            for link in item.links:
                cited_from[link] = name
    for item in ungrouped(items, groups):
        near = [topic_of[link] for link in sorted(item.links) if link in topic_of]
        if near:
            joined = _commonest(near)
        else:
            joined = cited_from.get(item.path, "")
        # Its line must not go where nothing that the note says would lead.
        if joined and not item.mentioned.isdisjoint(telling_words.in_text(joined)):
            groups[joined].append(item)


def _chosen(name: str, group: list[Item], everywhere: Counter[str]) -> dict[str, str]:
    """The name, and the words that are mostly this group's, chosen to cover as many entries as they can."""
    counts = _tally(item.words for item in group)
    mentions = _tally(item.mentioned for item in group)
    in_titles = _tally(item.named for item in group)
    repeated = [
        form
        for form, count in counts.items()
        if count >= max(_FEWEST_ENTRIES, len(group) / _MOST_KEYWORDS)
        and in_titles[form] > 1
        and (len(form) > 2 or not form.isascii())
    ]
    own = {form for form in repeated if mentions[form] >= _OWN_SHARE * everywhere[form]}
    chosen = telling_words.in_text(name)
    uncovered = [item for item in group if chosen.keys().isdisjoint(item.words)]
    while len(chosen) < _MOST_KEYWORDS:
        left = own - chosen.keys()
        if not left:
            break
        gains = _tally(item.words for item in uncovered)
        form = max(left, key=lambda form: (gains[form], counts[form], len(form), form))
        chosen[form] = next(item.words[form] for item in group if form in item.words)
        uncovered = [item for item in uncovered if form not in item.words]
    return chosen


def keywords_for(name: str, group: list[Item], everywhere: Counter[str]) -> list[str]:
    return list(_chosen(name, group, everywhere).values()) or [without_count(name).lower()]
