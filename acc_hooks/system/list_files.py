"""List a store's files quickly: every hook call does it to notice changes."""

import os
import time
import zlib

from acc_hooks.base import clock
from acc_hooks.system import files, paths, posix, records
from acc_hooks.system.files import TEMP_PREFIX

_LITTER_NAMES = {
    *(".git", ".consolidate-lock", ".ds_store", "thumbs.db", "desktop.ini", ".directory", "4913"),
    *(".idea", ".vscode", ".trash", ".trashes", ".spotlight-v100", ".fseventsd", "__pycache__"),
}
_MANY_FILES = 1000
_TRUSTED_SECONDS = 60
_WINDOW_STATES = (".obsidian/workspace", ".obsidian/cache")
_LITTER_STARTS = (TEMP_PREFIX, "._", ".#", "#", "~$", ".~lock.", ".nfs", ".fuse_hidden", ".goutputstream-")
_LITTER_ENDS = ("~", ".swp", ".swo", ".swx", ".tmp", ".bak", ".orig", ".rej", "___jb_tmp___", "___jb_old___")


def is_litter(name: str) -> bool:
    """Lock, editor, OS and temporary files, which are never committed."""
    name = name.lower()
    if name.endswith(".md"):
        return name.startswith(("._", ".#", "~$"))
    return (
        name in _LITTER_NAMES
        or name.startswith(_LITTER_STARTS)
        or name.endswith(_LITTER_ENDS)
        or ".tmp." in name
    )


def is_window_state(path: str) -> bool:
    """An editor rewrites such a file at every click, while its settings beside it are worth syncing."""
    return ".obsidian/" in path and any(state in path for state in _WINDOW_STATES)


def is_litter_folder(name: str) -> bool:
    """Tell whether a folder is a tool's. It goes by the whole name: `#inbox` and `old.bak` may well hold notes."""
    return name.lower() in _LITTER_NAMES or name.startswith(TEMP_PREFIX)


def stamps(root: str, folder_stamps: dict[str, str] | None = None) -> dict[str, int]:
    """List each file under `root`, with a number that changes when it does. Symlinks are not followed.

    `folder_stamps` is filled with the stamp that each folder had before it was listed.
    """
    found: dict[str, int] = {}
    folders = [""]
    while folders:
        prefix = folders.pop()
        if folder_stamps is not None:
            folder_stamps[prefix] = files.stamp(os.path.join(root, prefix))
        try:
            # Listing by descriptor spares the kernel a path lookup for every file.
            descriptor = posix.open_folder(os.path.join(root, prefix))
        except OSError:
            continue
        try:
            for entry in os.scandir(descriptor):
                name = entry.name
                try:
                    is_plain_note = name[-3:] == ".md" and name[0] not in ".~"  # the usual case, told quickly
                    if entry.is_dir(follow_symlinks=False):
                        if not is_litter_folder(name):
                            folders.append(f"{prefix}{name}/")
                    elif is_plain_note or not (is_litter(name) or is_window_state(prefix + name)):
                        status = entry.stat(follow_symlinks=False)
                        found[prefix + name] = status.st_ctime_ns + status.st_size
                except OSError:
                    continue  # it went away while we looked
        finally:
            os.close(descriptor)
    return found


def fingerprint(found: dict[str, int]) -> str:
    names = zlib.crc32("\0".join(found).encode("utf-8", "surrogateescape"))
    return f"{len(found)}:{names}:{sum(found.values())}"


def _listing_file(root: str) -> str:
    return paths.cache("listings", paths.store_key(root))


def is_large(root: str) -> bool:
    return os.path.exists(_listing_file(root))


def was_lately(root: str, known: str) -> bool:
    """Tell whether a large folder had this fingerprint within the last minute, and no file has come or gone since.

    It looks only at folders, and so misses a file that was changed in place.
    """
    last = records.load(_listing_file(root), fingerprint="", folders={}, at=0.0)
    if last["fingerprint"] != known or not clock.is_recent(last["at"], _TRUSTED_SECONDS):
        return False
    return all(files.stamp(os.path.join(root, prefix)) == stamp for prefix, stamp in last["folders"].items())


def current_fingerprint(root: str) -> str:
    """List the folder. If it is large, leave a record for `was_lately`."""
    folders: dict[str, str] = {}
    found = stamps(root, folders)
    current = fingerprint(found)
    if len(found) > _MANY_FILES:
        records.keep(_listing_file(root), {"fingerprint": current, "folders": folders, "at": time.time()})
    return current


def seems_unchanged(root: str, known: str) -> bool:
    """Check a large store by its folders alone. The frequent hooks hear of an agent's own writes anyway."""
    return was_lately(root, known) or current_fingerprint(root) == known
