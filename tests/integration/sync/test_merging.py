"""Two machines change the same store."""

import os
import time
import unicodedata
from unittest import mock

import pytest
import yaml

from acc_hooks.notes.frontmatter import Document
from acc_hooks.sync.incoming import tree_merge
from tests.support.machine import bare_remote, converge, line, note, write


def test_both_add_index_lines(pair):
    a, b = pair
    a.append("MEMORY.md", "\n## Tools\n\n" + line("lint"))
    converge(a, b)
    a.edit("MEMORY.md", line("three"), line("three") + line("from-a"))
    b.edit("MEMORY.md", line("three"), line("three") + line("from-b"))
    b.append("MEMORY.md", line("tool-b"))
    facts, tools = (
        "".join(map(line, ("one", "two", "three", "from-a", "from-b"))),
        line("lint") + line("tool-b"),
    )
    assert (
        converge(a, b)["MEMORY.md"]
        == f"# Memory\n\nRead this first.\n\n## Facts\n\n{facts}\n## Tools\n\n{tools}"
    )


def test_a_removed_line_stays_removed_next_to_a_new_one(pair):
    a, b = pair
    a.edit("MEMORY.md", line("three"), "")
    b.learn("four")
    assert converge(a, b)["MEMORY.md"].endswith(line("two") + line("four"))


def test_neighbouring_lines_and_rows_are_both_edited(pair):
    a, b = pair
    a.append(
        "MEMORY.md",
        "\n| Domain | Index | When |\n|---|---|---|\n| x | x-index.md | ex |\n| y | y-index.md | why |\n",
    )
    before = converge(a, b)["MEMORY.md"]
    edits = {
        a: [("about one", "ONE"), ("| ex |", "| ex, EX |")],
        b: [("about two", "TWO"), ("| why |", "| WHY |")],
    }
    for machine, changes in edits.items():
        for old, new in changes:
            machine.edit("MEMORY.md", old, new)
            before = before.replace(old, new)
    assert converge(a, b)["MEMORY.md"] == before


def test_different_parts_of_a_note_merge_under_the_later_stamp(pair):
    a, b = pair
    for machine, part, hour in ((a, "First", "11"), (b, "Last", "10")):
        machine.edit("one.md", f"{part} part", f"{part} PART")
        machine.edit(
            "one.md", "  type: project\n", f"  type: project\n  modified: 2026-01-01T{hour}:00:00.000Z\n"
        )
    merged = converge(a, b)["one.md"]
    assert "First PART" in merged
    assert "Last PART" in merged
    assert merged.count("modified") == 1
    assert "T11:00" in merged
    assert a.sync().ok
    assert b.sync().ok


@pytest.mark.parametrize(
    "change",
    [
        lambda machine: machine.edit("one.md", "Middle of one.", f"Wording by {machine.name.upper()}."),
        lambda machine: machine.edit("one.md", "About one", f"Wording by {machine.name.upper()}."),
        lambda machine: machine.write("same.md", note("same", f"Wording by {machine.name.upper()}.")),
    ],
    ids=["passage", "frontmatter value", "new file"],
)
def test_a_real_conflict_keeps_both_wordings_and_is_reported(pair, change):
    a, b = pair
    for machine in pair:
        change(machine)
    b.learn("bystander")
    final = converge(a, b)
    path, merged = next((path, source) for path, source in final.items() if "Wording by ALPHA" in source)
    assert "Wording by BETA" in merged
    assert "On alpha" in merged
    assert "On beta" in merged
    assert yaml.safe_load(Document(merged).block)["name"] == path[:-3]
    assert "bystander.md" in final
    assert f"{path}:" in a.acc("status").stdout
    a.install()
    assert f"{path}:" in a.start()
    assert "Keep what is right" in a.start()
    a.settle()
    a.write(path, note("settled"))
    assert a.sync().ok
    assert b.sync().ok


@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_survives_a_delete_and_is_still_indexed(pair, order):
    a, b = pair
    (a.store / "two.md").unlink()
    a.edit("MEMORY.md", line("two"), "")
    b.append("two.md", "Still true.\n")
    final = converge(*pair[::order])
    assert "Still true." in final["two.md"]
    assert final["MEMORY.md"].count("(two.md)") == 1


