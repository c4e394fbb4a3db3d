"""Frontmatter, read leniently and edited as text.

Each key is read by itself, so one sloppy line costs no other key. Every value stays text: YAML
would turn `no` into False, and cut a description at ` #`.
"""

from __future__ import annotations

import json
import re

from acc_hooks.base import limits, text
from acc_hooks.base.errors import AccError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Value = str | list[str]
_KEY = r"""([ \t]*)["']?([^\W\d][\w .-]{0,60}?)["']?[ \t]*:(?!//)(.*)"""
_PROSE_KEYS = ("name", "description", "summary", "title")


class Field:
    """One key with its lines, `start` being the first one's number in the file."""

    def __init__(self, key: str, indent: str, start: int, line: str) -> None:
        self.key = key
        self.indent = indent
        self.start = start
        self.lines = [line]

    def value(self) -> Any:
        first, *rest = self.lines
        head = first.partition(":")[2].strip()
        more = [line.strip() for line in rest if line.strip() and not line.lstrip().startswith("#")]
        prose = self.key in _PROSE_KEYS
        if (not head or head[0] == "#") and more and all(line.startswith("-") for line in more):
            return [_scalar(line[1:].strip(), prose=False) for line in more]
        if head[:1] in ("|", ">") and len(head) <= 3:
            return " ".join(line.strip() for line in rest if line.strip())
        whole = " ".join([head, *more]).strip()
        if whole[:1] in ("[", "{") and not prose:
            loaded = _load(whole)
            if isinstance(loaded, dict):
                return loaded
            if isinstance(loaded, list) and all(isinstance(item, str) for item in loaded):
                return loaded if "{" not in whole else split_list(whole.strip("[]"))
            if whole[0] == "[":
                return split_list(whole.strip("[]"))
        return _scalar(whole, prose=prose)


