"""Notice a folder that Dropbox or the like syncs. A second syncer drops lines and damages `.git`."""

import glob
import os
import re

from acc_hooks.system import paths

# For each program: the name of its folder, and the files that it keeps at the top of that.
_PROGRAMS = {
    "Dropbox": (r"Dropbox( \(.*\))?|.+ Dropbox", (".dropbox", ".dropbox.cache")),
    "iCloud": (r"Mobile Documents|iCloud ?Drive", ()),
    "OneDrive": (r"OneDrive( ?- ?.+)?", ()),
    "Google Drive": (r"Google ?Drive(-.+)?|My Drive|Insync", (".tmp.driveupload",)),
    "Nextcloud": (r"Nextcloud|ownCloud", (".sync_*.db", "._sync_*.db")),
    "Syncthing": ("", (".stfolder",)),
    "Resilio Sync": ("", (".sync/ID",)),
    "a cloud drive": (r"CloudStorage|pCloudDrive|MEGA(sync)?|SynologyDrive|Seafile|Box Sync", ()),
}


def syncer_of(root: str) -> str:
    """The program that syncs a folder, or ""."""
    real = os.path.realpath(root)
    for folder in (real, *paths.parents(real)):
        holds_home = paths.relative(paths.home(), folder) is not None
        for program, (name, marks) in _PROGRAMS.items():
            if holds_home and program != "Syncthing":
                continue  # the others keep their settings in the home folder, under like names
            is_marked = any(glob.glob(f"{glob.escape(folder)}/{mark}") for mark in marks)
            if is_marked or re.fullmatch(name, os.path.basename(folder)):
                return program
    return ""