@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_follows_a_rename(pair, order):
    a, b = pair
    a.write("sub/second.md", a.read("two.md"))
    (a.store / "two.md").unlink()
    a.edit("MEMORY.md", "(two.md)", "(sub/second.md)")
    b.append("two.md", "Still true.\n")
    final = converge(*pair[::order])
    assert "Still true." in final["sub/second.md"]
    assert "two.md" not in final
    assert "(two.md)" not in final["MEMORY.md"]


@pytest.mark.parametrize(
    "resave", [lambda s: s.replace("\n", "\r\n"), lambda s: "\ufeff" + s], ids=["CRLF", "BOM"]
)
def test_line_ends_and_a_bom_double_nothing(pair, resave):
    a, b = pair
    a.write("MEMORY.md", resave(a.read() + line("from-a")))
    b.learn("from-b")
    lines = [x for x in converge(a, b)["MEMORY.md"].lstrip("\ufeff").splitlines() if x]
    assert len(lines) == len(set(lines)) == 8


def test_both_versions_of_a_binary_file_are_kept(pair):
    a, b = pair
    a.write("shot.png", b"\0base")
    converge(a, b)
    a.write("shot.png", b"\0alpha")
    b.write("shot.png", b"\0beta")
    assert {"\0alpha", "\0beta"} <= set(converge(a, b).values())


@pytest.mark.parametrize("name", ["größe 笔记.md", '-odd "name" [*].md', "a\\b\tc.md"])
def test_any_file_name_works(pair, name):
    a, b = pair
    a.write(name, "one\n\ntwo\n")
    converge(a, b)
    a.edit(name, "one", "ONE")
    b.edit(name, "two", "TWO")
    assert converge(a, b)[name] == "ONE\n\nTWO\n"


@pytest.mark.parametrize(
    "twins", [("Deploy.md", "deploy.md"), [unicodedata.normalize(f, "é.md") for f in ("NFC", "NFD")]]
)
@pytest.mark.parametrize("on_one_machine", [False, True])
def test_twin_names_are_separated_before_the_push(pair, remote, twins, on_one_machine):
    a, b = pair
    a.write(twins[0], "first text\n")
    if on_one_machine and (a.store / twins[1]).exists():
        pytest.skip("this file system cannot hold twins")
    (a if on_one_machine else b).write(twins[1], "second text\n")
    assert {"first text\n", "second text\n"} <= set(converge(a, b).values())
    for commit in a.git("rev-list", "main", cwd=remote).split():
        names = a.git("ls-tree", "-rz", "--name-only", commit, cwd=remote).split("\0")
        assert len({unicodedata.normalize("NFC", name).lower() for name in names}) == len(names)


def test_unrelated_histories_become_one(pair, machines, remote):
    c = machines("gamma").adopt()
    c.learn("own")
    c.sync()
    c.git("remote", "add", "origin", remote)
    final = converge(c, *pair)
    assert all(f"({name}.md)" in final["MEMORY.md"] and f"{name}.md" in final for name in ("one", "own"))
    assert len(c.git("rev-list", "--max-parents=0", "HEAD").split()) == 1


def test_a_remote_with_only_a_readme_is_joined(machines, tmp_path):
    a, b = machines("alpha"), machines("beta")
    a.adopt(remote := bare_remote(a, tmp_path / "readme.git")).write("README.md", "# Notes\n")
    a.sync()
    b.adopt().learn("own")
    b.git("remote", "add", "origin", remote)
    assert converge(b, a).keys() == {"README.md", "MEMORY.md", "own.md"}


def test_an_arriving_note_has_the_time_of_its_last_change(pair):
    a, b = pair
    a.learn("old")
    a.append("one.md", "More.\n")
    a.git("add", "-A")
    a.git("commit", "-m", "by hand", "--date", "2020-02-02T00:00:00Z")
    converge(a, b)
    assert (b.store / "old.md").stat().st_mtime == 1580601600
    assert time.time() - (b.store / "one.md").stat().st_mtime < 600


