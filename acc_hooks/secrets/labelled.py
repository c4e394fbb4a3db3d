"""Find secrets that have no shape of their own, by the label, flag or header that goes with them."""

import re
from collections.abc import Iterator
from itertools import islice

from acc_hooks.secrets import secret_values
from acc_hooks.secrets.secret_values import COMPLEX, HEX, RANDOM, SIMPLE
from acc_hooks.system import data_files

Span = tuple[int, int]

KIND = "a password or key"

# Every label is overwritten with the mark of its class, so that one pattern serves all languages.
# Where labels touch, as in `secretKey`, the lowest mark counts.
_PASSWORD = "\x01"
_SHORT_PASSWORD = "\x02"  # also an everyday word, or part of one
_SECRET = "\x03"
_TOKEN = "\x04"
_KEY = "\x05"
_MARKS = "\x01-\x05"

_WORDS = data_files.lists("secrets/labels.txt", ", ")
_LABELS = {
    _PASSWORD: _WORDS["password"],
    _SHORT_PASSWORD: _WORDS["short password"],
    _SECRET: _WORDS["secret"],
    _TOKEN: _WORDS["token"],
    _KEY: _WORDS["key"],
}
_VERBS = _WORDS["verbs"]
_PREPOSITIONS = _WORDS["prepositions"]
_ACCESS_WORDS = frozenset(_WORDS["access words"])
_PUBLIC_WORDS = frozenset(_WORDS["public words"])
_MARKER_WORDS = frozenset(_WORDS["marker words"])
_OTHER_THINGS = frozenset(_WORDS["other things"])
_PLACE_WORDS = frozenset(_WORDS["place words"])
_VARIANTS = frozenset(_WORDS["variants"])


def _longest_first(*, only_ascii: bool) -> list[tuple[str, str, str]]:
    """Each label, its highest character, which is quick to look for, and its mark.

    The order has "password" marked before "pass".
    """
    marks = []
    for mark, labels in _LABELS.items():
        for label in labels:
            if label.isascii() or not only_ascii:
                marks.append((label, max(label), mark))
    return sorted(marks, key=lambda entry: -len(entry[0]))


_ALL_LABELS = _longest_first(only_ascii=False)
_ASCII_LABELS = _longest_first(only_ascii=True)

