"""Turn bytes as people save them into text with no BOM and LF line ends, and back."""

import codecs

_WIDE_BOMS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SAMPLE_BYTES = 8000  # git looks at as many
_MOST_NULS_IN_TEXT = 0.05


def _decoded(data: bytes) -> tuple[str, str]:
    """Return the text, with its own line ends, and the name of its encoding."""
    is_wide = data.startswith(_WIDE_BOMS)
    if not is_wide and _has_utf8_letters(data):  # which spares a hook the library's import, of 60 ms
        return data.decode("utf-8-sig", "surrogateescape"), "utf-8"
    from bs4 import UnicodeDammit

    # Latin-1 has a letter for every byte, so that an edit loses none. A stray byte must not overrule a BOM.
    narrow = ["windows-1252", "latin-1"]
    found = UnicodeDammit(
        data, user_encodings=narrow, exclude_encodings=[*narrow, "utf-8"] if is_wide else []
    )
    return found.unicode_markup or "", found.original_encoding or "latin-1"


def _has_utf8_letters(data: bytes) -> bool:
    """Tell whether text is UTF-8, perhaps with a stray byte. Other encodings hardly ever spell one of its letters."""
    return data.isascii() or not data.decode("utf-8", "ignore").isascii()


def to_text(data: bytes) -> str:
    source, _ = _decoded(data)
    return source.replace("\r\n" if "\n" in source else "\r", "\n")


def _with_line_ends_of(source: str, text: str) -> str:
    """Give each old line its old end, and a new one the commonest."""
    if "\r" not in source:
        return text
    if "\n" not in source:
        return text.replace("\n", "\r")
    is_mostly_crlf = source.count("\r\n") * 2 >= source.count("\n")
    had_crlf = {line.removesuffix("\r"): line.endswith("\r") for line in source.split("\n")[:-1]}
    *lines, unfinished = text.split("\n")
    ended = [f"{line}\r" if had_crlf.get(line, is_mostly_crlf) else line for line in lines]
    return "\n".join([*ended, unfinished])


def encode_like(original: bytes, text: str) -> bytes:
    """Encode `text` with the BOM, encoding and line ends of `original`, or as UTF-8 if that lacks a letter."""
    source, encoding = _decoded(original)
    bom = "\ufeff".encode(encoding, "ignore")
    if not original.startswith(bom):
        bom = b""
    text = _with_line_ends_of(source, text)
    try:
        return bom + text.encode(encoding, "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogateescape")


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def is_legacy(data: bytes) -> bool:
    """Tell whether it is in an encoding that nothing in it names."""
    return not data.startswith(_WIDE_BOMS) and not is_utf8(data)


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_SAMPLE_BYTES] and not data.startswith(_WIDE_BOMS)


def is_unreadable(data: bytes) -> bool:
    """Tell whether it cannot be a note. A stray NUL is reason enough not to merge a file, but not to hide it."""
    return is_binary(data) and (data.count(b"\0") > _MOST_NULS_IN_TEXT * len(data) or not is_utf8(data))


def is_utf8_text(data: bytes) -> bool:
    return is_utf8(data) and not is_binary(data)
