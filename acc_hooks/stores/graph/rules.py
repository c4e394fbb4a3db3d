"""The graph's caps, and how dates, events and how-to content are recognised."""

import re

from acc_hooks.notes import markdown

FACTS = "Facts"
INVARIANTS = "Invariants"
GOTCHAS = "Gotchas"
POINTERS = "Pointers"
STATUS = "Status"
SECTIONS = (FACTS, INVARIANTS, GOTCHAS, POINTERS, STATUS)

SUBSYSTEMS = "Subsystems"
CROSS_CUTTING = "Cross-cutting"
INTEGRATIONS = "Integrations"
GROUPS = (SUBSYSTEMS, CROSS_CUTTING, INTEGRATIONS)

KEYS = ("node", "scope", "updated")
WORKSPACE = "workspace"
PROMOTE_MARK = "→ promote?"

INDEX_LINES = 50
SUMMARY_CHARS = 100
NODE_LINES_SOFT = 80
NODE_LINES = 120
ENTRY_LINES = 3
STATUS_LINES = 5
STATUS_DAYS = 60
NODES_SOFT = 25

_ID_CHARS = 200  # so that no real id is cut
_HOW_TO_STEPS = 3

_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_MONTH = rf"(?:{_MONTHS}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_YEAR = r"(?:19|20)\d\d"
_DATE = (
    rf"(?i)(?<![\w/@=.-])(?:{_YEAR}[-/](?:0[1-9]|1[0-2])(?:[-/]\d\d)?(?![\d/-])"
    rf"|\d\d?[/.]\d\d?[/.]{_YEAR}\b|{_MONTH}\.? (?:\d\d?(?:st|nd|rd|th)?,? )?{_YEAR}\b"
    rf"|(?-i:(?=[A-Z]))(?:{_MONTHS}) \d\d?(?:st|nd|rd|th)\b)"
)
_TIME_IN_ID = (
    rf"(?:^|-)(?:{_YEAR}(?:\d{{4}})?|q[1-4]|(?:phase|sprint|step|stage|week|day|milestone|pr|issue|ticket|task)-?\d+"
    rf"|(?:{_MONTHS})(?=-)|(?<=-)(?:{_MONTHS}))(?:-|$)"
)
_WORK_IN_ID = (
    r"(?:^|-)(?:outage|incident|postmortem|retro|hotfix|bugfix|fix|fixes|bug|wip|todo|refactor|crash|cleanup"
    r"|sprint|phase|meeting|investigation|spike|rollout|migrat\w+-to|upgrade-to|session-notes)(?:-|$)"
    r"|^(?!sha-|iso-|rfc-|aes-|ieee-|rs-|http-)[a-z]+-\d{3,}$"
)
_VERDICT = r"(?:resolved|done|completed?|fixed|shipped|merged|landed|closed|finished)"
# The word has to be the line's verdict, at its start or its end, and no part of its subject.
_DONE = (
    rf"(?i)^[\W\d]*(?:\[x\]|~~|[✓✔✅]|resolved\b|{_VERDICT}(?:\W*[:—–\])]| - | the\b| an?\b))"
    rf"|(?:\b{_VERDICT}(?: (?:in|on|by|with)(?: PR)? \S+)?|[✓✔✅])[\W\d]*$"
)
_STILL_OPEN = (
    r"(?i)n't\b|\d%|\b(?:not?|yet|until|once|after|when|if|be|being|but|except|only|pending|wait\w*|await\w*|still"
    r"|remain\w*|half|partly|partially|almost|nearly|mostly|todo|next|left|open|needs?|blocked|progress|flight"
    r"|why|whether|investigat\w+|get\w*)\b"
)


def canonical(title: str, names: tuple[str, ...]) -> str:
    """The standard heading that `title` starts with, or ""."""
    loose = title.lower().replace("-", " ")
    for name in names:
        loose_name = name.lower().replace("-", " ")
        if re.match(rf"{loose_name}(?!\w)", loose):
            return name
    return ""


def date_in(source: str) -> str:
    """Find a date in a text. One in backticks is a name, such as an API version, and does not count."""
    found = re.search(_DATE, markdown.without_code(source))
    return found[0] if found else ""


def is_kebab(node_id: str) -> bool:
    return node_id == markdown.slug(node_id, _ID_CHARS)


def names_an_event(node_id: str, scopes: list[str]) -> bool:
    """Tell whether an id names an event. One that its scope spells does not: a folder may be called `incident`."""
    spelled = set()
    for scope in scopes:
        for part in scope.split("/"):
            spelled.add(markdown.slug(part.removeprefix("ext:")))
    is_part = node_id in spelled and not re.search(_YEAR, node_id)
    return not is_part and bool(re.search(f"{_TIME_IN_ID}|{_WORK_IN_ID}", node_id))


def is_resolved(entry: str) -> bool:
    if not re.search(_DONE, entry):
        return False
    is_ticked = entry.startswith(("[x]", "[X]"))
    return is_ticked or not re.search(_STILL_OPEN, entry)


def is_unfinished(entry: str) -> bool:
    return bool(re.match(r"\[ \]|\**(?:TODO|WIP|FIXME)\b|(?i:in progress\b)", entry))


def is_how_to(lines: list[str]) -> bool:
    source = "\n".join(lines)
    if PROMOTE_MARK in source or "```" in source:
        return True
    steps = re.findall(r"(?:^|\s)\(?\d[.)] |(?i:\bstep \d|\bthen\b[ ,]*(?:run\b|`))", source)
    commands = re.findall(r"`[a-z./][\w./-]* [\w-][^`]*`", source)
    return len(steps) >= _HOW_TO_STEPS or (len(commands) > 1 and bool(steps))
