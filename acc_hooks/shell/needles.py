"""The cheap test that comes before any parsing. It imports nothing."""

_QUOTING = str.maketrans("+", "-", "\"'\\")  # the `+` of a refspec stands for an option


def may_run(line: str, needles: str) -> bool:
    """Tell whether a line has all of a pattern's `needles`, which are joined by spaces."""
    return all(needle in line for needle in needles.split())


def unquoted(line: str) -> str:
    return line.translate(_QUOTING).lower()
