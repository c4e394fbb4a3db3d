"""Frontmatter, read leniently and edited as text.

Each key is read by itself, so one sloppy line costs no other key. Every value stays text: YAML
would turn `no` into False, and cut a description at ` #`.
"""

import json
import re
from typing import Any

from acc_hooks.base import limits, text
from acc_hooks.base.errors import AccError

Value = str | list[str]
_KEY = r"""([ \t]*)["']?([^\W\d][\w .-]{0,60}?)["']?[ \t]*:(?!//)(.*)"""
_PROSE_KEYS = ("name", "description", "summary", "title")
_LINE_LIST_KEYS = ("commands", "paths", "cues")
_BLOCK_HEADER_CHARS = 3  # `|` or `>`, with up to two modifiers, as in `|2-`
_MOST_NESTING_LEVELS = 20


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
        filled = [line.strip() for line in rest if line.strip()]
        more = [line for line in filled if not line.startswith("#")]
        prose = self.key in _PROSE_KEYS
        starts_below = not head or head.startswith("#")
        if starts_below and more and all(line.startswith("-") for line in more):
            return [_scalar(line.removeprefix("-").strip(), prose=False) for line in more]
        if head.startswith(("|", ">")) and len(head) <= _BLOCK_HEADER_CHARS:
            is_one_a_line = head.startswith("|") and self.key in _LINE_LIST_KEYS
            return filled if is_one_a_line else " ".join(filled)
        whole = " ".join([head, *more]).strip()
        if whole.startswith(("[", "{")) and not prose:
            return _bracketed(whole)
        return _scalar(whole, prose=prose)


def _bracketed(raw: str) -> Any:
    """A list or mapping in brackets. A list is split by hand if it is invalid or has globs such as `*.{ts,js}`."""
    loaded = _load(raw)
    if isinstance(loaded, dict):
        return loaded
    is_list_of_text = isinstance(loaded, list) and all(isinstance(item, str) for item in loaded)
    if is_list_of_text and "{" not in raw:
        return loaded
    if is_list_of_text or raw.startswith("["):
        return split_list(raw.strip("[]"))
    return _scalar(raw, prose=False)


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
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > _MOST_NESTING_LEVELS:
                return _line_of(event.start_mark), "it nests too deeply"
            if isinstance(event, yaml.AliasEvent):
                return _line_of(event.start_mark), "YAML aliases are not read"
    except (yaml.YAMLError, UnicodeError) as error:
        reason = getattr(error, "problem", None) or "it has a control character"
        return _line_of(getattr(error, "problem_mark", None)), str(reason)
    return None


def _line_of(mark: Any) -> int:
    if not mark:
        return 0
    return int(mark.line)


def _unquoted(raw: str) -> str:
    quote_mark = raw[0]
    inner = raw[1:-1]
    is_closed = len(raw) > 1 and raw.endswith(quote_mark)
    if is_closed and quote_mark not in inner and "\\" not in inner:
        return inner
    loaded = _load(raw)
    if isinstance(loaded, str):
        # An emoji may be escaped as two surrogates, which this joins.
        return loaded.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    # `"use "x" here"` is one quotation, and `"a" or "b"` is two.
    before_inner_quotation, _, _ = inner.partition(f" {quote_mark}")
    if is_closed and f"{quote_mark} " not in before_inner_quotation:
        return inner
    if raw.count(quote_mark) == 1:
        return raw.removeprefix(quote_mark)
    return raw


def _scalar(raw: str, *, prose: bool) -> str:
    if raw.startswith(("'", '"')):
        return _unquoted(raw)
    if raw in ("~", "null"):
        return ""
    if prose:
        return raw
    before_comment, _, _ = f" {raw}".partition(" # ")
    return before_comment.strip()


def split_list(source: str) -> list[str]:
    """Split at the commas that are outside braces, and drop each item's quotes."""
    items = [""]
    depth = 0
    for character in source:
        if character == "{":
            depth += 1
        elif character == "}" and depth:
            depth -= 1
        if character in ",，、" and not depth:
            items.append("")
        else:
            items[-1] += character
    bare_items = [item.strip().strip("\"'`").strip() for item in items]
    return [item for item in bare_items if item]


def split_phrases(source: str) -> list[str]:
    """Split at semicolons, so that a phrase can hold a comma. Without any, split at the commas."""
    phrases = re.split("[;；]", source)
    if len(phrases) == 1:
        return split_list(source)
    return [phrase.strip() for phrase in phrases if phrase.strip()]


