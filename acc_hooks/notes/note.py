"""The one shape that every store's files are read into."""

from __future__ import annotations

import re
import time

from acc_hooks.base import clock, text
from acc_hooks.notes import frontmatter, markdown, relinking
from acc_hooks.notes.frontmatter import Document, as_list, as_text, split_phrases
from acc_hooks.notes.guard_levels import LEVELS
from acc_hooks.notes.indexes import index

TYPES = ("user", "feedback", "project", "reference")
DATE_KEYS = ("verified", "modified", "updated")  # the first that is set counts
MODIFIED_LAYOUT = "%Y-%m-%dT%H:%M:%S.000Z"  # as Claude Code writes it
LEARNED_IN = "learned_in"
BY_TRIGGERS = "triggers"  # the value of `recall` that keeps a note from coming by its text
_ENRICHED_KEYS = ("cues", "commands", "paths", "modified")
_INSTRUCTION_TYPES = ("user", "feedback")
_EVERYWHERE = (
    r"(?i)\b(in|for|across|on|to) (all|every|any)( of)?( my| their| the user's| other)? "
    r"(projects?|repos?|repositor(y|ies)|codebases?)\b"
    r"|\b(across|regardless of( the)?|no matter (the|which)|whatever the) (projects?|repos?)\b"
)
# A date without a time stands for its whole day, and one without a day for its month.
_SLACK_SECONDS_BY_LENGTH = {len("YYYY-MM-DD"): clock.DAY, len("YYYY-MM"): 31 * clock.DAY}
_PATH_LIMIT_CHARS = 300  # a word this long is data
_OPENING_SEARCHED_CHARS = 2000
_OPENING_CHARS = 160
_SEGMENT = r"(?:[\w.@$+-]{1,80}|\([\w.-]{1,40}\)|\[{1,2}[\w.]{1,40}\]{1,2})"
_CITED = rf"(?<![\w./@~$*{{}}<>:-])(?:\./)?((?!\$)(?:{_SEGMENT}/){{0,12}}(?:\[\w+\])?[\w.$+-]{{1,80}})(?![\w/*{{<-])"
_FILE_NAME = (
    r"(?:[\w.$+\[\]-]*[\w\]]\.(?:py|pyi|js|jsx|mjs|cjs|ts|tsx|vue|svelte|rs|go|java|kt|kts|scala|rb|php|cs|swift|c|h|cc|cpp|hpp"
    r"|m|mm|ex|exs|erl|hs|lua|dart|zig|sh|bash|zsh|ps1|sql|proto|graphql|prisma|tf|nix|ld|cmake|mk|gradle|md|mdx|rst"
    r"|txt|json|jsonc|ya?ml|toml|ini|cfg|conf|env|xml|html|css|scss|lock|properties|tmpl|j2|csv)"
    r"|Dockerfile[\w.-]*|Makefile|[jJ]ustfile|Jenkinsfile)"
)


def parse_time(value: str) -> float:
    """Seconds since 1970 for an ISO date, month or time. 0 if it is none of these."""
    from datetime import UTC, datetime

    if len(value) == len("YYYY-MM"):
        value += "-01"
    try:
        moment = datetime.fromisoformat(value)
        return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 0)
    except (ValueError, OverflowError):
        return 0.0


def utc(layout: str = "%Y-%m-%dT%H:%M:%SZ", when: float | None = None) -> str:
    return time.strftime(layout, time.gmtime(when))


def globs_in(cue: str) -> list[str]:
    """Find the globs in a cue, however people part them. A path or a file's name by itself is one too."""
    if "*" in cue:
        words = re.findall(r"""(?:\{[^{}]*\}|[^\s,;"'`])+""", cue)
        return [word.replace(" ", "") for word in words if "*" in word and word.strip("*")]
    is_path = " " not in cue and ("/" in cue or re.fullmatch(_FILE_NAME, cue))
    return [cue] if is_path else []


def _may_be_path(word: str) -> bool:
    if len(word) >= _PATH_LIMIT_CHARS:
        return False
    return "." in word.rstrip(".") or "file" in word or "/" in word


def cited_files(body: str) -> list[str]:
    """The project files that a text names, by path or by file name."""
    without_links = re.sub(r"\]\([^)\n]{0,400}+\)|\[\[[^\[\]\n]*+\]\]", " ", body)
    likely = sorted(filter(_may_be_path, set(without_links.split())))
    file_name = re.compile(_FILE_NAME)
    paths = []
    for match in re.findall(_CITED, " ".join(likely)):
        path = match.rstrip(".")
        _, _, name = path.rpartition("/")
        is_file = file_name.fullmatch(name) or path.startswith(("bin/", "scripts/"))
        if is_file and "../" not in path:
            paths.append(path)
    return list(dict.fromkeys(paths))


