"""Every push goes through here. It checks the destination, and each commit to be sent, whoever made it."""

import os
import shlex
import tempfile
from collections.abc import Collection

from acc_hooks import secrets
from acc_hooks.base import encoding
from acc_hooks.base.errors import Problem
from acc_hooks.claims import sources
from acc_hooks.claims.destinations import Destinations
from acc_hooks.merge import renames
from acc_hooks.notes.indexes import index, index_lines
from acc_hooks.sync import filters
from acc_hooks.sync.errors import FilterFailed, Stopped
from acc_hooks.sync.incoming import blocked
from acc_hooks.sync.outgoing import checks, destination, public, refused
from acc_hooks.sync.outgoing.checks import Objection
from acc_hooks.sync.outgoing.commit import with_files_listed
from acc_hooks.sync.past import replay
from acc_hooks.sync.past.replay import Commit
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.repo import SUBMODULE, SYMLINK, Blob, Repo, Tree, differing
from acc_hooks.sync.sources import evidence
from acc_hooks.sync.sources.check import SourceCheck, destinations_for
from acc_hooks.sync.state import problem
from acc_hooks.system import files, paths
from acc_hooks.user import config

Version = tuple[str, Blob]
_MOST_REASONS = 3
_TELLING_LINE_BYTES = 8  # a shorter line could be in ciphertext by chance


def refuse_if_claims_are_unknown(destinations: Destinations) -> None:
    """A claim that cannot be read cannot be honoured."""
    fault = config.problem_with_stores()
    if fault:
        raise Stopped(
            "config", fault, "Nothing is pushed until that is corrected, since it says what may go where."
        )
    lost = destinations.lost_claim()
    if lost:
        name, pattern = lost
        raise Stopped(
            "config",
            f"The claim of the store {name} on {pattern} is gone from your settings, so nothing is pushed.",
            f"`acc store add {name} --repos {shlex.quote(pattern)}` brings it back, "
            f"and `acc store remove {name}` ends it.",
        )


