"""Run a command on notes that the agent's sandbox has kept from the store. It is left in the inbox for the next hook.

Only the commands that change notes are run, as the agent's own, so they can do no more than its file tools.
"""

import json
import os
import sys
import time

from acc_hooks.base import text
from acc_hooks.hosts.events import Event
from acc_hooks.system import files, paths, posix, processes, records

COMMANDS = ("remember", "edit", "forget", "verify", "tidy")
ENDING = ".command"
_SECONDS = 8  # for all of them, within the hook's wired limit
_PROGRAM = (
    "import sys; sys.path.append(sys.argv.pop(1)); from acc_hooks.cli.main import main; main(prog_name='acc')"
)


def leave(inbox: str, words: list[str], stdin: str) -> None:
    files.create(
        os.path.join(inbox, f"{time.time_ns()}{ENDING}"),
        json.dumps({"words": words, "stdin": stdin, "folder": os.getcwd()}),
    )


def _run(event: Event, folder: str, words: list[str], stdin: str, seconds: float) -> str:
    variables = event.adapter.variables
    as_agent = {name: event.session for name in (variables.shell, variables.session) if name}
    command = [sys.executable, "-I", "-c", _PROGRAM, os.path.dirname(paths.PACKAGE), *words]
    done = processes.run(command, stdin, seconds, folder, EDITOR="", VISUAL="", **as_agent)
    return f"{done.out}{done.err}".strip() if done else "It took too long, and was stopped."


def run_all(event: Event, inbox: str) -> list[str]:
    """Run the commands that wait in an inbox, and return what each printed."""
    posix.postpone_interrupt(_SECONDS + 1)
    deadline = time.monotonic() + _SECONDS
    said = []
    for name in sorted(files.names_in(inbox)):
        # What there is no time for waits for the next hook.
        if name.endswith(ENDING) and deadline - time.monotonic() > _SECONDS / 2:
            request = records.load(os.path.join(inbox, name), words=[], stdin="", folder="")
            words = [text.printable(str(word)) for word in request["words"]]
            files.remove(os.path.join(inbox, name))
            if words and words[0] in COMMANDS and event.adapter.variables.shell:
                printed = _run(
                    event,
                    request["folder"] or os.path.dirname(inbox),
                    words,
                    request["stdin"],
                    deadline - time.monotonic(),
                )
                said.append(f"acc-hooks: `acc {words[0]}` has run outside the sandbox. {printed}")
    return said
