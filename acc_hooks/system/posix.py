"""The calls that only POSIX has. A port to Windows starts here."""

import fcntl
import os
import signal
import time
from collections.abc import Callable

OPEN_WITHOUT_WAITING = os.O_RDONLY | os.O_NONBLOCK  # a FIFO must not stall us
_INHERITED_DESCRIPTORS = 256
_CURRENT_FOLDER = -100  # AT_FDCWD
_SWAP = 2  # RENAME_EXCHANGE on Linux, and RENAME_SWAP on macOS
_LOW_PRIORITY = 5


def open_folder(path: str) -> int:
    """A descriptor by which a folder can be listed or locked."""
    return os.open(path, os.O_RDONLY | os.O_DIRECTORY)


def set_mode(descriptor: int, mode: int) -> None:
    os.fchmod(descriptor, mode)


def lock_folder(folder: str, seconds: float) -> int:
    """Wait up to `seconds` for a folder's lock, and return the descriptor whose closing frees it.

    Hooks use this, because filelock takes longer to import than a hook takes to run.
    """
    os.makedirs(folder, exist_ok=True)
    descriptor = open_folder(folder)
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return descriptor
        except BlockingIOError:
            if time.monotonic() > deadline:
                return descriptor
            time.sleep(0.003)


def swap(first: str, second: str) -> bool:
    """Exchange two files in one step. False where the system or the disk cannot."""
    import ctypes

    libc = ctypes.CDLL(None)
    one = os.fsencode(first)
    two = os.fsencode(second)
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(_CURRENT_FOLDER, one, _CURRENT_FOLDER, two, _SWAP) == 0)
    return hasattr(libc, "renamex_np") and libc.renamex_np(one, two, _SWAP) == 0


def run_orphaned(work: Callable[[], object]) -> None:
    """Do some work in a process with a session of its own, and none of our descriptors."""
    if os.fork():
        return
    try:
        os.setsid()
        if os.fork():
            return  # a host that times a hook out also ends its descendants, and an orphan is none
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(null, descriptor)
        os.closerange(3, _INHERITED_DESCRIPTORS)
        work()
    finally:
        os._exit(1)


def end_group(leader: int, *, by_force: bool) -> bool:
    """Signal a process group. False if that process leads no group."""
    try:
        os.killpg(leader, signal.SIGKILL if by_force else signal.SIGTERM)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def lower_priority() -> None:
    os.nice(_LOW_PRIORITY)


def interrupt_after(seconds: int, interrupt: Callable[..., None]) -> None:
    """Call `interrupt` after that much time on the wall clock. 0 cancels it."""
    signal.signal(signal.SIGALRM, interrupt)
    signal.alarm(seconds)


def postpone_interrupt(seconds: int) -> None:
    """Give the timer of `interrupt_after` at least that much more, if it runs."""
    left = signal.alarm(0)
    signal.alarm(left and max(left, seconds))


def interrupt_after_cpu_time(seconds: float, interrupt: Callable[..., None]) -> float:
    """Call `interrupt` after that much CPU time.

    Returns what was left of the timer that this replaces. 0 cancels it. Raises ValueError in a thread.
    """
    signal.signal(signal.SIGVTALRM, interrupt)
    return signal.setitimer(signal.ITIMER_VIRTUAL, seconds)[0]
