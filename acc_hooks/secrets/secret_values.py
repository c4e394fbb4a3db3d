"""Judge a value on its own: is it a stand-in, a name, or something that nobody could guess?"""

import re

# How much a value looks like a secret. The surer its label, the lower the grade that counts.
HARMLESS = 0
SIMPLE = 1  # hunter22, or a number
HEX = 2  # a key, or just as well a hash
COMPLEX = 3  # Tr0ub4dor&3
RANDOM = 4

SHORTEST = 6
_SHORTEST_COMPLEX = 8
_SHORTEST_RANDOM = 16
_FEWEST_PIECES = 3  # `aB3` has three: case or digits change twice
_SCRAMBLED_ENOUGH = 24  # characters, whatever else the value holds
_LEAST_IN_WORDS = 0.65  # noise rarely reads as words for this share of its letters
_NAME_SUFFIX_SHARE = 0.55  # a name may end in a random suffix of up to this share
_JUDGED_CHARS = 120
_FEWEST_CONSONANT_RUNS = 2  # a real word may have one, as "lengths" has
_FEWEST_SWAPPED_LETTERS = 2  # digits or symbols inside words, as in `Tr0ub4dor`

_FEWEST_DIGITS = 8  # different ones, of the sixteen
_SAMPLE_IDS = ("123e4567", "550e8400", "12345678", "01234567")  # from documentation
_STAND_INS = ("example", "placeholder", "redacted", "changeme", "your_", "your-", "...", "…", "***")
_FILLERS = ("xxxxxx", "000000000000")
_REFERENCE = (
    r"\$\{|\$\(|\{\{|[#%]\{|%\(\w+\)s|\$env:|^\$[A-Z_]+/|^<[\w -]+>$|^\{[\w.]+\}$|^\[[\w -]+\]$|^%\w+%$|^%[a-zA-Z_]+$"
    r"|^[$@:&*](?:[A-Z_]+\d*|[a-z_]+\d*|[A-Z0-9]+(?:_[A-Z0-9]+)+)$"
)
_GENERIC_WORD = (
    r"(?:x+|(?:(?:my|the|your|db|user|app|some|new|old|test|dummy|fake|sample|dev|local|demo)[_-]?){0,2}"
    r"(?:pass(?:word|wd)?|pwd?|secret|token|pat|key|test|foo|bar|abc)|123456\d*)(?:\d|1234?5?6?)?"
)
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
# Each of these can look random, and is not a secret.
_NO_SECRETS = (
    rf"(?:\w+[-_:=])?{_UUID}$",
    r"0x[0-9a-fA-F]{40}$",  # an address on a blockchain
    r"(?i:sha\d{1,3}|md5)[-:]|\$(?:2[aby]|argon2\w*|[156y]|apr1|pbkdf2[\w-]*)\$|pbkdf2_",  # a digest
    r"pk[_.]|phc_|sb_publishable_|age1|ssh-|AAAA[BCE]",  # a public key
    r"ENC[\[(]|encrypted:|vault:",  # ciphertext
    r"[a-z][a-z0-9+]*://|arn:|www\.",  # a URL
    r"(?:~|\.\.?)/|/[a-z]{3,}/|[A-Z]:\\|[\w-]+/.*\.[a-z]{2,4}$",  # a path
    r".*\.(?:md|txt|json|ya?ml|toml|pem|key|env|py|[jt]sx?|sh)(?:[:#].*)?$",  # a file
    r"[\w.+-]+@[a-z0-9-]+(?:\.[a-z]{2,})+$",  # an e-mail address
    r"(?:@?[a-z][\w/-]*(?:@|[<>=~]=))?[v^~]?\d+(?:\.\d+)+(?:[-+]?[a-z][\w.]*)?$",  # a version
    r"\d{1,3}[a-z]+$",  # an amount
    r"\d{4}-\d\d-\d\d",  # a date
    r"[A-Z]{2,10}-\d+$|(?:[a-z/-]+|[A-Z]+)[#!]\d{1,5}$",  # a ticket
    r"\^.*\$$|.*(?:\[[\w-]*(?:a-z|A-Z|0-9)|\(\?[=:!]|\{\d+,\d*\})",  # a regular expression
    r"(?:[a-z]{3,}|[A-Z][a-z]{2,}|TODO|\w+\.\w\w+)[\w.:]*[(\[<](?:.*[)\]>'\"]|[\w.,'\"]*)$",  # a call
    r"[a-z]{3,}(?:\??\.(?:[a-z]{3}|[A-Z]{2,}_)\w*)+[!?]?$",  # an attribute
    r"@(?>(?:[A-Z]?[a-z]{2,})+)\d*$",  # a person's handle
    r"[\w.|]+(?:Public|Private)Key$",  # a type
)
_NO_SECRET = "|".join(_NO_SECRETS)
# Terms whose digits say nothing about randomness.
_TECHNICAL_TERM = (
    r"(?i)argon2(?:id|i|d)?|pbkdf2|sha-?\d{1,3}|md5|base(?:32|58|64)|b64|aes-?\d{3}|rsa-?\d{4}"
    r"|[hre]s(?:256|384|512)|(?:ed|x|curve)25519|x509|pkcs#?\d+|chacha20|utf-?\d+(?:mb4)?"
    r"|oauth2|auth0|fido2|1password|k8s|i18n|e2e|u?int(?:8|16|32|64)"
)
_NAME = (
    r"(?:[a-z]{1,15}\d{0,4}[-_.])+[a-z]{0,15}\d{0,4}"
    r"|(?:[A-Z]{1,15}\d{0,4}[-_.])+[A-Z]{0,15}\d{0,4}"
    r"|[a-z]{0,12}(?:[A-Z][a-z]{2,12}){3,}"
)
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
# What could be pronounced, and the short words of identifiers.
_WORD = (
    r"(?i)(?!.*[^aeiouy]{5})(?!.*(?:q[^ul]|[jv][^aeiouys]))(?=.*[aeiouy]).{3,}"
    r"|by|id|to|of|is|in|on|or|as|at|db|ssl|tls|ssh|jwt|https?|html|xml|sql"
)
_ACRONYMS = frozenset(
    ["API", "ID", "URL", "HTTP", "JSON", "XML", "SQL", "DB", "SSL", "TLS", "SSH", "JWT", "AWS", "RSA"]
)
_SYMBOLS = frozenset("!@#$%^&*?")