# The patterns below run on the marked text. One that starts with a plain set of characters skips ahead fast.
_LABEL = f"[{_MARKS}][{_MARKS}]*+"
_NAME_CHAR = rf"[\w{_MARKS}-]"
_SIGN = r"(?:=>|:[=-]|->|[:=：＝→|,(>—–\t是为為は]|改成了?|-(?=\s)|value=|\n {0,40}value:|%3d|'s\b)"
# The rest of an identifier, a word's ending or one particle, and then closing quotes or markup.
_REST_OF_NAME = rf"(?: api\b|[a-z0-9À-ԯ_-]{{0,24}}+)(?>(?:(?!{_SIGN})[^\W\0-ԯ])?)[\\\"'`*\]）」]{{0,4}}"
_VERB = rf"(?:{'|'.join(_VERBS)})\b"
_WHICH_ONE = (
    r" \([^()\n]{1,30}\)",  # "(staging)"
    rf" (?:{'|'.join(_PREPOSITIONS)})(?: (?!{_VERB})[^\s:=,]{{1,30}}+){{1,4}}?",  # "for the admin panel"
    r" [α-ԯ]{4,20}+",  # a genitive, in Greek or Cyrillic
)
_WHICH = "|".join(_WHICH_ONE)
_LINK = rf"(?>(?: {{0,40}}+{_SIGN}| {_VERB}){{1,3}})"
# Markup, a line break, a list's dash or a code fence
_LEAD_IN = r"(?>\*\*|__|)\s{0,40}+(?>```\w{0,12}\s{1,9}+|[>|-]-?\s{1,9}+|\*\*|[“„«‘「『\\] ?|)"
_USER_NAME = r"(?:[\w.@-]{1,40}+ / )?"
# In "Authorization: Bearer x" and "the key API_KEY=x", the second label is not the first one's value.
_NEXT_LABEL = (
    rf"[\"'`]?[\w.-]{{0,40}}+[{_MARKS}]{{3,24}}+"
    rf"(?:\s|{_NAME_CHAR}{{0,24}}+[\"'*]{{0,3}}(?::|=[\"']?{_NAME_CHAR}))"
)
# A value may be in Latin, Greek or Cyrillic letters. Other scripts run on after it without a space.
_BARE_VALUE_PARTS = (
    rf"[a-zA-Z0-9À-ԯ!#$%(*+)./:=>?@\[^_{{|}}~{_MARKS}-]++",
    r"[\"'](?=[a-zA-Z0-9])",  # not a closing quote
    rf"<(?!/[\w:{_MARKS}-]{{1,40}}>|br)",  # not a closing tag
    r"\\(?![n\"])",  # not an escape
    r"\](?!\()",  # not the middle of a link
    rf"[;&,](?![\w {_MARKS}-]{{2,30}}=)",  # not the start of the next parameter
)
_QUOTED_VALUE = r"(?P<quote>[\"'`])(?P<quoted>(?>(?:(?!\\?(?P=quote))\S){6,}))\\?(?P=quote)"
_BARE_VALUE = rf"[\"'`]?(?=\S{{6}})(?P<bare>(?>(?:{'|'.join(_BARE_VALUE_PARTS)})+))"
_VALUE = f"(?![\"'`]?<redacted>)(?:{_QUOTED_VALUE}|{_BARE_VALUE})"
_LABELLED_VALUE = (
    f"(?P<label>{_LABEL}){_REST_OF_NAME}(?:(?P<which>{_WHICH})?(?P<link>{_LINK})|(?=\\s))"
    f"{_LEAD_IN}{_USER_NAME}(?!{_NEXT_LABEL}){_VALUE}"
)
_ASSIGNED_VALUE = (
    rf"(?P<label>{_LABEL})[\"'*]{{0,3}}+ ?(?P<link>[:=：]) ?"
    rf"(?=\S{{12}})(?=[^\s\d]{{0,12}}+\d){_VALUE}"
)
_REACH = 60  # characters from a label to a value in the same sentence
_REST_OF_SENTENCE = rf"(?>(?:(?![.!?;] )[^\n。{_MARKS}]){{0,{_REACH}}})"
_SENTENCE = rf"{_LABEL}{_REST_OF_SENTENCE}(?>(?:{_LABEL}{_REST_OF_SENTENCE})*)[!-~]*+"
_LONG_WORD = r"[!#-&(-_a-~]{8,}"  # ASCII without quotes
_ID_OR_SETTING = r"[a-z]{2,10}_|-|[\w.-]+=[^=]|.*[a-z]{3}[/.][a-z]{3}|.*#[a-z-]{4,}$"
_SETTING = r"-{0,2}[A-Za-z_][\w.-]*=[^=]"
_PRODUCT_NAME = r"[A-Za-z]{1,10}[\d.]{1,6}[A-Za-z]{0,5}\+?"  # macOS14
_AS_THE_LABEL = rf" (?:is|as) (?:the|my|our|your) (?:\w{{1,20}} ){{0,2}}(?P<label>{_LABEL})"
_HEADING_LABEL = rf"(?<![{_MARKS}])(?P<label>{_LABEL})[ *`]*+$"
_TABLE = r"(?m)^(?P<head>[^\n]++)\n[ |:]*+--[ |:-]*+\r?\n(?P<rows>(?>(?:[^\n|]*+\|[^\n]*+\n?)+))"

# Limits that keep a dump of data quick to scan. No prose comes near them.
_MOST_LABEL_CHARS = 30_000  # beyond this, only plain assignments of long values are looked at
_MOST_MATCHES = 10_000  # of one pattern