def test_a_pushed_symlink_cannot_lead_a_write_out_of_the_store(pair):
    a, b = pair
    outside = write(b.home / "outside/keep.md", "mine\n")
    os.symlink(outside.parent, b.store / "sub")
    a.write("sub/keep.md", "theirs\n")
    a.sync()
    b.sync()
    assert outside.read_text() == "mine\n"


@pytest.mark.parametrize("agree", [False, True])
def test_a_conflict_that_both_machines_settle_loses_no_wording(pair, agree):
    def settle():
        for machine in pair:
            machine.write("port.md", note("port", f"Before.\n\nPort is {machine.name}.\n\nAfter."))

    settle()
    converge(*pair)
    settle()
    if agree:
        pair[1].edit("port.md", "beta", "alpha")
    final = converge(*pair)["port.md"]
    assert (final.count("Port is alpha."), final.count("Port is beta."), "acc:conflict" in final) == (
        1,
        not agree,
        not agree,
    )


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "footer", ["", "\n\n**How to apply:** keep this in mind whenever the subject comes up again."]
)
def test_what_all_notes_share_is_no_evidence_of_a_rename(pair, order, footer):
    a, b = pair
    for name in ("port", "bystander"):
        a.write(f"{name}.md", note("fact", f"Use {name}.{footer}", description="Something that was learned"))
    converge(a, b)
    (a.store / "port.md").unlink()
    a.write("tabs.md", note("fact", f"No tabs.{footer}", description="Something that was learned"))
    b.append("port.md", "Only on staging.\n")
    final = converge(*pair[::order])
    assert "Only on staging." in final["port.md"]
    assert "Only on staging." not in final["tabs.md"]


@pytest.mark.parametrize("order", [1, -1])
def test_index_lines_merge_across_the_indexes_that_tidy_makes(pair, order):
    a, b = pair
    a.edit("MEMORY.md", "## Facts", "## Payments")
    converge(a, b)
    a.acc("tidy", "--apply")
    b.acc("forget", "one")
    b.edit("MEMORY.md", "about two", "REWORDED")
    final = converge(*pair[::order])
    assert final["payments-index.md"] == "## Payments\n\n" + line("two", "REWORDED") + line("three")
    assert "two.md" not in final["MEMORY.md"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_line_that_both_move_stands_in_one_index(pair, order):
    a, b = pair
    for machine in pair:
        machine.edit("MEMORY.md", line("one"), "")
    a.write("a-index.md", line("one"))
    b.write("sub/MEMORY.md", "- [one](../one.md) — REWORDED\n")
    listed = [
        x for path, source in converge(*pair[::order]).items() for x in source.split("\n") if "one.md)" in x
    ]
    assert [x.partition(" — ")[2] for x in listed] == ["REWORDED"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_reworded_line_keeps_its_note_from_being_deleted(pair, order):
    a, b = pair
    a.acc("forget", "one")
    b.edit("MEMORY.md", "about one", "REWORDED")
    final = converge(*pair[::order])
    assert line("one", "REWORDED") in final["MEMORY.md"]
    assert "one.md" in final


def test_a_tree_merge_that_drops_an_edit_is_caught(pair):
    a, b = pair
    a.append("one.md", "From alpha.\n")
    a.sync()
    b.append("one.md", "Written on beta.\n")
    with mock.patch.object(tree_merge, "merge_file", lambda path, base, first, second, machines: first):
        b.sync()
    assert "Written on beta." in converge(a, b)["one.conflict-beta.md"]


def test_a_line_that_both_tidy_and_one_rewords_is_in_no_dispute(pair):
    a, b = pair
    a.edit("MEMORY.md", "## Facts", "## Payments")
    converge(a, b)
    b.edit("MEMORY.md", "about two", "REWORDED")
    for machine in pair:
        machine.acc("tidy", "--apply")
    expected = "## Payments\n\n" + line("one") + line("two", "REWORDED") + line("three")
    assert converge(a, b)["payments-index.md"] == expected