def is_placeholder(value: str) -> bool:
    lowered = value[:_JUDGED_CHARS].lower()
    if any(mark in lowered for mark in _STAND_INS + _FILLERS):
        return True
    return bool(re.search(_REFERENCE, value[:_JUDGED_CHARS]) or re.fullmatch(_GENERIC_WORD, lowered))


def is_opaque(value: str) -> bool:
    """Whether it has the shape of an id or a hash, which many a key has too. A sample's few digits do not count."""
    digits = value.lower().replace("-", "")
    has_the_shape = re.fullmatch(rf"{_UUID}|[0-9a-f]{{32,}}|[0-9A-F]{{32,}}", value)
    is_sample = len(set(digits)) < _FEWEST_DIGITS or digits.startswith(_SAMPLE_IDS) or is_placeholder(value)
    return bool(has_the_shape) and not is_sample


def is_name(value: str) -> bool:
    """Words joined as in snake_case, kebab-case or camelCase."""
    return bool(re.fullmatch(_NAME, value[:_JUDGED_CHARS]))


def _has_both_cases(value: str) -> bool:
    return value not in (value.lower(), value.upper())


def _is_mostly_words(pieces: list[str]) -> bool:
    letters = [piece for piece in pieces if not piece.isdigit()]
    words = [piece for piece in letters if re.fullmatch(_WORD, piece)]
    if _has_both_cases("".join(letters)):
        words = [word for word in words if not word.isupper() or word in _ACRONYMS]
    return len("".join(words)) >= _LEAST_IN_WORDS * len("".join(letters))


