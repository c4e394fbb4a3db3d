"""A progress bar for work that turns out to be long, shown only on a terminal."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


def tracked(items: Sequence[_Item], label: str) -> Iterable[_Item]:
    if not sys.stderr or not sys.stderr.isatty():
        return items  # so that a hook does not load the library
    from tqdm import tqdm

    return tqdm(items, label, delay=0.4, leave=False)
