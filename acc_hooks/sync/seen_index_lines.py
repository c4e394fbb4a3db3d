"""Which index lines each session has seen.

An agent that rewrites an index from the copy in its context drops the lines that arrived since.
Only a line that it has seen can have been removed on purpose.
"""

from __future__ import annotations

import os

from acc_hooks.base import files, paths, records, text
from acc_hooks.sync import state

_KEPT_DAYS = 7


def _path(root: str, session: str) -> str:
    return state.folder(root, "views", paths.key(session))


def _add(path: str, sources: dict[str, str]) -> None:
    with records.Shared(path, seen={}) as view:
        for index_path, source in sources.items():
            lines = view["seen"].get(index_path, []) + text.to_lines(source)
            view["seen"][index_path] = list(dict.fromkeys(lines))


def record(root: str, session: str, index_paths: list[str]) -> None:
    """The session has these indexes, as they are now, in its context."""
    sources = {path: files.read_text(paths.contained(root, path)) for path in index_paths}
    _add(_path(root, session), sources)
    touch(root, session)


def touch(root: str, session: str, *, ended: bool = False) -> None:
    """The session that was active last is taken for the writer of a changed index."""
    path = _path(root, session)
    try:
        os.utime(path)
        if ended:
            os.replace(path, f"{path}.ended")
    except OSError:
        pass  # the session began before acc-hooks was installed


def _writer(root: str, index_path: str) -> str | None:
    folder = state.folder(root, "views")
    records.expire(folder, _KEPT_DAYS)
    written = files.mtime(os.path.join(root, index_path))
    possible = []
    for name in files.names_in(folder):
        if name.startswith("."):
            continue
        view = os.path.join(folder, name)
        had_ended = name.endswith(".ended") and files.mtime(view) < written
        if not had_ended:
            possible.append(view)
    return max(possible, key=files.mtime, default=None)


def seen_by_writer(root: str, index_path: str) -> str | None:
    """Every line of the index that its likely writer has seen; None if nothing is known."""
    view = _writer(root, index_path)
    if not view:
        return None
    lines = records.load(view, seen={})["seen"].get(index_path)
    if not isinstance(lines, list):
        return None
    return text.from_lines(lines)


def show_to_writer(root: str, index_path: str, source: str) -> None:
    """Lines come back only once: removing them again is meant."""
    view = _writer(root, index_path)
    if view:
        _add(view, {index_path: source})
