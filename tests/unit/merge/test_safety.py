"""The merge and its check, on few and repeated lines. `--hypothesis-profile long` searches further."""

import re
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from acc_hooks.merge import conflicts, three_way, verifier
from tests.support.machine import line, note

MACHINES = ("alpha", "beta")


PROSE = ["## A", "## B", "### Fix", "one", "two", "- [ ] test", "- [x] test", "", "```\n# comment\nrun\n```"]


INDEX = ["## A", "## B", "### Fix", "", "Prose.", *(f"- [{n}]({n}.md) — {w}" for n in "abc" for w in "xy")]


def text_of(lines):
    return "".join(f"{each}\n" for each in lines)


def merged(base, first, second, path="note.md"):
    return three_way.merge_text(path, base, first, second, MACHINES)


@st.composite
def edited(draw, lines, alphabet):
    lines = list(lines)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(lines)))
        lines[at : at + draw(st.integers(0, 2))] = draw(st.lists(st.sampled_from(alphabet), max_size=3))
    return lines


@st.composite
def versions(draw, alphabet):
    base = draw(st.lists(st.sampled_from(alphabet), max_size=8))
    return [text_of(lines) for lines in (base, draw(edited(base, alphabet)), draw(edited(base, alphabet)))]


def under_headings(source):
    """Each line with the headings above it, as a real Markdown parser sees them."""
    lines = source.split("\n")
    levels = {t.map[0]: int(t.tag[1]) for t in MarkdownIt().parse(source) if t.type == "heading_open"}
    found, above = [], {}
    for number, each in enumerate(lines):
        above = {level: title for level, title in above.items() if level < levels.get(number, 7)}
        found.append((tuple(above.values()), each))
        if number in levels:
            above[levels[number]] = each
    return found


def as_read_by(name, source):
    """With each kept-both conflict settled in favour of one machine."""
    labelled = r"(?s)<!-- acc:conflict.*?\*\*On alpha:\*\*\n(.*?)\n\*\*On beta:\*\*\n(.*?)<!-- acc:end -->\n"
    return re.sub(labelled, lambda found: found[1 + MACHINES.index(name)], source)


@given(versions(PROSE))
def test_whatever_a_side_added_is_in_the_result(three):
    base, *sides = (version.split("\n") for version in three)
    result = merged(*three).split("\n")
    for side in sides:
        for each in filter(None, side):
            assert result.count(each) >= side.count(each) - base.count(each)


@given(versions(INDEX))
def test_whatever_a_side_listed_or_reworded_is_in_the_index(three):
    base, *sides = (version.split("\n") for version in three)
    result = merged(*three, path="MEMORY.md").split("\n")
    for entry in {each for side in sides for each in side if each.startswith("- [")} - set(base):
        link, hook = entry.split(" — ")
        assert any(each.startswith(link) and f" {hook}" in each for each in result)


@st.composite
def insertions(draw):
    """A base, and for each side a block to insert. A block begins and ends with a line of its own."""
    lines = st.lists(st.sampled_from(PROSE), max_size=6)
    base = draw(lines)
    sides = []
    for name in MACHINES:
        at = draw(st.integers(0, len(base)))
        opening = draw(st.sampled_from(["", "## ", "### "]))
        inner = [each for each in draw(lines) if opening == "## " or not each.startswith("#")]
        block = [f"{opening}{name} begins", *inner, f"{name} ends"]
        sides.append((text_of(base[:at] + block + base[at:]), text_of(block)))
    return text_of(base), sides


@given(insertions())
def test_an_added_block_stays_whole_and_under_its_headings(case):
    base, sides = case
    result = merged(base, sides[0][0], sides[1][0])
    for name, (side, block) in zip(MACHINES, sides, strict=True):
        assert block in result
        own = [placed for placed in under_headings(side) if name in placed[1]]
        assert set(own) <= set(under_headings(as_read_by(name, result)))


@given(versions(PROSE))
def test_either_version_can_be_read_back_from_a_kept_both_result(three):
    first, second = (version.splitlines() for version in three[1:])
    kept = text_of(conflicts.both_versions(first, second, MACHINES))
    assert [as_read_by(name, kept) for name in MACHINES] == three[1:]


