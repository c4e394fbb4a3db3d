"""Merging, expiry and the pass of upkeep."""

import time
from unittest import mock

from acc_hooks.notes.note import Note
from tests.support.machine import note, snapshot, write


def test_absorbing_loses_no_sentence_link_cue_trigger_or_guard(user):
    user.learn("a", "Shared.\n\nOnly in a.", cues="first", commands="make drop", guard="warn")
    user.learn(
        "b", "Shared.\n\nOnly in b, see [[elsewhere]].", description="B's summary", cues="second; *.sql"
    )
    user.learn("c", "Only in c.", commands="make wipe", guard="block", expires="2099-01-01")
    user.learn("reader", "See [[b]] and [c](c.md).")
    user.sync()
    before = snapshot(user.store)
    assert user.json("edit", "a", "--absorb", "b", "c")["result"]["absorbed"] == ["b.md", "c.md"]
    merged = Note("a.md", user.read("a.md"))
    assert [merged.body.count(part) for part in ("Shared.", "Only in", "B's summary", "[[elsewhere]]")] == [
        1,
        3,
        1,
        1,
    ]
    assert merged.cues == ["first", "second", "*.sql"]
    assert (merged.items("commands"), merged.text("guard"), merged.text("expires")) == (
        ["make drop", "make wipe"],
        "block",
        "",
    )
    assert "See [[a]] and [c](a.md)." in user.read("reader.md")
    assert sorted(snapshot(user.store)) == ["MEMORY.md", "a.md", "reader.md"]
    assert user.read().count("](") == 2
    user.git("revert", "--no-edit", "HEAD")
    assert snapshot(user.store) == before


def test_a_new_wording_keeps_the_links(user):
    user.learn("a")
    user.learn("b", "See [[elsewhere]] and [[a]].")
    user.acc("edit", "a", "--absorb", "b", "--text", "One fact.")
    assert Note("", user.read("a.md")).body == "One fact.\n\nSee also [[elsewhere]]."


def test_absorbing_neither_unprotects_nor_narrows_a_note(user):
    user.write(".gitignore", "private.md\n")
    for name in ("a", "private", "general"):
        user.learn(name)
    user.learn("narrow", repos="acme/shop")
    before = snapshot(user.store)
    assert "is protected" in user.refused("edit", "a", "--absorb", "private")
    assert "applies in every project" in user.refused("edit", "narrow", "--absorb", "general")
    assert "itself" in user.refused("edit", "a", "--absorb", "a")
    assert snapshot(user.store) == before


def test_forget_and_verify_take_several_notes_in_one_commit_or_none(user):
    for name in "abcd":
        user.learn(name)
    user.sync()
    user.refused("forget", "a", "mistyped")
    assert (user.store / "a.md").exists()
    for command, *names in (("forget", "a", "b"), ("verify", "c", "d")):
        assert len(user.json(command, *names)["result"]["notes"]) == 2
        assert {f"{name}.md" for name in names} <= set(user.git("show", "--name-only", "--format=").split())


def test_every_form_of_link_follows_a_move(user):
    user.write("img/flow.png", "picture")
    body = '![](img/flow.png "Flow") <img src="img/flow.png"> [b][ref] `[x](b.md)` [c](src/a.py)\n\n[ref]: b.md#top'
    user.learn("a", body)
    user.learn("b", "[a][1]\n\n[1]: ./a.md")
    user.acc("edit", "a", "--domain", "topic")
    assert body.replace("img/", "../img/").replace(": b.md", ": ../b.md") in user.read("topic/a.md")
    assert "[1]: topic/a.md" in user.read("b.md")


def test_a_note_expires_without_any_change_to_its_file(user):
    user.acc(
        "remember",
        "It is frozen.",
        "--name",
        "freeze",
        "--keywords",
        "deploy",
        "--expires",
        time.strftime("%Y-%m-%d"),
    )
    assert "frozen" in user.prompt("deploy")
    with mock.patch("time.time", return_value=time.time() + 86400):
        assert user.json("route", "deploy")["result"]["matches"] == []
        assert user.json("search", "frozen")["result"]["hits"][0]["expired"]


