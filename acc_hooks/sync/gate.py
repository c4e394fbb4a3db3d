"""Every push goes through here. It checks the destination, and each commit to be sent, whoever made it."""

from __future__ import annotations

import os
import tempfile

from acc_hooks.base import claims, encoding, files, paths
from acc_hooks.base.hints import Problem
from acc_hooks.notes import index, secrets
from acc_hooks.sync import blocked, destination, filters, guards, ignored, replay
from acc_hooks.sync.commit import message_for
from acc_hooks.sync.errors import FilterFailed, Stopped
from acc_hooks.sync.guards import Objection
from acc_hooks.sync.origin import outgoing
from acc_hooks.sync.remote import Remote
from acc_hooks.sync.replay import Commit
from acc_hooks.sync.repo import FILE, SUBMODULE, SYMLINK, Blob, Repo, Tree, differing
from acc_hooks.sync.state import problem

Version = tuple[str, Blob]
_MOST_REASONS = 3
_TELLING_LINE_BYTES = 8  # a shorter line could be in ciphertext by chance


class Gate:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._passed: set[Version] = set()

    def rules_changed(self) -> None:
        """What has passed may not pass now."""
        self._passed.clear()

    def push(self, remote: Remote, tip: str, commit: str) -> bool:
        """Send `commit` to a remote that is at `tip`. False if another machine pushed first."""
        if claims.is_read_only(self.repo.settings, self.repo.root):
            raise Stopped("held", f"{paths.tilde(self.repo.root)} is read-only, so nothing is pushed.")
        for url, there in remote.push_targets(tip).items():
            destination.refuse_if_foreign(self.repo, remote, there, url)
            commits = replay.read_log(self.repo, "--diff-merges=separate", commit, *replay.excluding(there))
            verdict = outgoing.examine(self.repo, there, commits[::-1])
            reasons = self._reasons(
                commits, self._objections(there, commits) | verdict.versions, verdict.messages
            )
            if reasons:
                message = f"Nothing was pushed to {url}, because of what it would get: {reasons}."
                hint = "The notes are safe here. Take that out of the store's history."
                raise Stopped("held", message, hint)
        return remote.push(commit)

    def push_as_one_commit(self, remote: Remote, tip: str, commit: str) -> str:
        """Squash and push, since a server may refuse text that a later commit has removed.

        Returns the new tip, or "" if that is not the cause.
        """
        repo = self.repo
        commits = replay.between(repo, tip, commit)
        touched: list[str] = []
        for each in commits:
            touched.extend(each.changes)
        has_replaced_version = len(touched) != len(set(touched))
        if not has_replaced_version:
            return ""
        squashed = replay.replay(repo, [replay.new_commit(repo)], tip, repo.tree(commit))
        if not squashed or not self.push(remote, tip, squashed):
            return ""
        replay.keep(repo, commit, "withdrawn")
        repo.git.output("update-ref", "-m", "acc: squash", "HEAD", squashed, commit)
        return squashed

    def withdraw(self, base: str, commits: list[Commit]) -> Problem | None:
        """Take what may not leave out of the unpushed commits after `base`. The files stay as they are."""
        repo = self.repo
        verdict = outgoing.examine(repo, base, commits)
        found = self._objections(base, commits) | verdict.versions
        reasons = self._reasons(commits, found, verdict.messages)
        if not reasons:
            return None
        local = commits[-1].id
        final = self._without(found, commits)
        ref = replay.keep(repo, local, "withdrawn")
        for commit in commits:
            if commit.message in verdict.messages:
                commit.message = message_for(repo, {})
        tip = replay.replay(repo, commits, base, final, {blob for _, blob in found})
        changed = differing(repo.tree(local), final)
        blocked.forget_bases(repo, set(changed))
        if tip:
            repo.git.output("update-ref", "-m", "acc: withdraw", "HEAD", tip, local)
        else:
            repo.git.output("update-ref", "-m", "acc: withdraw", "-d", "HEAD", local)
        repo.set_index({path: final.get(path) for path in changed})
        message = f"An unpushed commit in {paths.tilde(repo.top)} held what must not be pushed: {reasons}."
        hint = f"That was taken out, and the old commits are kept as {ref}."
        return problem("withdrawn", message, hint, ref)

    def _without(self, found: dict[Version, Objection], commits: list[Commit]) -> Tree:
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
        for path, source in repo.indexes(final).items():
            shortened = index.without(source, {index.relative(path, note) for note in gone})
            if shortened != source:
                data = encoding.encode_like(repo.read(path, final[path]) or b"", shortened)
                final.update(repo.write({path: (FILE, data)}))
        return final

    @staticmethod
    def _reasons(commits: list[Commit], found: dict[Version, Objection], messages: set[str]) -> str:
        reasons = sorted({objection.reason for objection in found.values()})
        if any(secrets.find(commit.message) for commit in commits):
            reasons.append("a secret in a commit's message")
        if messages and not found:
            reasons.append("a commit's message that may come from a claimed project")
        return "; ".join(reasons[:_MOST_REASONS])

    def _unchecked_versions(self, commits: list[Commit]) -> set[Version]:
        written = set()
        for commit in commits:
            for path, (_, new) in commit.changes.items():
                if new:
                    written.add((path, new))
        return {(path, blob) for path, blob in written - self._passed if blob.mode != SUBMODULE}

    def _objections(self, published: str, commits: list[Commit]) -> dict[Version, Objection]:
        """`published` is the commit that the remote has."""
        repo = self.repo
        versions = self._unchecked_versions(commits)
        if not versions:
            return {}
        names = {path for path, _ in versions}
        repo.preload(blob for _, blob in versions)
        repo.filters.expect(names)
        kept_home = ignored.among(repo, [path for path in names if path.startswith(repo.prefix)])
        covered_in_commit = self._covered_in_commit(names)
        found = {}
        objection: Objection | None
        for path, blob in versions:
            if path in kept_home and path not in repo.tree(published):
                objection = guards.about(repo, path, "ignored", "is listed as staying on this machine")
            elif path in covered_in_commit and not repo.filters.name_of(path):
                objection = guards.about(repo, path, "filter", "has a filter only in the commit's rules")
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
            return guards.examine_link(repo, path, data)
        if repo.filters.name_of(path):
            try:
                data = repo.filters.load(path, blob.id)
                is_plain = self._skipped_its_filter(path, blob, data)
            except FilterFailed as failed:
                return guards.about(repo, path, "filter", f"cannot be checked, because {failed.message}")
            if is_plain:
                return guards.about(repo, path, "filter", "was committed without its filter")
        return guards.examine(repo, path, data, lambda: repo.read_text(path, repo.tree(published).get(path)))

    def _skipped_its_filter(self, path: str, blob: Blob, loaded: bytes) -> bool:
        """A filter may give other bytes each time, so the blob is searched for text that the filter hides."""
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