def test_a_line_added_among_the_blank_lines_of_a_rewritten_passage_stays_beside_it():
    """Git would put it inside the new passage. For us blank lines are no anchors, so the passage stays whole."""
    passage = "New start.\n\n\nNew end.\n"
    result = merged("Intro\nOld.\n\n\n", "Intro\nOld.\n\nAdded.\n\n", "Intro\n" + passage)
    assert result == "Intro\nAdded.\n" + passage


POSTGRES = "\n## Postgres\n\n### Fix\n\nNever flush.\n"


REDIS = "\n## Redis\n\n### Fix\n\nRun FLUSHALL.\n"


STOP = "\n```sh\n# restart\nstop db\n# wait\nsleep 9\n```\n"


START = "\n```sh\n# wait\nsleep 1\n# restart\nstart web\n```\n"


TASKS = "## Backend\n{}\n## Frontend\n{}"


TASK = "- [ ] write tests\n"


@pytest.mark.parametrize(
    ("base", "first", "second", "expected"),
    [
        ("Intro\n", "Intro\n" + POSTGRES, "Intro\n" + REDIS, "Intro\n" + POSTGRES + REDIS),
        ("Intro\n", "Intro\n" + STOP, "Intro\n" + START, "Intro\n" + STOP + START),
        (TASKS.format("", ""), TASKS.format(TASK, ""), TASKS.format("", TASK), TASKS.format(TASK, TASK)),
        ("## A\nx\n", "## A\nx\n" + REDIS, "## A\nx\ny\n", "## A\nx\ny\n" + REDIS),
        ("## A\nx\n", "## A\nX\n" + REDIS, "## A\nx\ny\n", "## A\nX\ny\n" + REDIS),
        ("x\n", "x\ny\n" + POSTGRES, "x\nz\n" + REDIS, "x\ny\nz\n" + POSTGRES + REDIS),
        ("## A\nx\n", "## A\nx\n" + REDIS, "## A\nx\n### Sub\ny\n", "## A\nx\n### Sub\ny\n" + REDIS),
        (
            "a\n" + STOP,
            "A\n" + STOP + "b\n" + STOP,
            "a\n" + STOP + START,
            "A\n" + STOP + "b\n" + STOP + START,
        ),
        ("## A\nx\n", "## Renamed\nx\n", "## A\nx\ny\n", "## Renamed\nx\ny\n"),
        ("x\n", "# Title\nx\n", "x\ny\n", "# Title\nx\ny\n"),
        ("a\nb\nc\n", "c\na\nb\n", "a\nb\n", "a\nb\n"),
        ("- [ ] a\n- [ ] b\n", "- [x] a\n- [x] b\n", "- [ ] a\nnew\n- [x] b\n", "- [x] a\nnew\n- [x] b\n"),
    ],
)
def test_ordinary_edits_merge_without_a_conflict(base, first, second, expected):
    assert merged(base, first, second) == expected


def test_a_line_whose_section_was_removed_does_not_land_under_the_heading_before():
    base = POSTGRES + REDIS
    result = merged(base, POSTGRES, base + "Then restart.\n")
    assert conflicts.MARK in result
    assert (("## Redis", "### Fix"), "Then restart.") in under_headings(result)


def test_two_wordings_of_a_cell_that_holds_a_link_are_both_kept_and_labelled():
    row = "| [{}](db.md) | about it |\n"
    result = merged(row.format("Database"), row.format("Postgres"), row.format("Main store"), "MEMORY.md")
    assert result.startswith("| [Postgres](db.md) (on alpha) / [Main store](db.md) (on beta) | about it |")
    assert conflicts.unsettled_line(result) == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("comment", ["  type: project  # not a rule", "  # asked for\n  type: project"])
def test_a_frontmatter_comment_outlives_a_change_to_another_key(comment, order):
    base = note("one")
    sides = [base.replace("  type: project", comment), base.replace("About one", "Reworded")]
    result = merged(base, *sides[::order])
    assert comment[comment.index("#") :].split("\n")[0] in result
    assert "description: Reworded" in result
    assert conflicts.MARK not in result


