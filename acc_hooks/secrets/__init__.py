"""Find tokens, private keys and passwords, without alarm at placeholders or at unlabelled hashes and UUIDs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from acc_hooks.base.errors import AccError
from acc_hooks.secrets import labelled, secret_values
from acc_hooks.secrets.labelled import Span
from acc_hooks.system import data_files

# Callers cache scans by this. Raise it whenever a rule changes, here or in the modules imported above.
RULES_VERSION = 3

ALLOW_MARKER = "acc:allow-secret"
ALLOW_HINT = f"If it is no secret, put `<!-- {ALLOW_MARKER} -->` on that line."

REDACTED = "<redacted>"
MOST_FOUND = 100
_MOST_PASSES = 5

_SHORTEST_TOKEN = 16
_IN_PLAIN_NAMES = b"abcdefghijklmnopqrstuvwxyz_-./:,;()[]`*\"'"
_SHORTEST_RARE_NEEDLE = 4  # shorter ones end everyday words, as `sk-` ends `task-`
_SHORTEST_UNIQUE_NEEDLE = 6  # shorter ones turn up in base64 by chance
_BLOB_CHARS = 32
_BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/_-"
_ENDS_IN_ESCAPE = r"(?:\\[nrt]|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|%(?:25)?[0-9a-fA-F]{2}|\[[\d;]*m)\Z"

# The group is the start of the key. One that has no last line is taken to run to the end of the text.
_PEM_KEY = (
    r"-----? ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----?"
    r"(?>(?:[\s>#\"'+,]|\\[nr]|[\w-]{1,20}: [^\n]{0,100}\n){1,80})([\w+/=]{16,})"
    r"(?>(?:[^-]++|-(?!---))*)(?:-----? ?END [A-Z0-9 ]{0,40}-----?)?"
)
_PUTTY_KEY = r"Private-Lines: \d+\s++([\w+/=]{16,})(?>(?:\s++(?!Private-)[\w+/=]++)*)"
_PRIVATE_KEYS = (("PRIVATE KEY", _PEM_KEY), ("Private-Lines:", _PUTTY_KEY))

_URL_PASSWORD = (
    r"://(?P<user>[^\s/:'\"`\[]{0,80}+):(?!\d{1,5}[/?#])"
    r"(?P<password>(?:[^\s'\"`:]|:(?!//)){3,200}?)@(?=[\w\[][\w.:-]{0,80}+(?![@!%^&]))"
)
_DSN_PASSWORD = r"(?<!\w)(?P<user>\w{1,40}+):(?P<password>[^\s:]{3,80}?)@tcp\("  # MySQL from Go
_URL_PASSWORDS = (("://", _URL_PASSWORD), ("@tcp(", _DSN_PASSWORD))
_URL_TOKEN = r"://([\w-]{20,200}+)@"  # in the place of the user's name


class TokenFormat(NamedTuple):
    vendor: str
    kind: str
    needles: list[str]
    pattern: str


FORMATS = [
    TokenFormat(vendor, kind, needles.split(), pattern)
    for vendor, kind, needles, pattern in data_files.table("secrets/tokens.tsv")
]


class Secret:
    def __init__(self, kind: str, line: int, span: tuple[int, int]) -> None:
        self.kind = kind
        self.line = line
        self.span = span


def _stands_apart(source: str, token: Span, token_format: TokenFormat) -> bool:
    """Whether a match is a token, and not a part of an ordinary word or of a base64 blob.

    Any other script, an underscore or an escape such as `\\n` or `%3D` may touch a token.
    """
    start, end = token
    last_and_next = source[end - 1 : end + 1]
    runs_on = end < len(source) and last_and_next.isascii() and last_and_next.isalnum()
    if runs_on:
        return False
    needle_length = min(map(len, token_format.needles))
    before = source[max(start - _BLOB_CHARS, 0) : start]
    touching = before[len(before.rstrip(_BASE64)) :]
    if not touching or needle_length >= _SHORTEST_UNIQUE_NEEDLE or re.search(_ENDS_IN_ESCAPE, before):
        return True
    if touching[-1].isalnum() and needle_length < _SHORTEST_RARE_NEEDLE:
        return False
    return not secret_values.is_mostly_scrambled(touching)


def _formats_named_in(lowered: str) -> Iterator[TokenFormat]:
    for token_format in FORMATS:
        for needle in token_format.needles:
            if needle in lowered:
                yield token_format
                break


def _tokens(source: str) -> Iterator[tuple[str, Span]]:
    # A token is long, and has a digit or a capital. That leaves little to search for each needle.
    words = source.encode("ascii", "ignore").split()
    long_words = [word for word in words if len(word) >= _SHORTEST_TOKEN]
    odd_words = [word for word in long_words if word.translate(None, _IN_PLAIN_NAMES)]
    suspects = b" ".join(odd_words).decode().lower()
    if not suspects:
        return
    for token_format in _formats_named_in(suspects):
        for match in re.finditer(token_format.pattern, source, re.ASCII):
            value = match[1]
            if not value or not _stands_apart(source, match.span(), token_format):
                continue
            if not secret_values.is_placeholder(value) and not secret_values.is_name(value):
                yield token_format.kind, match.span(1)


def _private_keys(source: str) -> Iterator[Span]:
    for needle, pattern in _PRIVATE_KEYS:
        if needle in source:
            for match in re.finditer(pattern, source):
                if not secret_values.is_placeholder(match[1]):
                    yield match.span()


def _is_real_password(password: str, user: str) -> bool:
    if password == user or secret_values.is_placeholder(password):
        return False
    is_variable = re.search(r"^\$?[A-Z]+(_[A-Z]+)+$|^[<{].*[>}]$", password)
    is_port_and_path = re.match(r"(?i)[$<{:]?\w*port[>}]?/", password)
    return not is_variable and not is_port_and_path


def _url_passwords(source: str) -> Iterator[Span]:
    if "@" not in source:
        return
    for needle, pattern in _URL_PASSWORDS:
        if needle in source:
            for match in re.finditer(pattern, source):
                if _is_real_password(match["password"], match["user"]):
                    yield match.span("password")
    if "://" in source:
        for match in re.finditer(_URL_TOKEN, source):
            if secret_values.grade(match[1]) == secret_values.RANDOM:
                yield match.span(1)


def _candidates(source: str) -> Iterator[tuple[str, Span]]:
    """Kinds and places, from the rules that say most to those that say least."""
    for span in _private_keys(source):
        yield "a private key", span
    yield from _tokens(source)
    for span in _url_passwords(source):
        yield "a URL with a password", span
    for span in labelled.find(source):
        yield labelled.KIND, span


def _allowed_lines(source: str) -> set[int]:
    """Find the lines that the marker allows: its own, or the next if it stands alone."""
    allowed: set[int] = set()
    if ALLOW_MARKER not in source:
        return allowed
    for number, line in enumerate(source.split("\n"), 1):
        if ALLOW_MARKER in line:
            allowed.add(number)
        if line.strip("<!->#\r ") == ALLOW_MARKER:
            allowed.add(number + 1)
    return allowed


def _find_all(source: str) -> list[Secret]:
    """List the secrets in the text's order. Matches that overlap are one, named by the rule that says most."""
    candidates = sorted((span, rank, kind) for rank, (kind, span) in enumerate(_candidates(source)))
    allowed = _allowed_lines(source)
    found: list[Secret] = []
    line = 1
    counted_to = 0
    best_rank = 0
    for (start, end), rank, kind in candidates:
        line += source.count("\n", counted_to, start)
        counted_to = start
        if line in allowed:
            continue
        if not found or start >= found[-1].span[1]:
            found.append(Secret(kind, line, (start, end)))
            best_rank = rank
            continue
        last = found[-1]
        last_start, last_end = last.span
        last.span = (last_start, max(last_end, end))
        if rank < best_rank:
            last.kind = kind
            best_rank = rank
    return found


def find(source: str) -> list[Secret]:
    return _find_all(source)[:MOST_FOUND]


def redacted(source: str) -> str:
    """Blank the secrets. Every other line keeps its number."""
    # Taking out one secret can bring the next within reach of a label, so the text is scanned again.
    for _ in range(_MOST_PASSES):
        found = _find_all(source)
        if not found:
            return source
        kept = []
        position = 0
        for secret in found:
            start, end = secret.span
            kept += [source[position:start], REDACTED, "\n" * source.count("\n", start, end)]
            position = end
        source = "".join([*kept, source[position:]])
    return REDACTED


def refuse(source: str) -> None:
    """Raise if text that is about to be stored holds a secret."""
    found = find(source)
    if found:
        raise AccError(
            f"The text holds {found[0].kind}, so nothing was written.",
            f"Say where the secret is kept instead. {ALLOW_HINT}",
        )
