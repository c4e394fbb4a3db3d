"""Fit the ranker's weights on labelled sets, and print them.

    python benchmarks/fit.py SET... [--write]

Each SET is a folder as `routing.py` describes it. Every store is taken as it is, and again with its cues and globs.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

from sklearn.linear_model import LogisticRegression

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from acc_hooks.recall.cache import catalog
from acc_hooks.recall.finding import ranking, turn
from acc_hooks.stores.locate import ProjectStores
from acc_hooks.user import config
from benchmarks.labelled import READ_FILES, add_cues, names_of, rows_of

RELATED_WORTH = 0.5  # of a note that is on topic, and not needed


def examples_in(found, place, row):
    """Yield each candidate's evidence and its worth, at the prompt and after the files."""
    for touched in {(), tuple(row.get("files", [])[:READ_FILES])}:
        ranked = ranking.Ranking(found, place, turn.of_prompt(row["prompt"]), touched)
        for candidate, evidence in ranked.evidence.items():
            name = Path(found.note(candidate.id)["path"]).name
            is_related = name in names_of(row, "related")
            yield evidence, 1 if name in names_of(row, "relevant") else RELATED_WORTH * is_related


def examples_of(folder, name, with_cues):
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, {"HOME": home}, clear=True):
        store = shutil.copytree(folder / "stores" / name, Path(home, "memory"))
        if with_cues:
            add_cues(store, folder, name)
        place = ProjectStores(home, str(store), config.defaults())
        rows = [row for row in rows_of(folder) if row["store"] == name]
        return catalog.consult(
            place.personal, lambda found: [each for row in rows for each in examples_in(found, place, row)]
        )


def examples_by_store(folders):
    found = {}
    for folder in folders:
        for name in sorted({row["store"] for row in rows_of(folder)}):
            for with_cues in {False, (folder / "cues").is_dir()}:
                found.setdefault(name, []).extend(examples_of(folder, name, with_cues))
    return found


def weights_table(by_store, without=None):
    """Return the text of the weights' file. A related note counts partly as a yes, and partly as a no."""
    examples = [each for name, found in by_store.items() if name != without for each in found]
    evidence, worth = zip(*examples, strict=True)
    answers = [1] * len(worth) + [0] * len(worth)
    model = LogisticRegression(C=1000, max_iter=1000)
    model.fit(evidence * 2, answers, sample_weight=[*worth, *(1 - each for each in worth)])
    weights = zip(("base", *ranking.Evidence._fields), (*model.intercept_, *model.coef_[0]), strict=True)
    return "# Written by benchmarks/fit.py.\n" + "".join(
        f"{name}\t{weight:.2f}\n" for name, weight in weights
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="put the weights in the package")
    options = parser.parse_args()
    table = weights_table(examples_by_store(options.sets))
    print(table, end="")
    if options.write:
        (Path(__file__).resolve().parents[1] / "acc_hooks" / ranking.WEIGHTS_FILE).write_text(table)


if __name__ == "__main__":
    main()
