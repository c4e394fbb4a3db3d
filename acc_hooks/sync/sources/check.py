"""Whether a file's new text may go into a store, by where it was learned. The commit and the gate both ask."""

import os
import posixpath
import shlex
from collections.abc import Callable
from functools import cached_property, partial

from acc_hooks.claims import sessions, sources, transcripts
from acc_hooks.claims.destinations import UNDECIDED, Destinations
from acc_hooks.claims.project import Project, of_label
from acc_hooks.claims.setup_file import PERSONAL
from acc_hooks.claims.sources import ABOUT_THE_USER, UNKNOWN, Sources
from acc_hooks.git import remotes
from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import Note
from acc_hooks.stores.base import Store
from acc_hooks.stores.folder import is_note_path
from acc_hooks.stores.indexes import StoreIndexes
from acc_hooks.stores.memory import answers
from acc_hooks.stores.plans.store import PlansStore
from acc_hooks.sync.outgoing import checks
from acc_hooks.sync.outgoing.checks import Objection
from acc_hooks.sync.repo import Repo
from acc_hooks.sync.sources import evidence, format_2
from acc_hooks.sync.sources.evidence import Version
from acc_hooks.sync.state import FROM_ELSEWHERE, USER_NOTE
from acc_hooks.system import files, paths
from acc_hooks.user import config


def destinations_for(repo: Repo) -> Destinations:
    """Read the destinations afresh, since a claim may have been added while this sync waited for its lock."""
    settings = repo.settings
    settings["stores"] = settings["stores"] | config.load()["stores"]
    is_plans = paths.is_same(PlansStore.configured_root(settings), repo.root)
    is_waiting = paths.relative(repo.root, paths.data("waiting"))
    if not is_plans and not is_waiting and not config.store_at(settings, repo.root):
        return Destinations(settings, repo.root)
    return Destinations(settings, paths.absolute(settings["store.path"]) if settings["store.path"] else "")


def label_of_repo(repo: str) -> str:
    """Return the label of a project that a router row or a note's `repos` names."""
    if remotes.is_of_folder(repo):
        return Project([], [repo.removeprefix("~root")]).label
    return Project([remotes.identity(repo)], []).label


def labels_in(note: Note, destinations: Destinations, layout: Callable[[], StoreIndexes]) -> list[str]:
    """List where a note says that it was learned: by its label, its session, or the repos that it is limited to."""
    if note.learned_in:
        return note.learned_in
    session = note.text("originsessionid")
    found = []
    if session:
        found = evidence.labels_of_session(destinations, session, transcripts.folders_of_session(session))
    if found and found != [UNKNOWN]:
        return found
    repos = note.items("repos") or layout().repos_of(note.path)
    for listing in layout().listed.get(note.path, []):
        repos = repos or layout().repos_of_index(listing.source)
    return list(map(label_of_repo, repos)) or found


