"""Misses and false holds of the guards' matcher, on a table of labelled command lines.

python benchmarks/guards.py benchmarks/data/commands.jsonl
"""

import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support.machine import Machine, note

FILES = ["db/migrations/0001.sql", ".env", ".env.example", "yarn.lock", "src/app.py", "bin/db-reset.sh"]


def main():
    rows = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    wrong = []
    with tempfile.TemporaryDirectory() as scratch:
        machine = Machine(scratch, "machine").install()
        machine.project(files=FILES)
        for row in rows:
            entries = {key: json.dumps(row[key]) for key in ("commands", "paths") if key in row}
            machine.write("rule.md", note("rule", guard="block", **entries))
            if bool(machine.before("Bash", {"command": row["line"]})) != row["held"]:
                wrong.append(row)
                print("miss" if row["held"] else "false hold", *entries.values(), repr(row["line"]))
    for is_held, name in ((True, "Misses"), (False, "False holds")):
        print(
            f"{name}: {sum(row['held'] == is_held for row in wrong)} of {sum(row['held'] == is_held for row in rows)}"
        )


if __name__ == "__main__":
    main()
