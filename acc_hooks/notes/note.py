"""The one shape that every store's files are read into."""

from __future__ import annotations

import re
import time

from acc_hooks.base import text
from acc_hooks.notes import index, markdown
from acc_hooks.notes.frontmatter import Document, as_list, as_text

TYPES = ("user", "feedback", "project", "reference")
DATE_KEYS = ("verified", "modified", "updated")  # the first that is set counts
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

    try:
        moment = datetime.fromisoformat(f"{value}-01" if len(value) == 7 else value)
        return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 0)
    except (ValueError, OverflowError):
        return 0.0


def utc(layout: str = "%Y-%m-%dT%H:%M:%SZ", when: float | None = None) -> str:
    return time.strftime(layout, time.gmtime(when))


def cited_files(body: str) -> list[str]:
    """The project files that a text names, by path or by file name."""
    words = {word for word in re.sub(r"\]\([^)\n]*\)|\[\[[^\]\n]*\]\]", " ", body).split() if len(word) < 300}
    likely = " ".join(
        sorted(word for word in words if "." in word.rstrip(".") or "file" in word or "/" in word)
    )
    found = (match.rstrip(".") for match in re.findall(_CITED, likely))
    file_name = re.compile(_FILE_NAME)
    named = (
        p for p in found if file_name.fullmatch(p.rpartition("/")[2]) or p.startswith(("bin/", "scripts/"))
    )
    return list(dict.fromkeys(path for path in named if "../" not in path))


class Note:
    def __init__(self, path: str, source: str) -> None:
        """`path` is from the root of the note's store."""
        self.path = path
        self.source = source
        self.document = Document(source)
        self.values = self.document.values()
        self.body = self.document.body
        self.stem = path.rpartition("/")[2].rpartition(".")[0]
        self.name = self.text("name") or self.text("node") or self.stem
        self.description = self.text("description") or self.text("summary") or self._opening()
        self.type = self.text("type").lower()
        self.is_index = index.is_index(path, source)

    def text(self, key: str) -> str:
        return as_text(self.values.get(key))

    def items(self, key: str) -> list[str]:
        return as_list(self.values.get(key))

    def _opening(self) -> str:
        lines = (line.strip() for line in markdown.visible(text.to_lines(self.body[:2000])))
        return text.one_line(next((line for line in lines if line), "").lstrip("#-* "), 160)

    @property
    def title(self) -> str:
        """The name as a person would write it."""
        words = self.name if " " in self.name else self.name.replace("-", " ").replace("_", " ")
        return words[:1].upper() + words[1:]

    @property
    def dated(self) -> float:
        """When the note says it was last known to be true; 0 if it does not say."""
        return next((t for key in DATE_KEYS if (t := parse_time(self.text(key)))), 0.0)

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(markdown.wiki_links(self.body)))

    @property
    def is_superseded(self) -> bool:
        successor = self.text("superseded_by") or self.text("superseded-by")
        return (
            successor.lower() not in ("", "none", "false", "no")
            or self.text("status").lower() == "superseded"
        )

    @property
    def supersedes(self) -> list[str]:
        return [name.strip("[] ") for name in self.items("supersedes")]