class SourceCheck:
    """Paths are from the root of the store."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.destinations = destinations_for(repo)
        self._is_named = config.store_at(repo.settings, repo.root) is not None
        has_rules = (
            sessions.are_seen() or self.destinations.claims or self._is_named or format_2.is_there(repo.root)
        )
        self.is_needed = bool(has_rules) and not paths.relative(repo.root, paths.data("waiting"))
        self._is_accepted: dict[str, bool] = {UNKNOWN: False}

    @cached_property
    def _layout(self) -> StoreIndexes:
        return StoreIndexes(Store(self.repo.root))

    def _foreign(self, labels: list[str]) -> list[str]:
        for label in set(labels) - self._is_accepted.keys():
            self._is_accepted[label] = self.destinations.accepts(self.repo.root, of_label(label))
        return [label for label in labels if not self._is_accepted[label]]

    def _own_evidence(self, path: str, version: Version, record: Sources) -> list[str]:
        """What the file itself says, as far as that is new."""
        note = Note(path, version.text if is_note_path(path) else "")
        if version.earlier is None:
            labels = labels_in(note, self.destinations, lambda: self._layout)
        else:
            before = Note(path, version.earlier)
            labels = [
                label for label in note.learned_in if before.learned_in and label not in before.learned_in
            ]
            session = note.text("originsessionid")
            if session and session != before.text("originsessionid"):
                labels += evidence.labels_of_session(
                    self.destinations, session, transcripts.folders_of_session(session)
                )
        # Transcripts expire, so a note from before this machine kept a record is not doubted for that.
        is_older_than_record = files.mtime(os.path.join(self.repo.root, path)) < record["began_at"]
        if labels == [UNKNOWN] and (is_older_than_record or path in record["learned_in"]):
            return []
        return labels

    def _only_lists_new_files(self, path: str, version: Version, is_present: Callable[[str], bool]) -> bool:
        """Whether an index has gained nothing but lines for its notes. Each such line waits if its note does."""
        listed_before = index.targets(version.earlier or "")
        frame = (
            index.EMPTY.strip(),
            *index.ROUTER_HEADER,
            f"# {posixpath.basename(posixpath.dirname(path))}",
        )
        for line in set(version.added_lines).difference(frame):
            links = index.links_in(line)
            if not links or links[0].target in listed_before:
                return False
            if not all(is_present(index.resolve(path, link.target)) for link in links):
                return False
        return True

    def _objection(self, path: str, labels: list[str], record: Sources) -> Objection | None:
        by_reason = {}
        for label in self._foreign(labels):
            by_reason[label if label == UNKNOWN else self.destinations.of(of_label(label))] = label
        open_reasons = [reason for reason in by_reason if reason not in record["allowed"].get(path, [])]
        if not open_reasons:
            return None
        reason = min(open_reasons, key=lambda reason: reason == UNKNOWN)
        what, hint = self._explained(path, reason, of_label(by_reason[reason]))
        objection = checks.about(self.repo, self.repo.prefix + path, FROM_ELSEWHERE, what, hint)
        return objection._replace(to_waive=(*by_reason, ABOUT_THE_USER))

    def _explained(self, path: str, reason: str, project: Project) -> tuple[str, str]:
        release = f"`acc release {shlex.quote(path)}` lets it sync here."
        if reason == UNKNOWN:
            return "may come from any project: the record of where it was learned is missing", release
        is_plans = self.destinations.personal_root != self.repo.root and not self._is_named
        if reason == UNDECIDED or reason not in (PERSONAL, *self.repo.settings["stores"]):
            what = f"has text from {project.name}, whose notes stay on this machine"
            return what, answers.remedy(self.destinations, project)
        what = f"has text from {project.name}, which belongs to the store {reason}"
        if is_plans and reason != PERSONAL:
            return what, f"If the plans are that store's, run `acc config set plans.claim {reason}`."
        if is_plans:
            return what, release
        return what, f"{release} With `--store {reason}`, it moves there."

    def _about_the_user(self, path: str, version: Version, record: Sources) -> Objection | None:
        """Withhold a note about the user from an employer or a team, until the user says."""
        if not self._is_named or not is_note_path(path) or ABOUT_THE_USER in record["allowed"].get(path, []):
            return None
        was_shared = version.earlier is not None and Note(path, version.earlier).is_about_the_user
        if was_shared or not Note(path, version.text).is_about_the_user:
            return None
        hint = f"`acc release {shlex.quote(path)} --store personal` makes it your own. Without `--store`, it is shared."
        what = "is about you, or about all your projects"
        objection = checks.about(self.repo, self.repo.prefix + path, USER_NOTE, what, hint)
        return objection._replace(to_waive=(ABOUT_THE_USER,))

    def objections(
        self, versions: dict[str, Version], record: Sources, is_present: Callable[[str], bool]
    ) -> dict[str, Objection]:
        """Return the files that belong to another store. `is_present` tells of files beside these versions."""
        found: dict[str, Objection] = {}
        learned: dict[str, list[str]] = {}
        for path in sorted(versions, key=checks.notes_first):
            version = versions[path]
            labels = record["learned_in"].get(path, [])
            is_index = index.has_index_name(path) and index.is_index(path, version.text)
            is_for_held_files = False
            if is_index and self._only_lists_new_files(path, version, is_present):
                listed = index.linked_paths({path: version.text})
                is_for_held_files = version.earlier is None and "/" in path and listed <= found.keys()
                labels = labels + self._own_evidence(path, version, record) if is_for_held_files else []
            else:
                own = self._own_evidence(path, version, record)
                labels = labels + own
                learned[path] = [label for label in self._foreign(own) if label != UNKNOWN]
            objection = self._objection(path, labels, record) or self._about_the_user(path, version, record)
            if objection:
                found[path] = objection._replace(follows_notes=is_for_held_files)
        if any(learned.get(path) for path in found):  # so that recall gives them only where they were learned
            sources.change(self.repo.root, partial(_add_all, {path: learned.get(path, []) for path in found}))
        return found


def _add_all(learned: dict[str, list[str]], record: Sources) -> None:
    for path, labels in learned.items():
        sources.add(record, path, labels)