class Note:
    def __init__(self, path: str, source: str) -> None:
        """`path` is from the root of the note's store."""
        self.path = path
        self.source = source
        self.document = Document(source)
        self.values = self.document.values()
        self.body = self.document.body
        _, _, file_name = path.rpartition("/")
        self.stem, _, _ = file_name.rpartition(".")
        self.name = self.text("name") or self.text("node") or self.stem
        self.description = (
            self.text("description") or self.text("summary") or self.text("title") or self._opening()
        )
        self.type = self.text("type").lower()
        self.is_index = index.is_index(path, source)

    def text(self, key: str) -> str:
        return as_text(self.values.get(key))

    def items(self, key: str) -> list[str]:
        return as_list(self.values.get(key))

    def entries(self, key: str) -> tuple[list[str], list[str]]:
        """Split `commands` or `paths` into the patterns and the exceptions, which start with `!`."""
        items = [text.one_line(item) for item in self.items(key)]
        return [item for item in items if item[:1] != "!"], [
            item[1:].strip() for item in items if item[:1] == "!"
        ]

    def _opening(self) -> str:
        lines = markdown.visible(text.to_lines(self.body[:_OPENING_SEARCHED_CHARS]))
        first = next((line for line in lines if line.strip()), "")
        return text.one_line(first.strip().lstrip("#-* "), _OPENING_CHARS)

    @property
    def title(self) -> str:
        """The name as a person would write it."""
        words = self.name
        if " " not in words:
            words = words.replace("-", " ").replace("_", " ")
        return words[:1].upper() + words[1:]

    @property
    def dated(self) -> float:
        """When the note says it was last known to be true; 0 if it does not say."""
        for key in DATE_KEYS:
            moment = parse_time(self.text(key))
            if moment:
                return moment
        return 0.0

    @property
    def date_slack(self) -> int:
        """How many seconds after `dated` the note's date still stands for."""
        for key in DATE_KEYS:
            if parse_time(self.text(key)):
                return _SLACK_SECONDS_BY_LENGTH.get(len(self.text(key)), 0)
        return 0

    @property
    def stated_type(self) -> str:
        """Return the note's type, from its frontmatter or else from the start of its file's name."""
        prefix, _, _ = self.stem.lower().replace("_", "-").partition("-")
        return self.type or prefix

    @property
    def is_instruction(self) -> bool:
        """Whether it holds what the user said, prefers or forbids, which no code can confirm."""
        return self.stated_type in _INSTRUCTION_TYPES or self.text("guard").lower() in LEVELS

    @property
    def is_about_the_user(self) -> bool:
        """Whether it says who the user is, or what they want in all their projects."""
        if self.stated_type == "feedback":
            return bool(re.search(_EVERYWHERE, f"{self.description}\n{self.body}"))
        return self.stated_type == "user"

    @property
    def learned_in(self) -> list[str]:
        """The labels of the projects that it was learned in."""
        return self.items(LEARNED_IN)

    @property
    def cues(self) -> list[str]:
        value = self.values.get("cues", "")
        if isinstance(value, str):
            return split_phrases(value)
        return as_list(value)

    @property
    def glob_cues(self) -> list[str]:
        return [glob for cue in self.cues for glob in globs_in(cue)]

    def only_adds_cues_to(self, old: Note) -> bool:
        """Tell whether only cues have changed, with any triggers and date that `acc enrich` writes."""
        if not set(old.cues) < set(self.cues) or self.body != old.body:
            return False
        own = {
            key: value for key, value in self.values.items() if key in old.values or key not in _ENRICHED_KEYS
        }
        return {**own, "cues": ""} == {**old.values, "cues": ""}

    @property
    def comes_only_by_triggers(self) -> bool:
        return self.text("recall").lower() in (BY_TRIGGERS, "trigger")

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(markdown.wiki_links(self.body)))

    @property
    def all_links(self) -> list[str]:
        """List the note's `[[links]]`, and the paths in the store that its other links lead to."""
        if not any(sign in self.body for sign in ("](", "]:", "href=")):
            return self.links
        return self.links + [
            path for path in relinking.targets(self.body, self.path) if path.lower().endswith(".md")
        ]

    @property
    def expires_at(self) -> float:
        """The end of its last day, in local time; 0 if it names none."""
        day = re.match(r"\d{4}-\d\d?-\d\d?", self.text("expires"))
        try:
            return time.mktime(time.strptime(day[0], "%Y-%m-%d")) + clock.DAY if day else 0
        except (ValueError, OverflowError):
            return 0

    @property
    def is_expired(self) -> bool:
        return 0 < self.expires_at <= time.time()

    @property
    def is_superseded(self) -> bool:
        successor = self.text("superseded_by") or self.text("superseded-by")
        has_successor = successor.lower() not in ("", "none", "false", "no")
        return has_successor or self.text("status").lower() == "superseded"

    @property
    def supersedes(self) -> list[str]:
        return [name.strip("[] ") for name in self.items("supersedes")]


def stamped(source: str, when: float | None = None) -> str:
    """A note's text with `modified` set, by default to now."""
    return frontmatter.with_field(source, "modified", utc(MODIFIED_LAYOUT, when), nested=True)


def dated_as(source: str, when: float) -> str:
    """Write down the date of a note that has none, so that saving it does not make it look new."""
    if Note("", source).dated:
        return source
    return stamped(source, when)


def labelled(source: str, labels: list[str]) -> str:
    """A note's text with the projects that it was learned in. Frontmatter that cannot be read is left as it is."""
    note = Note("", source)
    if note.document.problem or not source.strip() or set(labels) <= set(note.learned_in):
        return source
    return frontmatter.with_field(
        source, LEARNED_IN, list(dict.fromkeys(note.learned_in + labels)), nested=True
    )
