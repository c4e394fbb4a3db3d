"""Find tokens, private keys and passwords, without alarm at placeholders, hashes or UUIDs."""

from __future__ import annotations

import re

from acc_hooks.base.errors import AccError

RULES_VERSION = 1
MOST_FOUND = 100
ALLOW_MARKER = "acc:allow-secret"
ALLOW_HINT = f"If it is no secret, put `<!-- {ALLOW_MARKER} -->` on that line."

_ASSIGNED = (
    r"(?i:password|passwd|secret|token|api[_-]?key|access[_-]?key)\w{0,12}[\"'`*]{0,3}"
    r"[ \t]{0,3}[:=][ \t*]{0,5}[\"'`]?([A-Za-z0-9+/_-]{20,200})(?![\w(.])"
)
# What it is; lower-case text without which the pattern is not even compiled; the pattern, whose
# group is the secret part.
_RULES = (
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\bgh[pousr]_([A-Za-z0-9]{30,})"),
    ("a GitHub token", ("github_pat_",), r"\bgithub_pat_(\w{40,})"),
    ("a GitLab token", ("glpat-", "glrt-", "gldt-"), r"\bgl(?:pat|rt|dt)-([\w-]{20,})"),
    (
        "an API key",
        ("sk-",),
        r"(?<![\w-])sk-(?:(?:ant|proj|svcacct|admin|or)-([\w-]{24,})|([A-Za-z0-9]{32,}))",
    ),
    ("an AWS access key", ("akia", "asia"), r"\bA[KS]IA([A-Z0-9]{16})\b"),
    ("a Slack token", ("xox", "xapp-"), r"\b(?:xox[abeprs]|xapp)-(\d[\w-]{18,})"),
    ("a Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/\w+/\w+/(\w{20,})"),
    ("a Stripe key", ("k_live_", "whsec_"), r"\b(?:[sr]k_live|whsec)_([A-Za-z0-9]{20,})"),
    ("a Google key", ("aiza", "gocspx-", "ya29."), r"\b(?:AIza|GOCSPX-|ya29\.)([\w-]{28,})"),
    (
        "an access token",
        ("npm_", "hf_", "dop_v1_", "shpat_"),
        r"\b(?:npm|hf|dop_v1|shpat)_([A-Za-z0-9]{30,})",
    ),
    ("a PyPI token", ("pypi-ag",), r"\bpypi-(Ag[\w-]{40,})"),
    ("a SendGrid key", ("sg.",), r"\bSG\.([\w-]{20,24}\.[\w-]{40,})"),
    ("a private key", ("age-secret-key-",), r"AGE-SECRET-KEY-(1[A-Z0-9]{50,})"),
    ("a signed web token", ("eyj",), r"(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.([\w-]{20,})"),
    (
        "a private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
        r"(?:[\s>]|\\n|[\w-]+: [^\n]*\n){1,40}([\w+/=]{16,})",
    ),
    (
        "a URL with a password",
        ("://",),
        r"://(?P<user>[^\s/:@'\"`]{0,80}):(?!\d+[?#])([^\s/@'\"`]{3,200})@[\w\[]",
    ),
    ("a bearer token", ("bearer ",), r"(?i:bearer) (?P<generic>)([\w.+/=-]{24,})"),
    ("a password or key", ("passw", "secret", "token", "key"), "(?P<generic>)" + _ASSIGNED),
)
_PLACEHOLDER = (
    r"(?i)example|placeholder|redacted|changeme|your[_-]|x{6}|0{12}|\.\.\.|…|\*\*\*|[<>{}]|^\$[a-z_(]+\d?\)?$|^%\w+%?$"
    r"|^(?:x+|(?:my|the|your|db|user|app|some)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|pat|key|test))$"
)
_WHOLE_KEY = r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z)"


class Secret:
    def __init__(self, kind: str, line: int, span: tuple[int, int]) -> None:
        self.kind = kind
        self.line = line
        self.span = span


def _looks_random(value: str) -> bool:
    """Mixed case and digits, changing often: not a word, a path, a hash or a UUID."""
    kinds = ["d" if c.isdigit() else "u" if c.isupper() else "l" for c in value if c.isalnum()]
    changes = sum(kinds[n] != kinds[n - 1] for n in range(1, len(kinds)))
    return len(set(kinds)) == 3 and changes >= 0.4 * len(kinds)


def _is_real(match: re.Match[str]) -> bool:
    value, named = match[match.lastindex or 0], match.groupdict()
    if re.search(_PLACEHOLDER, value):
        return False
    if "user" in named:
        return value != named["user"] and not re.fullmatch(r"\$?[A-Z]+(_[A-Z]+)+", value)
    return "generic" not in named or _looks_random(value)


def _is_allowed(source: str, at: int) -> bool:
    """The marker counts on the secret's line, or alone on the line above."""
    start = source.rfind("\n", 0, at) + 1
    above = source[source.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
    end = source.find("\n", at)
    return ALLOW_MARKER in source[start : None if end < 0 else end] or above.strip("<!->#\n ") == ALLOW_MARKER


def find(source: str) -> list[Secret]:
    lowered = source.lower()
    found: dict[int, Secret] = {}
    for kind, needles, pattern in _RULES:
        if any(needle in lowered for needle in needles):
            for match in re.finditer(pattern, source):
                if len(found) < MOST_FOUND and _is_real(match) and not _is_allowed(source, match.start()):
                    span = match.span(match.lastindex or 0)
                    found.setdefault(span[1], Secret(kind, source.count("\n", 0, match.start()) + 1, span))
    return sorted(found.values(), key=lambda secret: secret.span)


def redacted(source: str) -> str:
    while found := find(source):
        if "PRIVATE KEY" in source:  # only a key's first line is matched
            source, keys = re.subn(_WHOLE_KEY, "<redacted>", source)
            if keys:
                continue
        for secret in reversed(found):
            source = f"{source[: secret.span[0]]}<redacted>{source[secret.span[1] :]}"
    return source


def refuse(source: str) -> None:
    """Raise if text that is about to be stored holds a secret."""
    if found := find(source):
        raise AccError(
            f"The text holds {found[0].kind}, so nothing was written.",
            f"Say where the secret is kept instead. {ALLOW_HINT}",
        )