class Gate:
    def __init__(self, repo: Repo, *, confirms_public: bool = False) -> None:
        self.repo = repo
        self._confirms_public = confirms_public
        self._passed: set[Version] = set()

    def rules_changed(self) -> None:
        """What has passed may not pass now."""
        self._passed.clear()

    def _refuse_if_closed(self) -> None:
        if config.is_read_only(self.repo.settings, self.repo.root):
            raise Stopped("held", f"{paths.tilde(self.repo.root)} is read-only, so nothing is pushed.")
        refuse_if_claims_are_unknown(destinations_for(self.repo))

    def push(self, remote: Remote, tip: str, commit: str) -> bool:
        """Send `commit` to a remote that is at `tip`. False if another machine pushed first."""
        self._refuse_if_closed()
        for url, there in remote.push_targets(tip).items():
            destination.refuse_if_foreign(self.repo, remote, there, url)
            public.refuse_unless_confirmed(self.repo, url, confirms=self._confirms_public)
            commits = replay.read_log(self.repo, "--diff-merges=separate", commit, *replay.excluding(there))
            found = self._objections(there, commits) | self._from_elsewhere(tip, commit, commits)
            reasons = self._reasons(commits, found)
            if reasons:
                message = f"Nothing was pushed to {url}, because of what it would get: {reasons}."
                hint = "The notes are safe here. Take that out of the store's history."
                raise Stopped("held", message, hint)
        return remote.push(commit)

    def push_purged(self, remote: Remote, tip: str, commit: str) -> bool:
        """Replace the remote's history with one that has nothing new, and less of what it had."""
        self._refuse_if_closed()
        return remote.push(commit, replacing=tip)

    def withdraw(self, base: str, commits: list[Commit]) -> tuple[bool, Problem | None]:
        """Take what may not leave out of the unpushed commits after `base`. The files stay as they are.

        Returns whether anything was taken out, and a notice unless the next commit says why by itself.
        """
        repo = self.repo
        if not commits:
            return False, None
        local = commits[-1].id
        faults = self._objections(base, commits)
        found = faults | self._from_elsewhere(base, local, commits)
        if not self._reasons(commits, found):
            return False, None
        reasons = self._reasons(
            commits, {key: each for key, each in faults.items() if each.code != refused.CODE}
        )
        final = self.tree_without(base, found, commits)
        changed = differing(repo.tree(local), final)
        ref = replay.keep(repo, local, "withdrawn")
        staying = {path for path, _ in found}
        for commit in commits:
            if not staying.isdisjoint(commit.changes):
                others = {path: change for path, change in commit.changes.items() if path not in staying}
                commit.message = with_files_listed(repo, commit.message, others)
        skipped = {blob for _, blob in found} | {
            repo.tree(local)[path] for path in changed if path in repo.tree(local)
        }
        blocked.forget_bases(repo, set(changed))
        replay.move_branch(repo, local, replay.replay(repo, commits, base, final, skipped), "withdraw")
        repo.set_index({path: final.get(path) for path in changed})
        if not reasons:
            return True, None
        message = f"An unpushed commit in {paths.tilde(repo.top)} had what must not be pushed: {reasons}."
        return True, problem(
            "withdrawn", message, f"That was taken out, and the old commits are kept as {ref}.", ref
        )

    def _from_elsewhere(self, published: str, local: str, commits: list[Commit]) -> dict[Version, Objection]:
        """Every version of each file whose change since `published` was learned where this store does not belong."""
        repo = self.repo
        check = SourceCheck(repo)
        if not check.is_needed:
            return {}
        before = repo.tree(published)
        after = repo.tree(local)
        moved_from = {os.path.basename(path): path for path in before.keys() - after.keys()}
        changed = {path: after[path] for path in differing(before, after) if path in after}
        versions = {}
        for path, data in repo.contents(changed).items():
            old_path = path if path in before else moved_from.get(os.path.basename(path))
            earlier = repo.read_text(old_path, before[old_path]) if old_path else None
            versions[repo.in_store(path)] = evidence.Version(encoding.to_text(data), earlier)
        by_name = check.objections(
            versions, sources.load(repo.root), lambda name: repo.prefix + name in after
        )
        found = {}
        for commit in commits:
            for path, (_, new) in commit.changes.items():
                if new and repo.in_store(path) in by_name:
                    found[path, new] = by_name[repo.in_store(path)]
        return found

    def tree_without(self, base: str, found: Collection[Version], commits: list[Commit]) -> Tree:
        """The last commit's tree, with each refused file as it was before, or gone with its index line."""
        repo = self.repo
        final = dict(repo.tree(commits[-1].id))
        for commit in reversed(commits):
            for path, (old, new) in commit.changes.items():
                if (path, new) in found and final.get(path) == new:
                    del final[path]
                    if old:
                        final[path] = old
        gone = repo.tree(commits[-1].id).keys() - final.keys()
        former = self._former_names(base, final, {path: repo.tree(commits[-1].id)[path] for path in gone})
        final.update(former)
        reverted = [
            path for path in differing(repo.tree(commits[-1].id), final) if checks.is_note(repo, path)
        ]
        for path, source in repo.indexes(final).items():
            earlier = repo.read_text(path, repo.tree(base).get(path))
            targets = {index.relative(path, note) for note in reverted if note not in gone | former.keys()}
            shortened = index_lines.as_before(index_lines.without_notes(source, path, gone), earlier, targets)
            repo.set_texts(final, {path: shortened})
        repo.set_texts(final, index.relinked(former, repo.indexes(repo.tree(base)), repo.indexes(final)))
        return final

    def _former_names(self, base: str, final: Tree, withheld: Tree) -> Tree:
        """Find the deleted files that were only moved to where they wait. Their deletion has to wait too."""
        repo = self.repo
        deleted = {path: blob for path, blob in repo.tree(base).items() if path not in final}
        if not deleted or not withheld:
            return {}
        return {
            path: deleted[path]
            for path in renames.find(repo.contents(deleted), repo.contents(withheld), list)
        }

    @staticmethod
    def _reasons(commits: list[Commit], found: dict[Version, Objection]) -> str:
        reasons = sorted({objection.reason for objection in found.values()})
        if any(secrets.find(commit.message) for commit in commits):
            reasons.append("a secret in a commit's message")
        return "; ".join(reasons[:_MOST_REASONS])

    def _unchecked_versions(self, commits: list[Commit]) -> set[Version]:
        written = set()
        for commit in commits:
            for path, (_, new) in commit.changes.items():
                if new:
                    written.add((path, new))
        return {(path, blob) for path, blob in written - self._passed if blob.mode != SUBMODULE}

    def _objections(self, published: str, commits: list[Commit]) -> dict[Version, Objection]:
        """Examine each version of a file in `commits`. `published` is the commit that the remote has."""
        repo = self.repo
        versions = self._unchecked_versions(commits)
        if not versions:
            return {}
        names = {path for path, _ in versions}
        repo.filters.expect(names)
        kept_home = repo.ignored_among([path for path in names if path.startswith(repo.prefix)])
        covered_in_commit = self._covered_in_commit(names)
        found = {}
        objection: Objection | None
        for path, blob in versions:
            if path in kept_home and blob != repo.tree(published).get(path):
                objection = checks.about(repo, path, "ignored", "is listed as staying on this machine")
            elif path in covered_in_commit and not repo.filters.name_of(path):
                objection = checks.about(repo, path, "filter", "has a filter only in the commit's rules")
            else:
                objection = self._objection(path, blob, published)
            if objection:
                found[path, blob] = objection
        self._passed |= versions - found.keys()
        return found

    def _covered_in_commit(self, names: set[str]) -> set[str]:
        """The paths that the branch's own rules cover, where the rules on disk are behind them."""
        repo = self.repo
        if not any(map(filters.is_rules_file, blocked.load(repo))):
            return set()
        with tempfile.TemporaryDirectory(prefix=files.TEMP_PREFIX, dir=repo.private_path()) as folder:
            index_file = os.path.join(folder, "index")
            repo.git.output("read-tree", "HEAD", env={"GIT_INDEX_FILE": index_file})
            attributes = filters.attributes_of(repo.git, names, index_file)
        return {path for path in names if filters.filter_in(attributes[path])}

    def _objection(self, path: str, blob: Blob, published: str) -> Objection | None:
        repo = self.repo
        data = repo.stored(blob) or b""
        if blob.mode == SYMLINK:
            return checks.examine_link(repo, path, data)
        if repo.filters.name_of(path):
            try:
                data = repo.filters.load(path, blob.id)
                is_plain = self._skipped_its_filter(path, blob, data)
            except FilterFailed as failed:
                return checks.about(repo, path, "filter", f"cannot be checked, because {failed.message}")
            if is_plain:
                return checks.about(repo, path, "filter", "was committed without its filter")
        return checks.examine(repo, path, data, lambda: repo.read_text(path, repo.tree(published).get(path)))

    def _skipped_its_filter(self, path: str, blob: Blob, loaded: bytes) -> bool:
        """Search a blob for text that its filter should hide. A filter may give other bytes each time."""
        repo = self.repo
        stored = repo.stored(blob) or b""
        if loaded == stored:
            return repo.filters.store(path, stored, write=False) != blob.id
        live = repo.read_live(path) or b""
        lines = {line for line in live.splitlines() if len(line) >= _TELLING_LINE_BYTES}
        shown = lines.intersection(stored.splitlines())
        if not shown and live != stored:
            return False
        filtered = repo.stored(Blob(blob.mode, repo.filters.store(path, live))) or b""
        shows_hidden_lines = not shown.issubset(filtered.splitlines())
        is_unfiltered_copy = live == stored and filtered != live
        return shows_hidden_lines or is_unfiltered_copy