def test_an_expired_note_leaves_the_index_before_the_host_loads_it_and_can_be_renewed(user):
    user.learn("freeze", expires="2020-01-31")
    user.start()
    user.acc("check", "--fix")
    assert "freeze" not in user.read()
    assert "is no date" in user.refused("edit", "freeze", "--expires", "soon")
    user.acc("edit", "freeze", "--expires", "2099-01-01")
    assert "freeze" in user.read()


def untidy(user):
    write(user.cwd / "db/pool.py", "")
    user.learn("port", "Staging Postgres listens on port 5432 behind the pooler.", cues="x")
    user.learn("port-2", "Staging Postgres listens on port 6543 behind the pooler.", cues="x")
    user.learn("lint", "Run the linter before each commit, since the pipeline rejects warnings.", cues="x")
    user.learn("linter", "The pipeline rejects warnings, so run the linter before each commit.", cues="x")
    user.learn("cites", "The timeout lives in db/gone.py.", cues="x")
    user.learn("freeze", expires="2020-01-31", cues="x")
    user.learn("workers", "There are 8 workers.", description="Uses 4 workers", cues="x")
    user.learn("bare")


def test_tidy_lists_in_order_of_harm_what_check_and_stale_find_too(user):
    untidy(user)
    before = snapshot(user.store)
    found = user.json("tidy")["result"]["findings"]
    assert [(item["kind"], sorted(item["paths"])) for item in found] == [
        ("contradiction", ["port-2.md", "port.md"]),
        ("duplicate", ["lint.md", "linter.md"]),
        ("citation", ["cites.md"]),
        ("expired", ["freeze.md"]),
        ("description", ["workers.md"]),
        ("cues", ["bare.md"]),
    ]
    assert {"ACC011", "ACC023"} <= set(user.codes())
    assert found[2]["detail"] in user.acc("stale").stdout
    assert user.json("tidy", "--apply")["result"]["applied"]
    assert [path for path, data in snapshot(user.store).items() if before[path] != data] == ["MEMORY.md"]
    user.acc("verify", "port", "port-2")
    assert user.json("tidy")["result"]["findings"][0]["kind"] == "duplicate"


def test_the_notes_of_two_projects_do_not_clash(user):
    for repo, port in (("acme/shop", 3000), ("acme/blog", 4000)):
        user.learn(repo[5:], f"The dev server listens on port {port}.", repos=repo, cues="x")
    assert user.acc("tidy").stdout == "Nothing needs tidying.\n"


def test_the_user_is_told_once_that_a_pass_is_due(user):
    untidy(user)
    user.hook("Stop")
    user.settle()
    told = [
        user.hook("SessionStart", source="startup", session=name).get("systemMessage", "") for name in "ab"
    ]
    assert told == [
        "acc-hooks: 4 notes may be wrong, repeated or expired. Type `/acc tidy`, or run `acc tidy`.",
        "",
    ]


def test_a_rule_that_ends_in_a_link_stays_and_a_domain_is_named_without_its_count(user):
    rule = "- Never deploy on a Friday without a second pair of eyes. See [k0](k0.md)\n"
    user.append("MEMORY.md", f"\n## Kafka (4 notes)\n\n{rule}")
    user.write("k0.md", note("k0"))
    for number in (1, 2, 3):
        user.learn(f"k{number}", description="Kafka pre-commit slash")
    user.acc("tidy", "--apply")
    assert rule in user.read()
    assert "| kafka | [kafka-index.md](kafka-index.md) | kafka |" in user.read()


def test_absorbing_keeps_a_paragraph_under_its_heading_and_a_sentence_inside_another(user):
    user.learn("a", "## Staging\n\nPort 5432.\n\nNever run it on Friday.")
    user.learn("b", "## Prod\n\nPort 5432.", owner="payments")
    user.learn("c", "run it on Friday.")
    user.acc("edit", "a", "--absorb", "b", "c")
    assert [
        user.read("a.md").count(part) for part in ("## Prod\n\nPort 5432.", "on Friday", "owner: payments")
    ] == [1, 2, 1]
