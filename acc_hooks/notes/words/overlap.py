"""How alike two texts are, by their terms. Hooks use this, so it imports nothing."""

NEAR_DUPLICATE = 0.7


def overlap(first: set[str], second: set[str]) -> float:
    shared = len(first & second)
    if not shared:
        return 0.0
    return shared / (len(first) + len(second) - shared)
