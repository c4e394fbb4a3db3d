"""Turn a node's how-to content into a skill, and leave one line that points at it."""

from collections.abc import Sequence
from dataclasses import dataclass

from acc_hooks import secrets
from acc_hooks.base import text
from acc_hooks.base.errors import AccError
from acc_hooks.notes import frontmatter, markdown
from acc_hooks.notes.note import Note
from acc_hooks.notes.words import terms
from acc_hooks.stores.base import Store
from acc_hooks.stores.graph import editing, repair, rules, write
from acc_hooks.stores.graph.nodes import Node, NodeEntry
from acc_hooks.system import files, locks, paths
from acc_hooks.user import user_files

_PASTED_WORDS = 10
# A shorter entry may recur by chance, or be only a command.
_FEWEST_ENTRY_WORDS = 5
_FEWEST_PROSE_WORDS = 3
_QUOTE_CHARS = 60
_POINTER_CHARS = 70


@dataclass
class Promoted:
    skill: str
    action: str  # created, extended or unchanged
    removed: list[str]


def _spaced(source: str) -> str:
    return f" {' '.join(terms.words_in(source.lower()))} "


def _refuse_pasted(node: Node, procedure: str) -> None:
    """A whole entry counts as pasted, and so does a long run of its prose. Commands may be repeated."""
    for entry in node.entries:
        source = "\n".join(entry.lines).replace(rules.PROMOTE_MARK, "")
        words = terms.words_in(markdown.without_code(source).lower())
        runs = (" ".join(words[n : n + _PASTED_WORDS]) for n in range(len(words) - _PASTED_WORDS + 1))
        is_long = len(words) >= _FEWEST_PROSE_WORDS and len(terms.words_in(source)) >= _FEWEST_ENTRY_WORDS
        whole = is_long and _spaced(source) in _spaced(procedure)
        if whole or any(f" {run} " in _spaced(markdown.without_code(procedure)) for run in runs):
            raise AccError(
                f'The procedure repeats "{text.one_line(entry.text, _QUOTE_CHARS)}" from the node.',
                "A promotion is a rewrite: give the steps in new words. Nothing was changed.",
            )


def _skill(existing: str, name: str, description: str, procedure: str) -> str:
    body = frontmatter.Document(procedure).body
    if not existing.strip():
        return frontmatter.compose({"name": name, "description": description}, {}, body)
    if body in existing:
        return existing
    return f"{existing.rstrip()}\n\n{body}\n"


def _entries_to_promote(node: Node, quotes: Sequence[str]) -> list[NodeEntry]:
    if quotes:
        named = [write.entry_named([node], quote) for quote in quotes]
        return [entry for _node, entry in named]
    marked = [entry for entry in node.entries if entry.text.endswith(rules.PROMOTE_MARK)]
    if len(marked) > 1:
        raise AccError(
            f"{len(marked)} entries are marked for promotion.",
            "Name each that this skill replaces with `--entry`.",
        )
    return marked


def promote(
    store: Store, root: str, name: str, skill: str, procedure: str, quotes: Sequence[str], description: str
) -> Promoted:
    """Move a procedure into a skill. `quotes` name the entries to remove; by default, the marked one goes."""
    if not skill or not rules.is_kebab(skill):
        raise AccError(
            f"{skill} cannot name a skill.", "Use a lower-case kebab name, such as `release-package`."
        )
    given = Note("", text.printable(procedure))
    if not given.body.strip():
        raise AccError("The procedure is empty.", "Give the rewritten steps on standard input.")
    secrets.refuse(f"{procedure}\n{description}")
    date = rules.date_in(given.body)
    if date:
        raise AccError(f"The procedure has the date {date}.", "Give the steps without their history.")
    path = f".agents/skills/{skill}/SKILL.md"
    file = paths.inside(root, path)
    description = description or given.description
    with locks.writing(store.root):
        graph = write.load(store)
        node = write.need_node(graph, name)
        _refuse_pasted(node, procedure)
        promoted = _entries_to_promote(node, quotes)
        existing = files.read_text(file)
        new = _skill(existing, skill, description, given.source)
        if len(text.to_lines(new)) > max(rules.NODE_LINES, len(text.to_lines(existing))):
            raise AccError(
                f"The skill would be over {rules.NODE_LINES} lines.", "Shorten it. Nothing was changed."
            )
        source = editing.without_entries(node.note.source, promoted)
        if path not in source:
            pointer = f"- Skill `{path}`: {text.one_line(description, _POINTER_CHARS)}"
            source = editing.with_entry(source, rules.POINTERS, [pointer])
        if source != node.note.source:
            source = editing.touched(source)
        after = graph.with_files({node.path: source})
        write.refuse_new_faults(graph, after)
        changed = user_files.edit(file, lambda current: _skill(current, skill, description, given.source))
        repair.save(store, graph, after)
    if not changed:
        action = "unchanged"
    elif existing:
        action = "extended"
    else:
        action = "created"
    return Promoted(path, action, [entry.text for entry in promoted])
