"""An agent is about to run a command that may write to another project's store, or that is the user's to decide."""

import itertools
import os
import shlex

from acc_hooks.base import text
from acc_hooks.claims import sessions, setup_file
from acc_hooks.hosts.base import HELD, Reply
from acc_hooks.hosts.events import Call, Event
from acc_hooks.shell import runs, writes
from acc_hooks.shell.programs import KNOWN, program_of
from acc_hooks.shell.runs import Run
from acc_hooks.shell.simple import TooLong
from acc_hooks.stores.base import Store
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import paths, program_name

_ONLY_READ = KNOWN["reading"] | {"sort"}  # any other program may write to a file that it is given
_GIT_ONLY_READS = frozenset(["log", "show", "status", "diff", "grep", "ls-files", "blame", "rev-parse"])
_DECIDING_OPTIONS = {
    "install": ("--repos", "has those projects' notes synced with your personal store."),
    "import": ("--store", "puts other projects' notes in that store."),
    "forget": ("--purge", "rewrites the remote's history."),
    "sync": ("--allow-public", "pushes your notes where anyone can read them."),
}
_PASSING_SIGNS = ("|", "$", "`", "<", "=")  # by which a program may get a path that is not among its words
_QUESTION_CHARS = 6000


def _hides_its_writes(run: Run) -> bool:
    """Whether a program could write to files that `runs.written` does not know of."""
    program = program_of(run.words[0])
    if not program or run.is_wrapper:
        return False  # a redirection, or what it runs is a run of its own
    if program == "git":
        return _GIT_ONLY_READS.isdisjoint(run.words)
    if program == "find":
        return "-delete" in run.words
    return (
        program not in _ONLY_READ and program not in program_name.LINKED and program not in writes.TRANSPARENT
    )


def _may_write_to(store: Store, script: str, found: list[Run]) -> bool:
    is_seen = any(paths.relative(file, store.root) is not None for file in runs.written(found))
    return is_seen or may_write_unseen(store, script, found)


def may_write_unseen(store: Store, script: str, found: list[Run]) -> bool:
    """Tell whether a program whose writes we cannot tell is given a path in the store."""
    spellings = (store.root, os.path.realpath(store.root), paths.tilde(store.root))
    passes_text_on = any(sign in script for sign in _PASSING_SIGNS)
    for run in filter(_hides_its_writes, found):
        given = script if passes_text_on else " ".join(run.words)
        is_named = any(f"{spelling}/" in given for spelling in spellings)
        reached = [run.folder, *writes.absolute(run.words[1:], run.folder)]
        if is_named or any(paths.relative(file, store.root) is not None for file in reached):
            return True
    return False


def _option(words: list[str], name: str) -> str:
    pairs = itertools.pairwise(part for word in words for part in word.split("=", 1))
    return next((value for option, value in pairs if option == name), "")


def _released_text(place: ProjectStores, words: list[str]) -> str:
    """What `acc release` would let go. It then refuses whatever differs from this."""
    from acc_hooks.sync.sources import release

    waiting = release.withheld(place)
    names = [word for word in words if not word.startswith("-") and word != _option(words, "--store")]
    chosen = waiting if "--all" in words else [item for item in waiting if any(map(item.goes_by, names))]
    shown: list[release.Withheld] = []
    for item in chosen:
        if len("\n".join(release.listing([*shown, item]))) < _QUESTION_CHARS:
            shown.append(item)
    release.note_shown(shown, but_not=[item for item in chosen if item not in shown])
    return "\n".join(release.listing(shown))


def _crosses_stores(place: ProjectStores, words: list[str]) -> bool:
    """Whether `acc remember` or `acc edit` would put text where it was not learned."""
    name = _option(words, "--store")
    if not name and _option(words, "--type").lower() == "user":
        name = setup_file.PERSONAL
    stores = [store for store in place.memories if store.name == name]
    return bool(stores) and (words[0] == "edit" or not place.accepts(stores[0], place.learned_in))


def _decision_in(place: ProjectStores, words: list[str]) -> str:
    """What one of our commands, given by its arguments, would decide for the user; "" for nothing."""
    options = {word.partition("=")[0] for word in words}
    if not options.isdisjoint(("--help", "-h", "--dry-run")):
        return ""
    match words:
        case ["release", *rest] if set(rest) - {"--json"}:
            return f"lets withheld text leave this machine:\n{_released_text(place, rest)}"
        case ["store", "add" | "remove", *_] | ["config", *_, "plans.claim", _]:
            return "changes where notes go."
        case ["uninstall", *_]:
            return "turns off memory and its guards."
        case ["remember" | "edit", *_] if _crosses_stores(place, words):
            return "puts a note in another store than its project's."
        case [command, *_] if command in _DECIDING_OPTIONS:
            option, decision = _DECIDING_OPTIONS[command]
            return decision if option in options else ""
    return ""


def _of_our_commands(event: Event, place: ProjectStores, found: list[Run]) -> Reply | None:
    """Ask the user about a command of ours that needs their word. Without that, the command itself refuses."""
    questions = {}
    for run in found:
        program = program_of(run.words[0])
        words = ["sync", *run.words[1:]] if program == "acc-sync" else run.words[1:]
        decision = _decision_in(place, words) if program in program_name.LINKED else ""
        if decision:
            questions[shlex.join(["acc", *words])] = (words[0], decision)
    if not questions:
        return None
    for name, _ in questions.values():
        sessions.note_asked(event.session, name)
    lines = [f"{HELD}: `{typed}` {decision}" for typed, (_, decision) in questions.items()]
    return Reply(question=text.printable("\n".join(lines)))


def parsed(call: Call) -> tuple[str, list[Run]]:
    script = call.script.replace("${HOME}", "~").replace("$HOME", "~")
    try:
        return script, runs.in_line(script, call.folder)
    except TooLong:
        # An unknown program may do anything with what the line names.
        return script, [Run(["unknown", script], call.folder)]


def respond(event: Event, place: ProjectStores, call: Call) -> Reply:
    from acc_hooks.session.writes import before_writes

    script, found = parsed(call)
    for store in place.synced:
        is_stray = store is not place.lessons and not place.accepts(store, place.learned_in)
        changes_answers = store is place.personal and setup_file.NAME in script
        if (is_stray or changes_answers) and _may_write_to(store, script, found):
            return before_writes.stop_stray_write(event, place, call, store, store.root)
    if not event.adapter.can_ask_user():
        return Reply()
    return _of_our_commands(event, place, found) or Reply()