def _load(source: str) -> Any:
    """YAML in which every scalar is text. None if it is invalid or uses aliases."""
    import yaml

    if yaml_problem(source):
        return None
    try:
        return yaml.load(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:  # it parses, but has a key that is a list, or a second document
        return None


def yaml_problem(source: str) -> tuple[int, str] | None:
    """The line (from 0) and reason, if a strict parser refuses `source`, or we do."""
    import yaml

    depth = 0
    try:
        for event in yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > 20:
                line = event.start_mark.line if event.start_mark else 0
                return line, "it nests too deeply" if depth > 20 else "YAML aliases are not read"
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        return (mark.line if mark else 0), str(
            getattr(error, "problem", None) or "it has a control character"
        )
    return None


def _scalar(raw: str, *, prose: bool) -> str:
    if raw[:1] in ("'", '"'):
        inner = raw[1:-1]
        if len(raw) > 1 and raw[-1] == raw[0] and raw[0] not in inner and "\\" not in inner:
            return inner
        if isinstance(loaded := _load(raw), str):
            return loaded.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if len(raw) > 1 and raw[-1] == raw[0] and f"{raw[0]} " not in inner.partition(f" {raw[0]}")[0]:
            return inner
        return raw[1:] if raw.count(raw[0]) == 1 else raw
    if raw in ("~", "null"):
        return ""
    return raw if prose else f" {raw}".partition(" # ")[0].strip()


def split_list(source: str) -> list[str]:
    """Split at the commas that are outside braces, and drop each item's quotes."""
    items, depth = [""], 0
    for character in source:
        depth = max(depth + (character == "{") - (character == "}"), 0)
        if character in ",，、" and not depth:
            items.append("")
        else:
            items[-1] += character
    return [bare for item in items if (bare := item.strip().strip("\"'`").strip())]


class Document:
    """A file's text, split into frontmatter and body."""

    def __init__(self, source: str) -> None:
        self.lines = text.to_lines(source)
        self.problem = ""
        self.fields: list[Field] = []
        self.opening = self.body_start = 0
        self._find_block()
        self.body = "\n".join(self.lines[self.body_start :]).strip("\n")

    def _find_block(self) -> None:
        lines = self.lines
        opening = next((n for n, line in enumerate(lines) if line.strip()), 0)
        if not lines or lines[opening].strip() != "---":
            return
        rest = range(opening + 1, len(lines))
        closing = next((n for n in rest if lines[n].rstrip() in ("---", "...")), None)
        inner = lines[opening + 1 : closing]
        first = next((line for line in inner if line.strip() and not line.startswith("#")), None)
        if first is not None and not re.match(_KEY, first):
            return  # a horizontal rule
        if closing is None:
            self.problem = "it has no closing ---"
            return
        self.opening, self.body_start = opening, closing + 1
        if len("\n".join(inner).encode("utf-8", "replace")) > limits.FRONTMATTER_BYTES:
            self.problem = f"it is over the limit of {limits.FRONTMATTER_BYTES // limits.KIB} KiB"
        else:
            self._read_fields(inner)

    def _read_fields(self, inner: list[str]) -> None:
        key_line = re.compile(_KEY)
        for number, line in enumerate(inner, self.opening + 1):
            found = key_line.match(line)
            last = self.fields[-1] if self.fields else None
            opens_metadata = last and last.key == "metadata"
            if found and (not last or opens_metadata or len(found[1]) <= len(last.indent)):
                self.fields.append(Field(found[2].lower(), found[1], number, line))
            elif last:
                last.lines.append(line)

    @property
    def has_frontmatter(self) -> bool:
        return self.body_start > 0

    @property
    def head(self) -> list[str]:
        """The frontmatter's lines, with its `---`."""
        return self.lines[: self.body_start]

    @property
    def block(self) -> str:
        return "\n".join(self.lines[self.opening + 1 : max(self.body_start - 1, 0)])

    def refuse_if_unreadable(self, path: str) -> None:
        if self.problem:
            raise AccError(
                f"The frontmatter of {path} cannot be read: {self.problem}.", "Nothing was changed."
            )

    def field(self, key: str) -> Field | None:
        return next((field for field in self.fields if field.key == key), None)

    def values(self) -> dict[str, Value]:
        """Every key, whether on top or under `metadata:`."""
        found: dict[str, Value] = {}
        for field in self.fields:
            value = field.value()
            for key, item in value.items() if isinstance(value, dict) else [(field.key, value)]:
                if isinstance(item, str | list) and key != "metadata" and not found.get(key.lower()):
                    found[key.lower()] = item if isinstance(item, str) else [str(part) for part in item]
        return found


def as_text(value: Value | None) -> str:
    return ", ".join(value) if isinstance(value, list) else value or ""


def as_list(value: Value | None) -> list[str]:
    return [item for item in value if item] if isinstance(value, list) else split_list(value or "")


def quote(value: str) -> str:
    """`value` as a scalar that any YAML parser reads back as the same text, dates aside."""
    value = text.printable(text.one_line(value))
    plain = re.fullmatch(r"[^\W\d][^:#]*|\d{4}-\d\d(-\d\d(T[\d:.]+Z)?)?", value)
    reserved = value.lower() in ("true", "false", "yes", "no", "on", "off", "null", "y", "n")
    return value if plain and not reserved else json.dumps(value, ensure_ascii=False)


def render(key: str, value: Value, indent: str = "") -> list[str]:
    if isinstance(value, str):
        return [f"{indent}{key}: {quote(value)}"]
    return [f"{indent}{key}:", *(f"{indent}  - {quote(item)}" for item in value)]


def compose(top: dict[str, Value], metadata: dict[str, Value], body: str) -> str:
    """A new file. Empty values are left out."""
    lines = [line for key, value in top.items() if value for line in render(key, value)]
    nested = [line for key, value in metadata.items() if value for line in render(key, value, "  ")]
    return text.from_lines(
        ["---", *lines, *(["metadata:", *nested] if nested else []), "---", "", body.strip()]
    )


def with_field(source: str, key: str, value: Value | None, *, nested: bool = False) -> str:
    """`source` with one key set, or removed by None. A new key goes under `metadata:` if `nested`."""
    document = Document(source)
    document.refuse_if_unreadable("the file")
    lines = document.lines
    if field := document.field(key):
        own = len(field.lines)
        while own > 1 and field.lines[own - 1].strip()[:1] in ("", "#"):
            own -= 1  # comments and blank lines after the value stay
        spelled = field.lines[0].partition(":")[0].strip()
        lines[field.start : field.start + own] = [] if value is None else render(spelled, value, field.indent)
    elif value is None:
        return source
    elif not document.has_frontmatter:
        return with_field(f"---\n---\n\n{source}", key, value, nested=nested)
    else:
        at, indent = document.body_start - 1, ""
        metadata = document.field("metadata")
        if nested and metadata is None:
            lines.insert(at, "metadata:")
            at, indent = at + 1, "  "
        elif nested and metadata and not metadata.value():
            at, indent = metadata.start + 1, "  "
            for child in document.fields[document.fields.index(metadata) + 1 :]:
                if not child.indent:
                    break
                at, indent = child.start + len(child.lines), child.indent
        lines[at:at] = render(key, value, indent)
    return text.from_lines(lines)
