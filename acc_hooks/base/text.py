"""Lines, and text that is safe to print."""

from collections.abc import Iterator

_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])


def to_lines(text: str) -> list[str]:
    """Split at newlines only, unlike `splitlines`."""
    return text.removesuffix("\n").split("\n") if text else []


def from_lines(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def common_ends(first: list[str], second: list[str]) -> tuple[int, int]:
    """How many lines two lists share at the start, and how many more at the end."""
    most = min(len(first), len(second))
    head = 0
    while head < most and first[head] == second[head]:
        head += 1
    tail = 0
    while head + tail < most and first[-1 - tail] == second[-1 - tail]:
        tail += 1
    return head, tail


def paragraphs(*blocks: str) -> str:
    """Those that are not empty, with a blank line between."""
    return "\n\n".join(filter(None, blocks))


def printable(text: str) -> str:
    """Text that cannot steer a terminal or fail to encode."""
    if "\x1b[" in text:
        import re

        text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text)
    return text.translate(_CONTROLS).encode("utf-8", "replace").decode()


def one_line(text: str, width: int = 0) -> str:
    line = " ".join(text.split())
    if not width or len(line) <= width:
        return line
    head = line[: width - 1]
    if " " in head[width // 2 :]:
        head = head.rpartition(" ")[0]
    return head + "…"


def numbered(stem: str) -> Iterator[str]:
    """Names to try in turn: `stem`, `stem-2`, `stem-3` and so on."""
    from itertools import count

    yield stem
    yield from (f"{stem}-{number}" for number in count(2))
