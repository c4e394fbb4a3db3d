"""What the hooks add to the agent's context: at the start, and in a session of ten prompts.

    python benchmarks/context.py SET...

A SET is a folder as `routing.py` describes it. Tokens are estimated from characters.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import routing
from benchmarks.labelled import rows_of
from tests.support.machine import PROJECT

CHARS_PER_TOKEN = 4
PROMPTS_PER_SESSION = 10
AS_USED = argparse.Namespace(cues=True, files=True, tidy=False)


def sessions_of(rows):
    starts = range(0, len(rows) - PROMPTS_PER_SESSION + 1, PROMPTS_PER_SESSION)
    return [rows[start : start + PROMPTS_PER_SESSION] for start in starts]


def measure(machine, rows, session):
    """The characters of each part of one session's context."""
    start = machine.start(session=session)
    recalled = [routing.delivered(machine, row, session, AS_USED)[0].strip() for row in rows]
    return {
        "the start hook": len(start),
        "MEMORY.md, which Claude Code loads": len(machine.read()),
        f"{PROMPTS_PER_SESSION} prompts and their files": sum(map(len, recalled)),
    }


def main():
    sessions = []
    for folder in map(Path, sys.argv[1:]):
        for name in sorted({row["store"] for row in rows_of(folder)}):
            with tempfile.TemporaryDirectory() as scratch:
                machine = routing.machine_with(folder, name, AS_USED, scratch)
                of_store = [row for row in rows_of(folder) if row["store"] == name]
                for number, rows in enumerate(sessions_of(of_store)):
                    sessions.append(measure(machine, rows, f"s{number}"))
    print(f"{len(sessions)} sessions, in tokens")
    for part in sessions[0]:
        tokens = [session[part] / CHARS_PER_TOKEN for session in sessions]
        print(f"{part:40} median {statistics.median(tokens):6.0f}  most {max(tokens):6.0f}")
    skill = (PROJECT / "skills/acc/SKILL.md").read_text()
    print(f"{'the /acc skill, when it is used':40} {len(skill) / CHARS_PER_TOKEN:13.0f}")


if __name__ == "__main__":
    main()
