"""Properties of the three-way merge, on seeded random edits."""

import itertools
import random
import re

import pytest
import yaml

from acc_hooks.merge.three_way import merge_file, merge_text
from acc_hooks.notes.frontmatter import Document
from tests.support.texts import texts


def test_no_three_texts_break_the_merge():
    sources = [source.replace("\0", "").encode() for _, source in texts(900)]
    for base, first, second in zip(sources[::3], sources[1::3], sources[2::3], strict=True):
        for path in ("MEMORY.md", "a.md"):
            merged = merge_file(path, base, first + b"\n\nFIRST\n", second + b"\n\nSECOND\n", ("a", "b"))
            assert b"FIRST" in merged
            assert b"SECOND" in merged


MACHINES = ("alpha", "beta")


SEEDS = range(400)


def marks(source):
    return re.findall(r"\bw\d+\b", source)


class Writer:
    """Every line that it makes has a mark of its own, by which the line can be followed."""

    def __init__(self, seed, kind):
        self.random = random.Random(seed)
        self.serial = itertools.count()
        self.kind = kind

    def line(self):
        n = next(self.serial)
        shapes = {
            "MEMORY.md": [f"- [N{n}](n{n}.md) — w{n}"] * 5
            + [f"| d{n} | [i](d{n}-index.md) | w{n} |", f"Prose w{n}."],
            "note.md": [f"Prose w{n}.", f"- item w{n}", f"- [ ] task w{n}"],
        }
        return self.random.choice([*shapes[self.kind] * 2, f"## Heading w{n}", ""])

    def edited(self, lines):
        lines = list(lines)
        for _ in range(self.random.randint(1, 4)):
            at, action = (
                self.random.randint(0, len(lines)),
                self.random.choice(["add", "add", "drop", "reword", "move"]),
            )
            if action == "add" or at == len(lines):
                lines.insert(at, self.line())
            elif action == "reword":
                lines[at] = re.sub(r"\bw\d+", f"w{next(self.serial)}", lines[at])
            elif (moved := lines.pop(at)) and action == "move":
                lines.insert(self.random.randint(0, len(lines)), moved)
        return lines

    def versions(self):
        base = [self.line() for _ in range(self.random.randint(0, 12))]
        return ["".join(f"{x}\n" for x in lines) for lines in (base, self.edited(base), self.edited(base))]


@pytest.mark.parametrize("path", ["MEMORY.md", "note.md"])
def test_nothing_added_is_lost_or_doubled(path):
    for seed in SEEDS:
        base, first, second = Writer(seed, path).versions()
        merged = marks(merge_text(path, base, first, second, MACHINES))
        for mark in {*marks(first), *marks(second)} - set(marks(base)):
            assert merged.count(mark) == 1, (seed, mark)


@pytest.mark.parametrize("path", ["MEMORY.md", "note.md"])
def test_what_both_kept_stays_and_what_both_removed_stays_removed(path):
    for seed in SEEDS:
        base, first, second = Writer(seed, path).versions()
        merged = marks(merge_text(path, base, first, second, MACHINES))
        for mark in set(marks(base)) & set(marks(first)) & set(marks(second)):
            assert mark in merged, (seed, mark)
        for mark in set(marks(base)) - set(marks(first)) - set(marks(second)):
            assert mark not in merged, (seed, mark)


@pytest.mark.parametrize("path", ["MEMORY.md", "note.md"])
def test_an_unchanged_side_gives_the_other_exactly(path):
    for seed in SEEDS:
        base, changed, _ = (version.encode() for version in Writer(seed, path).versions())
        changed = changed.replace(b"\n", b"\r\n").rstrip() if seed % 2 else changed
        assert merge_file(path, base, base, changed, MACHINES) == changed
        assert merge_file(path, base, changed, base, MACHINES) == changed


def test_merged_frontmatter_is_valid_and_keeps_every_new_value():
    for seed in SEEDS:
        chance, serial = random.Random(seed), itertools.count()

        def version(values):
            top = [f"{key}: {values[key]}" for key in ("name", "description") if key in values]
            nested = [f"  {key}: {values[key]}" for key in ("type", "paths", "extra") if key in values]
            return "\n".join(
                ["---", *top, "metadata:", "  node_type: memory", *nested, "---", "", "body", ""]
            )

        def changed(values, chance=chance, serial=serial):
            keys = chance.sample(["name", "description", "type", "paths", "extra"], 2)
            return {**values, **{key: f"w{next(serial)}" for key in keys}}

        base = changed(changed({}))
        sides = [changed(base), changed(base)]
        merged = merge_text("note.md", version(base), *map(version, sides), MACHINES)
        assert isinstance(yaml.safe_load(Document(merged).block), dict)
        keys = [field.key for field in Document(merged).fields]
        assert len(keys) == len(set(keys))
        assert {value for side in sides for value in side.values()} - set(base.values()) <= set(marks(merged))


def test_two_ticks_on_neighbouring_checkboxes_both_hold():
    base = "## Done when\n- [ ] one\n- [ ] two\n"
    merged = merge_text(
        "PAY-1.md", base, base.replace("[ ] one", "[x] one"), base.replace("[ ] two", "[x] two"), MACHINES
    )
    assert merged == "## Done when\n- [x] one\n- [x] two\n"


def test_keywords_added_to_one_router_row_are_joined():
    base = "| pay | [p](pay-index.md) | stripe |\n"
    merged = merge_text(
        "MEMORY.md",
        base,
        base.replace("stripe", "stripe, refund"),
        base.replace("stripe", "stripe, `a/**`"),
        MACHINES,
    )
    assert merged == "| pay | [p](pay-index.md) | stripe, refund, `a/**` |\n"
