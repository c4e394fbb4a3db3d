"""Bytes as people save them, and text as the code wants it: no BOM, and LF line ends."""

from __future__ import annotations

import json

_UTF8 = "utf-8"
_LEGACY = "cp1252"
_WIDE = ("utf-16", "utf-32")
_WITH_BOM = ("utf-8-sig", *_WIDE)
_SAMPLE_BYTES = 8000  # git looks at as many
_MOST_NULS_IN_TEXT = 0.05


class Style:
    """How a file was saved, so that an edit can be saved the same way."""

    def __init__(self, encoding: str, source: str) -> None:
        self.encoding = encoding
        self._source = source

    def in_encoding(self, encoding: str) -> Style:
        return Style(encoding, self._source)

    def encode(self, text: str) -> bytes:
        """Each old line keeps its line end, and a new one gets the commonest."""
        source = self._source
        if "\r" in source and "\n" not in source:
            text = text.replace("\n", "\r")
        elif "\r\n" in source:
            text = _with_old_line_ends(text, source)
        return text.encode(self.encoding, "surrogateescape")


def _with_old_line_ends(text: str, source: str) -> str:
    is_mostly_crlf = source.count("\r\n") * 2 >= source.count("\n")
    had_crlf = {line.removesuffix("\r"): line.endswith("\r") for line in source.split("\n")[:-1]}
    *lines, unfinished = text.split("\n")
    for number, line in enumerate(lines):
        if had_crlf.get(line, is_mostly_crlf):
            lines[number] += "\r"
    return "\n".join([*lines, unfinished])


def _encoding_of(data: bytes) -> str:
    """Only a BOM counts: without one, NUL bytes mean a binary file more often than UTF-16."""
    encoding = json.detect_encoding(data)
    return encoding if encoding in _WITH_BOM else _UTF8


def decode(data: bytes) -> tuple[str, Style]:
    """The one place where bytes become text. A byte that is not UTF-8 is kept, so that an edit loses none."""
    encoding = _encoding_of(data)
    on_error = "replace" if encoding in _WIDE else "surrogateescape"
    source = data.decode(encoding, on_error)
    line_end = "\r\n" if "\n" in source else "\r"
    return source.replace(line_end, "\n"), Style(encoding, source)


def editable(data: bytes) -> str:
    """Text that `encode_like` can turn back into the same bytes, even if they are not UTF-8."""
    return decode(data)[0]


def readable(data: bytes) -> str:
    """Text for searching and showing, in which a byte that is not UTF-8 stands for its Windows-1252 letter."""
    text = editable(data)
    if text.isascii() or is_utf8(data):
        return text
    return _with_legacy_letters(text, "replace")


def _with_legacy_letters(text: str, on_error: str) -> str:
    high_bytes = bytes(range(0x80, 0x100))
    as_kept = high_bytes.decode("ascii", "surrogateescape")
    return text.translate(str.maketrans(as_kept, high_bytes.decode(_LEGACY, on_error)))


def is_legacy(data: bytes) -> bool:
    """Whether it is in an encoding that nothing in it names."""
    return _encoding_of(data) not in _WIDE and not is_utf8(data)


def encode_like(original: bytes, text: str) -> bytes:
    """`text` with the BOM, encoding and line ends of `original`."""
    return decode(original)[1].encode(text)


def encode_edit(original: bytes, text: str) -> bytes:
    """As `encode_like`, but a Windows-1252 file stays in one encoding: its own, or UTF-8 if `text` needs that."""
    source, style = decode(original)
    has_utf8_letters = not source.encode(_UTF8, "ignore").isascii()
    if not is_legacy(original) or has_utf8_letters:
        return style.encode(text)
    try:
        return style.in_encoding(_LEGACY).encode(text)
    except UnicodeEncodeError:
        return style.encode(_with_legacy_letters(text, "surrogateescape"))


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_SAMPLE_BYTES] and _encoding_of(data) not in _WIDE


def is_unreadable(data: bytes) -> bool:
    """A stray NUL is reason enough not to merge a file, but not to hide a note."""
    if not is_binary(data):
        return False
    return data.count(b"\0") > _MOST_NULS_IN_TEXT * len(data) or not is_utf8(data)


def is_utf8_text(data: bytes) -> bool:
    return is_utf8(data) and not is_binary(data)
