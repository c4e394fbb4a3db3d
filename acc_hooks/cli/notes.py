"""Commands that write, correct and remove single notes of the personal store and the named ones."""

import os
from collections.abc import Callable
from typing import Any

import click

from acc_hooks.base import encoding
from acc_hooks.base.errors import AccError
from acc_hooks.cli.common import caller, output, purging, saving, sharing
from acc_hooks.cli.common.output import Command, report
from acc_hooks.hosts import locate_store
from acc_hooks.notes import guard_levels
from acc_hooks.notes.frontmatter import split_list, split_phrases
from acc_hooks.notes.note import BY_TRIGGERS, TYPES, Note
from acc_hooks.recall.cache import lookups
from acc_hooks.stores import lookup
from acc_hooks.stores.base import Store
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.stores.memory import absorbing, write
from acc_hooks.stores.memory import edit as editing
from acc_hooks.sync.past import undoable
from acc_hooks.sync.sources import release
from acc_hooks.system import files, paths
from acc_hooks.user import copies

_BY_ANYTHING = "auto"
_NO_GUARD = "none"
_ESCAPED_COMMA = "\\,"
_STAND_IN = "\0"  # which no argument can hold
_PRIVATE_MODE = 0o600
_DRAFT_NAME_CHARS = 20
_ARCHIVED = "It is in an archive folder, so only a search finds it."


