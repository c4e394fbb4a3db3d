"""The name that runs us on this machine. Another tool may own `acc`."""

import os

from acc_hooks.system import paths

LINKED = ("acc", "acc-hooks", "acc-sync")


def name() -> str:
    short, long = (os.path.join(paths.bin_folder(), link) for link in LINKED[:2])
    same_install = os.path.dirname(os.path.realpath(short)) == os.path.dirname(os.path.realpath(long))
    return "acc-hooks" if os.path.exists(long) and not same_install else "acc"


def with_program_name(wording: str) -> str:
    """Spell each `acc …` in our own wording as it has to be typed here."""
    if "`acc " not in wording:
        return wording
    return wording.replace("`acc ", f"`{name()} ")
