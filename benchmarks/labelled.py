"""Read a labelled set of prompts. `routing.py` describes its folder."""

import json
from pathlib import Path

from acc_hooks.notes import frontmatter
from acc_hooks.notes.note import Note

READ_FILES = 4


def rows_of(folder):
    lines = [line for file in sorted(folder.glob("*.jsonl")) for line in file.read_text().split("\n")]
    return [json.loads(line) for line in lines if line.strip()]


def names_of(row, *labels):
    return {Path(path).name for label in labels for path in row.get(label, [])}


def add_cues(store, folder, name):
    for kind, separator in (("cues", "; "), ("globs", " ")):
        table = folder / kind / f"{name}.tsv"
        for line in table.read_text().splitlines() if table.exists() else []:
            path, _, added = line.partition("\t")
            source = (store / path).read_text()
            cues = Note(path, source).cues + added.split(separator)
            (store / path).write_text(frontmatter.with_field(source, "cues", cues, nested=True))
