"""How often the real prompt hook names a relevant note, and how often it is rightly silent.

    python benchmarks/routing.py PROMPTS.jsonl STORES_FOLDER [--misses]

Each line of PROMPTS is {"store", "prompt", "relevant": [file names], "kind", "lang"}.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.machine import Machine


def machine_with(store, scratch, number):
    machine = Machine(scratch, f"m{number}")
    shutil.copytree(store, machine.store)
    machine.install().project(origin=None)
    machine.acc("search", "warm")
    return machine


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prompts", type=Path)
    parser.add_argument("stores", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each prompt that went wrong")
    options = parser.parse_args()
    rows = [json.loads(row) for row in options.prompts.read_text().splitlines() if row.strip()]
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        names = sorted({row["store"] for row in rows})
        machines = {name: machine_with(options.stores / name, scratch, n) for n, name in enumerate(names)}
        for number, row in enumerate(rows):
            machine = machines[row["store"]]
            context = machine.prompt(row["prompt"], session=f"s{number}")
            named = re.findall(rf"(?m)^(##|-) {re.escape(str(machine.store))}/(.+?) \(personal note", context)
            wanted = {Path(path).name for path in row["relevant"]}
            is_right = any(Path(path).name in wanted for _, path in named[:3]) if wanted else not context
            measure = "hit" if wanted else "silence"
            for group in ("all", row.get("kind", "?"), f"lang {row.get('lang', '?')}"):
                results[measure, group].append(is_right)
            for mark, path in named:
                results["relevant", "bodies" if mark == "##" else "pointers"].append(
                    Path(path).name in wanted
                )
            if options.misses and not is_right:
                print(
                    f"{row['store']}: {row['prompt'][:100]!r}\n  wanted {sorted(wanted)}, got {[p for _, p in named]}"
                )
    for (measure, group), outcomes in sorted(results.items()):
        print(f"{measure:9}{group:12}{sum(outcomes) / len(outcomes):5.0%}  {sum(outcomes)}/{len(outcomes)}")


if __name__ == "__main__":
    main()