def _is_scrambled(run: str) -> bool:
    """Whether a run of letters and digits reads as noise."""
    pieces = re.findall(_PIECE, run)
    if len(pieces) < _FEWEST_PIECES:
        return len(re.findall(r"(?i)[b-df-hj-np-tv-xz]{4}", run)) >= _FEWEST_CONSONANT_RUNS
    numbers = sum(piece.isdigit() for piece in pieces)
    return numbers >= _FEWEST_PIECES or not _is_mostly_words(pieces)


def is_mostly_scrambled(value: str) -> bool:
    runs = re.findall(r"[A-Za-z0-9]+", value)
    scrambled = sum(len(run) for run in runs if len(run) >= SHORTEST - 1 and _is_scrambled(run))
    return scrambled >= _SCRAMBLED_ENOUGH or scrambled > _NAME_SUFFIX_SHARE * sum(map(len, runs))


def _is_complex(value: str) -> bool:
    """Whether it is written as people write passwords: with a symbol, or with digits for letters."""
    has_digit = any(char.isdigit() for char in value)
    has_both_cases = _has_both_cases(value)
    has_symbol = not _SYMBOLS.isdisjoint(value)
    if has_symbol and has_digit and re.search(r"[^\W\d_]{3}", value):
        return True
    digits_inside_words = len(re.findall(r"[^\W\d_]\d+(?=[^\W\d_])", value))
    if has_both_cases and digits_inside_words >= _FEWEST_SWAPPED_LETTERS:
        return True
    symbols_inside_words = len(re.findall(r"[a-zA-Z][!@#$%^&]+(?=[a-zA-Z])", value))
    if has_both_cases and symbols_inside_words >= _FEWEST_SWAPPED_LETTERS:
        return True
    has_punctuation = has_symbol or bool(re.search(r"[(\[{<|;]", value))
    return has_both_cases and has_punctuation and not _is_mostly_words(re.findall(_PIECE, value))


def is_numbered_word(value: str) -> bool:
    """Tell whether a value is a word with a number, such as `Summer2024`."""
    is_capitalised = value[:1].isupper() and not value.isupper()
    return is_capitalised and bool(re.fullmatch(r"[^\W\d_]{3,}[_.-]?\d{3,}", value))


def _is_simple(value: str) -> bool:
    digits = sum(char.isdigit() for char in value)
    if digits == 0:
        return False
    if digits == 1:  # `hunter2`, `Welcome1` or `myS3cret`, but not a product such as `WebAuthn2`
        return bool(re.fullmatch(r"[a-z]+\d|[A-Za-z]+1|[A-Za-z]+\d[a-z][A-Za-z]*", value))
    return bool(re.fullmatch(r"[^\W_]+|[^\W\d_][\w.+~-]+", value))


def grade(value: str) -> int:
    value = value[:_JUDGED_CHARS]
    if len(value) < SHORTEST or is_name(value) or is_placeholder(value):
        return HARMLESS
    if re.match(_NO_SECRET, value):
        return HARMLESS
    if re.fullmatch(r"(?:0x|[a-z]+[-_])*(?!\d+$)(?:[0-9a-f]{20,}|[0-9A-F]{20,})", value):
        return HEX
    is_short_hash = re.fullmatch(r"[0-9a-f]+|[0-9A-F]+", value)
    plain = re.sub(_TECHNICAL_TERM, "term", value)
    if not is_short_hash and len(value) >= _SHORTEST_COMPLEX:
        is_scrambled = is_mostly_scrambled(plain)
        if is_scrambled and len(value) >= _SHORTEST_RANDOM:
            return RANDOM
        if is_scrambled or _is_complex(plain):
            return COMPLEX
    if plain == value and _is_simple(value):
        return SIMPLE
    return HARMLESS