_OTHER_SPACES = "\u00a0\u202f\u3000\u200e\u200f"  # with the marks of writing direction
_NEVER = RANDOM + 1
_NAME_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"


class _Place:
    """Where a tool takes a secret: after the pattern `before`, on a line with one of `needles`."""

    def __init__(self, needles: list[str], before: str, least_grade: int) -> None:
        self.needles = needles
        self.before = before
        self.least_grade = least_grade


_PLACES = (
    _Place(["curl", "http "], r" (?:-[a-zA-Z]{0,3}u|-a|--user|--auth)[ =]?[\"']?[^\s:]{0,60}:", SIMPLE),
    _Place(["curl"], r" (?:-u|--user) (?=[\w-]+:[\s\"'])", HEX),
    _Place(["mysql", "mariadb", "7z "], r" -p", SIMPLE),
    _Place(["sshpass", "docker login", "az login", "oc login", "mongo"], r" -p ?", SIMPLE),
    _Place(["sqlcmd", "mosquitto_", "unzip ", "ipmitool"], r" -P ?", SIMPLE),
    _Place(["redis-cli", "valkey-cli"], r" (?:-a|AUTH) ", SIMPLE),
    _Place(["smbclient"], r" -U [^\s%]{1,60}%", SIMPLE),
    _Place(["ldap"], r" -w ?", SIMPLE),
    _Place(["htpasswd"], r" -\w{0,3}b\w{0,3} \S{1,200} \S{1,60} ", SIMPLE),
    _Place(["requirepass", "masterauth"], r"(?:requirepass|masterauth) ", SIMPLE),
    _Place(["identified "], r" (?:BY|by) ", SIMPLE),
    _Place(["machine "], r"login \S{1,60}\s{1,20}password ", SIMPLE),
    _Place(["--password-stdin", "chpasswd", "sudo -s"], r"echo (?:-n )?", COMPLEX),
    _Place(["convertto-securestring"], r"SecureString (?:-String )?", SIMPLE),
    _Place(["auth=(", "auth("], r"\([\"'][^\"'\s]{1,60}[\"'], ?(?=[\"'])", SIMPLE),
    _Place(["openssl"], r" pass:", SIMPLE),
    _Place(["basic "], r"Basic (?=[A-Za-z0-9+/]{12})", COMPLEX),
    _Place(["authorization"], r": (?i:token|bot|apikey|key|ssws) ", HEX),
    _Place(["cookie", " -b "], r"(?i:sess|sid|auth|jwt|remember)[\w.-]{0,20}=", HEX),
    _Place(["sessid=", "sessionid="], r"(?:SESSID|SESSIONID|sessionid)=", HEX),
    _Place(["sig=", "signature=", "token="], r"[?&;](?i:sig|(?:x-\w{3,4}-)?signature|token)=", HEX),
)
_NEARBY_WORDS = 3  # before a value, that may say it is something else
_COMMAND_CHARS = 300
_NAME_CHARS = 40


def _lowered(source: str) -> str:
    """Lower case of the same length, so that a position means the same in both."""
    return source.replace("İ", "i").lower()


def _with_marks(lowered: str) -> str:
    labels = _ALL_LABELS
    if lowered.isascii():
        labels = _ASCII_LABELS
    marked = lowered.replace("keyword", "\0" * len("keyword"))  # in most notes' frontmatter
    for space in _OTHER_SPACES:
        marked = marked.replace(space, " ")
    for mark in _LABELS:
        marked = marked.replace(mark, "\0")
    for label, highest_character, mark in labels:
        if highest_character in marked and label in marked:
            marked = marked.replace(label, mark * len(label))
    return marked


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return islice(re.finditer(pattern, text), _MOST_MATCHES)


