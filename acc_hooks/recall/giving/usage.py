"""How often each note was delivered. This never leaves the machine."""

import os

from acc_hooks.base import limits, text
from acc_hooks.system import files, paths

_KEPT_DELIVERIES = 2000
_PRIVATE_MODE = 0o600


def count(delivered: list[str]) -> None:
    if not delivered:
        return
    try:
        path = paths.state("usage")
        files.append(path, os.fsencode(text.from_lines(delivered)), _PRIVATE_MODE)
        if os.path.getsize(path) > limits.NOTE_BYTES:
            files.write(path, text.from_lines(deliveries()[-_KEPT_DELIVERIES:]), durable=False)
    except OSError:
        pass  # a delivery matters more than its count


def deliveries() -> list[str]:
    """A note's file for each recent delivery."""
    return text.to_lines(os.fsdecode(files.read_bytes(paths.state("usage")) or b""))
