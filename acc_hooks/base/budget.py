"""Text measured against a host's cap. Hosts count differently, so the measure is passed along."""

from collections.abc import Callable

from acc_hooks.base import text as texts

Measure = Callable[[str], int]


def utf16_length(text: str) -> int:
    """Length as Claude Code counts it."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf8_size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def whole_lines(text: str, room: int, size: Measure = utf16_length) -> str:
    """Return as many leading lines as fit in `room`."""
    kept = []
    for line in texts.to_lines(text):
        if size(line) > room:
            break
        kept.append(line)
        room -= size(line) + len("\n")
    return "\n".join(kept)
