"""Stores as their owners have arranged them."""

import re

import pytest

from acc_hooks.notes.indexes import index
from tests.support.machine import line, note, snapshot, write


def bulk(user, names, **keys):
    for name in names:
        user.write(f"{name}.md", note(name, f"Only {name}x.", f"{name}y", **keys))
    return "".join(map(line, names))


@pytest.mark.parametrize("name", ["MEMORY-archive.md", "older.md"])
def test_lines_that_were_moved_to_an_archive_count_as_listed(user, name):
    user.write(name, "# Old\n\n" + bulk(user, [f"n{number}" for number in range(230)]))
    before = snapshot(user.store)
    assert user.codes("--fix") == []
    assert snapshot(user.store) == before
    said = user.acc("forget", "n7").stdout
    is_a_guess = name == "older.md"
    assert ("n7.md" in user.read(name)) == is_a_guess
    assert (f"still link to it: {name}" in said) == is_a_guess


def test_a_fix_does_not_take_the_index_past_the_cap(user):
    bulk(user, [f"n{number}" for number in range(230)])
    assert user.codes("--fix") == []
    assert len(index.targets(user.read("MEMORY-more.md"))) == 230
    assert "(MEMORY-more.md)" in user.read()


def test_a_fix_that_would_make_an_error_is_taken_back(user):
    user.acc("node", "init")
    graph = user.cwd / ".agents/memory"
    for number in range(60):
        head = f"---\nnode: p{number}\nscope: .\nupdated: 2026-01\n---\n"
        write(graph / f"p{number}.md", f"{head}\n## Facts\n\n- A rule.\n")
    before = snapshot(graph)
    assert "would cause ACC122" in user.acc("check", "--fix", check=False).stderr
    assert snapshot(graph) == before


def test_archived_and_ignored_notes_stay_out_of_the_index(user):
    user.write(".gitignore", "private/\n")
    bulk(user, ["private/salary", "archive/solved"])
    assert user.codes("--fix") == []
    assert user.read() == "# Memory\n"


def test_prose_with_the_name_of_an_index_is_a_note(user):
    prose = "".join(f"The quokka catalog is rebuilt in step {number}.\n\n" for number in range(30))
    user.write("catalog-index.md", f"# Catalog\n\n{prose}- schema.md has the fields\n")
    assert "catalog-index.md" in user.acc("search", "quokka").stdout
    user.write(
        "MEMORY.md", "\n".join([*index.ROUTER_HEADER, index.row_for("c", "catalog-index.md", ["zoo"])])
    )
    assert "(domain index" in user.prompt("the zoo")


def test_long_titles_and_cited_project_files_are_read_as_meant(user):
    write(user.cwd / "docs/setup.md", "x")
    bulk(user, ["one"])
    source = f"- [{'word ' * 200}](one.md)\n- [Setup](docs/setup.md) — how\n- `guides/release.md` — how\n"
    user.write("MEMORY.md", source)
    assert user.codes("--fix") == ["ACC006"]
    assert user.read() == source


@pytest.mark.parametrize(("fact", "encoding"), [("Crème first.", "cp1252"), ("寿司が先。", "utf-8")])
def test_an_index_keeps_to_one_encoding(user, fact, encoding):
    user.write("MEMORY.md", "# Mémoire\n".encode("cp1252"))
    user.acc("remember", fact, "--name", "order")
    assert (user.store / "MEMORY.md").read_bytes().decode(
        encoding
    ) == f"# Mémoire\n\n- [Order](order.md) — {fact}\n"


def test_a_legacy_encoding_is_named(user):
    user.learn("sushi")
    user.write("sushi.md", note("sushi", "寿司が先。").encode("shift_jis"))
    assert user.codes() == ["ACC022"]


def test_flow_style_metadata_can_be_verified(user):
    user.write("old.md", "---\nname: old\nmetadata: {type: project, verified: 2020-01-01}\n---\n\nA fact.\n")
    assert "old.md" in user.acc("stale").stdout
    user.acc("verify", "old")
    assert "old.md" not in user.acc("stale").stdout


def test_a_line_follows_its_note_to_another_domain(user):
    user.acc("remember", "A first fact.", "--domain", "shop")
    user.learn("ports")
    (user.store / "ports.md").rename(user.store / "shop/ports.md")
    assert user.codes("--fix") == []
    assert line("ports") in user.read("shop/MEMORY.md")
    assert "ports" not in user.read()


def test_like_findings_are_folded_and_come_last(user):
    names = [f"n{number}" for number in range(40)]
    bulk(user, [*names, "lone"])
    user.write("MEMORY.md", "".join(line(name, "long " * 50) for name in names))
    printed = user.acc("check").stdout
    assert re.findall(r"ACC\d+", printed) == ["ACC001", "ACC006"]
    assert "39 other lines" in printed


@pytest.mark.parametrize(
    "mention",
    [
        "- [One][r]\n\n[r]: one.md",
        '- <a href="one.md">One</a>',
        "@one.md",
        "<!-- retired: - [One](one.md) -->",
    ],
)
def test_fix_adds_no_line_for_a_note_that_the_index_names(user, mention):
    user.write("MEMORY.md", f"# Memory\n\n{mention}\n")
    for name in ("one", "none", "_templates/blank"):
        user.write(f"{name}.md", note(name))
    user.acc("check", "--fix")
    assert user.read().count("one.md") == 2  # the other is in none.md
    assert "blank" not in user.read()


def test_a_new_line_does_not_take_the_details_of_the_last_one(user):
    user.learn("one")
    user.append("MEMORY.md", "  - only on staging\n")
    user.acc("remember", "Another fact.")
    assert "about one\n  - only on staging\n" in user.read()


def test_a_second_check_notices_an_ignore_rule_above_the_store(user):
    user.write("loose.md", note("loose"))
    (user.store / ".git").rename(user.home / ".git")
    assert "ACC001" in user.codes()
    write(user.home / ".gitignore", "memory/loose.md\n")
    assert "ACC001" not in user.codes()