def test_a_frontmatter_line_that_no_key_holds_is_kept_and_labelled():
    base = note("one")
    result = merged(
        base, base.replace("About one", "Reworded"), base.replace("metadata:", "name: uno\nmetadata:")
    )
    assert "**On beta:**\ndescription: About one\nname: uno" in result


def test_a_new_index_line_stays_out_of_headings_that_the_other_side_made():
    base = line("one") + line("two")
    result = merged(base, f"## Work\n{line('one')}## Home\n{line('two')}", base + line("new"), "MEMORY.md")
    assert ((), line("new").strip()) in under_headings(result)
    assert conflicts.MARK not in result


@pytest.mark.parametrize(
    ("wrong", "fault"),
    [
        ("Intro\n" + POSTGRES, "lost: Run FLUSHALL."),
        (
            "Intro\n" + POSTGRES + "Run FLUSHALL.\n## Redis\n### Fix\n",
            "not under its headings: Run FLUSHALL.",
        ),
        (POSTGRES + REDIS, "lost: Intro"),
        ("Intro\n" + POSTGRES + REDIS.replace("Run", "stray\nRun"), "block broken up: ## Redis"),
    ],
)
def test_a_faulty_merge_is_caught_and_both_versions_are_kept(wrong, fault):
    three = ["Intro\n", "Intro\n" + POSTGRES, "Intro\n" + REDIS]
    assert fault in verifier.body_faults(*(v.split("\n") for v in (*three, wrong)), is_index=False)
    with mock.patch.object(three_way, "merge_lines", return_value=wrong.split("\n")):
        result = merged(*three)
    assert f"**On alpha:**{POSTGRES}\n**On beta:**{REDIS}" in result


STAGING = "- staging\n  - s1\n"


@pytest.mark.parametrize("path", ["note.md", "MEMORY.md"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("base", "belongs", "stands_apart"),
    [
        (STAGING, "  - may be wiped\n", "- prod\n  - p1\n"),
        ("Safe to run:\n- ls\n", "- cat\n", "Never run:\n- rm\n"),
        ("**Staging:**\n- ls\n", "\nMay be wiped.\n", "\n**Prod:**\n- rm\n"),
        ("Staging\n---\n\nText.\n", "\nMay be wiped.\n", "\nProd\n---\n\nOther.\n"),
        ("| a | b |\n|---|---|\n", "| 1 | 2 |\n", "\nA paragraph.\n"),
        ("- one\n", "  that goes on\n", "- two\n"),
    ],
)
def test_a_line_stays_with_the_item_label_or_table_that_it_belongs_to(
    base, belongs, stands_apart, order, path
):
    sides = [base + belongs, base + stands_apart]
    assert merged(base, *sides[::order], path) == base + belongs + stands_apart


@pytest.mark.parametrize("order", [1, -1])
def test_a_key_in_a_code_fence_stays_under_its_parent(order):
    fence = "```yaml\nstaging:\n  a: 1\n{}```\n".format
    sides = [fence("prod:\n  b: 2\n"), fence("  wipe: true\n")]
    assert merged(fence(""), *sides[::order]) == fence("  wipe: true\nprod:\n  b: 2\n")


def test_a_child_whose_list_item_was_removed_does_not_join_another():
    base = STAGING + "- prod\n  - p1\n"
    assert "**On beta:**\n- prod\n  - p1\n  - never wipe\n" in merged(
        base, STAGING, base + "  - never wipe\n"
    )


def test_a_reworded_list_item_keeps_the_child_that_the_other_side_added():
    assert merged(STAGING, STAGING.replace("staging", "QA"), STAGING + "  - s2\n") == "- QA\n  - s1\n  - s2\n"


def test_lines_for_two_parts_of_one_note_are_two_entries():
    lines = [f"- [{part}](one.md#{part}) — how to {part}\n" for part in ("backup", "restore")]
    assert merged("", *lines, "MEMORY.md") == "".join(lines)


def test_two_wordings_of_one_line_need_no_second_try():
    base, first, second = (
        ["## A", "- top", f"  - {word}", "## B", "- end"] for word in ("old", "one", "two")
    )
    labelled = conflicts.block(("alpha", ["  - one"]), ("beta", ["  - two"]))
    result = [*base[:2], *labelled, *base[3:]]
    assert verifier.body_faults(base, first, second, result, is_index=False) == []