class Document:
    """A file's text, split into frontmatter and body."""

    def __init__(self, source: str) -> None:
        self.lines = text.to_lines(source)
        self.problem = ""
        self.fields: list[Field] = []
        self.opening = 0
        self.body_start = 0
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
        self.opening = opening
        self.body_start = closing + 1
        if len("\n".join(inner).encode("utf-8", "replace")) > limits.FRONTMATTER_BYTES:
            self.problem = f"it is over the limit of {limits.FRONTMATTER_BYTES // limits.KIB} KiB"
        else:
            self._read_fields(inner)

    def _read_fields(self, inner: list[str]) -> None:
        key_line = re.compile(_KEY)
        for number, line in enumerate(inner, self.opening + 1):
            found = key_line.match(line)
            if found and self._starts_field(indent=found[1]):
                self.fields.append(Field(key=found[2].lower(), indent=found[1], start=number, line=line))
            elif self.fields:
                self.fields[-1].lines.append(line)

    def _starts_field(self, indent: str) -> bool:
        """A key that is indented further is part of the value above, unless that is `metadata:`."""
        if not self.fields:
            return True
        last = self.fields[-1]
        return last.key == "metadata" or len(indent) <= len(last.indent)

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
            if not isinstance(value, dict):
                value = {field.key: value}
            for key, item in value.items():
                if key == "metadata" or found.get(key.lower()):
                    continue
                if isinstance(item, str):
                    found[key.lower()] = item
                elif isinstance(item, list):
                    found[key.lower()] = [str(part) for part in item]
        return found


def as_text(value: Value | None) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return value or ""


def as_list(value: Value | None) -> list[str]:
    if isinstance(value, list):
        return [item for item in value if item]
    return split_list(value or "")


def quote(value: str) -> str:
    """Write `value` as a scalar that any YAML parser reads back as the same text, dates aside."""
    value = text.printable(text.one_line(value))
    plain = re.fullmatch(r"[^\W\d][^:#]*|\d{4}-\d\d(-\d\d(T[\d:.]+Z)?)?", value)
    reserved = value.lower() in ("true", "false", "yes", "no", "on", "off", "null", "y", "n")
    if plain and not reserved:
        return value
    return json.dumps(value, ensure_ascii=False)


def render(key: str, value: Value, indent: str = "") -> list[str]:
    if isinstance(value, str):
        return [f"{indent}{key}: {quote(value)}"]
    return [f"{indent}{key}:", *(f"{indent}  - {quote(item)}" for item in value)]


def _render_filled(values: dict[str, Value], indent: str = "") -> list[str]:
    lines = []
    for key, value in values.items():
        if value:
            lines += render(key, value, indent)
    return lines


def compose(top: dict[str, Value], metadata: dict[str, Value], body: str) -> str:
    """A new file. Empty values are left out."""
    lines = _render_filled(top)
    nested = _render_filled(metadata, "  ")
    if nested:
        lines += ["metadata:", *nested]
    return text.from_lines(["---", *lines, "---", "", body.strip()])


def _is_flat(value: object) -> bool:
    if isinstance(value, list):
        return all(isinstance(item, str) for item in value)
    return isinstance(value, str)


def _with_metadata_unfolded(document: Document) -> Document:
    """Give each key of `metadata: {type: user}` a line of its own, so that one can be changed."""
    metadata = document.field("metadata")
    values = metadata.value() if metadata else None
    if not metadata or not isinstance(values, dict) or not all(map(_is_flat, values.values())):
        return document
    if "#" in "".join(metadata.lines):  # a comment would be lost
        return document
    lines = list(document.lines)
    unfolded = ["metadata:", *_render_filled(values, "  ")]
    lines[metadata.start : metadata.start + len(metadata.lines)] = unfolded
    return Document(text.from_lines(lines))


def with_field(source: str, key: str, value: Value | None, *, nested: bool = False) -> str:
    """Set one key, or remove it with None. A new key goes under `metadata:` if `nested`."""
    document = Document(source)
    document.refuse_if_unreadable("the file")
    document = _with_metadata_unfolded(document)
    lines = document.lines
    field = document.field(key)
    if field:
        own = len(field.lines)
        while own > 1 and field.lines[own - 1].strip()[:1] in ("", "#"):
            own -= 1  # comments and blank lines after the value stay
        spelled = field.lines[0].partition(":")[0].strip()
        if value is None:
            del lines[field.start : field.start + own]
            return with_field(text.from_lines(lines), key, None)  # it may be at both levels
        lines[field.start : field.start + own] = render(spelled, value, field.indent)
    elif value is None:
        return source
    elif not document.has_frontmatter:
        return with_field(f"---\n---\n\n{source}", key, value, nested=nested)
    else:
        at = document.body_start - 1
        indent = ""
        metadata = document.field("metadata")
        if nested and metadata is None:
            lines.insert(at, "metadata:")
            at += 1
            indent = "  "
        elif nested and metadata and not metadata.value():
            at = metadata.start + 1
            indent = "  "
            for child in document.fields[document.fields.index(metadata) + 1 :]:
                if not child.indent:
                    break
                at = child.start + len(child.lines)
                indent = child.indent
        lines[at:at] = render(key, value, indent)
    return text.from_lines(lines)
