"""Stores as their owners have arranged them."""

import json
import os
import re
import time

import pytest

from acc_hooks.notes.indexes import index
from acc_hooks.notes.note import utc
from acc_hooks.notes.words import keywords
from tests.support.machine import converge, line, note, snapshot, write
from tests.test_import import old_memory

YEAR_2024 = 1_710_000_000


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


def test_a_tickets_title_is_its_summary(user):
    user.acc("plan", "init")
    write(
        user.home / "plans/pay/PAY-1.md", "---\ntitle: Refunds\ntype: task\n---\n\n## Description\n\nText.\n"
    )
    assert "Refunds" in user.acc("plan", "list").stdout
    assert user.codes() == []
    assert "It is a ticket" in user.refused("forget", "PAY-1")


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


def old_folder(machine, notes):
    old_memory(machine, machine.project(), notes)
    return next(machine.home.glob(".claude/projects/*/memory"))


def test_an_import_keeps_a_notes_age_on_every_machine(machines, remote):
    a, b = machines("alpha"), machines("beta")
    for offset, machine in enumerate((a, b)):
        folder = old_folder(machine, {"ports": "Port 1.", "wrong": "Wrong."})
        write(folder / "bare.md", "No frontmatter.\n")
        for file in folder.iterdir():
            os.utime(file, (YEAR_2024 + offset, YEAR_2024 + offset))
    a.install("--remote", remote, "--repos", "acme/*")
    a.acc("forget", "wrong")
    a.sync()
    b.install("--remote", remote)
    assert sorted(converge(a, b)) == [
        ".acc-setup.txt",
        "MEMORY.md",
        "shop/MEMORY.md",
        "shop/bare.md",
        "shop/ports.md",
    ]
    days = int((time.time() - YEAR_2024) // 86400)
    assert [each["age_days"] for each in b.json("list")["result"]["notes"]] == [days, days]


def test_an_import_takes_user_notes_to_the_root_and_follows_links(fresh):
    folder = old_folder(fresh, {"ports": "Port 1."})
    write(folder / "me.md", note("me", "A backend developer.", type="user"))
    (folder / "shared.md").symlink_to(write(fresh.home / "dotfiles/shared.md", note("shared", "SHARED")))
    (folder / "team").symlink_to(write(fresh.home / "team/rule.md", note("rule")).parent)
    (folder / "key.md").symlink_to(write(fresh.home / "id_key", "PRIVATE"))
    with open(folder / "MEMORY.md", "a") as listing:
        listing.write(line("me", "WHO") + line("shared", "LINKED"))
    assert (
        "key.md is a link to something other than a note"
        in fresh.acc("install", "--store", fresh.store).stdout
    )
    assert line("me", "WHO") in fresh.read()
    assert "me.md" not in fresh.read("shop/MEMORY.md")
    assert line("shared", "LINKED") in fresh.read("shop/MEMORY.md")
    assert {"me.md", "shop/shared.md", "shop/team/rule.md"} <= snapshot(fresh.store).keys()
    assert fresh.codes() == []
    assert "nothing new" in fresh.acc("import").stdout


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


def tidied_keywords(user, hooks, opening=""):
    """Beside enough unrelated notes for tidy to go by words."""
    hooks = [*hooks, *(f"lone{number}" for number in range(31))]
    for number, hook in enumerate(hooks):
        user.write(f"n{number}.md", note(f"n{number}", hook, hook))
    user.write("MEMORY.md", opening + "".join(line(f"n{number}", hook) for number, hook in enumerate(hooks)))
    user.acc("tidy", "--apply")
    return sorted(re.findall(r"-index.md\) \| (.*) \|", user.read()))


def test_tidy_chooses_whole_telling_words(user):
    hooks = [f"マイグレーションは{number}回" for number in range(7)]
    hooks += [f"セッションの{number}" for number in range(7)]
    hooks += [f"verified and pinned on commit w{number}" for number in range(7)]
    assert tidied_keywords(user, hooks) == ["セッション", "マイグレーション"]
    assert user.prompt("I verified it, please commit").count("domain index") == 0


@pytest.mark.parametrize("heading", ["Always read these", "Kafka: READ FIRST", "必ず読む"])
def test_tidy_leaves_what_is_always_to_be_read(user, heading):
    opening = f"# Memory\n\n## {heading}\n\n### Brokers\n\n"
    assert tidied_keywords(user, ["kafka"] * 7, opening) == []


@pytest.mark.parametrize(
    ("keyword", "said", "matches"),
    [
        ("partition", "partitioned", True),
        ("provisioning", "provision", True),
        ("document", "documented", True),
        ("news", "new", False),
        ("windows", "window", False),
    ],
)
def test_keyword_forms(keyword, said, matches):
    assert (keywords.base_form(keyword) == keywords.base_form(said)) == matches


def test_a_node_has_its_true_age_and_an_entry_can_be_removed(user):
    write(user.cwd / "pay/a.py", "")
    user.acc("node", "init")
    user.acc("node", "add", "Amounts are in cents.", "--path", "pay")
    user.acc("node", "add", "Webhooks may repeat.", "--path", "pay")
    user.acc("search", "warm")
    assert "dated just now" in user.touch("pay/a.py")
    assert "acc node remove" in user.refused("forget", "pay")
    user.acc("node", "remove", "in cents")
    assert "cents" not in "".join(data.decode() for data in snapshot(user.cwd / ".agents").values())
    user.acc("node", "remove", "Webhooks")
    assert list(snapshot(user.cwd / ".agents/memory")) == ["MEMORY.md"]
    assert user.codes() == []


def test_an_old_month_is_not_made_new_by_a_clone(user):
    month = utc("%Y-%m", time.time() - 100 * 86400)
    write(
        user.cwd / ".agents/memory/pay.md",
        f"---\nnode: pay\nscope: .\nupdated: {month}\n---\n\n## Facts\n\n- A.\n",
    )
    assert user.json("list")["result"]["notes"][0]["age_days"] >= 100


def test_the_record_of_the_clone_is_no_memory(user):
    user.acc("init")
    assert user.touch("a.py") == ""
    user.acc("memory", "add", ".", "A lesson.")
    context = user.touch("a.py")
    assert "A lesson." in context
    assert "Cloned" not in context


def test_a_restore_is_logged_as_one(user):
    user.acc("remember", "A fact.", "--name", "fact")
    user.acc("forget", "fact")
    user.acc("restore", "fact")
    assert re.findall("restored|forgotten|learned", user.acc("log").stdout) == [
        "restored",
        "forgotten",
        "learned",
    ]


@pytest.mark.parametrize(
    "opening", ["# My notes\n\nRead these.\n\n## Facts\n\n", "## Facts\n\n", "# Memory\n\n"]
)
@pytest.mark.parametrize("projects", [("shop", "blog"), ("shop", "shop")])
def test_joined_stores_have_one_title_and_one_router(machines, remote, opening, projects):
    pair = [machines("alpha").install(), machines("beta").install()]
    pair[0].write("MEMORY.md", opening)
    for machine, name in zip(pair, projects, strict=True):
        machine.project(name, f"git@example.invalid:acme/{name}.git")
        machine.learn(machine.name)
        machine.acc("remember", f"Known on {machine.name}.", "--domain", name)
        machine.install("--remote", remote)
    root = converge(*pair)["MEMORY.md"]
    assert len(re.findall(r"(?m)^# ", root)) == opening.startswith("# ")
    assert root.count("| Domain |") == 1
    assert index.targets(root) == {"alpha.md", "beta.md", *(f"{name}/MEMORY.md" for name in projects)}


def test_trackers_give_what_they_give(user):
    user.acc("plan", "init")
    assert "fields=key,summary" in user.refused("plan", "import", "-", stdin='{"issues": [{"id": "10001"}]}')
    blockers = [
        {"number": 3, "url": f"https://example.invalid/acme/{repo}/issues/3"} for repo in ("shop", "api")
    ]
    issue = {
        "number": 7,
        "title": "T",
        "url": "https://example.invalid/acme/shop/issues/7",
        "blockedBy": blockers,
    }
    user.acc("plan", "import", "-", stdin=json.dumps([issue]))
    assert re.findall(r"\w+-3", (user.home / "plans/shop/SHOP-7.md").read_text()) == ["SHOP-3", "API-3"]


@pytest.mark.parametrize("heading", ["Kafka", "Other"])
def test_tidy_keeps_entries_with_the_text_above_them(user, heading):
    caveat = "Everything below is about the OLD cluster."
    tidied_keywords(user, ["kafka lag"] * 7, f"# Memory\n\n## {heading}\n\n{caveat}\n\n")
    indexes = [path.read_text() for path in user.store.glob("*.md") if "](" in path.read_text()]
    with_entries = [source for source in indexes if "— kafka lag" in source]
    assert [source.count(caveat) for source in with_entries] == [1]
    assert "".join(indexes).count(caveat) == 1
    assert (caveat in user.read()) == (heading == "Other")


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