def _words(text: str) -> list[str]:
    """The lower-case words of prose or of an identifier."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", text)]


def _trimmed(source: str, span: Span) -> Span:
    """Leave out the punctuation of the sentence around a value."""
    start, end = span
    value = source[start:end]
    if not value.endswith("..."):
        value = value.rstrip(".,;:»")
    if "(" not in value:
        value = value.removesuffix(")")
    if "{" not in value:
        value = value.removesuffix("}")
    if not value.endswith("***"):
        value = value.removesuffix("**")
    return start, start + len(value)


def _value_span(source: str, match: re.Match[str]) -> Span:
    if match["quoted"]:
        return match.span("quoted")
    return _trimmed(source, match.span("bare"))


def _grade(source: str, span: Span) -> int:
    start, end = span
    is_cut_short = source.startswith("…", end)
    if is_cut_short:
        return secret_values.HARMLESS
    return secret_values.grade(source[start:end])


class _Name:
    """A label with the identifier that it is part of, such as `DB_` and `_PROD` around `PASSWORD`."""

    def __init__(self, source: str, marked: str, label: Span) -> None:
        start, end = label
        self.mark = min(marked[start:end])
        self.label = source[start:end]
        self.before = source[max(start - _NAME_CHARS, 0) : start].rpartition("\n")[2]
        self.after = source[end : end + _NAME_CHARS]
        self.prefix = self.before.removeprefix(self.before.rstrip(_NAME_LETTERS))
        self.suffix = self.after.removesuffix(self.after.lstrip(_NAME_LETTERS))
        self.whole = self.prefix + self.label + self.suffix
        self.qualifiers = _words(self.prefix) or _words(self.before.rpartition(", ")[2])[-1:]
        self.endings = _words(self.suffix)
        self.is_env_name = self.whole.isupper() and self.whole != self.label

    def _is_inside_another_word(self) -> bool:
        """Tell whether the label is part of a word such as "monkey".

        Longer labels do form compounds: "Datenbankpasswort".
        """
        if self.mark not in (_KEY, _SHORT_PASSWORD) or not self.label.isascii():
            return False
        ends_a_word = self.prefix[-1:].islower() and self.label[0].islower()
        starts_a_word = self.suffix[:1].islower() and self.endings[0] != "s"
        return ends_a_word or starts_a_word

    def _names_no_secret(self) -> bool:
        is_public = self.mark in (_KEY, _TOKEN) and not _PUBLIC_WORDS.isdisjoint(self.qualifiers)
        return is_public or self._is_inside_another_word() or not _OTHER_THINGS.isdisjoint(self.endings)

    def _is_surely_a_password(self) -> bool:
        if self.mark != _SHORT_PASSWORD:
            return self.mark == _PASSWORD
        if self.label.lower() == "login":
            return False
        is_setting = self.is_env_name or self.prefix.endswith("_") or self.after.startswith("=")
        return is_setting or self.label.lower() in ("pw", "pwd", "mdp") or "user" in self.before.lower()

    def leaves_no_doubt(self) -> bool:
        """Whether a value that is given to this name is a credential, even if it looks like an id."""
        if self.least_grade() == _NEVER or not _VARIANTS.issuperset(self.endings):
            return False
        if self.mark == _KEY:  # a key may as well be a row's
            return not _ACCESS_WORDS.isdisjoint(self.qualifiers) or self.after.startswith(" API")
        if self.mark == _TOKEN:
            return _MARKER_WORDS.isdisjoint(self.qualifiers)
        return self.least_grade() <= HEX

    def least_grade(self) -> int:
        """The least grade that counts for a value given to this name."""
        if self._names_no_secret():
            return _NEVER
        is_inflected = self.mark == _PASSWORD and self.suffix.isalpha() and self.suffix.islower()  # "şifresi"
        if not _VARIANTS.issuperset(self.endings) and not is_inflected:
            return RANDOM
        if self._is_surely_a_password():
            return SIMPLE
        if self.mark == _SHORT_PASSWORD:
            return COMPLEX
        opens_something = not _ACCESS_WORDS.isdisjoint(self.qualifiers) or self.after.startswith(" API")
        if self.mark == _SECRET or self.is_env_name or opens_something:
            return HEX
        return RANDOM


def _given_to_a_label(source: str, marked: str, pattern: str) -> Iterator[Span]:
    """Find values after a label: `DB_PASSWORD=x`, `"apiKey": "x"`, `--token x`, "the password for staging is x"."""
    for match in _matches(pattern, marked):
        span = _value_span(source, match)
        grade = _grade(source, span)
        is_opaque = secret_values.is_opaque(source[span[0] : span[1]])
        if grade == secret_values.HARMLESS and not is_opaque:
            continue
        which_one = _words(match.groupdict().get("which") or "")
        if _OTHER_THINGS.intersection(which_one) - {"user"}:  # "the password of the admin user" is one
            continue
        name = _Name(source, marked, match.span("label"))
        least = name.least_grade()
        start, end = span
        is_numbered_word = secret_values.is_numbered_word(source[start:end])
        if not _is_firmly_linked(name, match) and not is_numbered_word:
            least = max(least, COMPLEX)
        is_passed_on = name.label.lower() == "pass" and not match["link"]  # as in "pass `JOBS=4` to make"
        if is_passed_on and re.match(_SETTING, source[start:end]):
            continue
        is_beyond_doubt = is_opaque and name.leaves_no_doubt() and _is_firmly_linked(name, match)
        if grade >= least or is_beyond_doubt:
            yield _up_to_closing_quote(source, span)


def _up_to_closing_quote(source: str, span: Span) -> Span:
    """Extend a quoted value, which was judged by its first word, to its closing quote."""
    start, end = span
    quote = source[start - 1]
    rest = source[end : end + _REACH].partition("\n")[0]
    if quote in "'\"" and rest.startswith(" ") and quote in rest:
        return start, end + rest.index(quote)
    return span


def _is_firmly_linked(name: _Name, match: re.Match[str]) -> bool:
    """Whether the value is given to the name, and does not merely follow it."""
    is_string = match["quote"] in ("'", '"')
    if match["link"] in (",", "(", " ("):
        return is_string and name.is_env_name  # getenv("DB_PASSWORD", "x")
    if match["link"]:
        return True
    is_flag_or_setting = name.whole.startswith("-") or "_" in name.whole
    return is_string or is_flag_or_setting or name.label.lower() == "bearer"


def _is_plain_secret(source: str, span: Span, name: _Name) -> bool:
    """Whether a value that is only near a name could hardly be anything else."""
    start, end = span
    value = source[start:end]
    if value.isupper() or value.islower() or re.match(_ID_OR_SETTING, value[:_REACH]):
        return False
    if re.fullmatch(_PRODUCT_NAME, value):
        return False
    least = name.least_grade()
    if least == SIMPLE:
        return _grade(source, span) >= COMPLEX
    is_telling = least == HEX or (least == RANDOM and name.mark == _TOKEN)
    return is_telling and _grade(source, span) == RANDOM


def _label_before(marked: str, position: int) -> Span | None:
    """The nearest label within reach."""
    labels = list(re.compile(_LABEL).finditer(marked, max(position - _REACH - _NAME_CHARS, 0), position))
    if not labels:
        return None
    return labels[-1].span()


def _near_a_label(source: str, marked: str) -> Iterator[Span]:
    """A value later in the sentence, whatever the grammar between: "I set the password of both boxes to x"."""
    words = re.compile(_LONG_WORD)
    for sentence in re.finditer(_SENTENCE, marked):
        for word in words.finditer(source, *sentence.span()):
            if word[0].islower():
                continue
            label = _label_before(marked, word.start())
            if label is None:
                continue
            _, label_end = label
            between = _words(source[label_end : word.start()])
            if _OTHER_THINGS.intersection(between[-_NEARBY_WORDS:]) or _PLACE_WORDS.intersection(
                between[-1:]
            ):
                continue
            start = word.end() - len(word[0].lstrip("*("))
            span = _trimmed(source, (start, word.end()))
            if _is_plain_secret(source, span, _Name(source, marked, label)):
                yield span


def _before_a_label(source: str, marked: str) -> Iterator[Span]:
    """Find values before a label, as in "use x as the password"."""
    for match in re.finditer(_AS_THE_LABEL, marked):
        start = max(match.start() - _COMMAND_CHARS, 0)
        before = source[start : match.start()].rstrip("`'\"*")
        value = before.replace("\n", " ").rpartition(" ")[2].lstrip("`'\"*")
        end = start + len(before)
        span = (end - len(value), end)
        if _is_plain_secret(source, span, _Name(source, marked, match.span("label"))):
            yield span


def _cells(marked: str, row: Span) -> list[Span]:
    return [cell.span() for cell in re.compile(r"[^|]+").finditer(marked, *row)]


def _under_a_label(source: str, marked: str) -> Iterator[Span]:
    """The cells of a Markdown table's column that has a label for its heading."""
    if "|" not in marked:
        return
    for table in re.finditer(_TABLE, marked):
        names = {}
        for column, cell in enumerate(_cells(marked, table.span("head"))):
            heading = re.compile(_HEADING_LABEL).search(marked, *cell)
            if heading:
                names[column] = _Name(source, marked, heading.span("label"))
        if not names:
            continue
        for row in islice(re.compile(r".+").finditer(marked, *table.span("rows")), _MOST_MATCHES):
            for column, (start, end) in enumerate(_cells(marked, row.span())):
                if column not in names:
                    continue
                value = source[start:end].strip(" `*\r")
                value_start = source.index(value, start)
                span = (value_start, value_start + len(value))
                is_beyond_doubt = secret_values.is_opaque(value) and names[column].leaves_no_doubt()
                if is_beyond_doubt or (
                    " " not in value and _grade(source, span) >= names[column].least_grade()
                ):
                    yield span


