"""The exact triggers that a note or a router row declares, as the catalog holds them."""

from collections.abc import Iterator
from typing import NamedTuple

from acc_hooks import secrets
from acc_hooks.base import limits
from acc_hooks.notes import globs
from acc_hooks.notes.indexes.router import Domain
from acc_hooks.notes.note import Note
from acc_hooks.notes.words import keywords
from acc_hooks.recall.cache.schema import CITATION, COMMAND, CUE, LITERAL, MENTION, PATH, WORDS
from acc_hooks.shell.patterns import Pattern
from acc_hooks.stores.base import Store

_SHORT_NOTE_CHARS = 400  # too short for an aside
_MANY_MENTIONS = 3


class Trigger(NamedTuple):
    kind: str
    needle: str  # what the database looks it up by
    pattern: str  # what must then match
    label: str  # what the agent is told
    rank: float  # among the triggers of its kind


def _of_keyword(keyword: str) -> Iterator[Trigger]:
    if keywords.is_literal(keyword):
        lowered = keyword.lower()
        yield Trigger(LITERAL, needle=lowered, pattern=lowered, label=keyword, rank=0)
        return
    for forms in keywords.spellings(keyword):
        yield Trigger(WORDS, needle=forms[0], pattern=" ".join(forms), label=keyword, rank=len(forms))


def of_scope(scope: str) -> Iterator[Trigger]:
    if scope.startswith("ext:"):
        yield from _of_keyword(scope.removeprefix("ext:"))
        return
    regex = globs.scope_regex(scope)
    if not regex:
        return
    if scope == ".":
        yield Trigger(PATH, needle="", pattern=regex, label=scope, rank=0)
    else:
        needle = globs.needle(scope)
        yield Trigger(PATH, needle=needle, pattern=regex, label=scope, rank=globs.specificity(scope))


def _is_about(note: Note, file_name: str) -> bool:
    """Whether a file is what the note is about, and not an example or an aside."""
    is_short = len(note.body) <= _SHORT_NOTE_CHARS
    return is_short or file_name in note.description or note.body.count(file_name) >= _MANY_MENTIONS


def of_note(store: Store, note: Note, cites: list[str]) -> Iterator[Trigger]:
    _, exempt_paths = note.entries("paths")
    for scope in store.scopes_of(note)[: limits.GLOBS_PER_FILE]:
        for trigger in of_scope(scope):
            yield trigger._replace(
                pattern=globs.excepting(trigger.pattern, exempt_paths if trigger.kind == PATH else [])
            )
    for glob in note.glob_cues[: limits.GLOBS_PER_FILE]:
        yield from (trigger._replace(kind=CUE) for trigger in of_scope(glob))
    for keyword in store.keywords_of(note):
        yield from _of_keyword(keyword)
    commands, exceptions = note.entries("commands")
    for written in commands:
        # It has to match also where a secret was blanked.
        command = written.replace(secrets.REDACTED, "*")
        needle = " ".join(Pattern(command).needles())
        yield Trigger(
            COMMAND, needle, pattern="\n".join([command, *exceptions]), label=command, rank=len(command)
        )
    for path in cites:
        _, _, name = path.rpartition("/")
        kind = CITATION if _is_about(note, name) else MENTION
        yield Trigger(kind, needle=name, pattern=path, label=path, rank=path.count("/"))


def of_domain(domain: Domain) -> Iterator[Trigger]:
    topics: list[str] = []
    for topic in domain.topics:
        topics += keywords.from_topic(topic)
    # The name is a topic too, unless it is a repo's, or an everyday word that has better ones beside it.
    says_something = any(map(keywords.is_distinctive, domain.name.lower().replace("-", " ").split()))
    has_other_triggers = topics or domain.globs
    if not domain.repos and (says_something or not has_other_triggers):
        topics += [part.strip() for part in domain.name.replace(" and ", "&").replace("/", "&").split("&")]
    for keyword in filter(None, topics):
        yield from _of_keyword(keyword)
    for glob in domain.globs[: limits.GLOBS_PER_FILE]:
        yield from of_scope(glob)
