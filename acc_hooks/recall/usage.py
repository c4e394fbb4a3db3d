"""How often each note was delivered. This never leaves the machine."""

from __future__ import annotations

import os

from acc_hooks.base import files, limits, paths, text


def count(delivered: list[str]) -> None:
    try:
        if delivered:
            files.append(paths.state("usage"), os.fsencode(text.from_lines(delivered)), 0o600)
            if os.path.getsize(paths.state("usage")) > limits.NOTE_BYTES:
                files.write(paths.state("usage"), text.from_lines(deliveries()[-2000:]), durable=False)
    except OSError:
        pass  # a delivery matters more than its count


def deliveries() -> list[str]:
    """A note's file for each recent delivery."""
    return text.to_lines(os.fsdecode(files.read_bytes(paths.state("usage")) or b""))
