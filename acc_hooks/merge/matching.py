"""Find the runs of lines that two versions share, in near-linear time."""

from bisect import bisect_left
from collections import Counter
from difflib import SequenceMatcher

from acc_hooks.base import text

# A run's start in the old lines, its start in the new ones, and its length.
Run = tuple[int, int, int]

# Where lines repeat, difflib looks at each pair of an old and a new line again and again.
_FEW_PAIRS = 300 * 300


def _by_difflib(old: list[str], new: list[str]) -> list[Run]:
    # Blank lines are no anchors: matching them would shred a rewritten passage.
    matcher = SequenceMatcher(lambda line: not line.strip(), old, new, autojunk=False)
    return [(block.a, block.b, block.size) for block in matcher.get_matching_blocks()]


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The places of the most lines that each side has once, and in the same order (patience diff)."""
    old_counts = Counter(old)
    new_counts = Counter(new)
    in_new = {line: number for number, line in enumerate(new) if new_counts[line] == 1 and line.strip()}
    pairs = [
        (number, in_new[line]) for number, line in enumerate(old) if old_counts[line] == 1 and line in in_new
    ]
    ends: list[tuple[int, int]] = []  # the last pair of the best chain of each length
    previous = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain = []
    last = ends[-1] if ends else None
    while last:
        chain.append(last)
        last = previous[last]
    return chain[::-1]


def _between_anchors(old: list[str], new: list[str]) -> list[Run]:
    """A long stretch with no line of its own counts as rewritten. At worst, the merge keeps both versions of it."""
    head, tail = text.common_ends(old, new)
    old_rest = old[head : len(old) - tail]
    new_rest = new[head : len(new) - tail]
    inner = []
    if 0 < len(old_rest) * len(new_rest) <= _FEW_PAIRS:
        inner = [(head + a, head + b, size) for a, b, size in _by_difflib(old_rest, new_rest)]
    return [(0, 0, head), *inner, (len(old) - tail, len(new) - tail, tail)]


def shared_runs(old: list[str], new: list[str]) -> list[Run]:
    """List the runs of lines that both versions have. The last ends where both do, and may be empty."""
    if len(old) * len(new) <= _FEW_PAIRS:
        return _by_difflib(old, new)
    runs = []
    old_at = new_at = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        between = _between_anchors(old[old_at:old_end], new[new_at:new_end])
        runs += [(old_at + a, new_at + b, size) for a, b, size in between if size]
        runs.append((old_end, new_end, int(old_end < len(old))))
        old_at = old_end + 1
        new_at = new_end + 1
    return runs
