"""Tell the user what the agent has saved, and whether that will sync."""

from acc_hooks import secrets
from acc_hooks.base import english, text
from acc_hooks.notes.note import Note
from acc_hooks.stores import protection
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.system import paths


def _why_it_stays(place: ProjectStores, file: str) -> str:
    store = place.holder_of(file)
    if store is None:
        return ""
    note = Note(paths.relative(file, store.root) or "", store.text(paths.relative(file, store.root) or ""))
    if store.is_for_one_project:
        return "until you say where this project's notes go"
    if store.is_read_only:
        return "because the store is read-only"
    if secrets.find(note.source):
        return "because it holds a secret"
    if protection.of(store.root, [note.path]).get(note.path) == protection.IGNORED:
        return "because git ignores it"
    if (note.is_about_the_user and store.may_be_shared) or not place.accepts(store, place.learned_in):
        from acc_hooks.sync.sources import release

        if any(item.file == store.file(note.path) for item in release.withheld(place)):
            return "until you run `acc release`"
    return ""


def lines(place: ProjectStores, saved: list[str], corrected: list[str]) -> list[str]:
    alike: dict[tuple[str, str], list[str]] = {}
    for file in dict.fromkeys(saved):
        verb = "Corrected" if file in corrected else "Saved"
        alike.setdefault((verb, _why_it_stays(place, file)), []).append(paths.tilde(file))
    return [
        text.one_line(
            f"{verb} {english.abbreviated_list(names)}"
            + (f". It stays on this machine, {why}." if why else "")
        )
        for (verb, why), names in alike.items()
    ]
