"""How often the real hooks name a relevant note, how much of what they name is on topic, and how often they are
rightly silent.

    python benchmarks/routing.py SET... [--cues] [--files] [--fit-on SET...] [--tidy] [--misses]

A SET is a folder with `stores/NAME/`, and `*.jsonl` files. Each of their lines is {"store", "prompt", "relevant": [file
names]}, and may have "related" (on topic, but not needed), "files" (those that the work touched), "kind" and "lang".
`cues/NAME.tsv` has lines of a path, a tab, and phrases parted by semicolons. `globs/NAME.tsv` parts them by spaces.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from acc_hooks.recall.finding.ranking import WEIGHTS_FILE
from benchmarks import fit
from benchmarks.labelled import READ_FILES, add_cues, names_of, rows_of
from tests.support.machine import PROJECT, Machine, script, write

LONG_PROMPT_CHARS = 1000


def use_weights(machine, table):
    """Have the machine's hooks run a copy of the package that has other weights."""
    copy = machine.home / "package"
    shutil.copytree(PROJECT / "acc_hooks", copy / "acc_hooks")
    write(copy / "acc_hooks" / WEIGHTS_FILE, table)
    python = script(machine.home / "python", f'shift; PYTHONPATH={copy} exec {sys.executable} "$@"')
    machine.set_in_launcher("python", python)


def machine_with(folder, name, options, scratch):
    machine = Machine(scratch, name.replace("/", "-"))
    shutil.copytree(folder / "stores" / name, machine.store)
    if options.cues:
        add_cues(machine.store, folder, name)
    machine.install().project(origin=None)
    if options.tidy:
        machine.acc("tidy", "--apply")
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
    relevant = names_of(row, "relevant")
    on_topic = names_of(row, "relevant", "related")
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
    on_topic = names_of(row, "relevant", "related")
    loaded = re.findall(r"(\S+) \(domain index", context)
    results["no index", "all"].append(not loaded)
    for file in loaded:
        results["on topic", "indexes"].append(any(name in Path(file).read_text() for name in on_topic))


def score(machine, rows, options, results):
    for number, row in enumerate(rows):
        context, named = delivered(machine, row, f"s{number}", options)
        if options.tidy:
            judge_indexes(row, context, results)
        if not judge(row, context, named, results) and options.misses:
            print(f"{row['store']}: {row['prompt'][:100]!r}\n  wanted {row['relevant']}, got {list(named)}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--cues", action="store_true", help="add the set's cues and globs to the notes first")
    parser.add_argument(
        "--fit-on",
        type=Path,
        nargs="+",
        default=[],
        help="score each store with weights from the others in these sets",
    )
    parser.add_argument(
        "--files", action="store_true", help=f"after each prompt, read {READ_FILES} of its files"
    )
    parser.add_argument("--tidy", action="store_true", help="run `acc tidy --apply` first")
    parser.add_argument("--misses", action="store_true", help="print each prompt that went wrong")
    options = parser.parse_args()
    examples = fit.examples_by_store(options.fit_on)
    results = defaultdict(list)
    for folder in options.sets:
        for name in sorted({row["store"] for row in rows_of(folder)}):
            with tempfile.TemporaryDirectory() as scratch:
                machine = machine_with(folder, name, options, scratch)
                if examples:
                    use_weights(machine, fit.weights_table(examples, without=name))
                score(machine, [row for row in rows_of(folder) if row["store"] == name], options, results)
    for (measure, group), outcomes in sorted(results.items()):
        print(f"{measure:9}{group:24}{sum(outcomes) / len(outcomes):5.0%}  {sum(outcomes)}/{len(outcomes)}")


if __name__ == "__main__":
    main()
