"""How many planted contradictions and duplicates `acc tidy` lists, and what else it lists.

    python benchmarks/upkeep.py STORE_FOLDER... [--show]

Each store gets the pairs in `data/planted.jsonl`. `--show` prints the first twenty candidates of the store as it is.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support.machine import Machine, note

PLANTED = [
    json.loads(line) for line in (Path(__file__).parent / "data/planted.jsonl").read_text().splitlines()
]


def pairs_listed(machine):
    return [item for item in machine.json("tidy")["result"]["findings"] if len(item["paths"]) == 2]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stores", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    kinds = {frozenset(f"{each['name']}.md" for each in pair["notes"]): pair["kind"] for pair in PLANTED}
    for store in options.stores:
        with tempfile.TemporaryDirectory() as scratch:
            machine = Machine(scratch, "machine")
            shutil.copytree(store, machine.store)
            own = pairs_listed(machine.install())
            for pair in PLANTED:
                for each in pair["notes"]:
                    machine.write(
                        f"{each['name']}.md",
                        note(each["name"], each["body"], json.dumps(each["description"])),
                    )
            listed = [(kinds.get(frozenset(item["paths"])), item["kind"]) for item in pairs_listed(machine)]
        counts = [
            f"{kind}s {sum(real == kind for real, _ in listed)} ({listed.count((kind, kind))} under that heading)"
            for kind in ("contradiction", "duplicate")
        ]
        planted_first = sum(bool(real) for real, _ in listed[:20])
        print(
            f"{store}: {', '.join(counts)}; {planted_first} of the first 20 are planted; {len(own)} of its own"
        )
        for item in own[:20] if options.show else []:
            print("  ", item["kind"], *item["paths"], item["detail"])


if __name__ == "__main__":
    main()
