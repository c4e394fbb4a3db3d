"""How often the real hooks name a relevant note, how much of what they name is on topic, and how often they are
rightly silent.

    python benchmarks/routing.py PROMPTS.jsonl STORES_FOLDER [--cues FOLDER] [--files] [--tidy] [--misses]

Each line of PROMPTS is {"store", "prompt", "relevant": [file names]}, and may have "related" (on topic, but not
needed), "files" (those that the work touched), "kind" and "lang". The cues of a store are in FOLDER/<store>.tsv, as
lines of a path, a tab, and phrases parted by semicolons.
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
from acc_hooks.notes import frontmatter
from tests.support.machine import Machine, write

READ_FILES = 4
LONG_PROMPT_CHARS = 1000


def add_cues(store, table):
    for row in table.read_text().splitlines():
        path, _, cues = row.partition("\t")
        source = (store / path).read_text()
        write(store / path, frontmatter.with_field(source, "cues", cues.split("; "), nested=True))


def machine_with(name, options, scratch, number):
    machine = Machine(scratch, f"m{number}")
    shutil.copytree(options.stores / name, machine.store)
    if options.cues:
        add_cues(machine.store, options.cues / f"{name}.tsv")
    machine.install().project(origin=None)
    if options.tidy:
        machine.acc("tidy", "--apply")
        if options.misses:
            print(*re.findall(r"(?m)^\|.*-index.md.*", machine.read()), sep="\n")
    machine.acc("search", "warm")
    return machine


def delivered(machine, row, session, options):
    """All the context of one session, and whether each note in it came in full, by file name."""
    contexts = [machine.prompt(row["prompt"], session=session)]
    if options.files:
        contexts += [machine.touch(path, session=session) for path in row.get("files", [])[:READ_FILES]]
    context = "\n".join(contexts)
    source = rf"(?m)^(Source: )?.*?{re.escape(str(machine.store))}/(.+?) \(personal note"
    return context, {Path(path).name: bool(mark) for mark, path in re.findall(source, context)}


def groups_of(row):
    groups = ["all", "long" if len(row["prompt"]) >= LONG_PROMPT_CHARS else "short"]
    return groups + [f"{key} {row[key]}" for key in ("kind", "source", "lang") if key in row]


def judge(row, context, named, results):
    """Add a row's outcomes to `results`. Returns whether it went right."""
    relevant = {Path(path).name for path in row["relevant"]}
    on_topic = relevant | {Path(path).name for path in row.get("related", [])}
    for name, in_full in named.items():
        for group in ("all", groups_of(row)[1], "in full" if in_full else "pointers"):
            results["on topic", group].append(name in on_topic)
    if relevant:
        measure, is_right = "hit", bool(relevant & named.keys())
    elif not on_topic:
        measure, is_right = "silence", not context.strip()
    else:
        return True
    for group in groups_of(row):
        results[measure, group].append(is_right)
    return is_right


def judge_indexes(row, context, results):
    """An index is on topic if it lists a note that is."""
    on_topic = [Path(path).name for path in row["relevant"] + row.get("related", [])]
    loaded = re.findall(r"(\S+) \(domain index", context)
    results["no index", "all"].append(not loaded)
    for file in loaded:
        results["on topic", "indexes"].append(any(name in Path(file).read_text() for name in on_topic))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prompts", type=Path)
    parser.add_argument("stores", type=Path)
    parser.add_argument("--cues", type=Path, help="add these cues to the notes first")
    parser.add_argument(
        "--files", action="store_true", help=f"after each prompt, read {READ_FILES} of its files"
    )
    parser.add_argument("--tidy", action="store_true", help="run `acc tidy --apply` first")
    parser.add_argument("--misses", action="store_true", help="print each prompt that went wrong")
    options = parser.parse_args()
    rows = [json.loads(row) for row in options.prompts.read_text().splitlines() if row.strip()]
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        names = sorted({row["store"] for row in rows})
        machines = {name: machine_with(name, options, scratch, n) for n, name in enumerate(names)}
        for number, row in enumerate(rows):
            context, named = delivered(machines[row["store"]], row, f"s{number}", options)
            if options.tidy:
                judge_indexes(row, context, results)
            if not judge(row, context, named, results) and options.misses:
                print(
                    f"{row['store']}: {row['prompt'][:100]!r}\n  wanted {row['relevant']}, got {list(named)}"
                )
    for (measure, group), outcomes in sorted(results.items()):
        print(f"{measure:9}{group:24}{sum(outcomes) / len(outcomes):5.0%}  {sum(outcomes)}/{len(outcomes)}")


if __name__ == "__main__":
    main()
