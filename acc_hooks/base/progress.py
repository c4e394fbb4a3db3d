"""A progress bar for work that turns out to be long, shown only on a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_QUIET_SECONDS = 0.4


def tracked(items: Sequence[_Item], label: str) -> Iterator[_Item]:
    started = time.monotonic()
    for number, item in enumerate(items):
        if time.monotonic() - started > _QUIET_SECONDS and sys.stderr.isatty():
            import click

            with click.progressbar(items[number:], label=label, file=sys.stderr, update_min_steps=25) as rest:
                yield from rest
            return
        yield item
