"""Create tickets, and edit their frontmatter."""

import re

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import frontmatter, markdown
from acc_hooks.notes.frontmatter import Document, Value
from acc_hooks.stores.base import Store
from acc_hooks.stores.plans import keys
from acc_hooks.system import files, locks, paths


def paths_by_key(store: Store) -> dict[str, str]:
    """Map keys to files, misplaced ones included, so that no second ticket is made for a key."""
    misplaced = {}
    in_place = {}
    for path in store.note_paths():
        _folder, _, name = path.rpartition("/")
        key = name[: -len(".md")].upper()
        if "/assets/" in path or not keys.is_key(key):
            continue
        if path == keys.path_of(key):
            in_place[key] = path
        else:
            misplaced[key] = path
    return misplaced | in_place


def need_ticket(store: Store, key: str) -> str:
    key = keys.checked(key)
    if files.stamp(store.file(keys.path_of(key))):
        return keys.path_of(key)
    path = paths_by_key(store).get(key)
    if path is None:
        raise AccError(f"There is no ticket {key}.", f"`acc plan new {key}` creates it.")
    return path


def template(fields: dict[str, Value], description: str = "") -> str:
    parts = ["## Description", description.strip(), "## Implementation plan", "## Acceptance criteria"]
    return frontmatter.compose(fields, {}, "\n\n".join(filter(None, parts)))


def parsed(field: str, value: str) -> Value | None:
    """A value as it was typed. An empty one removes the field."""
    if not re.fullmatch(r"[A-Za-z_][\w-]{0,40}", field):
        raise AccError(
            f"{field!r} cannot name a field.", "Give pairs such as `status=done`. Nothing was changed."
        )
    secrets.refuse(value)
    if not value.strip():
        return None
    if field == "blocked_by":
        return [keys.checked(key) for key in re.findall(r"[^\s,\[\]]+", value)] or None
    if field == "epic" and keys.is_key(value):
        return value.upper()
    return text.one_line(value)


def new(store: Store, key: str, fields: dict[str, str]) -> str:
    key = keys.checked(key)
    source = template({field: parsed(field, value) or "" for field, value in fields.items()})
    with locks.writing(store.root):
        path = paths_by_key(store).get(key)
        if path or not store.create(keys.path_of(key), source):
            raise AccError(
                f"{paths.tilde(store.file(path or keys.path_of(key)))} exists.", "It was left as it is."
            )
    return keys.path_of(key)


def with_fields(path: str, fields: dict[str, Value | None], source: str) -> str:
    """A field that has its value already keeps its line as it is."""
    Document(source).refuse_if_unreadable(path)
    for field, value in fields.items():
        current = Document(source).values().get(field)
        if isinstance(value, list):
            current = frontmatter.as_list(current)
        if value != current:
            source = frontmatter.with_field(source, field, value)
    return source


def set_fields(store: Store, key: str, typed: dict[str, str]) -> tuple[str, bool]:
    """The ticket's path, and whether it changed."""
    fields = {field.lower(): parsed(field.lower(), value) for field, value in typed.items()}
    if "status" in fields:
        fields.setdefault("status_category", None)  # the tracker's word on the old status
    with locks.writing(store.root):
        path = need_ticket(store, key)
        return path, store.edit(path, lambda source: with_fields(path, fields, source))


def nested(source: str, level: int) -> str:
    """Make a text fit under a ticket's headings: its own go down to `level`, and its secrets are blanked."""
    lines = text.to_lines(secrets.redacted(text.printable(source)))
    for number, is_code in enumerate(markdown.fenced(lines)):
        heading = markdown.heading(lines[number])
        if heading and not is_code and heading[0] < level:
            lines[number] = f"{'#' * level} {heading[1]}"
    return "\n".join(lines + markdown.closing_fence(lines))
