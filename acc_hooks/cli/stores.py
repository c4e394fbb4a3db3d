"""Commands for named stores, and for text that is withheld because of them."""

from typing import Any

import click

from acc_hooks.base import english
from acc_hooks.base.errors import AccError
from acc_hooks.claims import setup_file
from acc_hooks.cli.common import caller, output
from acc_hooks.cli.common.output import Command, report
from acc_hooks.cli.setup import report_changes
from acc_hooks.hosts import locate_store
from acc_hooks.notes.indexes import index
from acc_hooks.setup import named_stores, owners, repos, wiring
from acc_hooks.stores.memory import answers
from acc_hooks.stores.memory.waiting import WaitingStore
from acc_hooks.sync.sources import release as releasing
from acc_hooks.system import paths


@click.group(cls=output.Group)
def store() -> None:
    """Keep work or team memory in a repo of its own."""


@store.command()
@click.argument("name")
@click.option("--remote", default="", metavar="URL", help="Its git remote, to clone or join.")
@click.option(
    "--repos",
    multiple=True,
    metavar="PATTERN",
    help="Claim the projects with a remote that matches, such as 'acme/*' or a host, or those in a folder. Repeatable.",
)
@click.option(
    "--dir", "folder", default="", type=click.Path(), metavar="DIR", help="The folder for its notes."
)
@click.option("--read-only/--no-read-only", default=None, help="Recall from it, and never push.")
@click.option("--trust/--no-trust", "trusted", default=None, help="Let other people's guards ask and block.")
@click.option(
    "--move/--no-move", default=None, help="Move in the personal notes of the projects that it claims."
)
def add(move: bool | None, **options: Any) -> None:
    """Add a store, or change the one of that name.

    What is learned in a project that it claims goes only there. Without claims, it applies everywhere.
    """
    caller.need_users_word()
    console = output.console()
    request = named_stores.Request(**options)
    root = caller.here().need_personal().root
    found = owners.add_store(root, request, console, move=move)
    place = caller.here()
    entry = place.settings["stores"][request.name]
    wiring.point_checkouts(place, console)
    outcome = repos.sync_now(paths.absolute(entry["path"]), console)
    repos.sync_now(root, console, is_last=False)  # what it holds for the new claim has just been said
    lines = [f"The store {request.name} is in {entry['path']}, and {named_stores.describe_scope(entry)}."]
    result = {
        "name": request.name,
        **entry,
        "remote": outcome.remote,
        "belonging": found.notes if found else [],
        "pushed_before": found.pushed if found else [],
    }
    report_changes(console, result, lines, refused=repos.was_refused(request.remote, outcome))


@store.command("list")
def list_() -> None:
    """List the personal store and the named ones."""
    place = caller.here()
    found = []
    lines = []
    for each in filter(lambda each: each.holds_memories and not each.is_for_one_project, place.synced):
        entry = place.settings["stores"].get(each.name)
        remote = repos.shown_remote_of(each.root)
        notes = sum(not index.has_index_name(path) for path in each.note_paths())
        found.append(
            {
                "name": each.name,
                "path": each.root,
                "remote": remote,
                "notes": notes,
                "repos": entry["repos"] if entry else [],
                "read_only": each.is_read_only,
                "trusted": each.is_trusted,
                "applies_here": each.applies_here,
                "takes_lessons_here": each is place.lessons,
            }
        )
        facts = [english.plural(notes, "note"), remote or "no remote"]
        if entry:
            facts.append(named_stores.describe_scope(entry))
        flags = {
            "read-only": each.is_read_only,
            "trusted": bool(entry) and each.is_trusted,
            "missing": not each.exists,
        }
        facts += [flag for flag, is_set in flags.items() if is_set]
        lines += [f"{each.name}: {paths.tilde(each.root)}", f"  {'; '.join(facts)}"]
        if each is place.lessons:
            lines.append("  What is learned here goes to this store.")
    lines += [answers.waiting_line(place.destinations, each) for each in WaitingStore.all_with_files()]
    report({"stores": found}, lines or ["There is no store yet. Run `acc install`."])


@store.command()
@click.argument("name")
def remove(name: str) -> None:
    """Stop recalling from a store and syncing it. Its files stay."""
    caller.need_users_word()
    entry = named_stores.remove(caller.here(), name)
    console = output.console()
    lines = [f"Removed the store {name}."]
    if entry["path"]:
        wiring.point_checkouts_back(console, paths.absolute(entry["path"]))
        lines = [f"Removed the store {name}. Its notes stay in {entry['path']}."]
    if entry["repos"]:
        claims = ", ".join(entry["repos"])
        lines.append(f"Its claim on {claims} ends once no machine has the store.")
        if "*" in caller.here().destinations.shared.values(setup_file.PERSONAL, setup_file.REPOS):
            lines.append(
                "Those projects' new notes then sync with your personal store, since you answered '*'."
            )
    report_changes(console, {"name": name, **entry}, lines)


def _held_lines(waiting: list[releasing.Withheld]) -> list[str]:
    if not waiting:
        return ["Nothing is withheld for where it came from."]
    how = "`acc release NOTE` lets one sync where it is. With `--store NAME`, its new text moves there."
    return [*releasing.listing(waiting), how]


def _refuse_unseen(chosen: list[releasing.Withheld], *, is_everything: bool) -> None:
    unseen = releasing.unseen(chosen, is_everything=is_everything)
    if unseen:
        releasing.note_shown([] if locate_store.is_run_by_agent() else unseen)
        shown = "\n".join(releasing.listing(unseen))
        raise AccError(
            f"This is not as it was shown, so nothing was released:\n{shown}",
            "Run the command again to release it.",
        )


@click.command(cls=Command)
@click.argument("names", metavar="[NOTE]...", nargs=-1)
@click.option("--store", "destination", metavar="NAME", help="Move the withheld text to this store instead.")
@click.option("--all", "everything", is_flag=True, help="Every withheld file.")
def release(names: tuple[str, ...], destination: str | None, everything: bool) -> None:
    """Let withheld text sync, or move it to its own store.

    Text is withheld when it was learned where its store does not belong, or is about you and would reach an employer or
    a team. Without NOTE, this lists it.
    """
    place = caller.here()
    waiting = releasing.withheld(place)
    if not names and not everything:
        if locate_store.is_run_by_agent():
            waiting = [item for item in waiting if not place.is_withheld(item.file)]
        releasing.note_shown(waiting)
        report({"held": [item.file for item in waiting], "released": [], "moved": {}}, _held_lines(waiting))
        return
    caller.need_users_word()
    chosen = waiting if everything else [releasing.named(waiting, name) for name in names]
    _refuse_unseen(chosen, is_everything=everything)
    target = place.memory_named(destination) if destination else None
    released = []
    moved = {}
    for item in chosen:
        if target and target.root != item.store.root:
            moved[item.file] = releasing.move(place, item, target)
        else:
            releasing.let_through(item)
            released.append(item.file)
    lines = releasing.listing(chosen) + [f"Released {paths.tilde(file)}." for file in released]
    lines += [
        f"Moved the withheld text of {paths.tilde(old)} to {paths.tilde(new)}." for old, new in moved.items()
    ]
    lines.append("The next sync pushes it." if chosen else "Nothing is withheld.")
    report(
        {"held": [item.file for item in releasing.withheld(place)], "released": released, "moved": moved},
        lines,
    )
