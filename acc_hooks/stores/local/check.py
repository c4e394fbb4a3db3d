"""The rules for local memories. They are free text, so only their place, size and encoding are judged."""

from collections.abc import Iterator

from acc_hooks import secrets
from acc_hooks.base import encoding, limits
from acc_hooks.git.project import ProjectGit
from acc_hooks.git.repo_folders import is_repo
from acc_hooks.stores.base import Store
from acc_hooks.stores.checks.findings import Finding
from acc_hooks.stores.local import boundaries, project_config
from acc_hooks.system import files


def findings(store: Store) -> Iterator[Finding]:
    warn_bytes = project_config.load(store.root).warn_bytes
    found = store.note_paths()
    tracked = []
    if found and is_repo(store.root):
        tracked = ProjectGit(store.root).query_z("ls-files", "-z", "--", f":(glob)**/{boundaries.MEMORY}")
    for path in found:
        data = files.read_bytes(store.file(path)) or b""
        if path != boundaries.MEMORY and not boundaries.contracts(store.root, path):
            yield Finding(path, 0, "ACC050", "There is no AGENTS.md in its folder or above.")
        if not encoding.is_utf8_text(data):
            yield Finding(path, 0, "ACC052", "It is not UTF-8.")
        elif not encoding.to_text(data).strip():
            yield Finding(path, 0, "ACC051", "It is empty.")
        if path in tracked:
            yield Finding(path, 0, "ACC053", "It is tracked by git.")
        if len(data) > warn_bytes:
            yield Finding(path, 0, "ACC054", f"It has {len(data):,} bytes, over {warn_bytes:,}.")
        for secret in secrets.find(encoding.to_text(data[: limits.NOTE_BYTES])):
            yield Finding(path, secret.line, "ACC012", f"This line holds {secret.kind}.")
