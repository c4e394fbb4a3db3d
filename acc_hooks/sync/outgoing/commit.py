"""Commit the store's changes, and only those."""

import os
import re
import shutil
import time
from functools import partial

from acc_hooks import secrets
from acc_hooks.base import encoding, text
from acc_hooks.git.run import settings_as_variables, short_error
from acc_hooks.notes.indexes import index
from acc_hooks.sync import filters
from acc_hooks.sync.errors import Stopped
from acc_hooks.sync.outgoing.changes import Changes
from acc_hooks.sync.repo import Blob, Repo, Tree, differing
from acc_hooks.system import files, paths
from acc_hooks.user import user_files

_LISTED_FILES = 50
_OUR_SUBJECT = r"chore\(memory\): [a-z -]+ [\d :-]+ \[[^\]]*\]"


def message_for(repo: Repo, actions: dict[str, str], what: str = "") -> str:
    lines = [f"{action} {path}" for path, action in actions.items()]
    if len(lines) > _LISTED_FILES:
        lines[_LISTED_FILES:] = [f"and {len(lines) - _LISTED_FILES} more"]
    subject = f"chore(memory): {what or 'auto-update'} {time.strftime('%Y-%m-%d %H:%M')} [{repo.machine}]"
    return secrets.redacted(text.printable("\n".join([subject, "", *lines])))


def with_files_listed(repo: Repo, message: str, changes: dict[str, tuple[Blob | None, Blob | None]]) -> str:
    """The message for a commit that has lost some of its changes. Someone else's wording may tell of those."""
    actions = {}
    for path, (old, new) in changes.items():
        if not new:
            actions[repo.in_store(path)] = "deleted"
        else:
            actions[repo.in_store(path)] = "changed" if old else "added"
    subject, _, listing = message_for(repo, actions).partition("\n")
    old_subject, _, _ = message.partition("\n")
    if re.fullmatch(_OUR_SUBJECT, old_subject):
        subject = old_subject
    return f"{subject}\n{listing}"


def relink_live(repo: Repo, notes: set[str], earlier: dict[str, str]) -> None:
    """Give each note that is in no index on disk the entry that it had in an earlier one."""
    current = repo.live_indexes()
    for path, source in index.relinked(notes, earlier, current).items():
        returned = index.targets(source) - index.targets(current.get(path, ""))
        file = paths.contained(repo.top, path)
        if file and not encoding.is_unreadable(files.read_bytes(file) or b""):
            user_files.edit(file, partial(index.reinstated, earlier=earlier[path], wanted=returned))


def commit(repo: Repo, changes: Changes, what: str = "") -> dict[str, str]:
    """Commit through a private index, so that nothing staged by hand slips in. Returns what changed."""
    status = changes.status
    entries: dict[str, Blob | None] = {**repo.write(changes.written), **dict.fromkeys(changes.deleted)}
    entries = {path: blob for path, blob in entries.items() if blob != status.in_store[path]}
    actions = {path: action for path, action in changes.summary().items() if repo.prefix + path in entries}
    if entries:
        private = repo.private_path("index")
        files.remove(private)
        shared = os.path.join(repo.git_dir, "index")
        if os.path.exists(shared):
            shutil.copy2(shared, private)
        repo.set_index({**status.staged, **entries}, private)
        planned = {path: blob for path, blob in (repo.tree(repo.head()) | entries).items() if blob}
        entries.update(_commit_index(repo, private, planned, changes, message_for(repo, actions, what)))
    unstaged = {path: blob for path, blob in status.staged.items() if path.startswith(repo.prefix)}
    repo.set_index({**unstaged, **entries})
    if any(map(filters.is_rules_file, entries)):
        repo.filters.rules_changed()
    return actions


def _run_commit(repo: Repo, message: str, env: dict[str, str], *options: str) -> None:
    signing = "--gpg-sign" if repo.settings["sync.sign"] else "--no-gpg-sign"
    words = ("commit", "--quiet", signing, "--cleanup=whitespace", "--file=-", *options)
    done = repo.git.attempt(*words, stdin=message.encode(), env=env)
    if done.status:
        raise _refusal(repo, secrets.redacted(done.err + done.out.decode("utf-8", "replace")))


def _commit_index(
    repo: Repo, index_file: str, planned: Tree, changes: Changes, message: str
) -> dict[str, Blob | None]:
    """Commit, and return the files that the store's hooks reworded.

    The hooks may refuse the commit or reword its files, but not add what we left out.
    """
    env = {"GIT_INDEX_FILE": index_file}
    _run_commit(repo, message, env)
    made = repo.head()
    changed = set(differing(planned, repo.tree(made)))
    reworded = changed & (changes.written.keys() - changes.edited_for_commit)
    if changed != reworded:
        repo.git.output("read-tree", made, env=env)
        repo.set_index({path: planned.get(path) for path in changed - reworded}, index_file)
        no_hooks = settings_as_variables({"core.hooksPath": os.devnull})
        _run_commit(repo, message, env | no_hooks, "--amend", "--allow-empty", "--no-verify")
    return {path: repo.tree(made).get(path) for path in reworded}


def _refusal(repo: Repo, output: str) -> Stopped:
    where = paths.tilde(repo.top)
    said = short_error(output)
    if "sign" in output and repo.settings["sync.sign"]:
        hint = "Unlock the key, or run `acc config set sync.sign false`."
        return Stopped("signing", f"The commit in {where} could not be signed: {said}", hint)
    if "fatal:" not in output:  # git's own failures say that, and a hook's refusal does not
        for name in ("pre-commit", "commit-msg", "prepare-commit-msg"):
            hook = repo.git_hook(name)
            if hook:
                message = f"The {name} hook of {where} refused the commit. {said}".strip()
                where = paths.tilde(hook) if os.path.isabs(hook) else hook
                hint = f"Fix what it reports, or edit {where}. The notes are safe on disk."
                return Stopped("commit-hook", message, hint)
    return Stopped("error", f"git could not commit in {where}: {said}", "The notes are safe on disk.")
