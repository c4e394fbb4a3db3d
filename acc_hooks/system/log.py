"""A size-capped log of failures. It never holds the environment, a prompt or a note."""

import os
import time

from acc_hooks.base import limits, text
from acc_hooks.base.errors import describe
from acc_hooks.system import files, paths


def path() -> str:
    return paths.state("acc.log")


def write(source: str, message: str) -> None:
    line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {source}: {text.one_line(message, 1500)}\n"
    try:
        files.append(path(), text.printable(line).encode(), 0o600)
        if os.path.getsize(path()) > limits.LOG_BYTES:
            newest = (files.read_bytes(path()) or b"")[-limits.LOG_BYTES // 2 :]
            files.write(path(), newest.partition(b"\n")[2], durable=False)
    except OSError:
        pass  # there is nowhere left to report it


def failure(source: str, error: BaseException) -> None:
    """Log what failed and where. An unexpected error's own text may quote a note, so it is left out."""
    frames = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        frames.append(f"{os.path.basename(code.co_filename)}:{trace.tb_lineno} {code.co_name}")
        trace = trace.tb_next
    write(source, f"{describe(error).message} [{' > '.join(frames[-6:])}]")


def tail(count: int) -> list[str]:
    return text.to_lines(files.read_text(path()))[-count:]
