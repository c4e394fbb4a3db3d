"""Bytes as people save them, and text as the code wants it: no BOM, and LF line ends."""

from __future__ import annotations

import codecs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])


def _split(data: bytes) -> tuple[bytes, str, str]:
    """The BOM, the encoding, and the text with its line ends as they are."""
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            errors = "surrogateescape" if encoding == "utf-8" else "replace"
            return bom, encoding, data[len(bom) :].decode(encoding, errors)
    return b"", "utf-8", data.decode("utf-8", "surrogateescape")


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def editable(data: bytes) -> str:
    """Text that `encode_like` can turn back into the same bytes, even if they are not UTF-8."""
    return _with_lf(_split(data)[2])


def readable(data: bytes) -> str:
    """Text for searching and showing. What is not Unicode is taken for Windows-1252."""
    text = editable(data)
    try:
        text.encode()
    except UnicodeEncodeError:
        if any("\x7f" < c < "\ud800" for c in text):  # UTF-8 with a few damaged bytes
            return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
        return _with_lf(data.decode("cp1252", "replace"))
    return text


def encode_like(original: bytes, text: str) -> bytes:
    """`text` with the BOM and encoding of `original`. Each old line keeps its line end."""
    bom, encoding, old = _split(original)
    if "\r\n" in old:
        crlf = {line.removesuffix("\r"): line.endswith("\r") for line in old.split("\n")[:-1]}
        mostly_crlf = old.count("\r\n") * 2 >= old.count("\n")
        *lines, last = text.split("\n")
        text = "".join(line + ("\r\n" if crlf.get(line, mostly_crlf) else "\n") for line in lines) + last
    elif "\r" in old and "\n" not in old:
        text = text.replace("\n", "\r")
    return bom + text.encode(encoding, "surrogateescape")


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def is_unreadable(data: bytes) -> bool:
    """A stray NUL is reason enough not to merge a file, but not to hide a note."""
    return is_binary(data) and (data.count(b"\0") * 20 > len(data) or not is_utf8(data))


def is_utf8_text(data: bytes) -> bool:
    return is_utf8(data) and not is_binary(data)


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def to_lines(text: str) -> list[str]:
    """Unlike `splitlines`, this breaks at newlines only."""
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


def printable(text: str) -> str:
    """Text that cannot steer a terminal or fail to encode."""
    if "\x1b[" in text:
        import re

        text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text)
    return text.translate(_CONTROLS).encode("utf-8", "replace").decode()


def units(text: str) -> int:
    """Length as Claude Code counts it, in UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16", "surrogatepass")) // 2 - 1


def utf8_size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


_measure = [units]


def cost(text: str) -> int:
    """What a text takes of the host's cap."""
    return _measure[0](text)


def count_cost_in_bytes() -> None:
    """For the rest of this process, which serves one host."""
    _measure[0] = utf8_size


def whole_lines(text: str, room: int) -> str:
    """As many leading lines as fit in `room`."""
    kept = []
    for line in to_lines(text):
        room -= cost(line) + 1
        if room < -1:
            break
        kept.append(line)
    return "\n".join(kept)


def one_line(text: str, width: int = 0) -> str:
    line = " ".join(text.split())
    if not width or len(line) <= width:
        return line
    head = line[: width - 1]
    return (head.rpartition(" ")[0] if " " in head[width // 2 :] else head) + "…"


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def numbered(stem: str) -> Iterator[str]:
    """Names to try in turn: `stem`, `stem-2`, `stem-3` and so on."""
    from itertools import count

    yield stem
    yield from (f"{stem}-{number}" for number in count(2))


def some(names: Iterable[str], most: int = 8) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def ago(seconds: float) -> str:
    for size, unit in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{plural(int(seconds // size), unit)} ago"
    return "just now"
