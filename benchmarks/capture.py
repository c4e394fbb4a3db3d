"""How many prompts get the reminder to save a note: python benchmarks/capture.py PROMPTS.jsonl [--misses]

Each line has a "prompt". With "asks": true it should get the reminder, and otherwise not.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from acc_hooks.notes.words import requests

if __name__ == "__main__":
    results = defaultdict(list)
    for row in map(json.loads, Path(sys.argv[1]).read_text().splitlines()):
        fires = bool(requests.kind_of(row["prompt"]))
        asks = row.get("asks", False)
        for group in ("all", row.get("lang")):
            if group:
                results["requests" if asks else "other prompts", group].append(fires)
        if fires != asks and "--misses" in sys.argv:
            print("missed:" if asks else "fired:", repr(row["prompt"][:160]))
    for (kind, group), outcomes in sorted(results.items()):
        print(f"{kind:15}{group:5}{sum(outcomes) / len(outcomes):5.0%}  {sum(outcomes)}/{len(outcomes)}")