def _command_around(text: str, span: Span) -> str:
    """The line that a span is on, with the lines that a backslash continues into it."""
    start, end = span
    before = text[max(start - _COMMAND_CHARS, 0) : start].replace("\\\n", " ")
    after = text[end : end + _COMMAND_CHARS]
    return before.rpartition("\n")[2] + text[start:end] + after.partition("\n")[0]


def _places_named_in(lowered: str) -> Iterator[_Place]:
    for place in _PLACES:
        for needle in place.needles:
            if needle in lowered:
                yield place
                break


def _in_a_known_place(source: str, lowered: str) -> Iterator[Span]:
    for place in _places_named_in(lowered):
        for match in _matches(place.before + _VALUE, source):
            span = _value_span(source, match)
            is_opaque = secret_values.is_opaque(source[span[0] : span[1]]) and place.least_grade <= HEX
            if _grade(source, span) < place.least_grade and not is_opaque:
                continue
            command = _command_around(lowered, match.span())
            if any(needle in command for needle in place.needles):
                yield span


def find(source: str) -> Iterator[Span]:
    """Yield where the secrets are, in no order. One may come twice."""
    lowered = _lowered(source)
    yield from _in_a_known_place(source, lowered)
    marked = _with_marks(lowered)
    label_chars = sum(marked.count(mark) for mark in _LABELS if mark in marked)
    if label_chars > _MOST_LABEL_CHARS:
        yield from _given_to_a_label(source, marked, _ASSIGNED_VALUE)
    elif label_chars:
        yield from _given_to_a_label(source, marked, _LABELLED_VALUE)
        yield from _near_a_label(source, marked)
        yield from _before_a_label(source, marked)
        yield from _under_a_label(source, marked)