def _phrases(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    if not values:
        return None
    phrases = []
    for value in values:
        phrases += split_phrases(value)
    return phrases


def _items(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    """Parse an option that may be repeated, or hold a comma-separated list. None if it is not given."""
    if not values:
        return None
    items = split_list(",".join(values).replace(_ESCAPED_COMMA, _STAND_IN))
    return [item.replace(_STAND_IN, ",") for item in items]


def _unless_usual(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    """Return None for the default value, which needs no key in the note."""
    return "" if value in (_BY_ANYTHING, _NO_GUARD) else value


class _GuardLevel(click.Choice[str]):
    def __init__(self) -> None:
        super().__init__([*guard_levels.LEVELS, _NO_GUARD], case_sensitive=False)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        """An empty value removes a key, here as for the other options."""
        return super().convert(value or _NO_GUARD, param, ctx)


def _recall_options(command: Callable[..., None]) -> Callable[..., None]:
    """The frontmatter keys that say when a note comes."""
    lists = (
        (
            "--cues",
            _phrases,
            "PHRASES",
            "When it should come up: the task, the symptom, globs for its files. Separate them with `;`.",
        ),
        ("--keywords", _items, "WORDS", "Recall it when a prompt has one."),
        ("--paths", _items, "GLOBS", "Recall it when such a file is touched."),
        ("--commands", _items, "COMMANDS", "Recall it when such a command runs."),
        ("--repos", _items, "REPOS", "Recall it only in these, given as owner/name."),
    )
    command = click.option(
        "--recall",
        type=click.Choice([_BY_ANYTHING, BY_TRIGGERS], case_sensitive=False),
        callback=_unless_usual,
        help="With `triggers`, only its keywords, paths and commands bring it, and not its text.",
    )(command)
    command = click.option(
        "--guard",
        type=_GuardLevel(),
        callback=_unless_usual,
        help="Before such a command runs or such a file changes: hold it once, ask the user, or refuse it.",
    )(command)
    command = click.option(
        "--expires", metavar="DATE", help="Its last day, as YYYY-MM-DD. After that, only a search finds it."
    )(command)
    for flag, parse, metavar, meaning in reversed(lists):
        command = click.option(flag, multiple=True, callback=parse, metavar=metavar, help=meaning)(command)
    return command


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


@click.command(cls=Command)
@click.argument("body", metavar="[TEXT]", required=False)
@click.option("--name", default="", help="Its name. By default, the first words.")
@click.option("--description", default="", help="A short summary. By default, the first sentence.")
@click.option("--type", type=click.Choice(TYPES, case_sensitive=False), default="project", show_default=True)
@click.option("--domain", default="", help="A topic or project to file it under, made if need be.")
@_recall_options
@caller.store_option
@click.option(
    "--force",
    is_flag=True,
    help="Write even a near-duplicate, or a `user` note to a shared store.",
)
def remember(body: str | None, name_of_store: str | None, force: bool, **fields: Any) -> None:
    """Write one note and its index line.

    Without TEXT it reads standard input. The note is synced at the next stop, or by acc-sync. For several
    keywords, paths, commands or repos, repeat the option or separate them with commas. `\\,` is a plain comma.
    """
    place = caller.aimed_at(name_of_store)
    draft = write.Draft(output.text_or_stdin(body), **_given(fields))
    by_agent = locate_store.is_run_by_agent()
    if by_agent and place.has_users_word and not name_of_store:  # they were asked about a note on themselves
        place.aim_at(place.need_personal())
    store = place.need_target()
    if name_of_store:
        sharing.check(store, draft.type, force=force)
    if store is not place.lessons and not place.has_users_word and not place.accepts(store, place.learned_in):
        message = f"What is learned here does not belong in the {store.name} store, and nothing was written."
        raise AccError(
            message, "Leave `--store` out, or ask the user to run this in a terminal of their own."
        )
    path, index = write.remember(place, draft, by_agent=by_agent, force=force, alike=lookups.alike)
    if name_of_store and place.has_users_word:
        release.allow(place, store, path)
    file = store.file(path)
    note = Note(path, store.text(path))
    listed = "which has expired already" if note.is_expired else f"and listed it in {index}"
    lines = [f"Wrote {paths.tilde(file)}, {listed}.", *saving.finish(place, store, note)]
    if "archive" in path and StoreIndexes(store).is_archived(path):
        lines.append(_ARCHIVED)
    report({"path": path, "file": file, "index": index, "store": store.name}, lines)


def _from_editor(note: Note, dated: float) -> Note:
    """Open a copy of the note in the editor. The copy is kept if what was typed cannot be saved."""
    has_editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not has_editor and not output.has_terminal():
        raise click.UsageError("Say what to change, as with --text, or set EDITOR.")
    draft = paths.state("drafts", f"{os.urandom(4).hex()}-{paths.key(note.stem)[:_DRAFT_NAME_CHARS]}.md")
    files.write(draft, note.source, _PRIVATE_MODE)

    def typed() -> str:
        return encoding.to_text(files.read_bytes(draft) or b"")

    try:
        click.edit(filename=draft)
        new = editing.finished(note, typed(), dated)
    except (click.ClickException, AccError) as error:
        fault = (
            error if isinstance(error, AccError) else AccError("The editor failed.", "Nothing was changed.")
        )
        if typed() not in ("", note.source):
            raise AccError(fault.message, f"{fault.hint} Your version is in {paths.tilde(draft)}.") from None
        files.remove(draft)
        raise fault from None
    files.remove(draft)
    return new


def _edited_lines(edited: editing.Edited, file: str, old: Note, new: Note) -> list[str]:
    lines = [f"Changed {paths.tilde(file)}."]
    if edited.moved_from:
        lines = [f"Moved {edited.moved_from} to {paths.tilde(file)}."]
    if edited.lines == edited.old_lines:
        lines += [f"Its index line stays: {line}" for line in edited.lines]
    else:
        lines += [f"Its index line was:    {line}" for line in edited.old_lines]
        lines += [f"Its index line is now: {line}" for line in edited.lines]
    if new.body != old.body and new.cues and new.cues == old.cues:
        lines.append(f"Its cues stay: {'; '.join(new.cues)}")
    if edited.repos_before and not edited.repos and not new.items("repos"):
        lines.append(f"It now applies in every project. `--repos {edited.repos_before[0]}` limits it again.")
    if edited.is_archived:
        lines.append(_ARCHIVED)
    if edited.has_conflict:
        lines.append(
            "It has two labelled versions of one passage. Keep what is right, and delete the labels."
        )
    return lines


@click.command(cls=Command)
@click.argument("note")
@click.argument("more", metavar="", nargs=-1)
@click.option(
    "--absorb", multiple=True, metavar="OTHER...", help="Merge these notes into it, and remove them."
)
@click.option("--text", "body", help="Its new text, or - for standard input.")
@click.option("--description", help="Its new summary, for its index line too.")
@click.option("--domain", help='Move it to this topic or project, or with "" to the root.')
@click.option("--store", "destination", metavar="NAME", help="Move it to this store.")
@click.option("--force", is_flag=True, help="Move even a `user` note to a shared store.")
@_recall_options
def edit(
    note: str,
    more: tuple[str, ...],
    absorb: tuple[str, ...],
    body: str | None,
    description: str | None,
    domain: str | None,
    destination: str | None,
    force: bool,
    **keys: Any,
) -> None:
    """Correct a note and its index line.

    With no option it opens the note in $EDITOR. A list replaces the old one, and "" removes it.
    """
    if (more and not absorb) or (absorb and destination):
        raise click.UsageError("Give one note, and after --absorb any others of the same store.")
    place = caller.here()
    outlines = lookups.holder_of(place, note, also=destination)
    store = place.need_target()
    dates = lookups.dates(store)
    old = outlines.note(note)
    dated = dates.get(old.path) or files.mtime(store.file(old.path))
    if body is not None:
        body = output.text_or_stdin(body)
    correction = editing.Correction(body, description, _given(keys))
    absorbed = list({each.path: each for each in map(outlines.note, absorb + more)}.values())
    if absorbed:
        correction = absorbing.correction(store, old, absorbed, correction)
    target = place.memory_named(destination) if destination else store
    if target.root != store.root:
        new = editing.finished(old, editing.corrected(old, correction), dated)
        sharing.move(place, outlines, old, new, target, domain=domain, dated=dated, force=force)
        return
    if correction == editing.Correction() and domain is None and not destination:
        new = _from_editor(old, dated)
    else:
        new = editing.finished(old, editing.corrected(old, correction), dated)
    home = None
    if domain is not None:
        home = editing.destination(place, outlines, old.path, domain)
        new = editing.with_age_kept(new, home, dated)
    edited = editing.Edited(old.path)
    if new.source != old.source or home or absorbed:
        edited = undoable.edit(place, outlines, old, new, home, absorbed)
    file = store.file(edited.path)
    is_changed = bool(new.source != old.source or edited.indexes or absorbed)
    lines = [f"{paths.tilde(file)} is unchanged."]
    if is_changed:
        lines = _edited_lines(edited, file, old, new)
        lines += saving.finish(place, store, Note(edited.path, new.source), old)
    gone = [each.path for each in absorbed]
    if gone:
        lines.append(f"It has absorbed {', '.join(gone)}. `acc restore NOTE` brings back any of them.")
    report({**vars(edited), "file": file, "changed": is_changed, "absorbed": gone}, lines)


def _refuse_other_kinds(place: ProjectStores, name: str) -> None:
    """Say what it is, if only a store that has other commands knows the name."""
    found = lookup.find([store for store in place.stores() if store.how_to_remove], name)
    raise AccError(
        f"{paths.tilde(found.file)} is in the {found.store.name} store.", found.store.how_to_remove
    )


def _forgotten_lines(store: Store, gone: undoable.Forgotten) -> list[str]:
    lines = [f"Removed {gone.path}."]
    if gone.indexes:
        lines = [f"Removed {gone.path} and its line in {', '.join(gone.indexes)}."]
    if gone.linked_from:
        lines.append(f"These notes still link to it: {', '.join(gone.linked_from)}.")
    if gone.restorable:
        lines.append(f"`acc restore {paths.for_shell(store.file(gone.path))}` brings it back.")
    if gone.copy:
        lines.append(f"Its text is in no commit, so a copy is kept for {copies.KEPT_DAYS} days.")
    return lines


@click.command(cls=Command)
@click.argument("names", metavar="NOTE...", nargs=-1, required=True)
@click.option("--store", "name_of_store", metavar="NAME", help="By default, whichever has the note.")
@click.option(
    "--purge", is_flag=True, help="Take it out of the remote's history too. The other machines follow."
)
@click.option("--yes", is_flag=True, help="Purge without asking.")
def forget(names: tuple[str, ...], name_of_store: str | None, purge: bool, yes: bool) -> None:
    """Remove notes and their index lines.

    --purge also takes those that are forgotten or moved already, and a domain's FOLDER/.
    """
    place = caller.aimed_at(name_of_store)
    if purge:
        purging.purge(place, names, is_aimed=bool(name_of_store), is_confirmed=yes)
        return
    by_store: dict[Store, tuple[lookup.Outlines, list[str]]] = {}
    for name in names:  # all are found first, so that a mistyped one changes nothing
        if name_of_store:
            outlines = lookup.Outlines(place.need_target(), lookups.outlines(place.need_target()))
        else:
            outlines = lookups.holder_of(place, name)
        if not outlines.has(name):
            _refuse_other_kinds(place, name)
        by_store.setdefault(place.need_target(), (outlines, []))[1].append(outlines.path_of(name))
    results = []
    lines = []
    for store, (outlines, wanted) in by_store.items():
        place.aim_at(store)
        for gone in undoable.forget(place, outlines, list(dict.fromkeys(wanted))):
            results.append(gone)
            lines += _forgotten_lines(store, gone)
    report({**vars(results[0]), "notes": results}, lines)
